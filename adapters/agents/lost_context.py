"""Marks the sessions whose agent may lack what the server believes it has been told."""

import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from adapters.agents import private_files

_KEPT_SECONDS = 7 * 24 * 3600


def mark(session: str) -> None:
    private_files.write(file := _file(session), {})
    for other in file.parent.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                other.unlink()


def is_marked(session: str) -> bool:
    return _file(session).exists()


def unmark(session: str) -> None:
    _file(session).unlink(missing_ok=True)


def _file(session: str) -> Path:
    return private_files.home() / "lost-context" / f"{crc32(session.encode(errors='replace')):08x}"
