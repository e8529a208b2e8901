"""What recaps read: the memories that people stand behind, by when they were said; and ticks."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, exists, insert, or_, select

from memory_core.access import Scope
from memory_core.model import Filters
from memory_core.store.batches import BATCH, rows_among
from memory_core.store.database import Connection
from memory_core.store.memory.memories import unindexed, visible
from memory_core.store.tables import copies, fixes, memories, ticks


class Row(NamedTuple):
    id: int
    said_at: datetime | None
    channel_id: int
    thread_id: int | None
    origin: str
    category: str
    source_agent: str
    tags: list[str]
    title: str
    content: str
    question: str | None
    confirmed: bool
    inferred: bool
    replaced_by: int | None


# What is kept longer than this after it was said is no news.
_LATE = timedelta(days=14)
_M = memories.c
_ROWS = select(*(_M[name] for name in Row._fields))
# A shared copy that a member vouched for is told only by its layout.
_IS_SUMMARY = or_(_M.origin == "summary", _M.inferred, _M.confirmed & _M.content.startswith("**"))


def said(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    filters: Filters,
    kinds: Collection[str],
    *,
    late: bool = False,
) -> Iterator[list[Row]]:
    """In batches, the latest first and the undated last. Only dates and channels narrow it.

    It has summaries, whatever a member saved or confirmed, and the decisions that agents saved.
    Of all but summaries, it leaves out what can be of none of the `kinds`.
    With `late` it also has those that were said shortly before the period, and kept within it.
    """
    decided = and_(_M.category == "decision", or_(_M.confirmed, _M.origin != "captured"))
    worth = [_IS_SUMMARY]
    if "note" in kinds:
        worth += [decided, _M.confirmed]
    elif kinds:
        # A copy of a summary is known by its layout.
        worth += [decided, and_(_M.confirmed, _M.content.startswith("**"))]
        worth += [and_(_M.confirmed, _M.question.is_not(None))] if {*kinds} - {"decision"} else []
    wanted = and_(or_(*worth), _kept(workspace_id, scope))
    if filters.channel_ids is not None:
        wanted &= _M.channel_id.in_(filters.channel_ids)
    since = filters.since
    if late and since and filters.before:
        wanted &= or_(
            _M.said_at >= since, and_(_M.created_at >= since, _M.created_at < filters.before)
        )
        since -= _LATE
    query = _ROWS.where(
        _M.workspace_id == workspace_id,
        *([_M.said_at >= since] if since else []),
        *([_M.said_at < filters.before] if filters.before else []),
        unindexed(wanted),
    )
    # Each batch is a query of its own, since its reader asks others on the same connection.
    offset, size = 0, BATCH
    ordered = query.order_by(_M.said_at.desc(), _M.id.desc())
    while rows := connection.execute(ordered.limit(size).offset(offset)).all():
        yield [Row._make(row) for row in rows]
        if len(rows) < size:
            return
        offset, size = offset + size, 4 * size


def row_of(connection: Connection, workspace_id: int, memory_id: int) -> Row:
    """Whoever is viewing."""
    query = _ROWS.filter_by(workspace_id=workspace_id, id=memory_id)
    return Row._make(connection.execute(query).one())


def with_fix(connection: Connection, workspace_id: int, ids: Sequence[int]) -> set[int]:
    """Those from which a fix for an error was learned."""
    query = select(fixes.c.memory_id).filter_by(workspace_id=workspace_id)
    return {row[0] for row in rows_among(connection, query, fixes.c.memory_id, ids)}


def answered(connection: Connection, thread_ids: Sequence[int]) -> set[int]:
    """The threads in which the asker has vouched for an answer."""
    stands = and_(_M.origin == "answer", _M.confirmed, _M.forgotten_at.is_(None))
    query = select(_M.thread_id).where(unindexed(stands))
    return {row[0] for row in rows_among(connection, query, _M.thread_id, thread_ids)}


def summaries_of(connection: Connection, thread_ids: Sequence[int]) -> dict[int, int]:
    """By thread, the summary that is in force."""
    stands = and_(_M.origin == "summary", _M.forgotten_at.is_(None), _M.replaced_by.is_(None))
    query = select(_M.thread_id, _M.id).where(unindexed(and_(stands, ~_M.proposed)))
    return {row[0]: row[1] for row in rows_among(connection, query, _M.thread_id, thread_ids)}


def repeating(
    connection: Connection, workspace_id: int, scope: Scope, filters: Filters
) -> set[int]:
    """The shared copies whose originals this reader gets too."""
    original = exists().where(
        _M.workspace_id == workspace_id,
        _M.id == copies.c.original_id,
        unindexed(_kept(workspace_id, scope)),
    )
    if filters.channel_ids is not None:
        original = original.where(_M.channel_id.in_(filters.channel_ids))
    query = select(copies.c.memory_id).filter_by(workspace_id=workspace_id).where(original)
    return set(connection.scalars(query))


def replaced_by(
    connection: Connection, workspace_id: int, scope: Scope, ids: Sequence[int]
) -> list[int]:
    """The memories that gave way to any of these, oldest first."""
    others = and_(_kept(workspace_id, scope), _M.replaced_by != _M.id)
    query = select(_M.id).filter_by(workspace_id=workspace_id).where(unindexed(others))
    return sorted(row[0] for row in rows_among(connection, query, _M.replaced_by, ids))


def ticked(connection: Connection, workspace_id: int, ids: Sequence[int]) -> set[tuple[int, int]]:
    """Pairs of a summary's id and an item's number."""
    query = select(ticks.c.memory_id, ticks.c.item).filter_by(workspace_id=workspace_id)
    return {(row[0], row[1]) for row in rows_among(connection, query, ticks.c.memory_id, ids)}


def set_tick(
    connection: Connection, workspace_id: int, memory_id: int, item: int, *, done: bool
) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id, "item": item}
    connection.execute(insert(ticks).values(this) if done else delete(ticks).filter_by(**this))


def _kept(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    return and_(visible(workspace_id, scope), _M.forgotten_at.is_(None), ~_M.proposed)
