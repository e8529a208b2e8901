"""The term counts and vectors from which each process derives its search index."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Table,
    and_,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from memory_core.access import Scope
from memory_core.model import Origin
from memory_core.store.batches import BATCH, batches
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memory.memories import in_force, unindexed
from memory_core.store.prepared import Prepared, among
from memory_core.store.tables import (
    audit,
    lessons,
    memories,
    retractions,
    terms,
    tombstones,
    vectors,
    versions,
    workspaces,
)

EVERY = 0

_Number = int | BindParameter[int]


@dataclass(frozen=True, slots=True)
class Text:
    """What is searched of one memory, as of one version."""

    id: int
    version: int
    title: str
    content: str
    tags: Sequence[str]
    author: str
    question: str | None = None


class Vector(NamedTuple):
    memory_id: int
    part: int
    scale: float
    vector: bytes


class Row(NamedTuple):
    """What an index reads of a memory."""

    id: int
    channel_id: int
    proposed: bool
    actor_id: int
    confirmed: bool
    inferred: bool
    relevance_score: float
    category: str
    source_agent: str
    tags: list[str]
    created_at: datetime
    thread_id: int | None
    origin: Origin
    title: str
    content: str
    question: str | None
    counts: bytes


class Stamp(NamedTuple):
    """A point in one database's history. The audit line tells it from another history's."""

    revision: int
    last_memory_id: int
    audit_id: int
    audited_at: str


def _since(workspace_id: _Number, after: _Number) -> ColumnElement[bool]:
    return and_(memories.c.workspace_id == workspace_id, memories.c.revision > after)


def _of_memory(table: Table) -> ColumnElement[bool]:
    return and_(table.c.workspace_id == memories.c.workspace_id, table.c.memory_id == memories.c.id)


def _lacks(model: str | BindParameter[str]) -> ColumnElement[bool]:
    return ~exists().where(_of_memory(vectors), vectors.c.model == model, vectors.c.part == 0)


# The columns that make a `Text`.
TEXT_COLUMNS = ("id", "version", "title", "content", "tags", "source_agent", "question")
_WORKSPACE: BindParameter[int] = bindparam("workspace")
_AFTER: BindParameter[int] = bindparam("after")
_MODEL: BindParameter[str] = bindparam("model")
_THESE = and_(memories.c.workspace_id == _WORKSPACE, among(memories.c.id))
_LINE = Prepared(select(audit.c.workspace_id, audit.c.at).where(audit.c.id == bindparam("line")))
_CUES = select(lessons).where(lessons.c.workspace_id == _WORKSPACE)
_PROGRESS = Prepared(
    select(
        workspaces.c.revision,
        _CUES.with_only_columns(func.count()).scalar_subquery(),
        _CUES.with_only_columns(func.max(lessons.c.id)).scalar_subquery(),
    ).where(workspaces.c.id == _WORKSPACE)
)
_STATE = Prepared(select(*workspaces.c["revision", "last_memory_id"]).filter_by(id=_WORKSPACE))
_LAST_LINE = Prepared(
    select(audit.c.id, audit.c.at)
    .filter_by(workspace_id=_WORKSPACE)
    .order_by(audit.c.id.desc())
    .limit(1)
)
_REWRITTEN = Prepared(
    select(audit.c.id)
    .join(memories, _of_memory(audit))
    .where(audit.c.workspace_id == _WORKSPACE, audit.c.id > bindparam("line"))
    .where(memories.c.revision + 0 <= _AFTER)
    .limit(1)
)
_WRITTEN = Prepared(select(memories.c.id).where(_since(_WORKSPACE, _AFTER)))
_PURGED = Prepared(
    select(tombstones.c.memory_id)
    .filter_by(workspace_id=_WORKSPACE)
    .where(tombstones.c.revision > _AFTER)
)
_ROWS = Prepared(
    select(*memories.c[Row._fields[:-1]], terms.c.counts)
    .join(terms, _of_memory(terms))
    .where(_THESE)
    .where(unindexed(and_(memories.c.forgotten_at.is_(None), memories.c.replaced_by.is_(None))))
)
_VECTORS = Prepared(
    select(*vectors.c[Vector._fields])
    .filter_by(workspace_id=_WORKSPACE, model=_MODEL)
    .where(among(vectors.c.memory_id))
)
_ADD_TERMS, _ADD_VECTORS = Prepared(insert(terms)), Prepared(insert(vectors))
_UNREAD = select(memories.c.id).where(unindexed(memories.c.forgotten_at.is_(None)), _lacks(_MODEL))
_UNREAD_AMONG = Prepared(_UNREAD.where(_THESE))
_TEXTS = Prepared(select(*memories.c[TEXT_COLUMNS]).where(_THESE))
_WAITING = Prepared(select(memories.c.id, memories.c.version).where(_THESE, _lacks(_MODEL)))
_CHANGE = Prepared(update(memories).where(_THESE))


def revision(connection: Connection, workspace_id: int) -> int:
    return progress(connection, workspace_id)[0]


def progress(connection: Connection, workspace_id: int) -> tuple[int, tuple[int, int]]:
    """The revision; and the lessons' count and last id, one of which moves with any change."""
    ((found, count, last),) = _PROGRESS.rows(connection, workspace=workspace_id)
    return found, (count, last or 0)


