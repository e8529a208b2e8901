"""Where a channel's backfill stands, which its latest job tells."""

from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from memory_core.store.database import Connection
from memory_core.store.tables import jobs, threads
from memory_core.store.threads import Thread

KIND = "backfill"


def latest(
    connection: Connection, workspace_id: int, channel_id: int
) -> tuple[dict[str, Any] | None, str | None]:
    """The payload of the step that waits or, if there is none, the result of the last."""
    query = select(jobs.c.state, jobs.c.payload, jobs.c.result).filter_by(
        workspace_id=workspace_id, kind=KIND, channel_id=channel_id
    )
    row = connection.execute(query.order_by(jobs.c.id.desc()).limit(1)).first()
    if row is None:
        return None, None
    return row.payload if row.state == "pending" else None, row.result


def under_way(connection: Connection, workspace_id: int, lane: str) -> int:
    query = select(func.count()).select_from(jobs)
    waiting = query.filter_by(workspace_id=workspace_id, lane=lane, state="pending")
    return connection.execute(waiting).scalar_one()


def threads_after(
    connection: Connection, channel_id: int, thread_id: int, *, since: datetime, limit: int
) -> list[Thread]:
    """The channel's next threads and runs, of those that began at `since` or later."""
    query = select(threads).filter_by(channel_id=channel_id)
    query = query.where(threads.c.id > thread_id, threads.c.started_at >= since)
    rows = connection.execute(query.order_by(threads.c.id).limit(limit))
    return [Thread(**row._mapping) for row in rows]
