"""Export of what the token can see, and import into its workspace."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from adapters.web import downloads, problems, uploads
from adapters.web.api.fields import Body, Channel
from adapters.web.guard import Caller
from memory_core.transfer.formats import Options
from memory_core.transfer.import_file import allowed, import_path, named
from memory_core.transfer.report import Report

router = APIRouter(tags=["Workspace"])

_CONTENT = {
    "application/json": {"schema": {"type": "object"}},
    "application/zip": {"schema": {"type": "string", "format": "binary"}},
}

_FILE = {"type": "string", "format": "binary"}
_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}}},
    },
}


class Asked(Body):
    name: str | None = Field(None, description="The file's name, which a note's title may need.")
    format: str | None = Field(None, description="By default, told by what the file holds.")
    dry_run: bool = False
    channel: Channel = None
    public: bool = Field(
        False,
        description="New channels and mem0's users are public, unless the file says not.",
    )
    dates: Literal["day-first", "month-first"] | None = None
    only: str | None = Field(None, description="Just one NEXUS workspace_id, or one user of mem0.")


class SkippedRow(BaseModel):
    place: str
    reason: str


class Imported(BaseModel):
    format: str
    dry_run: bool
    added: int
    updated: int
    unchanged: int
    skipped: int
    answers: int = 0
    summaries: int = 0
    warnings: list[str]
    skipped_rows: list[SkippedRow]


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _CONTENT}})
def export(caller: Caller, format: downloads.Kind = "json") -> StreamingResponse:
    """The memories that the token can open: as JSON with their histories, or as a ZIP of notes."""
    return downloads.export(caller.ctx, format)


@router.post(
    "/import",
    response_model=Imported,
    responses={
        413: {
            "model": problems.Problem,
            "description": "The file is over the server's `import_max_bytes`.",
        }
    },
    openapi_extra={"requestBody": _BODY},
)
async def import_file(
    request: Request, caller: Caller, asked: Annotated[Asked, Query()]
) -> StreamingResponse:
    """Send a folder as a ZIP. Chat exports and whole workspaces take an admin token."""
    formats = request.app.state.formats
    wanted = Options(channel=asked.channel, public=asked.public, dates=asked.dates, only=asked.only)
    options = await run_in_threadpool(allowed, caller, wanted)
    if asked.format:
        named(asked.format, formats)
    async with uploads.received(request, asked.name) as path:
        report = await run_in_threadpool(
            import_path,
            caller.ctx,
            path,
            formats,
            options=options,
            format_name=asked.format,
            dry_run=asked.dry_run,
        )
    return StreamingResponse(_pieces(report), media_type="application/json")


def _pieces(report: Report) -> Iterator[str]:
    with report:
        yield from report.as_json()
