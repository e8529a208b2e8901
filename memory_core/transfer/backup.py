"""Making backups: when asked, and once a day on SQLite."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from memory_core.admin import retraction_log
from memory_core.config import Config
from memory_core.errors import DatabaseError, InvalidInputError
from memory_core.runtime import Runtime
from memory_core.store.privacy import retractions
from memory_core.store.queue import leases
from memory_core.store.queue.leases import BACKING_UP
from memory_core.store.transfer import backup

Kind = Literal["daily", "manual", "replaced", "damaged"]

DAY = timedelta(days=1)
# After a failure, so that a full disk is not filled again every few seconds.
RETRY_AFTER = timedelta(minutes=10)
_DRAFT = ".relembra-draft-"
_TIME = "%Y%m%dT%H%M%SZ"


def create(runtime: Runtime, file: Path) -> Path:
    """Write a backup that only its owner can read. An earlier `file` stays until this is whole."""
    with backup.naming_faults(f"No backup was written to {file}"):
        require_apart(runtime.config, file)
        if file.exists() and not file.is_file():
            raise InvalidInputError("file", "range", f"{file} is not a plain file. Name one.")
        target = file.resolve()
        with draft_in(target.parent) as draft:
            _note_folder(runtime, target.parent)
            backup.write(runtime.db, draft)
            draft.replace(target)
        for ctx in runtime.workspaces().values():
            retraction_log.sync(ctx)
    return file


def manual(runtime: Runtime, place: Path | None) -> Path:
    """Back up to a file, or under a new name in a folder: by default, the configured one."""
    config = runtime.config
    with backup.naming_faults(f"No backup was written to {place or config.backup_folder}"):
        file = new_name(config, "manual", place) if place is None or place.is_dir() else place
    return create(runtime, file)


def daily(runtime: Runtime) -> Path | None:
    """Make the day's backup of a SQLite database if it is due, and delete the oldest ones.

    None if none is due, another process is making it, or one failed within `RETRY_AFTER`.
    """
    config, holder = runtime.config, uuid.uuid4().hex
    with backup.naming_faults(f"The daily backup in {config.backup_folder} failed"):
        if not (is_due(runtime) and leases.hold(runtime.db, BACKING_UP, holder, RETRY_AFTER)):
            return None
        made = None
        # Another process may have made it since the first look.
        if is_due(runtime):
            _sweep_drafts(config.backup_folder)
            earlier = sorted(_made(config, "daily"), reverse=True)
            made = create(runtime, new_name(config, "daily"))
            for old in earlier[config.backups_kept - 1 :]:
                old.unlink(missing_ok=True)
    leases.release(runtime.db, BACKING_UP, holder)
    return made


def is_due(runtime: Runtime) -> bool:
    if not (runtime.db.is_sqlite and runtime.config.backups_kept):
        return False
    # One that a wrong clock dated next year must not put the others off until then.
    made = _made(runtime.config, "daily").values()
    return not any(abs(datetime.now(UTC) - at) < DAY for at in made)


def latest(config: Config) -> datetime | None:
    """When the newest daily or manual backup in the configured folder was made."""
    made = [*_made(config, "daily").values(), *_made(config, "manual").values()]
    return max((at for at in made if at <= datetime.now(UTC) + DAY), default=None)


def new_name(config: Config, kind: Kind, within: Path | None = None) -> Path:
    """A name that no file has, by default in the configured folder."""
    at = datetime.now(UTC)
    while (
        file := (within or config.backup_folder) / f"{kind}-{at:{_TIME}}-{_tag(config)}.db"
    ).exists():
        at += timedelta(seconds=1)
    return file


@contextmanager
def draft_in(parent: Path) -> Iterator[Path]:
    """An empty private file, in a folder of its own that goes with all that SQLite put there."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, prefix=_DRAFT) as scratch:
        draft = Path(scratch, "draft.db")
        draft.touch(mode=0o600)
        yield draft


def require_apart(config: Config, file: Path) -> None:
    if database := backup.file_of(config.database):
        own = [f"{database}{suffix}" for suffix in ("", *backup.COMPANIONS)]
        if str(file.resolve()) in own:
            raise InvalidInputError("file", "range", f"{file} is the database. Name another file.")


def _note_folder(runtime: Runtime, place: Path) -> None:
    """A database that takes no writes must still be backed up."""
    if place != runtime.config.backup_folder.resolve():
        with suppress(DatabaseError), runtime.db.write(None) as connection:
            retractions.add_folder(connection, place)


def _tag(config: Config) -> str:
    """Tells apart the databases that share a folder, so that none deletes another's backups."""
    file = backup.file_of(config.database)
    return sha256(bytes(file)).hexdigest()[:6] if file else "mysql"


def _made(config: Config, kind: Kind) -> dict[Path, datetime]:
    found = {}
    for file in config.backup_folder.glob(f"{kind}-*-{_tag(config)}.db"):
        with suppress(ValueError):
            found[file] = datetime.strptime(file.name.split("-")[1], _TIME).replace(tzinfo=UTC)
    return found


def _sweep_drafts(parent: Path) -> None:
    """Those that a killed process left behind."""
    for draft in parent.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > DAY.total_seconds() / 2:
                shutil.rmtree(draft)
