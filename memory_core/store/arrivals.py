"""The rows that have been imported, and the memories that new ones may turn out to be."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from memory_core.access import Scope
from memory_core.store.batches import BATCH, rows_among
from memory_core.store.database import Connection
from memory_core.store.memories import in_force, unindexed
from memory_core.store.tables import arrivals, memories, workspaces


class Arrival(NamedTuple):
    digest: str
    memory_id: int


class Twin(NamedTuple):
    """A memory in force with the same text as a row."""

    id: int
    source_agent: str
    key: str | None


def find(
    connection: Connection, workspace_id: int, identities: Sequence[str]
) -> dict[str, Arrival]:
    query = select(arrivals).filter_by(workspace_id=workspace_id)
    rows = rows_among(connection, query, arrivals.c.identity, identities)
    return {row.identity: Arrival(row.digest, row.memory_id) for row in rows}


def record(connection: Connection, workspace_id: int, arrived: Mapping[str, Arrival]) -> None:
    known = list(find(connection, workspace_id, list(arrived)))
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
