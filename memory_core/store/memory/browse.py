"""Listings and counts over the memories that a scope holds."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from sqlalchemy import ColumnElement, Text, and_, case, func, or_, select, type_coerce

from memory_core.access import Scope
from memory_core.model import MESSAGE, Filters, ListState
from memory_core.store.database import Connection
from memory_core.store.memory.memories import in_force, standing, unindexed, visible
from memory_core.store.tables import memories
from memory_core.timezones import Zone


@dataclass(frozen=True, slots=True)
class Shelf:
    """Which memories to list. Names in `filters` match exactly, unless they were `typed`."""

    state: ListState
    filters: Filters
    # Of the forgotten: only those forgotten since, and with `actor_id` only that author's.
    forgotten_since: datetime
    actor_id: int | None = None
    last_id: int | None = None
    # Each must be in the title or the text, perhaps as part of a word.
    words: tuple[str, ...] = ()
    typed: bool = False


def page(
    connection: Connection, workspace_id: int, scope: Scope, shelf: Shelf, limit: int, offset: int
) -> tuple[list[int], int, int]:
    """The ids, the latest first; how many there are in all; and the highest id among those."""
    wanted = _on(connection, workspace_id, scope, shelf)
    size = select(func.count(), func.max(memories.c.id)).where(wanted)
    count, last = connection.execute(size).one()
    latest = memories.c.forgotten_at if shelf.state == "forgotten" else memories.c.created_at
    query = select(memories.c.id).where(wanted).order_by(latest.desc(), memories.c.id.desc())
    ids = [*connection.scalars(query.limit(limit).offset(offset))] if count > offset else []
    return ids, count, last or 0


def state(connection: Connection, workspace_id: int, scope: Scope) -> tuple[int, int]:
    """How many memories stand, and their latest revision. Any change to them moves one of these."""
    query = select(func.count(), func.max(memories.c.revision)).where(standing(workspace_id, scope))
    count, revision = connection.execute(query).one()
    return count, revision or 0


def names(
    connection: Connection, workspace_id: int, scope: Scope, shelf: Shelf
) -> list[tuple[str, str, int, int]]:
    """Rows of category, author, channel and count."""
    groups = (memories.c.category, memories.c.source_agent, memories.c.channel_id)
    query = select(*groups, func.count()).where(_on(connection, workspace_id, scope, shelf))
    return [(*row,) for row in connection.execute(query.group_by(*groups))]


def notes(connection: Connection, workspace_id: int, scope: Scope, limit: int) -> list[int]:
    """The latest of those that are no raw message, no decision and no vouched answer."""
    column = memories.c
    is_note = and_(
        column.origin != "captured",
        column.category.not_in((MESSAGE, "decision")),
        or_(column.question.is_(None), ~column.confirmed),
    )
    query = select(column.id).filter_by(workspace_id=workspace_id)
    query = query.where(unindexed(and_(is_note, in_force(workspace_id, scope))))
    return list(connection.scalars(query.order_by(column.id.desc()).limit(limit)))


def most_read(connection: Connection, workspace_id: int, scope: Scope, limit: int) -> list[int]:
    query = select(memories.c.id).where(standing(workspace_id, scope), memories.c.access_count > 0)
    ordered = query.order_by(memories.c.access_count.desc(), memories.c.id)
    return list(connection.scalars(ordered.limit(limit)))


def by_day(
    connection: Connection, workspace_id: int, scope: Scope, zone: Zone
) -> list[tuple[date, bool, int]]:
    """Rows of a day, whether confirmed, and how many memories date from it."""
    at, confirmed = memories.c.created_at, memories.c.confirmed
    # Neither database is sure to know zones, so each UTC day is cut wherever a local one may start.
    cuts = [(func.time(at) < cut, n) for n, cut in enumerate(_midnights(zone))]
    query = select(func.min(at), confirmed, func.count())
    query = query.group_by(func.date(at), case(*cuts), confirmed)
    days: Counter[tuple[date, bool]] = Counter()
    for first, is_confirmed, count in connection.execute(
        query.where(standing(workspace_id, scope))
    ):
        days[zone.day(first), is_confirmed] += count
    return [(*group, count) for group, count in days.items()]


@lru_cache(maxsize=20)
def _midnights(zone: Zone) -> list[str]:
    """Each time of day in UTC at which the zone has started a day."""
    weeks = (date(1970, 1, 1) + timedelta(weeks=n) for n in range(52 * 80))
    return sorted({f"{zone.start_of(day).astimezone(UTC):%H:%M:%S}" for day in weeks})


def titles(
    connection: Connection, workspace_id: int, scope: Scope, among: Collection[int]
) -> dict[int, str]:
    query = select(memories.c.id, memories.c.title).where(
        in_force(workspace_id, scope), memories.c.id.in_(among)
    )
    return {row.id: row.title for row in connection.execute(query)}


def _named(connection: Connection, workspace_id: int, shelf: Shelf) -> list[ColumnElement[bool]]:
    """Typed names are matched here, since the databases fold letter case each in its own way."""
    filters, column = shelf.filters, memories.c

    def among(held: ColumnElement[str], admits: Callable[[str], bool]) -> ColumnElement[bool]:
        every = select(held).where(column.workspace_id == workspace_id).distinct()
        names = [*filter(admits, connection.scalars(every))]
        return held.in_(names)

    wanted = []
    if filters.tags:
        tagged = Filters(tags=filters.tags).admit_topic
        wanted += [among(type_coerce(column.tags, Text), lambda tags: tagged("", json.loads(tags)))]
    if not shelf.typed:
        wanted += [column.category == filters.category] if filters.category else []
        return wanted + ([column.source_agent == filters.agent] if filters.agent else [])
    if filters.category:
        wanted += [among(column.category, lambda name: filters.admit_topic(name, filters.tags))]
    return wanted + ([among(column.source_agent, filters.admit_agent)] if filters.agent else [])


def _on(
    connection: Connection, workspace_id: int, scope: Scope, shelf: Shelf
) -> ColumnElement[bool]:
    filters, column = shelf.filters, memories.c
    if shelf.state == "forgotten":
        wanted = [visible(workspace_id, scope), column.forgotten_at >= shelf.forgotten_since]
        wanted += [] if shelf.actor_id is None else [column.actor_id == shelf.actor_id]
    else:
        wanted = [in_force(workspace_id, scope)]
        wanted += [~column.confirmed] if shelf.state == "unconfirmed" else []
    wanted += _named(connection, workspace_id, shelf)
    wanted += [] if filters.channel_ids is None else [column.channel_id.in_(filters.channel_ids)]
    wanted += [column.created_at >= filters.since] if filters.since else []
    wanted += [column.created_at < filters.before] if filters.before else []
    wanted += [] if shelf.last_id is None else [column.id <= shelf.last_id]
    for word in shelf.words:
        texts = (column.title, column.content, column.question)
        wanted.append(or_(*(text.icontains(word, autoescape=True) for text in texts)))
    return and_(*wanted)
