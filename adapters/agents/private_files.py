"""Files that only their owner can read, and that many processes share."""

import json
import os
import sys
import time
from pathlib import Path

from memory_core import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A lock on Windows bars reading, so it is put on a byte that no file reaches.
_LOCKED_BYTE = 2**30
_KEPT_SECONDS = 7 * 24 * 3600


def home() -> Path:
    """Where the hooks and the watcher keep their spools and state."""
    chosen = os.environ.get("RELEMBRA_DATA_DIR", "").strip()
    return (Path(chosen).expanduser().absolute() if chosen else locations.data_dir()) / "agent"


def opened(file: Path, flags: int = os.O_RDWR) -> int:
    """A descriptor of `file`, which is made if need be, with its folder."""
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(file, flags, 0o600)
    except FileNotFoundError:
        # `mkdir` gives its mode only to the last of the folders that it makes.
        file.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.parent.mkdir(0o700, exist_ok=True)
        return os.open(file, flags, 0o600)


def replace(file: Path, content: bytes) -> None:
    """A reader finds the old content or the new, never a part."""
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        with os.fdopen(opened(draft, os.O_WRONLY | os.O_EXCL), "wb") as stream:
            stream.write(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def read(file: Path) -> "dict[str, Any]":
    """A JSON object that we can do without: empty if it is missing or damaged."""
    try:
        found = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def write(file: Path, data: "dict[str, Any]") -> None:
    replace(file, json.dumps(data, indent=2).encode() + b"\n")


def drop_old(folder: Path) -> None:
    """Remove the files that were not written in the past week."""
    for file in folder.iterdir():
        try:
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()
        except FileNotFoundError:
            continue


class Lock:
    """`with Lock(file, seconds) as held`. The system frees it if its holder dies."""

    def __init__(self, file: Path, seconds: float = 0, *, shared: bool = False) -> None:
        self._file, self._seconds, self._shared = file, seconds, shared

    def __enter__(self) -> bool:
        self._descriptor = opened(self._file)
        deadline = time.monotonic() + self._seconds
        while not (held := self._take()) and time.monotonic() < deadline:
            time.sleep(0.002)
        return held

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def _take(self) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                os.lseek(self._descriptor, _LOCKED_BYTE, os.SEEK_SET)
                msvcrt.locking(self._descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                kind = fcntl.LOCK_SH if self._shared else fcntl.LOCK_EX
                fcntl.flock(self._descriptor, kind | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True


def is_locked(file: Path) -> bool:
    if not file.exists():
        return False
    with Lock(file, shared=True) as free:
        return not free
