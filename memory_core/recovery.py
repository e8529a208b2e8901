"""Restoring a backup. All is made ready in a copy of it, and then goes in as one transaction."""

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from memory_core import backups
from memory_core.config import Config
from memory_core.context import Context
from memory_core.erasing import subjects, verbs
from memory_core.errors import DatabaseError, InvalidInputError
from memory_core.runtime import Runtime
from memory_core.store import (
    backup_files,
    directory,
    erasures,
    leases,
    restrictions,
    rewinding,
    tokens,
)
from memory_core.store.database import Connection

_SERVED = (
    "`relembra serve` is running on this database. Stop it on every machine, and try again; "
    "one that was killed counts for up to a minute more. Nothing was changed."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Restored:
    memories: int
    # Where what was replaced is kept. None if the database was empty.
    replaced: Path | None
    # What had happened since the backup was made: the first two hold, and the last is undone.
    revoked_tokens: int
    erased_people: int
    purged: dict[str, list[int]]


def restore(config: Config, file: Path, confirm: Callable[[str], None]) -> Restored:
    """Replace the configured database. `confirm` is told what would be lost, and may raise."""
    with backup_files.naming_faults(f"{file} was not restored"):
        backups.require_apart(config, file)
        with backups.draft_in(backups.folder(config)) as draft:
            backup_files.read(file, draft)
            of_draft = config.model_copy(update={"database_url": backup_files.url_of(draft)})
            with closing(Runtime(of_draft, wait_for_download=False)) as backup:
                _require_tables(file, backup)
                damaged = _set_aside_if_damaged(config, confirm)
                with closing(Runtime(config)) as live:
                    return _replace(live, backup, damaged or _keep(live, confirm))


def _require_tables(file: Path, backup: Runtime) -> None:
    with backup.db.read() as connection:
        if lacking := rewinding.lacking_tables(connection):
            message = f"{file} is damaged: it has no table {lacking[0]}. Nothing was changed."
            raise InvalidInputError("file", "malformed", message)


def _set_aside_if_damaged(config: Config, confirm: Callable[[str], None]) -> Path | None:
    database = backup_files.file_of(config.database)
    if database is None or not backup_files.is_damaged(database):
        return None
    if backup_files.may_be_served(database):
        raise DatabaseError(_SERVED)
    confirm(f"{database}, which is damaged")
    aside = backups.new_name(config, "damaged")
    for suffix in (*backup_files.COMPANIONS, ""):
        if Path(f"{database}{suffix}").exists():
            shutil.move(f"{database}{suffix}", f"{aside}{suffix}")
    return aside


def _keep(live: Runtime, confirm: Callable[[str], None]) -> Path | None:
    with live.db.read() as connection:
        _require_stopped(connection)
        if not rewinding.holds_data(connection):
            return None
        count = rewinding.count_memories(connection)
    confirm(f"{live.db.label}, which holds {count:,} {'memory' if count == 1 else 'memories'}")
    return backups.create(live, backups.new_name(live.config, "replaced"))


def _replace(live: Runtime, backup: Runtime, kept: Path | None) -> Restored:
    with live.db.read() as now, backup.db.write(None) as then:
        rewinding.cancel_replies(then)
        revoked = rewinding.revoked_tokens(now, then)
        for token_id in revoked:
            tokens.remove(then, token_id)
    present, past = live.workspaces(), backup.workspaces()
    erased = sum(_honour(present[name], past[name]) for name in present.keys() & past.keys())
    with live.db.write(None) as now, backup.db.read() as then:
        # One may have started while the question waited for its answer.
        _require_stopped(now)
        purged = rewinding.purged_since(now, then)
        rewinding.replace_all(now, then)
        count = rewinding.count_memories(now)
    shutil.rmtree(live.db.sidecar("index", live.config.data_dir), ignore_errors=True)
    live.db.scrub(patient=True)
    return Restored(
        memories=count,
        replaced=kept,
        revoked_tokens=len(revoked),
        erased_people=erased,
        purged=purged,
    )


def _honour(present: Context, past: Context) -> int:
    """Carry erasures of people, opt-outs and blocks into the backup. Return how many it erased."""
    with past.read() as then:
        known = erasures.horizons(then, past.workspace_id).people
    with present.read() as now:
        horizons = erasures.horizons(now, present.workspace_id).people
        later = {who: at for who, at in horizons.items() if who not in known or known[who] < at}
        deeds = {
            who: rewinding.erasures_of(now, present.workspace_id, who, known.get(who))
            for who in later
        }
        restricted = restrictions.in_force(now, present.workspace_id)
    for who, actions in deeds.items():
        for action in actions:
            verbs.erase(past, subjects.person(past, who), anonymise=action == "anonymise")
    with past.write() as then:
        for who, at in later.items():
            erasures.mark_people(then, [directory.ensure_actor(then, past.workspace_id, who)], at)
        standing = restrictions.in_force(then, past.workspace_id)
        for who, kinds in restricted.items():
            for kind in kinds - standing.get(who, set()) - {"paused"}:
                restrictions.impose(
                    then, directory.ensure_actor(then, past.workspace_id, who), kind
                )
    return sum(map(bool, deeds.values()))


def _require_stopped(connection: Connection) -> None:
    if leases.is_served(connection):
        raise DatabaseError(_SERVED)
