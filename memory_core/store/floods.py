"""How much a bot has had captured lately, and the captures that wait while it is paused."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import bindparam, delete, func, select, update

from memory_core.store.database import Connection
from memory_core.store.jobs import HELD
from memory_core.store.tables import audit, jobs, messages

RESUME = "resume"
# Released all at once, they would go ahead of every request that came after them.
_SPACING = timedelta(milliseconds=50)


def held_route(actor_id: int) -> str:
    return f"{HELD}{actor_id}"


def captured_between(connection: Connection, actor_id: int, start: datetime, end: datetime) -> int:
    query = select(func.count()).select_from(messages)
    query = query.filter_by(actor_id=actor_id, outcome="captured")
    return connection.execute(query.where(messages.c.sent_at.between(start, end))).scalar_one()


def resumed_at(connection: Connection, workspace_id: int, identity: str) -> datetime | None:
    query = select(audit.c.at).filter_by(
        workspace_id=workspace_id, action=RESUME, setting=identity[:50]
    )
    found: datetime | None = connection.scalar(query.order_by(audit.c.id.desc()).limit(1))
    return found


def release_held(connection: Connection, actor_id: int, route: str) -> None:
    held = select(jobs.c.id).filter_by(state="pending", route=held_route(actor_id))
    now, ids = datetime.now(UTC), connection.scalars(held.order_by(jobs.c.id))
    rows = [{"job": job, "due_at": now + _SPACING * place} for place, job in enumerate(ids)]
    if rows:
        connection.execute(update(jobs).filter_by(id=bindparam("job")).values(route=route), rows)


def drop_held(connection: Connection, actor_id: int) -> None:
    connection.execute(delete(jobs).filter_by(state="pending", route=held_route(actor_id)))
    theirs = update(messages).filter_by(actor_id=actor_id, outcome="paused")
    connection.execute(theirs.values(outcome="blocked"))
