"""Restoring a backup. All is made ready in a copy of it, and then goes in as one transaction."""

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from memory_core.config import Config
from memory_core.errors import DatabaseError, InvalidInputError
from memory_core.runtime import Runtime
from memory_core.store.admin import tokens
from memory_core.store.database import Connection
from memory_core.store.privacy import retractions
from memory_core.store.queue import leases
from memory_core.store.transfer import backup as stored_backup
from memory_core.store.transfer import restore as stored_restore
from memory_core.transfer import backup as backups
from memory_core.transfer import replay_retractions

_SERVED = (
    "`relembra serve` is running on this database. Stop it on every machine, and try again; "
    "one that was killed counts for up to a minute more. Nothing was changed."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Restored:
    memories: int
    # Where what was replaced is kept. None if the database was empty.
    replaced: Path | None
    # What had happened since the backup was made, and still holds. `purged` is by workspace.
    revoked_tokens: int
    erased_people: int
    purged: dict[str, list[int]]


def restore(config: Config, file: Path, confirm: Callable[[str], None]) -> Restored:
    """Replace the configured database. `confirm` is told what would be lost, and may raise."""
    with stored_backup.naming_faults(f"{file} was not restored"):
        backups.require_apart(config, file)
        with backups.draft_in(config.backup_folder) as draft:
            stored_backup.read(file, draft)
            of_draft = config.model_copy(update={"database_url": stored_backup.url_of(draft)})
            with closing(Runtime(of_draft, wait_for_download=False)) as backup:
                _require_tables(file, backup)
                damaged = _set_aside_if_damaged(config, confirm)
                with closing(Runtime(config)) as live:
                    return _replace(live, backup, damaged or _keep(live, confirm), file)


def _require_tables(file: Path, backup: Runtime) -> None:
    with backup.db.read() as connection:
        if lacking := stored_restore.lacking_tables(connection):
            message = f"{file} is damaged: it has no table {lacking[0]}. Nothing was changed."
            raise InvalidInputError("file", "malformed", message)


def _set_aside_if_damaged(config: Config, confirm: Callable[[str], None]) -> Path | None:
    database = stored_backup.file_of(config.database)
    if database is None or not stored_backup.is_damaged(database):
        return None
    if stored_backup.may_be_served(database):
        raise DatabaseError(_SERVED)
    confirm(f"{database}, which is damaged")
    aside = backups.new_name(config, "damaged")
    for suffix in (*stored_backup.COMPANIONS, ""):
        if Path(f"{database}{suffix}").exists():
            shutil.move(f"{database}{suffix}", f"{aside}{suffix}")
    return aside


def _keep(live: Runtime, confirm: Callable[[str], None]) -> Path | None:
    with live.db.read() as connection:
        _require_stopped(connection)
        if not stored_restore.holds_data(connection):
            return None
        count = stored_restore.count_memories(connection)
    confirm(f"{live.db.label}, which holds {count:,} {'memory' if count == 1 else 'memories'}")
    return backups.create(live, backups.new_name(live.config, "replaced"))


def _replace(live: Runtime, backup: Runtime, kept: Path | None, file: Path) -> Restored:
    with live.db.read() as now, backup.db.write(None) as then:
        stored_restore.cancel_replies(then)
        issued = stored_restore.count_tokens(then)
        for token_id in stored_restore.revoked_tokens(now, then):
            tokens.remove(then, token_id)
        for folder in retractions.folders(now):
            retractions.add_folder(then, folder)
        folders = {file.resolve().parent, live.config.backup_folder, *retractions.folders(then)}
    present = live.workspaces()
    done = {
        name: replay_retractions.honour(past, present.get(name), folders)
        for name, past in backup.workspaces().items()
    }
    with live.db.write(None) as now, backup.db.read() as then:
        # One may have started while the question waited for its answer.
        _require_stopped(now)
        stored_restore.replace_all(now, then)
        count, revoked = (
            stored_restore.count_memories(now),
            issued - stored_restore.count_tokens(now),
        )
    shutil.rmtree(live.db.sidecar("index", live.config.data_dir), ignore_errors=True)
    live.db.scrub(patient=True)
    return Restored(
        memories=count,
        replaced=kept,
        revoked_tokens=revoked,
        erased_people=sum(one.people for one in done.values()),
        purged={name: one.purged for name, one in done.items() if one.purged},
    )


def _require_stopped(connection: Connection) -> None:
    if leases.is_served(connection):
        raise DatabaseError(_SERVED)
