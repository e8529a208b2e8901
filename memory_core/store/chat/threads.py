"""Threads, runs, and the row without text that each message leaves: singly, or in bulk."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, and_, bindparam, func, insert, or_, select, update

from memory_core.store.batches import batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared, among, given
from memory_core.store.tables import actors, memories, messages, sources, threads

ThreadKind = Literal["thread", "run"]
# A `withdrawn` answer has lost its vouching, and may gain it again. An `undone` one is never kept.
AnswerState = Literal["kept", "withdrawn", "undone"]

_LATEST = 50
_SOURCE = and_(
    sources.c.channel_id == messages.c.channel_id, sources.c.message_id == messages.c.external_id
)
_THREADS = select(threads).filter_by(**given("workspace_id"))
_BY_ID = Prepared(select(threads).filter_by(**given("id")))
_NAMED = Prepared(_THREADS.filter_by(**given("channel_id", "external_id")))
_NAMED_AMONG = Prepared(
    _THREADS.where(among(threads.c.channel_id, "channel_ids"), among(threads.c.external_id))
)
_RUN_BEFORE = Prepared(
    select(threads)
    .filter_by(**given("channel_id"), kind="run")
    .where(threads.c.started_at <= bindparam("at"))
    .order_by(threads.c.last_at.desc())
    .limit(1)
)
_REAL = Prepared(select(threads.c.id).filter_by(kind="thread").where(among(threads.c.id)))
_STRETCH = Prepared(update(threads).filter_by(id=bindparam("thread")))
_SEEN = Prepared(select(messages).filter_by(**given("channel_id", "external_id")))
_LATEST_SOURCE = Prepared(
    select(messages)
    .join(sources, _SOURCE)
    .where(messages.c.thread_id.is_not(None))
    .where(*(sources.c[name] == bindparam(name) for name in ("workspace_id", "memory_id")))
    .order_by(messages.c.sent_at.desc())
    .limit(1)
)
_NOTE = Prepared(insert(messages))
_AMEND = Prepared(
    update(messages).filter_by(channel_id=bindparam("channel"), external_id=bindparam("message"))
)
_GONE = Prepared(
    select(messages.c.external_id)
    .filter_by(**given("channel_id"), gone=True)
    .where(among(messages.c.external_id))
)
_SIZE = Prepared(
    select(messages.c.from_agent, func.count(), func.sum(messages.c.length))
    .filter_by(**given("thread_id"), gone=False, to_bot=False)
    .group_by(messages.c.from_agent)
)
_EXISTING = select(messages).where(~messages.c.gone).order_by(messages.c.sent_at)
_OF_THREAD = Prepared(_EXISTING.filter_by(**given("thread_id")))
# The author's other messages of a shape, by whether they are in its thread or outside any thread.
_ALIKE = {
    in_thread: select(messages.c.channel_id)
    .filter_by(**given("actor_id", "shape", "channel_id"))
    .select_from(messages.join(threads))
    .where(messages.c.external_id != bindparam("external_id"), where)
    for in_thread, where in (
        (True, messages.c.thread_id == bindparam("thread_id")),
        (False, or_(threads.c.kind == "run", threads.c.external_id == messages.c.external_id)),
    )
}
_KEPT_ALIKE = {
    in_thread: Prepared(query.join(sources, _SOURCE).with_only_columns(sources.c.memory_id))
    for in_thread, query in _ALIKE.items()
}


@dataclass(frozen=True, slots=True)
class Thread:
    id: int
    workspace_id: int
    channel_id: int
    external_id: str
    kind: ThreadKind
    started_at: datetime
    last_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    """What is kept of a message. `outcome` says why it was or was not captured."""

    channel_id: int
    external_id: str
    sent_at: datetime
    thread_id: int | None = None
    actor_id: int | None = None
    length: int = 0
    edited_at: datetime | None = None
    gone: bool = False
    from_agent: bool = False
    asks: bool = False
    to_bot: bool = False
    permalink: str | None = None
    shape: int | None = None
    outcome: str | None = None
    leaning: int | None = None
    answer: AnswerState | None = None
    answer_to: str | None = None
    vouched_in: str | None = None
    pinned: bool | None = None


@dataclass(frozen=True, slots=True)
class Size:
    messages: int
    characters: int
    agent_spoke: bool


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


def by_id(connection: Connection, thread_id: int) -> Thread:
    return Thread(**_BY_ID.first(connection, id=thread_id)._asdict())


def find(
    connection: Connection, workspace_id: int, channel_id: int, external_id: str
) -> Thread | None:
    row = _NAMED.first(
        connection, workspace_id=workspace_id, channel_id=channel_id, external_id=external_id
    )
    return Thread(**row._asdict()) if row else None


def named(connection: Connection, workspace_id: int, external_id: str) -> list[Thread]:
    """Those of any channel."""
    query = select(threads).filter_by(workspace_id=workspace_id, external_id=external_id)
    return [Thread(**row._mapping) for row in connection.execute(query.order_by(threads.c.id))]


def ensure(
    connection: Connection,
    workspace_id: int,
    channel_id: int,
    external_id: str,
    at: datetime,
    kind: ThreadKind = "thread",
) -> Thread:
    """Return the thread, stretched so that it spans `at`."""
    known = find(connection, workspace_id, channel_id, external_id)
    if known is None:
        this = {"workspace_id": workspace_id, "channel_id": channel_id, "external_id": external_id}
        added = connection.execute(
            insert(threads), this | {"kind": kind, "started_at": at, "last_at": at}
        )
        return Thread(added.lastrowid, workspace_id, channel_id, external_id, kind, at, at)
    if known.started_at <= at <= known.last_at:
        return known
    start, end = min(known.started_at, at), max(known.last_at, at)
    _STRETCH.run(connection, thread=known.id, started_at=start, last_at=end)
    return by_id(connection, known.id)


def ensure_all(
    connection: Connection,
    workspace_id: int,
    moments: Mapping[tuple[int, str], Collection[datetime]],
    kind: ThreadKind = "thread",
    *,
    stretch: bool = True,
) -> dict[tuple[int, str], int]:
    """Stretch or add a thread for each channel and name, to span its moments; return their ids."""
    known = _find_all(connection, workspace_id, moments)
    new, stretched = [], []
    for (channel_id, name), times in moments.items():
        thread = known.get((channel_id, name))
        if thread is None:
            this = {"workspace_id": workspace_id, "channel_id": channel_id, "external_id": name}
            new.append(this | {"kind": kind, "started_at": min(times), "last_at": max(times)})
        elif stretch and (min(times) < thread.started_at or max(times) > thread.last_at):
            start, end = min(thread.started_at, *times), max(thread.last_at, *times)
            stretched.append({"thread": thread.id, "started_at": start, "last_at": end})
    _STRETCH.run_many(connection, stretched)
    if new:
        connection.execute(insert(threads), new)
        known = _find_all(connection, workspace_id, moments)
    return {place: known[place].id for place in moments}


def run_before(connection: Connection, channel_id: int, at: datetime) -> Thread | None:
    """The channel's last run to have started by `at`."""
    row = _RUN_BEFORE.first(connection, channel_id=channel_id, at=at)
    return Thread(**row._asdict()) if row else None


