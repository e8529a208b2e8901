"""What a viewer can see, as a file."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException

from memory_core.admin import audit_log
from memory_core.context import Context
from memory_core.transfer import export_json, export_markdown

Kind = Literal["json", "markdown"]

_CHUNK = 2**16


def export(ctx: Context, wanted: Kind) -> StreamingResponse:
    kind, write = ("json", export_json.write_json) if wanted == "json" else ("zip", _write_notes)
    # By way of the disk, since a read that waited for a slow client would hold up every purge.
    with ExitStack() as on_failure:
        try:
            file = on_failure.enter_context(TemporaryFile())
            count = write(ctx, file)
            file.flush()
        except OSError as error:
            raise HTTPException(507, f"The export can't be written: {error.strerror}.") from None
        audit_log.note_transfer(ctx, "export", wanted, {"memories": count})
        on_failure.pop_all()
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f'attachment; filename="relembra.{kind}"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(_chunks(file), media_type=f"application/{kind}", headers=headers)


def _write_notes(ctx: Context, file: IO[bytes]) -> int:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, note in export_markdown.notes(ctx):
            archive.writestr(f"relembra/{name}", note)
        return len(archive.filelist)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, _CHUNK), b"")
