"""Export, for anyone, and import, for admins."""

from itertools import islice
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from adapters.web import downloads, uploads
from adapters.web.console import auth, errors, pages
from adapters.web.console.auth import Form, Visit, Visitor
from memory_core.admin import settings
from memory_core.errors import InvalidInputError, NotAllowedError, TokenScopeError
from memory_core.transfer.formats import Options
from memory_core.transfer.import_file import import_path

router = APIRouter(prefix="/settings/data")

_SKIPPED_SHOWN = 200
_ORDERS: tuple[Literal["day-first", "month-first"], ...] = ("day-first", "month-first")


@router.get("")
def show(visit: Visitor) -> Response:
    return pages.render(visit, "transfer", 200, **_values(visit))


@router.get("/export")
def export(visit: Visitor, kind: downloads.Kind = "json") -> Response:
    return downloads.export(visit.ctx, kind)


@router.post("")
async def import_file(request: Request) -> Response:
    """Only an admin's upload is read at all, so the form's token is checked last."""
    auth.require_same_origin(request)
    visit = await run_in_threadpool(auth.visit, request)
    settings.require_admin(visit.ctx)
    within = auth.limited(request, visit.ctx.config.import_max_bytes)
    async with within.form(max_files=1, max_fields=10) as data:
        form, file = Form(data), data.get("file")
        auth.require_token(request, form)
        if not (isinstance(file, UploadFile) and file.filename):
            return await run_in_threadpool(_refused, visit, visit.say("console.transfer.no_file"))
        async with uploads.kept(uploads.chunks(file), file.filename) as path:
            return await run_in_threadpool(_take, visit, form, path)


def _take(visit: Visit, form: Form, path: Path) -> Response:
    options = Options(
        channel=form["channel"] or None,
        public=bool(form["public"]),
        dates=next((order for order in _ORDERS if order == form["dates"]), None),
        only=form["only"].strip() or None,
    )
    formats, dry = visit.request.app.state.formats, bool(form["dry_run"])
    try:
        report = import_path(visit.ctx, path, formats, options=options, dry_run=dry)
    except NotAllowedError as error:
        return _refused(visit, errors.explain(error, visit.say))
    except (InvalidInputError, TokenScopeError) as error:
        return _refused(visit, str(error))
    with report:
        skipped = list(islice(report.skipped(), _SKIPPED_SHOWN))
        return pages.render(
            visit, "transfer", 200, **_values(visit, report=report, skipped=skipped)
        )


def _refused(visit: Visit, problem: str) -> Response:
    return pages.returned(visit, "transfer", 422, **_values(visit, problem=problem))


def _values(visit: Visit, **more: object) -> dict[str, object]:
    return {"channels": visit.named_channels(), "report": None, "problem": ""} | more