def real_among(connection: Connection, ids: Collection[int]) -> set[int]:
    return {row.id for row in _REAL.rows_among(connection, ids)}


def active_since(connection: Connection, channel_id: int, since: datetime) -> list[Thread]:
    query = select(threads).filter_by(channel_id=channel_id).where(threads.c.last_at >= since)
    return [Thread(**row._mapping) for row in connection.execute(query.order_by(threads.c.id))]


def begun_by(connection: Connection, channel_id: int, until: datetime) -> list[Thread]:
    query = select(threads).filter_by(channel_id=channel_id).where(threads.c.started_at <= until)
    return [Thread(**row._mapping) for row in connection.execute(query.order_by(threads.c.id))]


def seen(connection: Connection, channel_id: int, message_id: str) -> Seen | None:
    row = _SEEN.first(connection, channel_id=channel_id, external_id=message_id)
    return Seen(**row._asdict()) if row else None


def note(connection: Connection, message: Seen) -> None:
    note_all(connection, [message])


def amend(connection: Connection, channel_id: int, message_id: str, **values: object) -> None:
    _AMEND.run(connection, channel=channel_id, message=message_id, **values)


def amend_all(
    connection: Connection, channel_id: int, ids: Collection[str], **values: object
) -> None:
    here = update(messages).filter_by(channel_id=channel_id).values(**values)
    for some in batches(ids):
        connection.execute(here.where(messages.c.external_id.in_(some)))


def mark_gone(connection: Connection, channel_id: int, ids: Collection[str], at: datetime) -> None:
    """A deletion may arrive before its message does, so an unknown id leaves a row too."""
    name = messages.c.external_id
    known = rows_among(connection, select(name).filter_by(channel_id=channel_id), name, [*ids])
    if new := set(ids) - {row.external_id for row in known}:
        rows = [{"channel_id": channel_id, "external_id": one, "sent_at": at} for one in new]
        connection.execute(insert(messages), rows)
    amend_all(connection, channel_id, ids, gone=True, length=0, shape=None)


def gone_among(connection: Connection, channel_id: int, ids: Sequence[str]) -> set[str]:
    return {row.external_id for row in _GONE.rows_among(connection, ids, channel_id=channel_id)}


