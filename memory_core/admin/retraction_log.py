"""Keeps what was taken back in the database and beside the backups, for a restore to honour.

A file holds one workspace's retractions, as lines of JSON with ids and no text. It only grows.
"""

import logging
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from memory_core.context import Context
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.privacy import retractions
from memory_core.store.privacy.retractions import Kind, Retraction

log = logging.getLogger(__name__)

_LINE = TypeAdapter(Retraction)


def record(
    ctx: Context,
    connection: Connection,
    kind: Kind,
    targets: Collection[str],
    *,
    channel_id: int | None = None,
) -> None:
    if ctx.restoring or not targets:
        return
    channel = directory.channel_by_id(connection, channel_id) if channel_id else None
    now = datetime.now(UTC)
    new = [Retraction(now, kind, channel.ref if channel else "", one) for one in targets]
    retractions.add(connection, ctx.workspace_id, new)
    for file in _files(ctx, connection):
        ctx.db.after_commit(partial(_append, file, new))


def record_gone(ctx: Context, connection: Connection, kind: Kind, ids: Sequence[int]) -> None:
    """Before these memories are erased."""
    record(ctx, connection, kind, memories.uids(connection, ctx.workspace_id, ids))


def sync(ctx: Context) -> None:
    """Add what the files lack: what another machine did, or a crash or a full disk kept out."""
    with ctx.read() as connection:
        every, files = retractions.of(connection, ctx.workspace_id), _files(ctx, connection)
    for file in files:
        with suppress(OSError):
            known = set(_read(file))
            _append(file, [one for one in every if one not in known])


def beside(ctx: Context, folders: Iterable[Path]) -> list[Retraction]:
    """What these folders hold for the workspace, which may be that of a backup."""
    with ctx.read() as connection:
        name = _name(ctx, connection)
    return [one for folder in folders for one in _read(folder / name)]


def _name(ctx: Context, connection: Connection) -> str:
    return f"erased-{retractions.lineage(connection, ctx.workspace_id)}.jsonl"


def _files(ctx: Context, connection: Connection) -> list[Path]:
    name = _name(ctx, connection)
    folders = {ctx.config.backup_folder.resolve(), *retractions.folders(connection)}
    return [folder / name for folder in folders]


def _read(file: Path) -> list[Retraction]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in file.read_bytes().splitlines():
            # A crash may have cut a line short.
            with suppress(ValidationError):
                found.append(_LINE.validate_json(line))
    return found


def _append(file: Path, some: Sequence[Retraction]) -> None:
    """A folder that is not there holds no backup."""
    try:
        if some and file.parent.is_dir():
            with open(file, "ab", opener=partial(os.open, mode=0o600)) as stream:
                stream.write(b"".join(b"\n" + _LINE.dump_json(one) for one in some))
                stream.flush()
                os.fsync(stream.fileno())
    except OSError as error:
        log.warning("%s was not brought up to date: %s", file, error.strerror)
