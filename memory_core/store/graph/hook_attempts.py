"""What is kept for a while of agents' reports: their ids, and the failures yet to be fixed."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from memory_core.store.database import Connection
from memory_core.store.tables import actors, attempts, receipts, told


class Attempt(NamedTuple):
    session_id: int
    command: str
    actor_id: int
    at: datetime
    error: str
    files: list[str]


def receive(connection: Connection, actor_id: int, event: str, at: datetime) -> bool:
    """False if that event has come before."""
    this = {"actor_id": actor_id, "event": event}
    if connection.scalar(select(receipts.c.event).filter_by(**this)) is not None:
        return False
    connection.execute(insert(receipts), this | {"at": at})
    return True


def of_session(connection: Connection, session_id: int, since: datetime) -> list[Attempt]:
    query = select(*(attempts.c[name] for name in Attempt._fields)).filter_by(session_id=session_id)
    return [Attempt._make(row) for row in connection.execute(query.where(attempts.c.at >= since))]


def save(connection: Connection, attempt: Attempt) -> None:
    remove(connection, attempt)
    connection.execute(insert(attempts), attempt._asdict())


def remove(connection: Connection, attempt: Attempt) -> None:
    this = {"session_id": attempt.session_id, "command": attempt.command}
    connection.execute(delete(attempts).filter_by(**this))


def erase_before(connection: Connection, workspace_id: int, cutoff: datetime) -> None:
    ours = select(actors.c.id).filter_by(workspace_id=workspace_id)
    for table in (receipts, attempts, told):
        connection.execute(delete(table).where(table.c.actor_id.in_(ours), table.c.at < cutoff))
