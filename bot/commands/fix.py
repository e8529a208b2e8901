"""`/memory-fix`, and the buttons that say whether a fix helped."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.render import cards, cures
from bot.replies import Button, Card, Link, Reply
from memory_core import access
from memory_core.extraction.find_errors import errors_in
from memory_core.extraction.signatures import signature
from memory_core.hebbian import inputs
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.learn.fixes import Match
from memory_core.hebbian.recall import suggest
from memory_core.memories import error_search, read
from memory_core.model import Stored
from memory_core.text.excerpts import excerpt, shorten

_SHOWN = 3
_FILES = 5


def run(call: Call, text: str) -> Reply:
    if not text.strip():
        raise UsageError("fix.what")
    error = inputs.error(arguments.as_prose(text))
    found = fixes.matching(call.ctx, error)
    return told(call, error, found, [] if found else error_search.holding(call.ctx, error))


def told(call: Call, error: str, found: Sequence[Match], held: Sequence[Stored]) -> Reply:
    """The fixes that were `found` for an error, or else the memories that hold it."""
    say, found = call.say, found[:_SHOWN]
    if found:
        key = "fix.inferred_found" if found[0].fix.inferred else "fix.found"
        return Reply(
            say(key, count=len(found), error=shorten(found[0].fix.error, 150)),
            cards=tuple(card(call, match) for match in found),
            cites=cited(found),
        )
    headline = signature(next(iter(errors_in(error)), error)).headline
    channels = call.visible_channels()
    near = [one.name for one in suggest.with_error(call.ctx, "", headline, datetime.now(UTC))]
    quoted = shorten(headline, 150)
    return Reply(
        say("sightings.found", count=len(held), error=quoted)
        if held
        else say("fix.nothing", error=quoted),
        cards=tuple(
            replace(
                cards.describe(call, stored, channels),
                excerpt=cards.passage(stored, headline),
                buttons=(cards.open_button(stored, say),),
            )
            for stored in held
        ),
        cites=tuple(stored.memory.id for stored in held),
        note=say("fix.seen_with", list=_listed(near)) if near else "",
    )


def card(call: Call, match: Match) -> Card:
    say, fix = call.say, match.fix
    lines = [excerpt(fix.note, length=500)] if fix.note else []
    lines += [cures.next_step(fix, say)] if fix.steps else []
    lines += [say("fix.files", count=len(fix.files), list=_listed(fix.files))] if fix.files else []
    buttons = [
        Button(say("button.helped"), f"verdict:{match.id}:1", "primary"),
        Button(say("button.useless"), f"verdict:{match.id}:0"),
    ]
    facts = [fix.author, cards.age(fix.created_at, say), *cures.tally(fix, say)]
    facts += [say("fix.inferred")] if fix.inferred else []
    for stored in read.load(call.ctx, [fix.memory_id] if fix.memory_id else []):
        facts = [f"#{stored.memory.id}", *facts]
        facts += [] if stored.memory.confirmed else [say("card.unconfirmed_summary")]
        facts += cards.freshness(stored.memory, say)
        buttons.append(cards.open_button(stored, say))
    return Card(
        excerpt="\n".join(lines),
        footer=" · ".join(facts),
        links=(Link(say("card.source"), fix.permalink),) if fix.permalink else (),
        buttons=tuple(buttons),
    )


def cited(found: Sequence[Match]) -> tuple[int, ...]:
    return tuple(match.fix.memory_id for match in found if match.fix.memory_id)


def take_verdict(call: Call, fix_id: int, helped: int) -> Reply:
    if not fixes.judge(call.ctx, fix_id, call.channel.id, helped=bool(helped)):
        return Reply(call.say("fix.gone"))
    if not access.teaches(call.ctx.viewer):
        return Reply(call.say("fix.guest"))
    return Reply(call.say("fix.helped" if helped else "fix.useless"))


def _listed(files: Sequence[str]) -> str:
    shown = [f"`{cards.code(name)}`" for name in files[:_FILES]]
    return ", ".join(shown + ["…"] * (len(files) > _FILES))


SPEC = Spec(
    "fix",
    run,
    group="code",
    params=(Param("error", required=True),),
    aliases=("erro", "error", "solucao"),
    parses=lambda text: bool(errors_in(text)),
)
