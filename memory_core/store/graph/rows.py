"""The rows of one graph. Times are Unix seconds; a `level` is explained in `plasticity`.

Every statement that a record or a recall runs reads a bounded number of rows by key, so neither
slows down as the graph grows. One message reads and writes hundreds of these rows, so they go to
the driver as tuples: binding them through SQLAlchemy cost more than the database's own work.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from sqlalchemy import Select, Table, bindparam, select

from memory_core.hebbian.plasticity import NEVER
from memory_core.store import tables
from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.prepared import send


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
# A row's values, in the order of its fields.
VALUES: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    shape: attrgetter(*_FIELDS[table]) for shape, table in TABLES.items()
}
# The fields that the driver holds as another type.
_READ: dict[type, tuple[str, Callable[[Any], Any]]] = {
    Neuron: ("gone", bool),
    Link: ("in_path", bool),
    Session: ("state", json.loads),
}


def by_id(
    connection: Connection, shape: type[Single], graph_id: int, ids: Iterable[int]
) -> dict[int, Single]:
    return {
        row.id: row
        for batch in batches(ids)
        for row in where(connection, shape, graph_id, id=batch)
    }


def between(
    connection: Connection,
    shape: type[Paired],
    graph_id: int,
    sources: Collection[int],
    targets: Collection[int],
) -> list[Paired]:
    return where(connection, shape, graph_id, source=sources, target=targets)


def where(
    connection: Connection, shape: type[AnyRow], graph_id: int, **among: Collection[int]
) -> list[AnyRow]:
    """The rows that have one of the given numbers in each of these columns."""
    if not all(among.values()):
        return []
    table = TABLES[shape]
    tests = "".join(f" AND {key} IN ({','.join('?' * len(ids))})" for key, ids in among.items())
    # With no statistics, SQLite would rather walk the graph's links than go by their index.
    by_index = connection.dialect.name == "sqlite" and shape is Link and "source" not in among
    source = f"{table.name} INDEXED BY ix_links_target" if by_index else table.name
    sql = f"SELECT {_columns(table)} FROM {source} WHERE graph_id = ?{tests}"
    values = (graph_id, *(number for ids in among.values() for number in ids))
    found = [shape(*row) for row in send(connection, sql, [values])]
    if shape in _READ:
        name, read = _READ[shape]
        for row in found:
            setattr(row, name, read(getattr(row, name)))
    return found


def every(connection: Connection, shape: type[AnyRow], graph_id: int) -> Iterator[AnyRow]:
    return (shape(*row) for row in connection.execute(rows_of(shape), {"graph": graph_id}))


def any_in(connection: Connection, shape: type, graph_id: int) -> bool:
    return connection.execute(rows_of(shape).limit(1), {"graph": graph_id}).first() is not None


def save(connection: Connection, shape: type, graph_id: int, rows: Iterable[object]) -> None:
    sql, values = _upsert(TABLES[shape], connection.dialect.name), VALUES[shape]
    for batch in batches(rows):
        flat = [(graph_id, *values(row)) for row in batch]
        if shape is Session:
            flat = [(*one[:-1], json.dumps(one[-1], ensure_ascii=False)) for one in flat]
        send(connection, sql, flat)


def remove(connection: Connection, shape: type, graph_id: int, rows: Iterable[object]) -> None:
    keys = _keys(TABLES[shape])
    for batch in batches(rows):
        found = [(graph_id, *(getattr(row, key) for key in keys[1:])) for row in batch]
        send(connection, _delete(TABLES[shape]), found)


def clear(connection: Connection, shape: type, graph_id: int, limit: int) -> int:
    """Delete up to so many rows of one kind, and return how many there were."""
    table = TABLES[shape]
    query = select(*table.primary_key).filter_by(graph_id=graph_id).limit(limit)
    if keys := [tuple(row) for row in connection.execute(query)]:
        send(connection, _delete(table), keys)
    return len(keys)


def rows_of(shape: type) -> Select[*tuple[Any, ...]]:
    return _rows(TABLES[shape])


@cache
def _rows(table: Table) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[name] for name in _FIELDS[table])).filter_by(
        graph_id=bindparam("graph")
    )


@cache
def _columns(table: Table) -> str:
    return ", ".join(f"`{name}`" for name in _FIELDS[table])


def _keys(table: Table) -> list[str]:
    return [column.name for column in table.primary_key]


@cache
def _delete(table: Table) -> str:
    return f"DELETE FROM {table.name} WHERE {' AND '.join(f'{key} = ?' for key in _keys(table))}"


@cache
def _upsert(table: Table, dialect: str) -> str:
    rest = [f"`{name}`" for name in _FIELDS[table] if name not in _keys(table)]
    marks = ", ".join("?" * (1 + len(_FIELDS[table])))
    insert = f"INSERT INTO {table.name} (graph_id, {_columns(table)}) VALUES ({marks})"
    if dialect == "sqlite":
        changes = ", ".join(f"{name} = excluded.{name}" for name in rest)
        return f"{insert} ON CONFLICT ({', '.join(_keys(table))}) DO UPDATE SET {changes}"
    changes = ", ".join(f"{name} = VALUES({name})" for name in rest)
    return f"{insert} ON DUPLICATE KEY UPDATE {changes}"
