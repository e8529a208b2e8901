"""Proposals and proposed duplicates, each beside what it would change."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from fastapi import APIRouter, Response

from adapters.web.console import diffs, pages, site
from adapters.web.console.auth import Poster, SignedForm, Visit, Visitor
from adapters.web.console.pages import PageNumber
from memory_core import Workspace
from memory_core.errors import MemoryNotFoundError, NotAllowedError
from memory_core.memories import review
from memory_core.memories.duplicates import merge_as_shown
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
            pair = _pair(review.would_change(visit.ctx, stored), merged)
            pairs.append(replace(pair, clashes=clashes))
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
    shown, page, more = _paged(Workspace(visit.ctx).duplicates(limit=10 * _PAGE), page)
    pairs = [_pair(one.keep, one.drop, one.similarity) for one in shown]
    return _show(visit, "duplicates", pairs, page=page, more=more)


@router.post("/duplicates/{memory_id}")
def merge(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    as_shown = merge_as_shown(visit.ctx, memory_id, form.number("into"), form.numbers("versions"))
    done = "merged" if as_shown else "stale"
    return site.redirect(visit.request, "/review/duplicates", done=done)


def _paged(every: list[T], wanted: int) -> tuple[list[T], int, bool]:
    """A page, its number, and whether more follow. One past the end is the last."""
    page = min(wanted, max(-(-len(every) // _PAGE), 1))
    return every[(page - 1) * _PAGE : page * _PAGE], page, len(every) > page * _PAGE


def _pair(left: Memory | None, right: Memory, similarity: float = 0) -> Pair:
    return Pair(left, right, diffs.compare(left.content, right.content) if left else [], similarity)


def _show(visit: Visit, tab: str, pairs: list[Pair], *, page: int, more: bool) -> Response:
    channels = {channel.ref: channel for channel in visit.ctx.visible_channels().values()}
    return pages.render(
        visit, "review", tab=tab, pairs=pairs, channels=channels, page=page, more=more
    )


def _require_member(visit: Visit) -> None:
    if not visit.is_member:
        raise NotAllowedError("review")
