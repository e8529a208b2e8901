"""The roles of the terminal chat's speakers."""

from sqlalchemy import delete, insert, select

from memory_core.model import Role
from memory_core.store.database import Connection
from memory_core.store.tables import speakers


def role_of(connection: Connection, workspace_id: int, name: str) -> Role:
    query = select(speakers.c.role).filter_by(workspace_id=workspace_id, name=name)
    role: Role = connection.scalar(query) or "member"
    return role


def set_role(connection: Connection, workspace_id: int, name: str, role: Role) -> None:
    connection.execute(delete(speakers).filter_by(workspace_id=workspace_id, name=name))
    if role != "member":
        connection.execute(insert(speakers).values(workspace_id=workspace_id, name=name, role=role))
