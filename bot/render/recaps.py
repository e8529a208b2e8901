"""How recaps and open items are shown, with buttons that carry what was asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bot.errors import UsageError
from bot.locales import Translator
from bot.replies import Button, Card, Line, Link, Reply
from memory_core.context import Context
from memory_core.memories.history import is_outdated
from memory_core.model import Filters, Memory
from memory_core.recaps import open_items
from memory_core.recaps.recap import recap
from memory_core.recaps.results import KINDS, OPEN, OpenItem, Outcome
from memory_core.recaps.scan import Query
from memory_core.recaps.statements import THREAD, last_word
from memory_core.text.excerpts import shorten

# As many as fit one message, on Slack and on Discord.
LINES, ITEMS = 15, 8

_SECTIONS = (*KINDS, OPEN)
_REPLACED = 2
_LATEST_TIME = 250_000_000_000


@dataclass(frozen=True, slots=True)
class Wanted:
    query: Query
    with_open: bool = True
    page: int = 1

    @classmethod
    def unpacked(
        cls, sections: int, channel_id: int, since: int, before: int, page: int
    ) -> "Wanted":
        if not 0 < sections < 2 ** len(_SECTIONS) or not page or max(since, before) > _LATEST_TIME:
            raise UsageError("error.unknown_button")
        start, end = (datetime.fromtimestamp(one, UTC) if one else None for one in (since, before))
        within = frozenset([channel_id]) if channel_id else None
        kinds = tuple(kind for bit, kind in enumerate(KINDS) if sections >> bit & 1)
        query = Query(filters=Filters(channel_ids=within, since=start, before=end), kinds=kinds)
        return cls(query, bool(sections >> len(KINDS)), page)

    def button(self, label: str, name: str, page: int) -> tuple[Button, ...]:
        """None if it asks for more than an action's numbers can hold."""
        filters = self.query.filters
        channel_id, *others = filters.channel_ids or [0]
        if others or self.query.subject or filters.category or filters.agent or filters.tags:
            return ()
        chosen = (*self.query.kinds, *[OPEN] * self.with_open)
        sections = sum(2 ** _SECTIONS.index(one) for one in chosen)
        times = (
            max(int(one.timestamp()), 1) if one else 0 for one in (filters.since, filters.before)
        )
        return (Button(label, ":".join(map(str, (name, sections, channel_id, *times, page)))),)


def digest(ctx: Context, say: Translator, wanted: Wanted) -> Reply:
    """It has no cards if there is nothing to tell."""
    found = recap(ctx, wanted.query, limit=LINES, page=wanted.page, with_open=wanted.with_open)
    words, span = _Words(ctx, say, wanted.query), _span(ctx, say, wanted.query)
    lines: dict[str, list[Line]] = {name: [] for name in found.totals}
    for outcome in found.outcomes:
        lines[outcome.kind].append(words.outcome(outcome))
    for item in found.open_items:
        lines[OPEN].append(words.item(item))
    cards = tuple(
        Card(
            title=say(f"digest.section.{name}", count=say.number(found.totals[name])),
            lines=tuple(some),
            footer=say("digest.rest", count=say.number(found.rest[name])) * bool(found.rest[name]),
        )
        for name, some in lines.items()
        if some
    )
    if not cards:
        only = next(iter(found.totals)) if len(found.totals) < len(_SECTIONS) else "all"
        is_past_end = any(found.totals.values())
        return Reply(say("digest.past_end" if is_past_end else f"digest.empty.{only}", span=span))
    buttons, hint = _paging(say, wanted, "digest", has_more=any(found.rest.values()))
    if found.totals.get(OPEN):
        buttons += wanted.button(say("digest.tick_some"), "open-items", 1)
    shown = [one.memory.id for one in found.outcomes] + [one.memory.id for one in found.open_items]
    replaced = (old.memory_id for one in found.outcomes for old in one.replaces)
    is_inferred = any(one.memory.inferred for one in found.outcomes)
    return Reply(
        say("digest.heading", span=span),
        cards=cards,
        buttons=buttons,
        note=_joined(
            [say("digest.inferred_note") * is_inferred, _doubt(say, found.open_items), hint], " "
        ),
        cites=tuple(dict.fromkeys([*shown, *replaced])),
    )


