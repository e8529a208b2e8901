"""Takes an uploaded file onto the disk, without ever holding it whole."""

import hashlib
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from memory_core.phrases import phrase
from memory_core.transfer import temp_folder

_CHUNK = 2**20
_LONGEST_NAME = 200


@asynccontextmanager
async def received(request: Request, name: str | None) -> AsyncIterator[Path]:
    """The body, or a form's one file, until the block ends."""
    async with AsyncExitStack() as stack:
        body: AsyncIterator[bytes] = request.stream()
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            with _naming_faults():
                upload = await _file_of(request, stack)
            body, name = chunks(upload), name or upload.filename
        yield await stack.enter_async_context(kept(body, name))


@asynccontextmanager
async def kept(body: AsyncIterator[bytes], name: str | None) -> AsyncIterator[Path]:
    with temp_folder.folder() as folder:
        arriving, digest = folder / "upload", hashlib.sha256()
        with _naming_faults(), arriving.open("wb") as file:
            async for chunk in body:
                digest.update(chunk)
                await run_in_threadpool(file.write, chunk)
        # Notes are known again by their file's name, so two nameless uploads must not share one.
        yield arriving.rename(Path(folder, _plain(name) or f"upload-{digest.hexdigest()[:12]}"))


@contextmanager
def _naming_faults() -> Iterator[None]:
    try:
        yield
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None
    except OSError as error:
        raise HTTPException(
            507, phrase("The upload can't be kept: {cause}.", cause=error.strerror)
        ) from None


async def _file_of(request: Request, stack: AsyncExitStack) -> UploadFile:
    form = await stack.enter_async_context(request.form(max_files=1, max_fields=10))
    parts = [part for _, part in form.multi_items()]
    if len(parts) != 1 or not isinstance(parts[0], UploadFile):
        raise HTTPException(400, "Send one file in the form, and the options in the query.")
    return parts[0]


async def chunks(upload: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await upload.read(_CHUNK):
        yield chunk


def _plain(name: str | None) -> str:
    """Its last part, as any file system takes it."""
    last = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name or "")[-1])
    return last.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore").strip(". ")
