"""The redacted text of places with no platform to fetch it from, and of imported short messages."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update

from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.tables import channels, transcripts

Message = dict[str, Any]


class Entry(NamedTuple):
    message_id: str
    thread: str | None
    sent_at: datetime
    message: Message


def keep(
    connection: Connection,
    channel_id: int,
    message_id: str,
    thread: str | None,
    sent_at: datetime,
    message: Message,
) -> None:
    erase(connection, channel_id, [message_id])
    connection.execute(
        insert(transcripts).values(
            channel_id=channel_id,
            message_id=message_id,
            thread=thread,
            sent_at=sent_at,
            message=message,
        )
    )


def keep_imported(connection: Connection, channel_id: int, entries: Sequence[Entry]) -> None:
    erase(connection, channel_id, [entry.message_id for entry in entries])
    rows = [entry._asdict() | {"channel_id": channel_id, "imported": True} for entry in entries]
    if rows:
        connection.execute(insert(transcripts), rows)


def edit_imported(connection: Connection, channel_id: int, message_id: str, text: str) -> None:
    """With no text, it goes. Any other row is kept up by its own platform."""
    query = select(transcripts.c.message).filter_by(channel_id=channel_id, message_id=message_id)
    if said := connection.scalar(query.filter_by(imported=True)):
        if text:
            amend(connection, channel_id, message_id, said | {"text": text})
        else:
            erase(connection, channel_id, [message_id])


def imported_before(connection: Connection, channel_id: int, moment: datetime) -> list[str]:
    query = select(transcripts.c.message_id).filter_by(channel_id=channel_id, imported=True)
    return list(connection.scalars(query.where(transcripts.c.sent_at < moment)))


def read(connection: Connection, channel_id: int, thread: str | None) -> list[Message]:
    query = select(transcripts.c.message).filter_by(channel_id=channel_id, thread=thread)
    return list(connection.scalars(query.order_by(transcripts.c.sent_at)))


def one(connection: Connection, channel_id: int, message_id: str) -> Message | None:
    query = select(transcripts.c.message).filter_by(channel_id=channel_id, message_id=message_id)
    found: Message | None = connection.scalar(query)
    return found


def amend(connection: Connection, channel_id: int, message_id: str, message: Message) -> None:
    this = update(transcripts).filter_by(channel_id=channel_id, message_id=message_id)
    connection.execute(this.values(message=message))


def erase(connection: Connection, channel_id: int, message_ids: Collection[str]) -> None:
    here = delete(transcripts).filter_by(channel_id=channel_id)
    for some in batches(message_ids):
        connection.execute(here.where(transcripts.c.message_id.in_(some)))


def erase_before(connection: Connection, workspace_id: int, moment: datetime) -> int:
    ours = select(channels.c.id).filter_by(workspace_id=workspace_id)
    old = delete(transcripts).where(
        transcripts.c.channel_id.in_(ours), transcripts.c.sent_at < moment, ~transcripts.c.imported
    )
    return connection.execute(old).rowcount
