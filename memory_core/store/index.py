"""The term counts and vectors from which each process derives its search index."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, delete, exists, func, insert, select, update

from memory_core.access import Scope
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memories import in_force
from memory_core.store.tables import memories, terms, tombstones, vectors, workspaces


@dataclass(frozen=True, slots=True)
class Text:
    """What is searched of one memory, as of one version."""

    id: int
    version: int
    title: str
    content: str
    tags: Sequence[str]
    author: str


class Vector(NamedTuple):
    memory_id: int
    part: int
    scale: float
    vector: bytes


class Entry(NamedTuple):
    id: int
    channel_id: int
    proposed: bool
    actor_id: int
    confirmed: bool
    relevance_score: float
    category: str
    source_agent: str
    tags: list[str]
    created_at: datetime
    thread_id: int | None
    origin: str
    counts: bytes


_TEXT = [memories.c[name] for name in ("id", "version", "title", "content", "tags", "source_agent")]


def revision(connection: Connection, workspace_id: int) -> int:
    query = select(workspaces.c.revision).filter_by(id=workspace_id)
    return int(connection.execute(query).scalar_one())


def changed_ids(connection: Connection, workspace_id: int, after: int) -> list[int]:
    """The memories that were written or purged since a revision."""
    written = select(memories.c.id).where(_since(workspace_id, after))
    purged = select(tombstones.c.memory_id).filter_by(workspace_id=workspace_id)
    purged = purged.where(tombstones.c.revision > after)
    return [*connection.scalars(written), *connection.scalars(purged)]


def entries(connection: Connection, workspace_id: int, after: int) -> list[Entry]:
    query = (
        select(*(memories.c[name] for name in Entry._fields[:-1]), terms.c.counts)
        .join(terms, _of_memory(terms))
        .where(_since(workspace_id, after), memories.c.forgotten_at.is_(None))
        .where(memories.c.replaced_by.is_(None))
    )
    return sorted(Entry._make(row) for row in connection.execute(query))


def vectors_of(
    connection: Connection, workspace_id: int, model: str, after: int
) -> Iterator[Vector]:
    query = (
        select(*(vectors.c[name] for name in Vector._fields))
        .join(memories, _of_memory(vectors))
        .where(_since(workspace_id, after), vectors.c.model == model)
    )
    return (Vector(*row) for row in connection.execute(query))


def drop(connection: Connection, workspace_id: int, memory_id: int) -> None:
    for table in (terms, vectors):
        connection.execute(delete(table).filter_by(workspace_id=workspace_id, memory_id=memory_id))


def add_terms(
    connection: Connection, workspace_id: int, analyser: int, counts: Mapping[int, bytes]
) -> None:
    shared = {"workspace_id": workspace_id, "analyser": analyser}
    rows = [shared | {"memory_id": n, "counts": packed} for n, packed in counts.items()]
    connection.execute(insert(terms), rows)


def add_vectors(
    connection: Connection, workspace_id: int, model: str, made: Iterable[Vector]
) -> None:
    rows = [{"workspace_id": workspace_id, "model": model, **one._asdict()} for one in made]
    if rows:
        connection.execute(insert(vectors), rows)


def lacking(
    connection: Connection, workspace_id: int, model: str, among: Collection[int] | None = None
) -> list[int]:
    """The memories that have no vectors of `model`, newest first."""
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, forgotten_at=None)
    if among is not None:
        query = query.where(memories.c.id.in_(among))
    return sorted(connection.scalars(query.where(_lacks(model))), reverse=True)


def count_lacking(connection: Connection, workspace_id: int, model: str, scope: Scope) -> int:
    query = select(func.count()).where(in_force(workspace_id, scope), _lacks(model))
    return connection.execute(query).scalar_one()


def texts(connection: Connection, workspace_id: int, ids: Collection[int]) -> list[Text]:
    query = select(*_TEXT).where(memories.c.workspace_id == workspace_id, memories.c.id.in_(ids))
    return [Text(*row) for row in connection.execute(query)]


def attach_vectors(
    connection: Connection,
    workspace_id: int,
    model: str,
    embedded: Collection[Text],
    made: Iterable[Vector],
) -> int:
    """Store vectors made outside the transaction, for the memories that still read the same."""
    versions = {text.id: text.version for text in embedded}
    waiting = select(memories.c.id, memories.c.version).where(
        memories.c.workspace_id == workspace_id, memories.c.id.in_(versions), _lacks(model)
    )
    fresh = {row.id for row in connection.execute(waiting) if versions[row.id] == row.version}
    if fresh:
        add_vectors(connection, workspace_id, model, (v for v in made if v.memory_id in fresh))
        connection.execute(
            update(memories)
            .where(memories.c.workspace_id == workspace_id, memories.c.id.in_(fresh))
            .values(revision=bump_revision(connection, workspace_id))
        )
    return len(fresh)


def _since(workspace_id: int, after: int) -> ColumnElement[bool]:
    return and_(memories.c.workspace_id == workspace_id, memories.c.revision > after)


def _of_memory(table: Table) -> ColumnElement[bool]:
    return and_(table.c.workspace_id == memories.c.workspace_id, table.c.memory_id == memories.c.id)


def _lacks(model: str) -> ColumnElement[bool]:
    return ~exists().where(_of_memory(vectors), vectors.c.model == model, vectors.c.part == 0)
