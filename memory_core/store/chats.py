"""Reads and writes a channel's messages many at a time, for an import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, insert, select, update

from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import actors, memories, messages, sources, threads
from memory_core.store.threads import Seen, ThreadKind


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str
    kind: ThreadKind


@dataclass(frozen=True, slots=True)
class Kept:
    """The memory that a message was captured or imported as."""

    memory_id: int
    digest: str
    forgotten: bool


def seen_among(
    connection: Connection, channel_id: int, ids: Sequence[str]
) -> dict[str, tuple[Seen, Conversation | None]]:
    query = select(messages, threads.c.external_id.label("name"), threads.c.kind).outerjoin(threads)
    query = query.where(messages.c.channel_id == channel_id)
    return {
        row.external_id: (
            Seen(**{name: getattr(row, name) for name in Seen.__slots__}),
            Conversation(row.name, row.kind) if row.name else None,
        )
        for row in rows_among(connection, query, messages.c.external_id, ids)
    }


def kept_among(connection: Connection, channel_id: int, ids: Sequence[str]) -> dict[str, Kept]:
    wanted = (memories.c.id, memories.c.digest, memories.c.forgotten_at, memories.c.origin)
    query = select(sources.c.message_id, *wanted).join(memories)
    query = query.where(sources.c.channel_id == channel_id)
    return {
        row.message_id: Kept(row.id, row.digest, row.forgotten_at is not None)
        for row in rows_among(connection, query, sources.c.message_id, ids)
        if row.origin in ("captured", "imported")
    }


def threads_among(
    connection: Connection, workspace_id: int, channel_id: int, names: Sequence[str]
) -> set[str]:
    query = select(threads.c.external_id).filter_by(
        workspace_id=workspace_id, channel_id=channel_id
    )
    return {row[0] for row in rows_among(connection, query, threads.c.external_id, names)}


def last_sent(connection: Connection, channel_id: int) -> datetime | None:
    query = select(func.max(messages.c.sent_at)).filter_by(channel_id=channel_id, gone=False)
    found: datetime | None = connection.scalar(query)
    return found


def note_all(connection: Connection, rows: Sequence[Seen]) -> None:
    if rows:
        values = [{name: getattr(row, name) for name in Seen.__slots__} for row in rows]
        connection.execute(insert(messages), values)


def add_sources(
    connection: Connection, workspace_id: int, channel_id: int, origins: Mapping[int, Seen]
) -> None:
    """`origins` maps each new memory to its message."""
    this: dict[str, object] = {"workspace_id": workspace_id, "channel_id": channel_id}
    rows = [
        this | {"memory_id": memory_id, "message_id": row.external_id, "actor_id": row.actor_id}
        for memory_id, row in origins.items()
    ]
    if rows:
        connection.execute(insert(sources), rows)


def name_if_nameless(connection: Connection, actor_id: int, name: str, kind: str) -> None:
    """An export's name for someone may be older than the one that their platform gave."""
    nameless = update(actors).filter_by(id=actor_id).where(actors.c.name == actors.c.external_id)
    connection.execute(nameless.values(name=name, kind=kind))
