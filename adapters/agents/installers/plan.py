"""Every change to a client's files is worked out first, and then all are made or none is."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from adapters.agents.installers.document import Document, InstallError
from memory_core import locations


@dataclass(frozen=True, slots=True)
class Change:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None
    edits: tuple[str, ...] = ()


class Plan:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.notes: list[str] = []
        # Why the client would not run what is installed.
        self.obstacles: list[str] = []
        self.complete = True

    def leave(self, snippet: Document, wanted: bool, lead: str) -> None:
        """Show what belongs in a file that we had better not edit."""
        deed = "merge this into" if wanted else "take this out of"
        self.notes.append(f"{lead}, {deed} {snippet.path}:\n{snippet.text.rstrip()}")

    def peek(self, path: Path, parse: Callable[[Path, str], Document]) -> Document:
        return parse(path, _read(path) or "")

    @contextmanager
    def editing(self, path: Path, parse: Callable[[Path, str], Document]) -> Iterator[Document]:
        before = _read(path)
        document = parse(path, before or "")
        yield document
        if document.edits:
            self.changes.append(Change(path, before, document.text, tuple(document.edits)))

    def place(self, path: Path, text: str | None) -> None:
        """Write or delete a file that is wholly ours."""
        if (before := _read(path)) != text:
            self.changes.append(Change(path, before, text))

    @contextmanager
    def applied(self) -> Iterator[Path | None]:
        """Make the changes and give the backup's folder. If the block fails, they are undone."""
        try:
            with ExitStack() as undo:
                backup = self._back_up()
                for change in self.changes:
                    # A running client rewrites its own files, and what it wrote must not be lost.
                    if _read(change.path) != change.before:
                        raise InstallError(f"{change.path} changed meanwhile. Run this again.")
                    _write(change.path, change.after)
                    undo.callback(_write, change.path, change.before)
                yield backup
                undo.pop_all()
        except OSError as error:
            where = error.filename or "A file"
            raise InstallError(f"{where} can't be written: {error.strerror}.") from error

    def _back_up(self) -> Path | None:
        """Not beside the files, which may be in a repository of dotfiles, secrets and all."""
        existing = [change for change in self.changes if change.before is not None]
        if not existing:
            return None
        locations.data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        (backups := locations.data_dir() / "client-backups").mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-", dir=backups))
        for change in existing:
            _write(folder / change.path.name, change.before)
        return folder


def _read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise InstallError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InstallError(f"{path} can't be read: {error.strerror}.") from error


def _write(path: Path, text: str | None) -> None:
    """Replace the file that `path` leads to in one step. A new one is for its owner alone."""
    if text is None:
        path.unlink()
        if path.parent.name == "relembra":
            with suppress(OSError):
                path.parent.rmdir()
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise InstallError(f"{path} is read-only. --dry-run shows the change, to make by hand.")
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(handle)
        if target.exists():
            with suppress(PermissionError, AttributeError):
                os.chown(name, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, name)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
