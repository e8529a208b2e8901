"""The audit log."""

from fastapi import APIRouter, Response

from adapters.web.console import pages
from adapters.web.console.auth import Visitor
from adapters.web.console.pages import PageNumber
from memory_core.admin import settings

router = APIRouter()

_PAGE = 50


@router.get("/settings/audit")
def show(visit: Visitor, page: PageNumber = 1) -> Response:
    lines = settings.audit_log(visit.ctx, limit=_PAGE + 1, offset=(page - 1) * _PAGE)
    more, channels = len(lines) > _PAGE, visit.ctx.visible_channels()
    return pages.render(
        visit, "audit", lines=lines[:_PAGE], channels=channels, page=page, more=more
    )