def stamp(connection: Connection, workspace_id: int) -> Stamp:
    line = _LAST_LINE.first(connection, workspace=workspace_id)
    now, last = _STATE.first(connection, workspace=workspace_id)
    return Stamp(now, last, line.id, line.at.isoformat()) if line else Stamp(now, last, 0, "")


def has_line(connection: Connection, workspace_id: int, past: Stamp) -> bool:
    """Whether the audit log holds the stamp's line. Cheap enough to ask before every search."""
    lines = _LINE.rows(connection, line=past.audit_id)
    return [(owner, at.isoformat()) for owner, at in lines] == [(workspace_id, past.audited_at)]


def descends_from(connection: Connection, workspace_id: int, past: Stamp) -> bool:
    """False for another database, and for this one if it was restored to before `past`."""
    if not has_line(connection, workspace_id, past):
        return False
    # Embedding leaves no audit line, so a backup may hold the same line and an older revision.
    # In one history, every memory that has a later line has a later revision too.
    rewritten = _REWRITTEN.first(
        connection, workspace=workspace_id, line=past.audit_id, after=past.revision
    )
    return revision(connection, workspace_id) >= past.revision and not rewritten


def erased_since(connection: Connection, workspace_id: int, past: Stamp) -> bool:
    """Whether a memory that stood then was purged, or has had words taken out of it."""
    purged = select(tombstones.c.memory_id).filter_by(workspace_id=workspace_id)
    ids = [*connection.scalars(purged.where(tombstones.c.revision > past.revision))]
    latest = select(retractions.c.at).filter_by(workspace_id=workspace_id)
    retracted = connection.scalar(latest.order_by(retractions.c.id.desc()).limit(1))
    if retracted and retracted.isoformat() >= past.audited_at:
        # Taking words out raises the version, and keeps none of the one before.
        kept = select(func.count()).where(_of_memory(versions)).scalar_subquery()
        rewritten = select(memories.c.id).where(
            _since(workspace_id, past.revision), memories.c.version > kept + 1
        )
        ids += connection.scalars(rewritten)
    return any(memory_id <= past.last_memory_id for memory_id in ids)


def void(connection: Connection, workspace_id: int) -> None:
    """Have every index made anew, and every snapshot deleted: a tombstone for `EVERY` memory."""
    this = {"workspace_id": workspace_id, "memory_id": EVERY}
    now = bump_revision(connection, workspace_id)
    connection.execute(delete(tombstones).filter_by(**this))
    connection.execute(insert(tombstones).values(**this, revision=now))


