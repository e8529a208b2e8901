"""Looks up the rows of messages that are answers, or may be."""

from datetime import datetime

from sqlalchemy import ColumnElement, and_, or_, select

from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.tables import channels, memories, messages, sources, threads


def unthreaded_until(
    connection: Connection, channel_id: int, *, since: datetime, until: datetime, limit: int
) -> list[Seen]:
    """The latest messages that the channel itself shows, oldest first."""
    shown = or_(threads.c.kind == "run", threads.c.external_id == messages.c.external_id)
    query = select(messages).join(threads).where(messages.c.channel_id == channel_id, shown)
    query = query.where(~messages.c.gone, messages.c.sent_at.between(since, until))
    rows = connection.execute(query.order_by(messages.c.sent_at.desc()).limit(limit))
    return [Seen(**row._mapping) for row in rows][::-1]


def wrongly_pinned(
    connection: Connection, workspace_id: int, platform: str, server: str
) -> list[Seen]:
    """Those that bear the bot's reaction though they are no longer kept, or the reverse."""
    here = select(channels.c.id).filter_by(
        workspace_id=workspace_id, platform=platform, server=server
    )
    stands = and_(messages.c.answer == "kept", _is_held())
    found = []
    for pinned, is_wrong in ((True, ~stands), (False, stands)):
        # Asked for the channels too, SQLite walks all their messages instead.
        query = select(messages).filter_by(pinned=pinned).where(is_wrong)
        query = query.where((messages.c.channel_id + 0).in_(here))
        found += [Seen(**row._mapping) for row in connection.execute(query)]
    return found


def _is_held() -> ColumnElement[bool]:
    query = select(sources.c.memory_id).join(memories)
    return query.where(
        sources.c.channel_id == messages.c.channel_id,
        sources.c.message_id == messages.c.external_id,
        memories.c.forgotten_at.is_(None),
        or_(memories.c.origin == "answer", memories.c.question.is_not(None)),
    ).exists()
