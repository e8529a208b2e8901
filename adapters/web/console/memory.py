"""One memory on a page of its own, and its buttons."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Response

from adapters.web.console import diffs, edit, memory_list, pages, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import Asked, Wanted
from bot.render import cards
from memory_core import Workspace
from memory_core.context import Context
from memory_core.errors import MemoryNotFoundError
from memory_core.hebbian.graph import keys
from memory_core.memories import forget, read, review
from memory_core.memories import history as memory_history
from memory_core.model import Stored, Version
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
    stored, may_forget = _find(ctx, memory_id)
    why, related, history = None, [], []
    if not stored.forgotten_at:
        why = _why(visit, asked, memory_id) if asked.q else None
        related = read.related(ctx, stored.memory, limit=_RELATED)
        history = memory_history.history(ctx, memory_id)
        if _is_opening(visit, asked):
            stored = ctx.db.retry_conflicts(read.open_memory, ctx, memory_id, _SESSION)
    tile, *others = memory_list.of(visit, [stored, *related])
    return pages.render(
        visit,
        "memory",
        asked=asked,
        tile=tile,
        seen=_state(stored),
        seen_by=cards.who_sees(tile.channel, visit.say),
        masking=cards.masking(stored.memory, visit.say),
        why=why,
        related=others,
        older=[] if stored.forgotten_at else edit.older_to_ask_about(visit, stored),
        steps=_steps(history, asked.page),
        has_older=len(history) > asked.page * _VERSIONS,
        successor=memory_history.successor(stored.memory),
        may_forget=may_forget,
        neuron=keys.neuron("memory", str(memory_id)),
    )


@router.post("/memories/{memory_id}/{deed}")
def act(
    visit: Poster,
    form: SignedForm,
    memory_id: int,
    deed: Literal["confirm", "forget", "restore", "revert"],
) -> Response:
    landing, done = visit.ctx.db.retry_conflicts(_act, visit.ctx, form, memory_id, deed)
    return site.redirect(visit.request, f"/memories/{landing}", done=done)


def _act(ctx: Context, form: Form, memory_id: int, deed: str) -> tuple[int, str]:
    """Return the memory to show next, and what became of the press."""
    workspace = Workspace(ctx)
    with ctx.write():
        if form["seen"] and form["seen"] != _state(_find(ctx, memory_id)[0]):
            return memory_id, "stale"
        match deed:
            case "confirm":
                review.vouch(ctx, memory_id)
            case "forget":
                workspace.forget(memory_id)
            case "restore":
                workspace.restore(memory_id)
            case "revert":
                now = workspace.revert(memory_id, form.number("version"))
                if now.id != memory_id:
                    return now.id, "proposed"
    return memory_id, deed


def _state(stored: Stored) -> str:
    """A button works only while this is as its page showed it."""
    return f"{stored.memory.version}:{stored.memory.replaced_by or 0}:{bool(stored.forgotten_at):d}"


def _find(ctx: Context, memory_id: int) -> tuple[Stored, bool]:
    """The memory, and whether the viewer may forget it. A forgotten one opens only if so."""
    with ctx.read() as connection:
        stored = ctx.find(connection, memory_id, forgotten=True)
        may_forget = forget.may_forget(ctx, connection, stored)
    if stored.forgotten_at and not may_forget:
        raise MemoryNotFoundError(memory_id)
    return stored, may_forget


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


def _steps(history: list[Version], page: int) -> list[Step]:
    """The newest first, each against the one before it."""
    pairs = list(zip(history, [None, *history], strict=False))[::-1]
    return [
        Step(version, before, diffs.compare(before.content, version.content) if before else [])
        for version, before in pairs[(page - 1) * _VERSIONS : page * _VERSIONS]
    ]
