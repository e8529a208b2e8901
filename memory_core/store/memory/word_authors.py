"""Who wrote each stretch of a version, where that can't be told from the versions before it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from memory_core.model import Writer
from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import spans

# In place of a field: someone else who saved the same text.
ALSO = "also"


class Span(NamedTuple):
    """It runs from the character `start` to the next span of its field."""

    field: str
    start: int
    writer: Writer


def of(
    connection: Connection, workspace_id: int, ids: Sequence[int]
) -> dict[tuple[int, int], list[Span]]:
    """By memory and version, in order."""
    query = select(spans).filter_by(workspace_id=workspace_id).order_by(*spans.primary_key)
    found: dict[tuple[int, int], list[Span]] = {}
    for row in rows_among(connection, query, spans.c.memory_id, ids):
        span = Span(row.field, row.start, Writer(row.actor_id, row.channel_id, row.message_id))
        found.setdefault((row.memory_id, row.version), []).append(span)
    return found


def put(
    connection: Connection, workspace_id: int, memory_id: int, by: Mapping[int, Sequence[Span]]
) -> None:
    """`by` maps a version's number to all its spans."""
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    connection.execute(delete(spans).filter_by(**this).where(spans.c.version.in_(by)))
    rows = [
        this | {"version": version, "field": field, "start": start, **writer._asdict()}
        for version, some in by.items()
        for field, start, writer in some
    ]
    if rows:
        connection.execute(insert(spans), rows)


def quoting(connection: Connection, channel_id: int, message_ids: Sequence[str]) -> set[int]:
    query = select(spans.c.memory_id).filter_by(channel_id=channel_id)
    return {row[0] for row in rows_among(connection, query, spans.c.message_id, message_ids)}
