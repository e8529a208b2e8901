"""Proposals and proposed duplicates, each beside what it would change."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from fastapi import APIRouter, Response

from adapters.web.console import diffs, flash, pages, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from adapters.web.console.pages import PageNumber
from memory_core.errors import MemoryNotFoundError, NotAllowedError
from memory_core.memories import review
from memory_core.memories.duplicates import merge_as_shown, tell_apart
from memory_core.model import Memory

router = APIRouter(prefix="/review")

T = TypeVar("T")

_PAGE = 10


@dataclass(frozen=True, slots=True)
class Pair:
    left: Memory | None
    right: Memory
    pieces: list[diffs.Piece]
    similarity: float = 0
    clashes: bool = False


@router.get("")
def proposals(visit: Visitor, page: PageNumber = 1) -> Response:
    _require_member(visit)
    shown, page, more = _paged(review.waiting(visit.ctx), page)
    pairs = []
    for memory_id in shown:
        # Someone else may have settled it this moment.
        with suppress(MemoryNotFoundError):
            stored = review.inspect(visit.ctx, memory_id)
            merged, clashes = review.as_confirmed(visit.ctx, stored)
            now = review.would_change(visit.ctx, stored)
            pieces = diffs.compare(now.content, merged.content) if now else []
            pairs.append(Pair(now, merged, pieces, clashes=clashes))
    return _show(visit, "proposals", pairs, page=page, more=more)


@router.post("/proposals/{memory_id}")
def settle(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    ctx, version = visit.ctx, form.number("version")
    if form["verdict"] == "confirm":
        as_shown = review.confirm_as_shown(ctx, memory_id, version, form.number("against"))
        done = "confirm" if as_shown else "changed"
    else:
        done = "rejected" if review.reject_as_shown(ctx, memory_id, version) else "stale"
    return site.redirect(visit.request, "/review", done=done, page=form.number("page"))


@router.get("/duplicates")
def duplicates(visit: Visitor, page: PageNumber = 1) -> Response:
    _require_member(visit)
    found = visit.request.app.state.duplicate_scans.look(visit.ctx)
    shown, page, more = _paged(found.duplicates, page)
    # Merging would take the duplicate's words away and leave the other's.
    pairs = [
        Pair(one.keep, one.drop, diffs.compare(one.drop.content, one.keep.content), one.similarity)
        for one in shown
    ]
    apart = flash.addressed(visit.request, "apart")
    return _show(visit, "duplicates", pairs, page=page, more=more, apart=apart, scan=found)


@router.post("/duplicates/{memory_id}")
def merge(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    as_shown = merge_as_shown(visit.ctx, memory_id, form.number("into"), form.numbers("versions"))
    done = "merged" if as_shown else "stale"
    return site.redirect(visit.request, "/review/duplicates", done=done, page=_page(form))


@router.post("/duplicates/{memory_id}/apart")
def keep_apart(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    other, apart = form.number("other"), not form["undo"]
    tell_apart(visit.ctx, memory_id, other, apart=apart)
    result = flash.keep(visit.request, "apart", (memory_id, other) if apart else None)
    return site.redirect(visit.request, "/review/duplicates", result=result, page=_page(form))


def _page(form: Form) -> int:
    return form.number("page") if form["page"] not in ("", "1") else 0


def _paged(every: list[T], wanted: int) -> tuple[list[T], int, bool]:
    """A page, its number, and whether more follow. One past the end is the last."""
    page = min(wanted, max(-(-len(every) // _PAGE), 1))
    return every[(page - 1) * _PAGE : page * _PAGE], page, len(every) > page * _PAGE


def _show(visit: Visit, tab: str, pairs: list[Pair], **values: object) -> Response:
    channels = {channel.ref: channel for channel in visit.ctx.visible_channels().values()}
    return pages.render(visit, "review", 200, tab=tab, pairs=pairs, channels=channels, **values)


def _require_member(visit: Visit) -> None:
    if not visit.is_member:
        raise NotAllowedError("review")
