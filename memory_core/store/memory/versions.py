"""A memory's versions and its present state as one list, for rewriting the past in place."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import delete, select, update

from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import memories, spans, versions


@dataclass(frozen=True, slots=True, kw_only=True)
class Edition:
    version: int
    editor_id: int
    key: str | None
    title: str
    content: str
    category: str
    tags: Sequence[str]
    source_agent: str
    relevance_score: float
    updated_at: datetime
    question: str | None


def of(connection: Connection, workspace_id: int, ids: Sequence[int]) -> dict[int, list[Edition]]:
    """By memory, oldest first: the last is the memory as it stands."""
    found: dict[int, list[Edition]] = {}
    for table, number in ((versions, versions.c.memory_id), (memories, memories.c.id)):
        query = select(number, *(table.c[name] for name in Edition.__slots__))
        query = query.where(table.c.workspace_id == workspace_id).order_by(number, table.c.version)
        for memory_id, *values in rows_among(connection, query, number, ids):
            edition = Edition(**dict(zip(Edition.__slots__, values, strict=True)))
            found.setdefault(memory_id, []).append(edition)
    return found


def overwrite(connection: Connection, workspace_id: int, memory_id: int, past: Edition) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id, "version": past.version}
    connection.execute(update(versions).filter_by(**this).values(asdict(past)))


def drop(
    connection: Connection, workspace_id: int, memory_id: int, numbers: Collection[int]
) -> None:
    for table in (versions, spans):
        this = delete(table).filter_by(workspace_id=workspace_id, memory_id=memory_id)
        connection.execute(this.where(table.c.version.in_(numbers)))


def drop_before(connection: Connection, workspace_id: int, memory_id: int, number: int) -> None:
    for table in (versions, spans):
        this = delete(table).filter_by(workspace_id=workspace_id, memory_id=memory_id)
        connection.execute(this.where(table.c.version < number))
