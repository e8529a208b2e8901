"""Export, for anyone, and import, for admins."""

from contextlib import AsyncExitStack
from hashlib import file_digest
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from adapters.web import downloads, uploads
from adapters.web.console import auth, import_job, once, pages, site
from adapters.web.console.auth import Admin, Form, Visit, Visitor
from adapters.web.console.import_job import Job
from memory_core.admin import settings
from memory_core.transfer.formats import Options

router = APIRouter(prefix="/settings/data")

_ORDERS: tuple[Literal["day-first", "month-first"], ...] = ("day-first", "month-first")


@router.get("")
def show(visit: Visitor) -> Response:
    return pages.render(visit, "transfer", 200, **_values(visit))


@router.get("/progress")
def progress(visit: Admin) -> Response:
    return pages.render(visit, "import_report", 200, job=import_job.latest(visit), problem="")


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
    async with within.form(max_files=1, max_fields=10) as data, AsyncExitStack() as kept:
        form, file = Form(data), data.get("file")
        auth.require_token(request, form)
        if not (isinstance(file, UploadFile) and file.filename):
            return await run_in_threadpool(_refused, visit, "no_file")
        path = await kept.enter_async_context(uploads.kept(uploads.chunks(file), file.filename))
        await once.claim(request, data, upload=await run_in_threadpool(_fingerprint, path))
        job = Job(visit, path, _options(form), dry_run=bool(form["dry_run"]))
        if not await run_in_threadpool(job.begin):
            return await run_in_threadpool(_refused, visit, "one_at_a_time")
        rest = BackgroundTask(job.run, kept.pop_all())
    # htmx follows this itself and keeps the form, so a file that was checked is still chosen.
    return RedirectResponse(site.url(request, "/settings/data"), 303, background=rest)


def _options(form: Form) -> Options:
    return Options(
        channel=form["channel"] or None,
        public=bool(form["public"]),
        dates=next((order for order in _ORDERS if order == form["dates"]), None),
        only=form["only"].strip() or None,
    )


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return f"{path.name}:{file_digest(file, 'sha256').hexdigest()}"


def _refused(visit: Visit, problem: str) -> Response:
    return pages.returned(visit, "transfer", 422, **_values(visit) | {"problem": problem})


def _values(visit: Visit) -> dict[str, object]:
    job = import_job.latest(visit) if visit.is_admin else None
    return {"channels": visit.named_channels(), "job": job, "problem": ""}
