"""`/memory-review`: the proposals that wait for a member, and what became of one's own."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot import cards
from bot.calls import Call
from bot.failures import UsageError
from bot.replies import Button, Card, Reply
from memory_core.access import Channel
from memory_core.memories import review
from memory_core.model import Stored
from memory_core.text.excerpts import excerpt

PAGE = 5
_OWN = 10
_PAGE = re.compile(r"(?:page|p[aá]gina)[\s:]*([1-9][0-9]{0,5})", re.IGNORECASE)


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
        effect = say("review.would_replace", id=changes.id, text=excerpt(changes.content))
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
