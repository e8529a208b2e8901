"""The first page: the latest memories or a search, and what is done to many at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, get_args

from fastapi import APIRouter, Response

from adapters.web.console import flash, pages, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import Asked, Wanted
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Link
from memory_core import validation
from memory_core.access import Channel
from memory_core.errors import InvalidInputError
from memory_core.memories import browse, read, review
from memory_core.memories.review import BulkAction
from memory_core.model import Memory, Stored, is_imported_message
from memory_core.search.engine import Shortfall
from memory_core.summaries.outline import is_summary
from memory_core.text.terms import fold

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
    scores: dict[int, float]
    by_words_only: bool
    shortfall: Shortfall | None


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
    page = asked.page if asked.page > 1 else 0
    return site.redirect(visit.request, "/", **asked.query, page=page, result=result)


def _chosen(visit: Visit, form: Form, asked: Wanted) -> list[int]:
    if form["every"] and not asked.q:
        bound = {"last_id": form.number("every"), "limit": review.MOST}
        return browse.ids(visit.ctx, asked.state, asked.filters(visit), **bound)
    chosen = list(dict.fromkeys(form.numbers("id")))
    if len(chosen) > review.MOST:
        raise UsageError("console.bulk.too_many", most=visit.say.number(review.MOST))
    return chosen


def _show(visit: Visit, asked: Wanted, outcome: Outcome | None) -> Response:
    found, scores, by_words_only, shortfall = _find(visit, asked)
    if not found.found and asked.page > 1:
        last = max(-(-found.total // PAGE), 1)
        return _show(visit, asked.model_copy(update={"page": min(last, asked.page - 1)}), outcome)
    results = {
        "asked": asked,
        "found": found,
        "tiles": tiles(visit, found.found, asked.q),
        "scores": scores,
        "by_words_only": by_words_only,
        "shortfall": shortfall,
        "outcome": outcome,
        "size": PAGE,
        "most": review.MOST,
    }
    if site.is_partial(visit.request):
        return pages.render(visit, "results", 200, **results)
    names = browse.names(visit.ctx, "forgotten" if asked.state == "forgotten" else "all")
    choices = {
        "categories": _alphabetical((name, name) for name in names.categories[:_CHOICES]),
        "agents": _alphabetical((name, name) for name in names.agents[:_CHOICES]),
        "channels": _alphabetical((one.ref, pages.place(visit.say, one)) for one in names.channels),
    }
    waiting = len(review.waiting(visit.ctx))
    return pages.render(visit, "memories", 200, waiting=waiting, **choices, **results)


def _alphabetical(options: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return sorted(options, key=lambda option: fold(option[1]))


def _find(visit: Visit, asked: Wanted) -> Found:
    """What search can't find, a half-typed word or a forgotten memory, is looked for as text."""
    ctx, offset = visit.ctx, (asked.page - 1) * PAGE
    words = validation.line("query", asked.q, validation.MAX_QUERY).split() if asked.q else []
    ranked = _ranked(visit, asked, offset) if words and asked.state != "forgotten" else None
    if ranked and ranked.page.total and ranked.shortfall != "subject":
        return ranked
    page = browse.page(ctx, asked.state, asked.filters(visit), words, limit=PAGE, offset=offset)
    if ranked and ranked.page.total and not page.total:
        return ranked
    return Found(page, {}, bool(ranked and ranked.by_words_only), None)


def _ranked(visit: Visit, asked: Wanted, offset: int) -> Found:
    ranking = asked.ranking(visit)
    scores = {match.entry.id: match.score for match in ranking.matches}
    hits = read.load(visit.ctx, list(scores))
    hits = [one for one in hits if asked.state == "all" or not one.memory.confirmed]
    page = browse.Page(hits[offset : offset + PAGE], len(hits), 0)
    return Found(page, scores, ranking.problem is not None, ranking.shortfall)


def tiles(visit: Visit, found: Iterable[Stored], query: str = "") -> list[Tile]:
    channels = visit.ctx.visible_channels()
    return [
        Tile(
            stored.memory,
            channels.get(stored.channel_id),
            cards.passage(stored, query),
            *cards.standing(visit.ctx, stored, visit.say),
            stored.forgotten_at is not None,
        )
        for stored in found
    ]
