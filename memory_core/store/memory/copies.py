"""Which memory is a shared copy of which, and whose words it may hold."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import insert, select

from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import audit, copies, memories, sources, spans, versions


class Original(NamedTuple):
    memory_id: int
    channel_id: int


def originals(connection: Connection, workspace_id: int, ids: Sequence[int]) -> dict[int, Original]:
    """By copy, for those of `ids` that are one."""
    query = select(*copies.c["memory_id", "original_id", "channel_id"])
    rows = rows_among(
        connection, query.filter_by(workspace_id=workspace_id), copies.c.memory_id, ids
    )
    return {memory_id: Original(*rest) for memory_id, *rest in rows}


def standing(connection: Connection, workspace_id: int, original_id: int) -> int | None:
    """The latest copy of a memory that is neither forgotten nor out of force."""
    made = select(copies.c.memory_id).filter_by(workspace_id=workspace_id, original_id=original_id)
    query = select(memories.c.id).where(
        memories.c.workspace_id == workspace_id,
        memories.c.id.in_(made),
        memories.c.forgotten_at.is_(None),
        memories.c.replaced_by.is_(None),
    )
    return max(connection.scalars(query), default=None)


def contributors(connection: Connection, workspace_id: int, memory_id: int) -> set[int]:
    """Who wrote, corrected or was drawn on in a memory. The log outlasts an erased history."""
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    now = select(memories.c.actor_id, memories.c.editor_id)
    found = set(connection.execute(now.filter_by(workspace_id=workspace_id, id=memory_id)).one())
    for query in (
        select(versions.c.editor_id).filter_by(**this),
        select(sources.c.actor_id).filter_by(**this),
        select(spans.c.actor_id).filter_by(**this).where(spans.c.actor_id.is_not(None)),
        select(audit.c.actor_id).filter_by(**this, action="update"),
    ):
        found.update(connection.scalars(query))
    return found


def record(
    connection: Connection,
    workspace_id: int,
    memory_id: int,
    actor_ids: Collection[int],
    *,
    original_id: int,
    channel_id: int,
) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    known = set(connection.scalars(select(copies.c.actor_id).filter_by(**this)))
    row = this | {"original_id": original_id, "channel_id": channel_id}
    if new := sorted(set(actor_ids) - known):
        connection.execute(insert(copies), [row | {"actor_id": actor_id} for actor_id in new])
