"""Whose words are not kept: by their own choice, by an admin's, or while they flood."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import bindparam, delete, insert, select

from memory_core.store.database import Connection
from memory_core.store.tables import actors, restrictions

Kind = Literal["opted_out", "blocked", "paused"]

_ALL = (
    select(actors.c.platform, actors.c.external_id, restrictions.c.kind)
    .join(restrictions)
    .where(actors.c.workspace_id == bindparam("id"))
)


def in_force(connection: Connection, workspace_id: int) -> Mapping[str, set[Kind]]:
    """By identity, like `slack:U123`. Most workspaces have none."""
    found: dict[str, set[Kind]] = {}
    for platform, external_id, kind in connection.execute(_ALL, {"id": workspace_id}):
        found.setdefault(f"{platform}:{external_id}" if platform else external_id, set()).add(kind)
    return found


def by_admins(connection: Connection, workspace_id: int) -> list[tuple[int, str, Kind, datetime]]:
    """The actor, identity, kind and start of each block and pause, latest first."""
    query = _ALL.add_columns(actors.c.id, restrictions.c.at).order_by(restrictions.c.at.desc())
    rows = connection.execute(query.where(restrictions.c.kind != "opted_out"), {"id": workspace_id})
    return [(row.id, f"{row.platform}:{row.external_id}", row.kind, row.at) for row in rows]


def impose(connection: Connection, actor_id: int, kind: Kind) -> None:
    lift(connection, actor_id, kind)
    row = {"actor_id": actor_id, "kind": kind, "at": datetime.now(UTC)}
    connection.execute(insert(restrictions), row)


def lift(connection: Connection, actor_id: int, kind: Kind) -> bool:
    """False if there was nothing to lift."""
    lifted = connection.execute(delete(restrictions).filter_by(actor_id=actor_id, kind=kind))
    return bool(lifted.rowcount)