def is_gone(connection: Connection, channel_id: int, name: str | None) -> bool:
    """Whether a thread's opening message has been deleted, and every other too."""
    opening = seen(connection, channel_id, name) if name else None
    if opening is None or not opening.gone:
        return False
    left = select(messages.c.external_id).join(threads, threads.c.id == messages.c.thread_id)
    left = left.where(threads.c.channel_id == channel_id, threads.c.external_id == name)
    return connection.scalar(left.where(~messages.c.gone).limit(1)) is None


def gone_since(connection: Connection, channel_id: int, since: datetime) -> set[str]:
    query = select(messages.c.external_id).filter_by(channel_id=channel_id, gone=True)
    return set(connection.scalars(query.where(messages.c.sent_at >= since)))


def edited_since(connection: Connection, channel_id: int, since: datetime) -> dict[str, datetime]:
    """When each message that was sent since then was last edited, if it was."""
    query = select(messages.c.external_id, messages.c.edited_at).filter_by(channel_id=channel_id)
    query = query.where(messages.c.sent_at >= since, messages.c.edited_at.is_not(None))
    return {row[0]: row[1] for row in connection.execute(query)}


def messages_of(
    connection: Connection, thread_id: int, *, after: datetime | None = None
) -> list[Seen]:
    """A thread's messages that still exist, oldest first."""
    if after is None:
        return [Seen(**row._asdict()) for row in _OF_THREAD.rows(connection, thread_id=thread_id)]
    return _messages(connection, messages.c.thread_id == thread_id, messages.c.sent_at > after)


def messages_since(connection: Connection, channel_id: int, since: datetime) -> list[Seen]:
    return _messages(connection, messages.c.channel_id == channel_id, messages.c.sent_at >= since)


def latest_outcomes(connection: Connection, channel_id: int, limit: int) -> list[Seen]:
    query = select(messages).filter_by(channel_id=channel_id, gone=False)
    query = query.where(messages.c.outcome.is_not(None)).order_by(messages.c.sent_at.desc())
    return [Seen(**row._mapping) for row in connection.execute(query.limit(limit))]


def size_of(connection: Connection, thread_id: int) -> Size:
    """What was said to the bot does not make a thread longer."""
    rows = _SIZE.rows(connection, thread_id=thread_id)
    return Size(
        sum(row[1] for row in rows), sum(int(row[2]) for row in rows), any(row[0] for row in rows)
    )


def leaning_of(connection: Connection, channel_id: int, thread_id: int | None) -> int:
    """Of the latest messages of a thread, or of a channel. Agents count only if no person does."""
    query = select(messages.c.from_agent, messages.c.leaning).filter_by(gone=False)
    query = query.filter_by(**{"thread_id": thread_id} if thread_id else {"channel_id": channel_id})
    rows = connection.execute(query.order_by(messages.c.sent_at.desc()).limit(_LATEST)).all()
    people = sum(leaning or 0 for from_agent, leaning in rows if not from_agent)
    return people or sum(leaning or 0 for _, leaning in rows)


def count_alike(connection: Connection, post: Seen, within: timedelta, *, in_thread: bool) -> int:
    near = messages.c.sent_at.between(post.sent_at - within, post.sent_at + within)
    query = _ALIKE[in_thread].where(near).with_only_columns(func.count())
    return int(connection.execute(query, _values(post)).scalar_one())


def kept_alike(connection: Connection, post: Seen, *, in_thread: bool) -> list[int]:
    """The memories that such messages came to be."""
    return sorted(set(_KEPT_ALIKE[in_thread].scalars(connection, **_values(post))))


def _values(row: Seen) -> dict[str, object]:
    return {name: getattr(row, name) for name in Seen.__slots__}


def latest_source(connection: Connection, workspace_id: int, memory_id: int) -> Seen | None:
    row = _LATEST_SOURCE.first(connection, workspace_id=workspace_id, memory_id=memory_id)
    return Seen(**row._asdict()) if row else None


def first_person_after(connection: Connection, thread_id: int, after: datetime) -> Seen | None:
    query = select(messages).filter_by(
        thread_id=thread_id, gone=False, from_agent=False, to_bot=False
    )
    query = query.where(messages.c.sent_at > after).order_by(messages.c.sent_at).limit(1)
    row = connection.execute(query).first()
    return Seen(**row._mapping) if row else None


def _find_all(
    connection: Connection, workspace_id: int, places: Collection[tuple[int, str]]
) -> dict[tuple[int, str], Thread]:
    channel_ids, names = {channel_id for channel_id, _ in places}, [name for _, name in places]
    rows = _NAMED_AMONG.rows_among(
        connection, names, workspace_id=workspace_id, channel_ids=channel_ids
    )
    return {(row.channel_id, row.external_id): Thread(**row._asdict()) for row in rows}


def _messages(connection: Connection, *conditions: ColumnElement[bool]) -> list[Seen]:
    return [Seen(**row._mapping) for row in connection.execute(_EXISTING.where(*conditions))]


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
    _NOTE.run_many(connection, [*map(_values, rows)])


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