def checklist(ctx: Context, say: Translator, wanted: Wanted, *, done: bool = False) -> Reply:
    """Open items, each with its button. With `done`, those that were ticked off."""
    start = (wanted.page - 1) * ITEMS
    found = open_items.page(ctx, wanted.query, limit=ITEMS, offset=start, done=done)
    words, span = _Words(ctx, say, wanted.query), _span(ctx, say, wanted.query)
    name = "ticked" if done else OPEN
    buttons, hint = _paging(say, wanted, f"{name}-items", has_more=start + ITEMS < found.total)
    if found.opposite and not done:
        buttons += wanted.button(say("digest.show_ticked"), "ticked-items", 1)
    if not found.items:
        key = "digest.past_end" if found.total else f"digest.empty.{name}"
        return Reply(say(key, span=span), buttons=buttons)
    cards = tuple(
        Card(
            title=f"{number} · {say('digest.unsettled' if one.item == THREAD else 'digest.step')}",
            lines=(words.item(one, labelled=False),),
            buttons=(tick_button(one, say),),
        )
        for number, one in enumerate(found.items, start + 1)
    )
    return Reply(
        say(f"digest.{name}_heading", span=span, count=found.total),
        cards=cards,
        buttons=buttons,
        note=_joined([_doubt(say, found.items) * (not done), hint], " "),
        cites=tuple(dict.fromkeys(one.memory.id for one in found.items)),
    )


def tick_button(item: OpenItem, say: Translator) -> Button:
    name = "untick" if item.done else "tick"
    return Button(say(f"digest.{name}"), f"{name}:{item.memory.id}:{item.item}")


class _Words:
    def __init__(self, ctx: Context, say: Translator, query: Query) -> None:
        self._say, self._zone = say, ctx.zone()
        is_one_channel = len(query.filters.channel_ids or ()) == 1
        named = () if is_one_channel else ctx.visible_channels().values()
        self._channels: Mapping[str | None, str] = {c.ref: f"#{c.name}" for c in named if c.name}

    def outcome(self, found: Outcome) -> Line:
        say, memory, marks = self._say, found.memory, []
        if memory.inferred or not memory.confirmed:
            marks.append(say("digest.inferred" if memory.inferred else "digest.unconfirmed"))
        if memory.replaced_by:
            key = "digest.outdated" if is_outdated(memory) else "digest.replaced"
            marks.append(say(key, id=memory.replaced_by))
        text = f"[{', '.join(marks)}] {found.text}" if marks else found.text
        older = [
            say("digest.replaces", id=old.memory_id, text=old.text)
            for old in found.replaces[-_REPLACED:]
        ]
        if more := len(found.replaces[:-_REPLACED]):
            older.append(say("digest.replaces_more", count=more))
        return self._line(found, text, memory.source_agent, older)

    def item(self, found: OpenItem, *, labelled: bool = True) -> Line:
        label = f"[{self._say('digest.unsettled').lower()}] " * (labelled and found.item == THREAD)
        last = last_word(found.memory) if found.item == THREAD else ""
        more = [self._say("digest.last_word", text=last)] if last else []
        return self._line(found, label + found.text, found.owner, more)

    def _line(self, found: Outcome | OpenItem, text: str, who: str, more: Iterable[str]) -> Line:
        say, memory = self._say, found.memory
        about = say("digest.about", text=found.about) if found.about else ""
        day = str(self._zone.day(found.at)) if found.at else ""
        source = _joined([shorten(who, 40), self._channels.get(memory.channel, ""), day], ", ")
        return Line(_joined([f"#{memory.id} {text}", about, *more, source]), _link(memory, say))


def _doubt(say: Translator, items: Iterable[OpenItem]) -> str:
    return say("digest.unsettled_note") * any(one.item == THREAD for one in items)


def _link(memory: Memory, say: Translator) -> Link | None:
    return Link(say("card.source"), memory.permalink) if memory.permalink else None


def _span(ctx: Context, say: Translator, query: Query) -> str:
    """The period, channels and subject, as they were understood."""
    filters, zone = query.filters, ctx.zone()
    first = filters.since and zone.day(filters.since)
    last = filters.before and zone.day(filters.before - timedelta(microseconds=1))
    key = "day" if first and first == last else f"{'since' * bool(first)}_{'until' * bool(last)}"
    known = ctx.visible_channels() if filters.channel_ids else {}
    names = (f"#{known[n].name}" for n in sorted(filters.channel_ids or ()) if n in known)
    subject = say("digest.about", text=shorten(query.subject, 100)) if query.subject else ""
    dates = say(f"digest.span.{key.strip('_') or 'ever'}", first=first, last=last)
    return _joined([dates, *(name for name in names if name != "#"), subject], ", ")


def _paging(
    say: Translator, wanted: Wanted, name: str, *, has_more: bool
) -> tuple[tuple[Button, ...], str]:
    """The buttons, and what to type where there can be none."""
    back = wanted.button(say("button.previous"), name, wanted.page - 1) if wanted.page > 1 else ()
    onward = wanted.button(say("button.next"), name, wanted.page + 1) if has_more else ()
    hint = say("digest.next_page", page=wanted.page + 1) if has_more and not onward else ""
    return (*back, *onward), hint


def _joined(parts: Iterable[str], between: str = " · ") -> str:
    return between.join(filter(None, parts))
