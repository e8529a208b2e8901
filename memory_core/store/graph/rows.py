"""The rows of one graph. Times are Unix seconds; a `level` is explained in `plasticity`.

Every statement that a record or a recall runs reads a bounded number of rows by key, so neither
slows down as the graph grows.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from sqlalchemy import Executable, Select, Table, bindparam, delete, select
from sqlalchemy.dialects import mysql, sqlite

from memory_core.hebbian.plasticity import NEVER
from memory_core.store import tables
from memory_core.store.batches import batches
from memory_core.store.database import Connection


@dataclass(slots=True)
class Neuron:
    id: int
    kind: str
    name: str
    accesses: int = 0
    myelin: float = 0.0
    fired_at: float = 0.0
    degree: int = 0
    # How many sessions running it was suggested and not opened.
    streak: int = 0
    # Deleted from its project, or made by an agent, and not used by another session since.
    gone: bool = False
    level: float = NEVER
    recent: float = NEVER
    sessions: int = 0
    # Its part of those sessions, added up: 1 for a session of its own, 1/4 for one of four files.
    share: float = 0.0
    # Its first tick, then its latest few.
    ticks: str = ""
    words: float = 0.0
    # What it was last used for, one a line.
    contexts: str = ""


@dataclass(slots=True)
class Synapse:
    source: int
    target: int
    kind: int
    weight: float = 0.0
    fired_at: float = 0.0
    firings: int = 0
    level: float = NEVER
    recent: float = NEVER


@dataclass(slots=True)
class Trigger:
    id: int
    firings: float = 0.0
    level: float = NEVER
    # How many neurons it is linked to, and how many of those by their path.
    targets: int = 0
    paths: int = 0


@dataclass(slots=True)
class Link:
    source: int
    target: int
    firings: float = 0.0
    level: float = NEVER
    in_path: bool = False


@dataclass(slots=True)
class Session:
    id: int
    name: str
    actor_id: int
    started_at: float
    last_at: float
    intent: str = ""
    events: int = 0
    state: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Meaning:
    id: int
    model: str
    checksum: int
    scale: float
    vector: bytes


Single = TypeVar("Single", Neuron, Trigger, Session, Meaning)
Paired = TypeVar("Paired", Synapse, Link)
AnyRow = TypeVar("AnyRow", Neuron, Trigger, Session, Meaning, Synapse, Link)

TABLES: dict[type, Table] = {
    Neuron: tables.neurons,
    Synapse: tables.synapses,
    Trigger: tables.triggers,
    Link: tables.links,
    Session: tables.sessions,
    Meaning: tables.meanings,
}
_FIELDS = {table: [one.name for one in fields(shape)] for shape, table in TABLES.items()}


def by_id(
    connection: Connection, shape: type[Single], graph_id: int, ids: Iterable[int]
) -> dict[int, Single]:
    return {
        row[0]: shape(*row)
        for batch in batches(ids)
        for row in connection.execute(
            _among(TABLES[shape], "id"), {"graph": graph_id, "id": batch}
        ).all()
    }


def between(
    connection: Connection,
    shape: type[Paired],
    graph_id: int,
    sources: Collection[int],
    targets: Collection[int],
) -> list[Paired]:
    if not (sources and targets):
        return []
    values = {"graph": graph_id, "source": list(sources), "target": list(targets)}
    found = connection.execute(_among(TABLES[shape], "source", "target"), values)
    return [shape(*row) for row in found.all()]


def every(connection: Connection, shape: type[AnyRow], graph_id: int) -> Iterator[AnyRow]:
    return (shape(*row) for row in connection.execute(rows_of(shape), {"graph": graph_id}))


def save(
    connection: Connection, shape: type[AnyRow], graph_id: int, rows: Iterable[AnyRow]
) -> None:
    names = _FIELDS[TABLES[shape]]
    values = attrgetter(*names)
    for batch in batches(rows):
        connection.execute(
            _upsert(TABLES[shape], connection.dialect.name),
            [dict(zip(names, values(row), strict=True), graph_id=graph_id) for row in batch],
        )


def remove(
    connection: Connection, shape: type[AnyRow], graph_id: int, rows: Iterable[AnyRow]
) -> None:
    table = TABLES[shape]
    keys = [column.name for column in table.primary_key if column.name != "graph_id"]
    statement = delete(table).filter_by(graph_id=graph_id, **{key: bindparam(key) for key in keys})
    for batch in batches(rows):
        connection.execute(statement, [{key: getattr(row, key) for key in keys} for row in batch])


def clear(connection: Connection, shapes: Sequence[type], graph_id: int) -> None:
    for shape in shapes:
        connection.execute(delete(TABLES[shape]).filter_by(graph_id=graph_id))


def rows_of(shape: type) -> Select[*tuple[Any, ...]]:
    return _rows(TABLES[shape])


@cache
def _rows(table: Table) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[name] for name in _FIELDS[table])).filter_by(
        graph_id=bindparam("graph")
    )


@cache
def _among(table: Table, *keys: str) -> Executable:
    return _rows(table).where(*(table.c[key].in_(bindparam(key, expanding=True)) for key in keys))


@cache
def _upsert(table: Table, dialect: str) -> Executable:
    rest = [column.name for column in table.c if not column.primary_key]
    if dialect == "sqlite":
        add = sqlite.insert(table)
        changes = {name: add.excluded[name] for name in rest}
        return add.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
    put = mysql.insert(table)
    return put.on_duplicate_key_update({name: put.inserted[name] for name in rest})
