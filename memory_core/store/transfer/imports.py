"""Bookkeeping of imports: the rows that have arrived, and the exports being restored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select, update

from memory_core.access import Scope
from memory_core.store.batches import BATCH, rows_among
from memory_core.store.database import Connection
from memory_core.store.memory.index import EVERY
from memory_core.store.memory.memories import in_force, unindexed
from memory_core.store.tables import arrivals, memories, restores, tombstones, workspaces


class Arrival(NamedTuple):
    digest: str
    memory_id: int


class Twin(NamedTuple):
    """A memory in force with the same text as a row."""

    id: int
    source_agent: str
    key: str | None


@dataclass(frozen=True, slots=True)
class Restore:
    """A new memory's id is the file's plus `shift`. Those from `first_id` on are this import's."""

    into_empty: bool
    first_id: int | None = None
    shift: int = 0


def find_arrivals(
    connection: Connection, workspace_id: int, identities: Sequence[str]
) -> dict[str, Arrival]:
    query = select(arrivals).filter_by(workspace_id=workspace_id)
    rows = rows_among(connection, query, arrivals.c.identity, identities)
    return {row.identity: Arrival(row.digest, row.memory_id) for row in rows}


def record_arrivals(
    connection: Connection, workspace_id: int, arrived: Mapping[str, Arrival]
) -> None:
    known = list(find_arrivals(connection, workspace_id, list(arrived)))
    for start in range(0, len(known), BATCH):
        these = arrivals.c.identity.in_(known[start : start + BATCH])
        connection.execute(delete(arrivals).filter_by(workspace_id=workspace_id).where(these))
    rows = [
        {"workspace_id": workspace_id, "identity": identity, **arrival._asdict()}
        for identity, arrival in arrived.items()
    ]
    if rows:
        connection.execute(insert(arrivals), rows)


def last_memory_id(connection: Connection, workspace_id: int) -> int:
    query = select(workspaces.c.last_memory_id).filter_by(id=workspace_id)
    return int(connection.execute(query).scalar_one())


def twins(
    connection: Connection, workspace_id: int, scope: Scope, digests: Sequence[str], *, up_to: int
) -> dict[tuple[int, str], list[Twin]]:
    """By channel and digest, oldest first."""
    wanted = in_force(workspace_id, scope) & (memories.c.id <= up_to)
    query = select(*(memories.c[name] for name in (*Twin._fields, "channel_id", "digest")))
    query = query.where(memories.c.workspace_id == workspace_id, unindexed(wanted))
    found: dict[tuple[int, str], list[Twin]] = {}
    for row in sorted(rows_among(connection, query, memories.c.digest, digests)):
        found.setdefault((row.channel_id, row.digest), []).append(Twin(*row[:3]))
    return found


def find_restore(connection: Connection, workspace_id: int, digest: str) -> Restore | None:
    query = select(*(restores.c[name] for name in Restore.__slots__))
    row = connection.execute(query.filter_by(workspace_id=workspace_id, digest=digest)).first()
    return Restore(*row) if row else None


def new_restore(connection: Connection, workspace_id: int) -> Restore:
    """For an import that begins now."""
    kept = select(memories.c.id).filter_by(workspace_id=workspace_id)
    purged = select(tombstones.c.memory_id).filter_by(workspace_id=workspace_id)
    queries = (kept, purged.where(tombstones.c.memory_id != EVERY))
    return Restore(into_empty=not any(connection.scalar(query.limit(1)) for query in queries))


def claim_restore(
    connection: Connection, workspace_id: int, digest: str, restore: Restore, holder: str
) -> None:
    """Write it down, and take the workspace over from any other import of an export."""
    this = {"workspace_id": workspace_id, "digest": digest}
    connection.execute(delete(restores).filter_by(**this))
    connection.execute(insert(restores).values(**this, **asdict(restore), holder=holder))
    connection.execute(update(restores).filter_by(workspace_id=workspace_id).values(holder=holder))


def set_aside(connection: Connection, workspace_id: int, restore: Restore, ids: range) -> Restore:
    """Keep the workspace's own saves off the ids that the file's `ids` become."""
    last = last_memory_id(connection, workspace_id)
    shift = 0 if restore.into_empty else last + 1 - ids.start
    grown = max(last, ids.stop - 1 + shift)
    connection.execute(update(workspaces).filter_by(id=workspace_id).values(last_memory_id=grown))
    return replace(restore, first_id=ids.start + shift, shift=shift)


def restore_holder(connection: Connection, workspace_id: int, digest: str) -> str | None:
    query = select(restores.c.holder).filter_by(workspace_id=workspace_id, digest=digest)
    found: str | None = connection.scalar(query)
    return found


def last_purge(connection: Connection, workspace_id: int) -> int:
    """The revision of the latest."""
    query = select(func.max(tombstones.c.revision)).filter_by(workspace_id=workspace_id)
    return connection.scalar(query) or 0


def finish_restore(connection: Connection, workspace_id: int, digest: str) -> None:
    connection.execute(delete(restores).filter_by(workspace_id=workspace_id, digest=digest))
