"""The exports whose import is under way, and the ids that were set aside for each."""

from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, func, insert, select, update

from memory_core.store import arrivals
from memory_core.store.database import Connection
from memory_core.store.index import EVERY
from memory_core.store.tables import memories, restores, tombstones, workspaces


@dataclass(frozen=True, slots=True)
class Restore:
    """A new memory's id is the file's plus `shift`. Those from `first_id` on are this import's."""

    into_empty: bool
    first_id: int | None = None
    shift: int = 0


def find(connection: Connection, workspace_id: int, digest: str) -> Restore | None:
    query = select(*(restores.c[name] for name in Restore.__slots__))
    row = connection.execute(query.filter_by(workspace_id=workspace_id, digest=digest)).first()
    return Restore(*row) if row else None


def fresh(connection: Connection, workspace_id: int) -> Restore:
    """For an import that begins now."""
    kept = select(memories.c.id).filter_by(workspace_id=workspace_id)
    purged = select(tombstones.c.memory_id).filter_by(workspace_id=workspace_id)
    queries = (kept, purged.where(tombstones.c.memory_id != EVERY))
    return Restore(into_empty=not any(connection.scalar(query.limit(1)) for query in queries))


def claim(
    connection: Connection, workspace_id: int, digest: str, restore: Restore, holder: str
) -> None:
    """Write it down, and take the workspace over from any other import of an export."""
    this = {"workspace_id": workspace_id, "digest": digest}
    connection.execute(delete(restores).filter_by(**this))
    connection.execute(insert(restores).values(**this, **asdict(restore), holder=holder))
    connection.execute(update(restores).filter_by(workspace_id=workspace_id).values(holder=holder))


def set_aside(connection: Connection, workspace_id: int, restore: Restore, ids: range) -> Restore:
    """Keep the workspace's own saves off the ids that the file's `ids` become."""
    last = arrivals.last_memory_id(connection, workspace_id)
    shift = 0 if restore.into_empty else last + 1 - ids.start
    grown = max(last, ids.stop - 1 + shift)
    connection.execute(update(workspaces).filter_by(id=workspace_id).values(last_memory_id=grown))
    return replace(restore, first_id=ids.start + shift, shift=shift)


def holder(connection: Connection, workspace_id: int, digest: str) -> str | None:
    query = select(restores.c.holder).filter_by(workspace_id=workspace_id, digest=digest)
    found: str | None = connection.scalar(query)
    return found


def last_purge(connection: Connection, workspace_id: int) -> int:
    """The revision of the latest."""
    query = select(func.max(tombstones.c.revision)).filter_by(workspace_id=workspace_id)
    return connection.scalar(query) or 0


def finish(connection: Connection, workspace_id: int, digest: str) -> None:
    connection.execute(delete(restores).filter_by(workspace_id=workspace_id, digest=digest))
