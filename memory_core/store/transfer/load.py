"""Writes an export's rows into their tables, and finds what is there of them already."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update

from memory_core.store import tables as t
from memory_core.store.batches import rows_among
from memory_core.store.database import Connection


class Held(NamedTuple):
    """A memory of this workspace, in any state."""

    id: int
    uid: str
    channel_id: int
    digest: str
    key: str | None
    version: int
    proposed: bool
    replaced_by: int | None
    created_at: datetime
    updated_at: datetime
    forgotten_at: datetime | None


def add(
    connection: Connection, workspace_id: int, name: str, rows: Sequence[Mapping[str, Any]]
) -> None:
    """A row whose key is taken is passed over. What is no column of the table is ignored."""
    if rows:
        statement = insert(t.metadata.tables[name]).prefix_with("OR IGNORE", dialect="sqlite")
        statement = statement.prefix_with("IGNORE", dialect="mysql")
        connection.execute(statement, [{**row, "workspace_id": workspace_id} for row in rows])


def advance(
    connection: Connection, workspace_id: int, held: Held, values: Mapping[str, object]
) -> bool:
    """Give a memory a later version's values, unless it has changed since it was `held`."""
    same = {"workspace_id": workspace_id, "id": held.id, "version": held.version}
    return bool(connection.execute(update(t.memories).filter_by(**same).values(values)).rowcount)


def drop_summary(connection: Connection, workspace_id: int, memory_id: int) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    connection.execute(delete(t.summaries).filter_by(**this))


def held(
    connection: Connection, workspace_id: int, by: str, values: Collection[str | int]
) -> list[Held]:
    """The memories whose column `by` has one of `values`, oldest first."""
    query = select(*(t.memories.c[name] for name in Held._fields))
    query = query.filter_by(workspace_id=workspace_id)
    return sorted(map(Held._make, rows_among(connection, query, t.memories.c[by], [*values])))


def purged(connection: Connection, workspace_id: int, uids: Sequence[str]) -> dict[str, int]:
    """The id that each had here."""
    query = select(t.tombstones.c.uid, t.tombstones.c.memory_id)
    query = query.filter_by(workspace_id=workspace_id)
    return {row[0]: row[1] for row in rows_among(connection, query, t.tombstones.c.uid, uids)}


def thread_ids(
    connection: Connection, workspace_id: int, wanted: Collection[tuple[int, str]]
) -> dict[tuple[int, str], int]:
    """By channel and name."""
    query = select(t.threads.c.channel_id, t.threads.c.external_id, t.threads.c.id)
    return _by_place(connection, query.filter_by(workspace_id=workspace_id), wanted)


def gone(
    connection: Connection, wanted: Collection[tuple[int, str]]
) -> dict[tuple[int, str], bool]:
    """By channel and id, whether each of these messages that has been seen is gone."""
    query = select(t.messages.c.channel_id, t.messages.c.external_id, t.messages.c.gone)
    return _by_place(connection, query, wanted)


def _by_place(
    connection: Connection, query: Any, wanted: Collection[tuple[int, str]]
) -> dict[tuple[int, str], Any]:
    channel, name, _ = query.selected_columns
    query = query.where(channel.in_({channel_id for channel_id, _ in wanted}))
    rows = rows_among(connection, query, name, [*{name for _, name in wanted}])
    return {(row[0], row[1]): row[2] for row in rows}
