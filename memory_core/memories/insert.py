"""Bulk insert of new memories, in a fixed number of statements however many there are."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import NamedTuple

from memory_core import access, identities, memo
from memory_core.context import Context
from memory_core.hebbian.learn import mentions
from memory_core.model import Draft, Memory, Origin, Stored
from memory_core.store.admin import settings
from memory_core.store.chat import threads
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memory import index, memories
from memory_core.text import titles

# A request that arrives meanwhile waits for all of it, at a millisecond or two each.
_LEARNED_AT_ONCE = 8
_unlearned: ContextVar[list[Stored] | None] = ContextVar("unlearned", default=None)


class New(NamedTuple):
    """A checked draft that no memory stands for yet, and the channel that it goes to."""

    draft: Draft
    channel_id: int


class Past(NamedTuple):
    """What an import knows of a draft. `confirmed` can withhold a member's word, not give it."""

    actor_id: int | None = None
    confirmed: bool = True
    access_count: int = 0
    updated_at: datetime | None = None
    inferred: bool = False
    # False if its date is only that of its file, or of the import.
    dated: bool = True


def add(
    ctx: Context,
    connection: Connection,
    batch: Sequence[New],
    origin: Origin,
    *,
    amends: int | None = None,
    pasts: Sequence[Past] = (),
) -> list[Stored]:
    """Store, index and log the batch, numbered in its order."""
    if not batch:
        return []
    access.require_unblocked(ctx.viewer)
    proposed = access.must_propose(ctx.viewer, overruling=amends is not None)
    times = [draft.created_at or datetime.now(UTC) for draft, _ in batch]
    places = _places(ctx, connection, batch, times, origin)
    unsigned = {channel_id for draft, channel_id in batch if not draft.source_agent}
    authors = {channel_id: author(ctx, channel_id) for channel_id in unsigned}
    actor_id, ids = (
        ctx.actor(connection),
        memories.next_ids(connection, ctx.workspace_id, len(batch)),
    )
    vouched = access.is_member(ctx.viewer) and origin != "captured"
    shared = {
        "workspace_id": ctx.workspace_id,
        "origin": origin,
        "proposed": proposed,
        "amends": amends,
        "version": 1,
        "revision": bump_revision(connection, ctx.workspace_id),
    }
    rows = [
        {
            **shared,
            "id": memory_id,
            "channel_id": channel_id,
            "actor_id": past.actor_id or actor_id,
            "editor_id": past.actor_id or actor_id,
            "confirmed": vouched and past.confirmed,
            "inferred": origin == "summary" or past.inferred,
            "access_count": past.access_count,
            "key": draft.key,
            "live_key": None if proposed else draft.key,
            "title": draft.title or titles.title_from(draft.content),
            "content": draft.content,
            "digest": digest(draft.content, draft.question),
            "question": draft.question,
            "category": draft.category or "fact",
            "tags": draft.tags or (),
            "source_agent": draft.source_agent or authors[channel_id],
            "relevance_score": draft.relevance_score or 1.0,
            "thread_id": thread_id,
            "position": position,
            "permalink": draft.permalink,
            "created_at": at,
            "said_at": at if past.dated else None,
            "updated_at": max(at, past.updated_at or at),
        }
        for memory_id, (draft, channel_id), at, (thread_id, position), past in zip(
            ids, batch, times, places, pasts or [Past()] * len(batch), strict=True
        )
    ]
    memories.add(connection, rows)
    added = memories.numbered(connection, ctx.workspace_id, ids)
    make_findable(ctx, connection, added)
    action = "propose" if proposed else "save"
    logged = [(stored.channel_id, stored.memory.id) for stored in added]
    settings.log_memories(
        connection, ctx.workspace_id, actor_id, action, logged, imported=ctx.importing
    )
    if origin == "captured" and (unlearned := _unlearned.get()) is not None:
        unlearned += added
        if len(unlearned) >= _LEARNED_AT_ONCE:
            mentions.notice_new(ctx, connection, unlearned)
            unlearned.clear()
    elif origin == "captured":
        mentions.notice_new(ctx, connection, added)
    return added


@contextmanager
def learned_together(ctx: Context, connection: Connection) -> Iterator[None]:
    """The graphs learn from the block's new captures several at a time, in the same write."""
    captures: list[Stored] = []
    token = _unlearned.set(captures)
    try:
        yield
    finally:
        _unlearned.reset(token)
    mentions.notice_new(ctx, connection, captures)


def analyse(ctx: Context, given: Draft | Memory, origin: Origin = "saved") -> None:
    """Before the write, in its `memo.scope`: read a long text as storing it is going to."""
    if len(given.content) > memo.LONG_TEXT and memo.is_in_scope():
        title = given.title or titles.title_from(given.content)
        signature = given.source_agent or author(ctx, 0)
        ctx.engine.analyse(
            index.Text(0, 0, title, given.content, given.tags or (), signature, given.question)
        )
        if origin == "captured":
            mentions.items_in(given.content)


def make_findable(ctx: Context, connection: Connection, written: Sequence[Stored]) -> None:
    texts = [
        index.Text(m.id, m.version, m.title, m.content, m.tags, m.source_agent, m.question)
        for m in (stored.memory for stored in written)
    ]
    ctx.engine.index_texts(connection, ctx.workspace_id, texts)


def author(ctx: Context, channel_id: int) -> str:
    """Who is cited for words that came without a name."""
    if ctx.viewer is None:
        return ctx.settings(channel_id).default_agent
    return (ctx.viewer.name or identities.id_of(ctx.viewer.identity) or ctx.viewer.identity)[:200]


def digest(content: str, question: str | None = None) -> str:
    """The same words in answer to another question are another memory."""
    said = f"{question}\0{content.strip()}" if question else content.strip()
    return hashlib.sha256(said.encode()).hexdigest()


def _places(
    ctx: Context,
    connection: Connection,
    batch: Sequence[New],
    times: Sequence[datetime],
    origin: Origin,
) -> list[tuple[int, int] | tuple[None, None]]:
    """Each draft's thread, and its position there after all that came before it."""
    moments: dict[tuple[int, str], list[datetime]] = {}
    for (draft, channel_id), at in zip(batch, times, strict=True):
        if draft.thread:
            moments.setdefault((channel_id, draft.thread), []).append(at)
    if not moments:
        return [(None, None)] * len(batch)
    # A summary is no part of the talk: a run that reached up to it would take in all said since.
    is_talk = origin != "summary"
    thread_ids = threads.ensure_all(connection, ctx.workspace_id, moments, stretch=is_talk)
    last = memories.last_positions(connection, list(thread_ids.values()))
    places: list[tuple[int, int] | tuple[None, None]] = []
    for draft, channel_id in batch:
        if draft.thread:
            thread_id = thread_ids[channel_id, draft.thread]
            last[thread_id] = last.get(thread_id, -1) + 1
            places.append((thread_id, last[thread_id]))
        else:
            places.append((None, None))
    return places
