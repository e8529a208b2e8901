"""`/memory-review`, its list of proposals, and the Review, Confirm and Reject buttons."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Buttons, Param, Spec
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Button, Card, Reply
from memory_core.access import Channel
from memory_core.answering.passages import excerpt_of
from memory_core.memories import review
from memory_core.model import Stored

PAGE = 5
_OWN = 10
_PAGE = re.compile(r"(?:page|p[aá]gina)[\s:]*([1-9][0-9]{0,5})", re.IGNORECASE)


def run(call: Call, text: str) -> Reply:
    if page := page_in(text):
        return listing(call, page)
    if not arguments.is_id(text):
        raise UsageError("review.usage")
    return show(call, arguments.memory_id(text, "review"))


def show(call: Call, memory_id: int) -> Reply:
    if call.is_public:
        raise UsageError("review.private_only")
    say, stored = call.say, review.inspect(call.ctx, memory_id)
    memory = stored.memory
    if not memory.proposed:
        key = "proposal.settled" if memory.confirmed else "review.not_a_proposal"
        return Reply(say(key, id=memory_id), buttons=(cards.open_button(stored, say),))
    merged, clashes = review.as_confirmed(call.ctx, stored)
    card = cards.describe(call, replace(stored, memory=merged), call.visible_channels())
    shown = [replace(card, body=merged.content)]
    if current := review.would_change(call.ctx, stored):
        shown += cards.changes(current.content, merged.content, say)
    key = "proposal.review_correction" if current else "proposal.review_new"
    label, action = say("button.confirm"), f"confirm:{memory_id}:{memory.version}"
    warning = ""
    if current and clashes:
        label, action = say("words.confirm_anyway"), f"{action}:{current.version}"
        warning = say("words.proposal_overtaken", id=current.id)
    return Reply(
        f"{say(key, amends=current and current.id)} {warning}".strip(),
        cards=tuple(shown),
        buttons=(
            Button(label, action, "danger" if warning else "primary"),
            Button(say("button.reject"), f"reject:{memory_id}", "danger"),
        ),
        cites=(memory_id,),
    )


def confirm(call: Call, memory_id: int, version: int = 1, over: int = 0) -> Reply:
    """A proposal that its author has changed since is shown again, not confirmed unseen."""
    memory = review.inspect(call.ctx, memory_id).memory
    if memory.proposed and memory.version != version:
        return show(call, memory_id)
    stored = review.confirm(call.ctx, memory_id, over=over)
    seen_by = cards.who_sees(call.visible_channels().get(stored.channel_id), call.say)
    is_new = memory.proposed and stored.memory.id == memory_id
    return Reply(
        f"{call.say('proposal.confirmed', id=stored.memory.id)} {seen_by}",
        announces=call.announcing(memory_id) if is_new else None,
    )


def reject(call: Call, memory_id: int) -> Reply:
    review.reject(call.ctx, memory_id)
    return Reply(call.say("proposal.rejected", id=memory_id), in_place=True)


def _turn_page(call: Call, page: int) -> Reply:
    return replace(listing(call, page), in_place=True)


def _confirm_listed(call: Call, memory_id: int, version: int, page: int) -> Reply:
    """The list takes the place of the old one, unless there is a change to look at first."""
    told = confirm(call, memory_id, version)
    if told.cards:
        return told
    listed = listing(call, page, done=told.text)
    return replace(listed, in_place=True, announces=told.announces)


def _reject_listed(call: Call, memory_id: int, page: int) -> Reply:
    return replace(listing(call, page, done=reject(call, memory_id).text), in_place=True)


READS: Buttons = {"review": show, "proposals": _turn_page}
WRITES: Buttons = {
    "confirm": confirm,
    "reject": reject,
    "confirm-listed": _confirm_listed,
    "reject-listed": _reject_listed,
}
SPEC = Spec(
    "review",
    run,
    group="memories",
    params=(Param("proposal"),),
    aliases=("proposals", "propostas"),
    # "review 42" in a mention is more likely to be about a pull request.
    parses=lambda text: not text,
)


def page_in(text: str) -> int | None:
    named = _PAGE.fullmatch(text.strip())
    return int(named[1]) if named else None if text.strip() else 1


def listing(call: Call, page: int, *, done: str = "") -> Reply:
    """`done` says what the asker has just decided."""
    if call.is_public:
        raise UsageError("review.private_only")
    say, waiting, own = call.say, review.waiting(call.ctx), _own(call)
    if not call.is_member:
        return Reply("\n".join(own) or say("review.none_of_yours"), note=say("review.members_do"))
    pages = max(1, -(-len(waiting) // PAGE))
    page = max(1, min(page, pages))
    first = (page - 1) * PAGE
    shown = [review.inspect(call.ctx, one) for one in waiting[first : first + PAGE]]
    heading = say("review.waiting", count=len(waiting)) if waiting else say("review.none")
    if pages > 1:
        heading = say("review.page", first=first + 1, last=first + len(shown), total=len(waiting))
    steps = (("button.previous", page - 1), ("button.next", page + 1))
    channels = call.visible_channels()
    return Reply(
        "\n".join(filter(None, [done, heading, *own])),
        cards=tuple(_card(call, stored, channels, page) for stored in shown),
        buttons=tuple(Button(say(key), f"proposals:{to}") for key, to in steps if 1 <= to <= pages),
        cites=tuple(stored.memory.id for stored in shown),
    )


def _card(call: Call, stored: Stored, channels: Mapping[int, Channel], page: int) -> Card:
    say, memory = call.say, stored.memory
    changes = review.would_change(call.ctx, stored)
    effect = say("proposal.review_new")
    if changes:
        effect = say("review.would_replace", id=changes.id, text=excerpt_of(changes))
    return replace(
        cards.describe(call, stored, channels),
        excerpt="\n".join(filter(None, [cards.passage(stored, ""), effect])),
        buttons=(
            Button(say("button.review"), f"review:{memory.id}"),
            Button(
                say("button.confirm"),
                f"confirm-listed:{memory.id}:{memory.version}:{page}",
                "primary",
            ),
            Button(say("button.reject"), f"reject-listed:{memory.id}:{page}", "danger"),
        ),
    )


def _own(call: Call) -> list[str]:
    say = call.say
    lines = [
        f"• #{one.id}{f' · {one.title}' if one.title else ''}: {say(f'review.is_{one.state}')}"
        for one in review.own(call.ctx, limit=_OWN)
    ]
    return [say("review.yours"), *lines] if lines else []
