"""The redacted text of places that have no platform to fetch it from."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import delete, insert, select, update

from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.tables import channels, transcripts

Message = dict[str, Any]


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
        transcripts.c.channel_id.in_(ours), transcripts.c.sent_at < moment
    )
    return connection.execute(old).rowcount
