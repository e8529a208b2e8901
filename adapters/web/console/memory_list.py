"""The first page: the highlights, a list or a search, and what is done to many at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, get_args

from fastapi import APIRouter, Response

from adapters.web.console import flash, pages, query, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import MOST_HITS, Asked, Search, Wanted
from bot import errors as bot_errors
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Link
from memory_core.access import Channel
from memory_core.errors import InvalidInputError
from memory_core.memories import browse, conversations, read, review
from memory_core.memories.review import BulkAction
from memory_core.model import Filters, Memory, Stored, is_imported_message
from memory_core.recaps import highlights
from memory_core.search.engine import Shortfall
from memory_core.summaries.outline import is_summary

router = APIRouter()

PAGE = 30
_CHOICES = 500


@dataclass(frozen=True, slots=True)
class Outcome:
    deed: BulkAction
    done: list[int]
    left: int


class Found(NamedTuple):
    page: browse.Page
    by_words_only: bool
    shortfall: Shortfall | None = None
    # More than these match.
    is_capped: bool = False


@dataclass(frozen=True, slots=True)
class Tile:
    memory: Memory
    channel: Channel | None
    passage: str
    # How far to trust it, and the links that back that up.
    standing: list[str]
    links: list[Link]
    is_forgotten: bool

    @property
    def is_message(self) -> bool:
        """Its standing says so, which leaves its category nothing to add."""
        return is_imported_message(self.memory)

    @property
    def is_summary(self) -> bool:
        return is_summary(self.memory)


@router.get("/")
def show(visit: Visitor, asked: Asked) -> Response:
    outcome = flash.addressed(visit.request, "bulk")
    return _show(visit, asked, Outcome(*outcome) if outcome else None)


@router.post("/")
def apply_to_many(visit: Poster, form: SignedForm, asked: Asked) -> Response:
    deed = next((one for one in get_args(BulkAction) if one == form["deed"]), None)
    if deed is None:
        raise InvalidInputError("deed", "range", "Choose confirm, forget or restore.")
    chosen = _chosen(visit, form, asked)
    done = review.apply_to_many(visit.ctx, deed, chosen, shown=form.moment("shown"))
    result = flash.keep(visit.request, "bulk", (deed, done, len(chosen) - len(done)))
    return site.redirect(visit.request, "/", **asked.here, result=result)


def _chosen(visit: Visit, form: Form, asked: Wanted) -> list[int]:
    if form["every"] and not asked.q:
        bound = {"last_id": form.number("every"), "limit": review.MOST}
        return browse.ids(visit.ctx, asked.shelf, asked.filters(visit), **bound)
    chosen = list(dict.fromkeys(form.numbers("id")))
    if len(chosen) > review.MOST:
        raise UsageError("console.bulk.too_many", most=visit.say.number(review.MOST))
    return chosen


def _show(visit: Visit, asked: Wanted, outcome: Outcome | None) -> Response:
    ctx = visit.ctx
    values: dict[str, object]
    if found := not asked.here and highlights.latest(ctx):
        body, notes = "highlights", tiles(visit, found.notes)
        values = {"highlights": found, "notes": notes, "channels": ctx.visible_channels()}
    else:
        body, values = "results", _results(visit, asked)
    values = {"asked": asked, "outcome": outcome} | values
    if site.is_partial(visit.request):
        return pages.render(visit, body, 200, **values)
    names = browse.names(ctx, "forgotten" if asked.state == "forgotten" else "all")
    choices = {
        "categories": pages.alphabetical((name, name) for name in names.categories[:_CHOICES]),
        "agents": pages.alphabetical((name, name) for name in names.agents[:_CHOICES]),
        "places": pages.channel_choices(visit, names.channels),
    }
    waiting = len(review.waiting(ctx))
    return pages.render(visit, "memories", 200, body=body, waiting=waiting, **choices, **values)


def _results(visit: Visit, asked: Wanted) -> dict[str, object]:
    try:
        search, problem = asked.search(visit), ""
    except UsageError as error:
        # A filter is wrong for as long as it is being typed, so that is no failure of the page.
        search = Search("", Filters(channel_ids=frozenset()), typed=False)
        problem = bot_errors.explain(error, visit.say).text
    found = _find(visit, asked, search)
    if not found.page.found and asked.page > 1:
        last = max(-(-found.page.total // PAGE), 1)
        return _results(visit, asked.model_copy(update={"page": min(last, asked.page - 1)}))
    shown = found.page.found
    return found._asdict() | {
        "asked": asked,
        "found": found.page,
        "tiles": tiles(visit, shown, search.words),
        "exchanges": conversations.exchanges(visit.ctx, shown) if search.words else {},
        "problem": problem,
        "size": PAGE,
        "most": review.MOST,
    }


def _find(visit: Visit, asked: Wanted, search: Search) -> Found:
    """What search can't find, a half-typed word or a forgotten memory, is looked for as text."""
    offset, words = (asked.page - 1) * PAGE, search.words.split()
    ranked = _ranked(visit, asked, search, offset) if words and asked.state != "forgotten" else None
    if ranked and ranked.page.total and ranked.shortfall != "subject":
        return ranked
    page = browse.page(
        visit.ctx, asked.shelf, search.filters, words, limit=PAGE, offset=offset, typed=search.typed
    )
    if ranked and ranked.page.total and not page.total:
        return ranked
    return Found(page, bool(ranked and ranked.by_words_only))


def _ranked(visit: Visit, asked: Wanted, search: Search, offset: int) -> Found:
    ranking = query.ranking(visit, search)
    hits = read.load(visit.ctx, [match.entry.id for match in ranking.matches])
    hits = [one for one in hits if asked.shelf == "all" or not one.memory.confirmed][:MOST_HITS]
    page = browse.Page(hits[offset : offset + PAGE], len(hits), 0)
    is_capped = len(ranking.matches) > MOST_HITS
    return Found(page, ranking.problem is not None, ranking.shortfall, is_capped)


def tiles(visit: Visit, found: Iterable[Stored], words: str = "") -> list[Tile]:
    channels = visit.ctx.visible_channels()
    return [
        Tile(
            stored.memory,
            channels.get(stored.channel_id),
            cards.passage(stored, words),
            *cards.standing(visit.ctx, stored, visit.say),
            stored.forgotten_at is not None,
        )
        for stored in found
    ]
