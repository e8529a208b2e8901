"""What a job that is not yet done was asked to do, for another that takes its place."""

from typing import Any

from sqlalchemy import select

from memory_core.store.database import Connection
from memory_core.store.tables import jobs


def payload_of(connection: Connection, workspace_id: int, cause: str) -> dict[str, Any]:
    """Empty if there is no such job."""
    query = select(jobs.c.payload).filter_by(workspace_id=workspace_id, cause=cause)
    return connection.scalar(query.where(jobs.c.state != "done")) or {}
