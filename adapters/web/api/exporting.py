"""What the token can see, as a file."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from adapters.web import downloads
from adapters.web.guard import Caller

router = APIRouter(tags=["Workspace"])

_CONTENT = {
    "application/json": {"schema": {"type": "object"}},
    "application/zip": {"schema": {"type": "string", "format": "binary"}},
}


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _CONTENT}})
def export(caller: Caller, format: downloads.Kind = "json") -> StreamingResponse:
    """The memories that the token can open: as JSON with their histories, or as a ZIP of notes."""
    return downloads.export(caller.ctx, format)
