"""The questions that the bot could not answer, and the button by which an old memory is checked."""

from fastapi import APIRouter, Response

from adapters.web.console import pages, site
from adapters.web.console.auth import Poster, SignedForm, Visit, Visitor
from adapters.web.console.pages import PageNumber
from bot.render import cards
from memory_core.answering import gaps
from memory_core.memories import stale

router = APIRouter()

_PAGE = 10


@router.get("/gaps")
def show(visit: Visitor, page: PageNumber = 1) -> Response:
    return _show(visit, page)


@router.post("/gaps/answer")
def answer(visit: Poster, form: SignedForm) -> Response:
    if memory := gaps.answer(visit.ctx, form.numbers("asked"), form["content"]):
        return site.redirect(visit.request, f"/memories/{memory.id}", done="created")
    return _show(visit, 1, 409, unsaved=form["content"])


@router.post("/gaps/dismiss")
def dismiss(visit: Poster, form: SignedForm) -> Response:
    done = "dismissed" if gaps.dismiss(visit.ctx, form.numbers("asked")) else "stale"
    return site.redirect(visit.request, "/gaps", done=done)


@router.post("/checks/{memory_id}")
def check(visit: Poster, form: SignedForm, memory_id: int) -> Response:
    done = "checked" if stale.still_holds(visit.ctx, memory_id, form.number("version")) else "stale"
    return site.redirect(visit.request, f"/memories/{memory_id}", done=done)


def _show(visit: Visit, page: int, status: int = 200, unsaved: str = "") -> Response:
    found = gaps.listed(visit.ctx, limit=_PAGE + 1, offset=(page - 1) * _PAGE)
    if not found and page > 1:
        return site.redirect(visit.request, "/gaps")
    return pages.render(
        visit,
        "gaps",
        status,
        gaps=[(gap, cards.who_sees(gap.channel, visit.say)) for gap in found[:_PAGE]],
        channels=visit.ctx.visible_channels(),
        unsaved=unsaved,
        page=page,
        more=len(found) > _PAGE,
    )
