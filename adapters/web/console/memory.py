"""One memory on a page of its own, and its buttons."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from adapters.web.console import diffs, edit, memory_list, pages, site
from adapters.web.console.auth import Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import Asked, Wanted
from bot.render import cards
from memory_core.hebbian.graph import keys
from memory_core.memories import actions, forget, history, read, review, stale
from memory_core.model import Version
from memory_core.reasons import HitReasons

router = APIRouter()

_SESSION = "console"
_RELATED, _VERSIONS = 5, 10


@dataclass(frozen=True, slots=True)
class Step:
    version: Version
    before: Version | None
    pieces: list[diffs.Piece]


@dataclass(frozen=True, slots=True)
class Why:
    place: int
    score: float
    reasons: HitReasons


@router.get("/memories/{memory_id}")
def show(visit: Visitor, memory_id: int, asked: Asked) -> Response:
    """`asked` is the search that led here, but its page is that of the versions."""
    ctx = visit.ctx
    stored = actions.find(ctx, memory_id)
    why, related, versions = None, [], []
    if not stored.forgotten_at:
        why = _why(visit, asked, memory_id) if asked.q else None
        related = read.related(ctx, stored.memory, limit=_RELATED)
        versions = history.history(ctx, memory_id)
        if _is_opening(visit, asked):
            stored = read.open_memory(ctx, memory_id, _SESSION)
    tile, *others = memory_list.tiles(visit, [stored, *related])
    return pages.render(
        visit,
        "memory",
        asked=asked,
        tile=tile,
        seen=actions.stamp(stored),
        is_stale=stale.months(stored.memory, visit.began) > 0,
        seen_by=cards.who_sees(tile.channel, visit.say),
        masking=cards.masking(stored.memory, visit.say),
        why=why,
        related=others,
        older=[] if stored.forgotten_at else edit.older_to_ask_about(visit, stored),
        steps=_steps(versions, asked.page),
        has_older=len(versions) > asked.page * _VERSIONS,
        successor=history.successor(stored.memory),
        verdict=review.verdict_on(ctx, memory_id) if stored.memory.proposed else None,
        may_forget=forget.may_forget(ctx, stored),
        neuron=keys.neuron("memory", str(memory_id)),
    )


@router.post("/memories/{memory_id}/{deed}")
def act(visit: Poster, form: SignedForm, memory_id: int, deed: actions.Action) -> Response:
    version = form.number("version") if deed == "revert" else 0
    now = actions.apply(visit.ctx, deed, memory_id, seen=form["seen"], version=version)
    done = "stale" if now is None else deed if now == memory_id else "proposed"
    return site.redirect(visit.request, f"/memories/{now or memory_id}", done=done)


def _is_opening(visit: Visit, asked: Wanted) -> bool:
    """Coming back from a button, turning a page, and a browser's prefetch are no accesses."""
    request = visit.request
    return asked.page == 1 and not (
        "done" in request.query_params or "sec-purpose" in request.headers
    )


def _why(visit: Visit, asked: Wanted, memory_id: int) -> Why | None:
    for place, match in enumerate(asked.ranking(visit).matches, 1):
        if match.entry.id == memory_id:
            return Why(place, match.score, match.reasons)
    return None


def _steps(versions: list[Version], page: int) -> list[Step]:
    """The newest first, each against the one before it."""
    pairs = list(zip(versions, [None, *versions], strict=False))[::-1]
    return [
        Step(version, before, diffs.compare(before.content, version.content) if before else [])
        for version, before in pairs[(page - 1) * _VERSIONS : page * _VERSIONS]
    ]
