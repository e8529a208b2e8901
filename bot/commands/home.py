"""One person's front page: what waits for them, and the latest decisions.

It is Slack's App Home, and the answer to "home" in a direct message anywhere.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import NamedTuple

from bot.calls import Call
from bot.commands import still_holds
from bot.errors import UsageError
from bot.events import Message
from bot.locales import Translator
from bot.render import cards
from bot.replies import Button, Card, Field, Reply
from memory_core.memories import read, review, stale, thread_summary
from memory_core.model import Stored
from memory_core.recaps import log
from memory_core.recaps.scan import Query
from memory_core.text.terms import fold

ACTION = "home"

# With their two headings, as many cards as a reply may have.
_WAITING, _DECISIONS = 4, 4
# After this long, few remember how a thread ended.
_UNSETTLED_FOR = timedelta(days=30)


class Item(NamedTuple):
    card: Card
    # The memory whose text it shows.
    memory_id: int | None = None


def is_asked_for(message: Message) -> bool:
    return message.direct and fold(message.to_bot or "").strip(" .!") in ("home", "inicio")


def controls(say: Translator) -> tuple[Field, Button]:
    """For a platform that gives it a screen of its own: the search box, and the way back."""
    return Field("search", say("home.search"), required=False), Button(say("home.back"), ACTION)


def show(call: Call) -> Reply:
    if call.is_public:
        raise UsageError("error.unknown_button")
    waiting = list(islice(chain.from_iterable(find(call) for find in WAITING), _WAITING))
    taken = {item.memory_id for item in waiting}
    wanted = Query(kinds=("decision",), in_force=True)
    latest = log.page(call.ctx, wanted, limit=_DECISIONS + _WAITING).entries
    ids = [one.memory.id for one in latest if one.memory.id not in taken]
    decisions = read.load(call.ctx, ids[:_DECISIONS])
    items = [
        *_section(call, "waiting", waiting),
        *_section(
            call, "decisions", [_item(call, s, cards.open_button(s, call.say)) for s in decisions]
        ),
    ]
    return Reply(
        cards=tuple(item.card for item in items),
        note=call.say("home.note"),
        cites=tuple(item.memory_id for item in items if item.memory_id),
    )


def _section(call: Call, name: str, items: list[Item]) -> list[Item]:
    empty = "" if items else call.say(f"home.no_{name}")
    return [Item(Card(title=call.say(f"home.{name}"), excerpt=empty, is_heading=True)), *items]


def _item(call: Call, stored: Stored, button: Button) -> Item:
    card = cards.describe(call, stored, call.visible_channels())
    card = replace(card, excerpt=cards.passage(stored, ""), buttons=(button,))
    return Item(card, stored.memory.id)


def _proposals(call: Call) -> Iterator[Item]:
    if count := len(review.waiting(call.ctx)):
        button = Button(call.say("button.review"), "proposals:1", "primary")
        yield Item(Card(title=call.say("home.proposals", count=count), buttons=(button,)))


def _endings(call: Call) -> Iterator[Item]:
    """Only a thread of this server can be read again from here."""
    installation = call.installation
    here = [
        channel.id
        for channel in call.visible_channels().values()
        if channel.ref.startswith(installation.ref("")) and channel.server == installation.server
    ]
    since = datetime.now(UTC) - _UNSETTLED_FOR
    for stored in thread_summary.to_settle(call.ctx, here, since, limit=_WAITING):
        yield _item(call, stored, Button(call.say("home.settle"), f"ending-ask:{stored.memory.id}"))


def _stale(call: Call) -> Iterator[Item]:
    """Whoever has said to stop asking finds the way back on the first."""
    own = call.installation.ref(call.author.id)
    resume = (still_holds.resume_button(call.say),) if stale.has_stopped(call.ctx) else ()
    for stored, author in stale.in_use(call.ctx, datetime.now(UTC)) if call.is_member else ():
        if author.identity == own:
            card = still_holds.card(call, stored)
            title = f"{call.say('stale.waiting')} {card.title}"
            yield Item(replace(card, title=title, buttons=card.buttons + resume), stored.memory.id)
            resume = ()


# Each kind of thing that may wait for a person, most pressing first.
WAITING: tuple[Callable[[Call], Iterator[Item]], ...] = (_proposals, _endings, _stale)
