"""`/memory-admin block` and `unblock`."""

import re
from dataclasses import asdict
from datetime import UTC, datetime

from bot.calls import Call
from bot.commands import arguments, erasures, filters
from bot.commands.arguments import Person
from bot.commands.spec import Buttons, Verb
from bot.errors import UsageError
from bot.locales import Translator
from bot.render import cards
from bot.replies import Button, Reply
from memory_core.admin import blocks, people
from memory_core.privacy import rollback
from memory_core.privacy.rollback import Reversal
from memory_core.text.excerpts import shorten

# A name may have spaces, so what follows it is a date only after a keyword, or if it looks one.
_DATED = re.compile(
    r"(?P<who><@[^>]+>|.+?)[\s,]+(?:(?:revert\s+)?(?:since|from|desde)\b[\s:]*(?P<said>.*)"
    r"|(?P<bare>[0-9][0-9/.-]*[a-z]?|today|yesterday|hoje|ontem))"
    r"|(?P<picked><@[^>]+>)[\s,]+(?P<rest>.+)",
    re.IGNORECASE,
)
_LISTED, _BUTTONS, _IDS, _LONGEST = 30, 5, 30, 300
_LAST_SECOND = 2**32


def _run(call: Call, text: str) -> Reply:
    erasures.require_private(call, "admin block")
    if not (text := " ".join(text[:_LONGEST].split()).rstrip(".")):
        return _list(call)
    if (dated := _DATED.fullmatch(text)) is None:
        return _block(call, arguments.person(call, text), None)
    typed = dated["said"] or dated["bare"] or dated["rest"] or ""
    since = filters.past_date(call, typed, "block.bad_date")
    return _block(call, arguments.person(call, dated["who"] or dated["picked"]), since)


def _block(call: Call, person: Person, since: datetime | None) -> Reply:
    say = call.say
    is_new = blocks.block(call.ctx, person.identity)
    told = say("block.done" if is_new else "block.already", name=person.name)
    actor_id = people.id_of(call.ctx, person.identity)
    unblock = _unblock_button(say, actor_id, person.name)
    if since is None:
        return Reply(told, note=say("block.how_to_revert", id=person.identity), buttons=(unblock,))
    found = _lines(rollback.preview(call.ctx, person.identity, since), say)
    action = f"revert-person:{actor_id}:{max(int(since.timestamp()), 0)}"
    question = say("revert.sure", date=_moment(call, since))
    return Reply(
        "\n".join([told, question, *(found or [say("revert.nothing")])]),
        note=say("revert.everywhere"),
        buttons=(Button(say("button.revert_all"), action, "danger"), unblock),
    )


def _revert(call: Call, actor_id: int, second: int) -> Reply:
    person, since = _pressed(call, actor_id), _at(second)
    done = rollback.revert(call.ctx, person.identity, since)
    told = call.say("revert.done", name=person.name, date=_moment(call, since))
    return Reply("\n".join([told, *_lines(done, call.say)]), in_place=True)


def _unblock(call: Call, person: Person) -> Reply:
    ended = blocks.unblock(call.ctx, person.identity)
    return Reply(call.say(f"block.ended_{ended}" if ended else "block.was_free", name=person.name))


def _run_unblock(call: Call, text: str) -> Reply:
    erasures.require_private(call, "admin unblock")
    return _unblock(call, arguments.person(call, text.rstrip(".")))


def _list(call: Call) -> Reply:
    say, found = call.say, blocks.listed(call.ctx)
    lines = [
        say(
            f"block.{one.kind}",
            name=one.actor.name,
            id=one.actor.identity,
            age=cards.age(one.since, say),
        )
        for one in found[:_LISTED]
    ]
    if len(found) > _LISTED:
        lines.append(say("block.more", count=len(found) - _LISTED))
    buttons = tuple(_unblock_button(say, one.actor.id, one.actor.name) for one in found[:_BUTTONS])
    return Reply("\n".join([say("block.list" if found else "block.nobody"), *lines]), (), buttons)


def _pressed(call: Call, actor_id: int) -> Person:
    blocks.require_admin(call.ctx)
    if (identity := people.identity_of(call.ctx, actor_id)) is None:
        raise UsageError("error.unknown_button")
    return arguments.identified(call, identity)


def _unblock_button(say: Translator, actor_id: int, name: str) -> Button:
    return Button(say("button.unblock", name=shorten(name, 40)), f"unblock:{actor_id}")


def _lines(reversal: Reversal, say: Translator) -> list[str]:
    counts = {kind: count for kind, count in asdict(reversal).items() if count and kind != "left"}
    lines = [f"• {say(f'revert.count.{kind}', count=count)}" for kind, count in counts.items()]
    if left := reversal.left:
        ids = ", ".join([*(f"#{n}" for n in left[:_IDS]), *(["…"] if left[_IDS:] else [])])
        lines.append(f"• {say('revert.left', ids=ids)}")
    return lines


def _at(second: int) -> datetime:
    return datetime.fromtimestamp(min(second, _LAST_SECOND), UTC)


def _moment(call: Call, at: datetime) -> str:
    return f"{call.ctx.zone().local(at):%Y-%m-%d %H:%M %Z}"


VERBS = (
    Verb("block", _run, aliases=("bloquear", "bloqueia")),
    Verb("unblock", _run_unblock, aliases=("resume", "desbloquear", "desbloqueia", "retomar")),
)
READS: Buttons = {}
WRITES: Buttons = {
    "block": lambda call, actor_id, second: _block(call, _pressed(call, actor_id), _at(second)),
    "unblock": lambda call, actor_id: _unblock(call, _pressed(call, actor_id)),
    "revert-person": _revert,
}
