"""What each work session has been told, as numbers that hold no words."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import delete, insert, select

from memory_core.store.database import Connection
from memory_core.store.tables import told


def of_session(connection: Connection, session_id: int) -> set[int]:
    return set(connection.scalars(select(told.c.thing).filter_by(session_id=session_id)))


def add(
    connection: Connection, session_id: int, actor_id: int, things: Iterable[int], at: datetime
) -> None:
    row = {"session_id": session_id, "actor_id": actor_id, "at": at}
    if rows := [row | {"thing": thing} for thing in things]:
        connection.execute(insert(told), rows)


def clear(connection: Connection, session_id: int) -> None:
    connection.execute(delete(told).filter_by(session_id=session_id))
