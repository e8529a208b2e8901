"""Which stale memories are still served, and when their authors were asked about them."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, func, insert, or_, select, update

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.memory.memories import standing, unindexed
from memory_core.store.tables import memories, reminders, servings


class Reminder(NamedTuple):
    at: datetime | None = None
    stopped: bool = False


_OWN = and_(
    memories.c.workspace_id == servings.c.workspace_id, memories.c.id == servings.c.memory_id
)


def unnoted(
    connection: Connection,
    workspace_id: int,
    ids: Collection[int],
    *,
    stale_before: datetime,
    since: datetime,
) -> list[int]:
    """Those of the memories that are stale, and are not known to have been served `since`."""
    query = select(memories.c.id).outerjoin(servings, _OWN)
    query = query.where(
        memories.c.workspace_id == workspace_id,
        memories.c.id.in_(ids),
        unindexed(_stale(stale_before)),
        or_(servings.c.at.is_(None), servings.c.at < since),
    )
    return list(connection.scalars(query))


def note(connection: Connection, workspace_id: int, memory_id: int, at: datetime) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    if not connection.execute(update(servings).filter_by(**this).values(at=at)).rowcount:
        connection.execute(insert(servings).values(**this, at=at))


def served(
    connection: Connection,
    workspace_id: int,
    scope: Scope,
    *,
    stale_before: datetime,
    since: datetime,
    unasked_since: datetime | None,
) -> list[int]:
    """The stale memories that were served `since`, the latest first."""
    query = select(servings.c.memory_id).join(memories, _OWN)
    query = query.where(
        servings.c.workspace_id == workspace_id,
        servings.c.at >= since,
        unindexed(and_(standing(workspace_id, scope), _stale(stale_before))),
    )
    if unasked_since:
        query = query.where(or_(servings.c.asked_at.is_(None), servings.c.asked_at < unasked_since))
    return list(connection.scalars(query.order_by(servings.c.at.desc(), servings.c.memory_id)))


def note_asked(connection: Connection, workspace_id: int, memory_id: int, at: datetime) -> None:
    this = {"workspace_id": workspace_id, "memory_id": memory_id}
    connection.execute(update(servings).filter_by(**this).values(asked_at=at))


def reminder_of(connection: Connection, actor_id: int) -> Reminder:
    query = select(*reminders.c[Reminder._fields]).filter_by(actor_id=actor_id)
    return Reminder(*connection.execute(query).first() or ())


def set_reminder(connection: Connection, actor_id: int, reminder: Reminder) -> None:
    connection.execute(delete(reminders).filter_by(actor_id=actor_id))
    connection.execute(insert(reminders).values(actor_id=actor_id, **reminder._asdict()))


def _stale(before: datetime) -> ColumnElement[bool]:
    checked_at = func.coalesce(memories.c.checked_at, memories.c.updated_at)
    return and_(memories.c.confirmed, memories.c.updated_at < before, checked_at < before)
