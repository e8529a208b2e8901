"""Which messages a memory came from, and how a summary read when it was generated."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from sqlalchemy import delete, insert, select

from memory_core.model import Summary, Turn
from memory_core.store.database import Connection
from memory_core.store.tables import sources, summaries


@dataclass(frozen=True, slots=True)
class Generated:
    """`quotes` maps message ids, in the thread's order, to what the summary took from each."""

    summary: Summary
    notes: str
    quotes: Mapping[str, Turn]


def add_sources(
    connection: Connection,
    workspace_id: int,
    memory_id: int,
    channel_id: int,
    authors: Mapping[str, int],
) -> None:
    """`authors` maps each message's id to its actor."""
    known = sources_of(connection, workspace_id, memory_id)
    this = {"workspace_id": workspace_id, "memory_id": memory_id, "channel_id": channel_id}
    rows = [
        this | {"message_id": message_id, "actor_id": actor_id}
        for message_id, actor_id in authors.items()
        if message_id not in known
    ]
    if rows:
        connection.execute(insert(sources), rows)


def sources_of(connection: Connection, workspace_id: int, memory_id: int) -> dict[str, int]:
    query = select(sources).filter_by(workspace_id=workspace_id, memory_id=memory_id)
    return {row.message_id: row.actor_id for row in connection.execute(query)}


def drawing_on(connection: Connection, channel_id: int, message_ids: Collection[str]) -> list[int]:
    query = select(sources.c.memory_id).filter_by(channel_id=channel_id).distinct()
    return sorted(connection.scalars(query.where(sources.c.message_id.in_(message_ids))))


def drop_sources(connection: Connection, channel_id: int, message_ids: Collection[str]) -> None:
    among = sources.c.message_id.in_(message_ids)
    connection.execute(delete(sources).filter_by(channel_id=channel_id).where(among))


def generated(connection: Connection, workspace_id: int, memory_id: int) -> Generated | None:
    query = select(summaries).filter_by(workspace_id=workspace_id, memory_id=memory_id)
    row = connection.execute(query).first()
    if row is None:
        return None
    summary = Summary(
        title=row.title,
        content=row.content,
        category=row.category,
        tags=tuple(row.tags),
        writer=row.writer,
    )
    quotes = {message_id: Turn(author, text) for message_id, author, text in row.quotes}
    return Generated(summary, row.notes, quotes)


def set_generated(
    connection: Connection, workspace_id: int, memory_id: int, made: Generated
) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    quotes = [(message_id, turn.author, turn.text) for message_id, turn in made.quotes.items()]
    connection.execute(delete(summaries).filter_by(**this))
    connection.execute(
        insert(summaries).values(**this, **asdict(made.summary), notes=made.notes, quotes=quotes)
    )
