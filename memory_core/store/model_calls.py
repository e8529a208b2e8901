"""How many requests a workspace has made of language models, on the latest day that it made any."""

from datetime import date

from sqlalchemy import delete, insert, select

from memory_core.store.database import Connection
from memory_core.store.tables import model_calls


def made(connection: Connection, workspace_id: int, day: date) -> int:
    query = select(model_calls.c.made).filter_by(workspace_id=workspace_id, day=day.isoformat())
    return connection.scalar(query) or 0


def put(connection: Connection, workspace_id: int, day: date, count: int) -> None:
    connection.execute(delete(model_calls).filter_by(workspace_id=workspace_id))
    row = {"workspace_id": workspace_id, "day": day.isoformat(), "made": count}
    connection.execute(insert(model_calls), row)