def changed_ids(connection: Connection, workspace_id: int, after: int) -> list[int]:
    """The memories that were written or purged since a revision."""
    since = {"workspace": workspace_id, "after": after}
    return [*_WRITTEN.scalars(connection, **since), *_PURGED.scalars(connection, **since)]


def rows(connection: Connection, workspace_id: int, ids: Sequence[int]) -> list[Row]:
    """Those of these memories that stand, by id."""
    return sorted(map(Row._make, _ROWS.rows_among(connection, ids, workspace=workspace_id)))


def vectors_of(
    connection: Connection, workspace_id: int, model: str, ids: Sequence[int]
) -> Iterator[Vector]:
    for some in batches(ids, BATCH):
        found = _VECTORS.rows(connection, workspace=workspace_id, model=model, among=some)
        yield from map(Vector._make, found)


def drop(connection: Connection, workspace_id: int, memory_id: int) -> None:
    for table in (terms, vectors):
        connection.execute(delete(table).filter_by(workspace_id=workspace_id, memory_id=memory_id))


def drop_terms(connection: Connection, workspace_id: int, ids: Collection[int]) -> None:
    these = delete(terms).filter_by(workspace_id=workspace_id).where(terms.c.memory_id.in_(ids))
    connection.execute(these)


def add_terms(
    connection: Connection, workspace_id: int, analyser: int, counts: Mapping[int, bytes]
) -> None:
    shared = {"workspace_id": workspace_id, "analyser": analyser}
    rows = [shared | {"memory_id": n, "counts": packed} for n, packed in counts.items()]
    _ADD_TERMS.run_many(connection, rows)


def add_vectors(
    connection: Connection, workspace_id: int, model: str, made: Iterable[Vector]
) -> None:
    rows = [{"workspace_id": workspace_id, "model": model, **one._asdict()} for one in made]
    _ADD_VECTORS.run_many(connection, rows)


def lacking(
    connection: Connection,
    workspace_id: int,
    model: str,
    among: Collection[int] | None = None,
    *,
    since: int = 0,
) -> list[int]:
    """The memories that have no vectors of `model`, newest first.

    Of those `among` these, or else of all that were written after the revision `since`.
    """
    if among is not None:
        found = _UNREAD_AMONG.rows_among(connection, among, workspace=workspace_id, model=model)
        return sorted((row.id for row in found), reverse=True)
    query = _UNREAD.where(
        _since(workspace_id, since) if since else memories.c.workspace_id == workspace_id
    )
    return sorted(connection.scalars(query, {"model": model}), reverse=True)


def count_lacking(connection: Connection, workspace_id: int, model: str, scope: Scope) -> int:
    query = select(func.count()).where(in_force(workspace_id, scope), _lacks(model))
    return connection.execute(query).scalar_one()


def texts(connection: Connection, workspace_id: int, ids: Collection[int]) -> list[Text]:
    return [Text(*row) for row in _TEXTS.rows_among(connection, ids, workspace=workspace_id)]


def attach_vectors(
    connection: Connection,
    workspace_id: int,
    made: Mapping[str, tuple[Collection[Text], Iterable[Vector]]],
) -> int:
    """Store vectors made outside the transaction, for the memories that still read the same.

    `made` has, by model, the texts that it embedded and their vectors.
    """
    changed: set[int] = set()
    for model, (embedded, new) in made.items():
        read = {text.id: text.version for text in embedded}
        waiting = _WAITING.rows_among(connection, read, workspace=workspace_id, model=model)
        fresh = {row.id for row in waiting if read[row.id] == row.version}
        add_vectors(connection, workspace_id, model, (v for v in new if v.memory_id in fresh))
        changed |= fresh
    if changed:
        now = bump_revision(connection, workspace_id)
        _CHANGE.run(connection, workspace=workspace_id, among=changed, revision=now)
    return len(changed)
