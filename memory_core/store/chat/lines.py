"""What is stored of threads, line by line: their memories, and the messages in transcripts."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, or_, select

from memory_core.access import Scope
from memory_core.store.batches import rows_among
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory.memories import standing, unindexed
from memory_core.store.tables import actors, memories, messages, sources, threads, transcripts


class Slot(NamedTuple):
    """Where a line stands, without its words. It is a memory or else a transcript's message."""

    at: datetime
    memory_id: int
    message_id: str
    thread_id: int
    channel_id: int


class Spoken(NamedTuple):
    """A message in its author's own words. `author_id` is their id on the platform."""

    id: str
    author_id: str
    name: str
    kind: Any
    text: str
    sent_at: datetime
    edited_at: datetime | None
    permalink: str | None


_M = memories.c
# A summary or a kept answer is about its thread, and no line of it.
_IS_LINE = and_(_M.origin != "summary", _M.question.is_(None))
_IN_TRANSCRIPT = and_(
    transcripts.c.channel_id == messages.c.channel_id,
    transcripts.c.message_id == messages.c.external_id,
)
_FROM_MESSAGE = and_(
    sources.c.channel_id == messages.c.channel_id, sources.c.message_id == messages.c.external_id
)
_STANDS = and_(~messages.c.gone, ~messages.c.to_bot, messages.c.outcome.is_distinct_from("expired"))
_SLOTS = select(_M.created_at, _M.id, _M.thread_id, _M.channel_id)


def slots(
    connection: Connection, workspace_id: int, scope: Scope, thread_ids: Sequence[int]
) -> list[Slot]:
    """In order. An opened channel shows those outside it its memories, and no more of its talk."""
    query = _SLOTS.where(unindexed(_shown(workspace_id, scope)))
    rows = rows_among(connection, query, _M.thread_id, thread_ids)
    found = [Slot(at, number, "", thread, channel) for at, number, thread, channel in rows]
    # A memory stands for its message, even once it is forgotten or replaced.
    taken = select(sources.c.memory_id).join(memories).where(_FROM_MESSAGE, ~_M.proposed)
    is_hidden = and_(_M.origin != "summary", _M.forgotten_at.is_not(None))
    taken = taken.where(unindexed(or_(is_hidden, and_(_IS_LINE, _M.thread_id.is_not(None)))))
    loose = select(*messages.c["sent_at", "external_id", "thread_id", "channel_id"])
    loose = loose.join(transcripts, _IN_TRANSCRIPT).where(_STANDS, ~taken.exists())
    for at, name, thread, channel in rows_among(
        connection, loose, messages.c.thread_id, thread_ids
    ):
        found += [Slot(at, 0, name, thread, channel)] if scope.admits(channel) else []
    return sorted(found)


def words(
    connection: Connection, channel_id: int, message_ids: Sequence[str]
) -> dict[str, tuple[str, str]]:
    """By id, the author's name and the text of each of these messages of a transcript."""
    query = select(transcripts.c.message_id, transcripts.c.message).filter_by(channel_id=channel_id)
    rows = rows_among(connection, query, transcripts.c.message_id, message_ids)
    return {name: (said["author"]["name"], said["text"]) for name, said in rows}


def made_of(
    connection: Connection, workspace_id: int, scope: Scope, thread_ids: Sequence[int]
) -> list[int]:
    """The summaries and kept answers of these threads."""
    query = select(_M.id).where(unindexed(and_(standing(workspace_id, scope), ~_IS_LINE)))
    return sorted(row[0] for row in rows_among(connection, query, _M.thread_id, thread_ids))


def runs_beside(connection: Connection, run: Thread, within: timedelta) -> list[int]:
    """The run before it in its channel and the one after, unless a longer pause parts them."""
    start, end = run.started_at, run.last_at
    query = select(threads.c.id).filter_by(channel_id=run.channel_id, kind="run")
    query = query.where(threads.c.id != run.id).limit(1)
    before = query.where(threads.c.last_at.between(start - within, start))
    after = query.where(threads.c.last_at >= end, threads.c.started_at <= end + within)
    return [
        *connection.scalars(before.order_by(threads.c.last_at.desc())),
        *connection.scalars(after.order_by(threads.c.last_at)),
    ]


def next_in_channel(
    connection: Connection, workspace_id: int, scope: Scope, edge: Slot, *, later: bool
) -> int | None:
    """The memory that comes next in a line's channel, from a run that lies wholly on one side."""
    last = threads.c.last_at
    side = (last > edge.at, threads.c.started_at > edge.at) if later else (last < edge.at,)
    query = select(_M.id).select_from(threads.join(memories)).where(*side)
    query = query.where(threads.c.channel_id == edge.channel_id, threads.c.kind == "run")
    order = (last, _M.created_at) if later else (last.desc(), _M.created_at.desc())
    query = query.where(unindexed(_shown(workspace_id, scope))).order_by(*order)
    found: int | None = connection.scalar(query.limit(1))
    return found


def latest_threads(
    connection: Connection, workspace_id: int, scope: Scope, lines: int
) -> list[int]:
    """The thread of each of the latest memories that are lines of one, the latest first."""
    wanted = and_(_shown(workspace_id, scope), _M.thread_id.is_not(None))
    query = select(_M.thread_id).filter_by(workspace_id=workspace_id).where(unindexed(wanted))
    return list(connection.scalars(query.order_by(_M.said_at.desc(), _M.id.desc()).limit(lines)))


def spoken(connection: Connection, thread_id: int) -> list[Spoken]:
    """A thread's messages, as far as their own words are stored, whoever is viewing."""
    as_written = select(_M.content).join(sources).where(_FROM_MESSAGE)
    as_written = as_written.where(
        unindexed(
            and_(
                _M.origin.in_(("captured", "imported")),
                _M.forgotten_at.is_(None),
                _M.editor_id == _M.actor_id,
            )
        )
    )
    query = select(
        messages.c.external_id,
        *actors.c["external_id", "name", "kind"],
        transcripts.c.message,
        as_written.limit(1).scalar_subquery(),
        *messages.c["sent_at", "edited_at", "permalink"],
    )
    query = query.select_from(messages.join(actors).outerjoin(transcripts, _IN_TRANSCRIPT))
    query = query.where(messages.c.thread_id == thread_id, _STANDS).order_by(messages.c.sent_at)
    return [
        Spoken(row[0], row[1], row[2], row[3], text, row[6], row[7], row[8])
        for row in connection.execute(query)
        if (text := row[4]["text"] if row[4] else row[5])
    ]


def _shown(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    return and_(standing(workspace_id, scope), _IS_LINE)
