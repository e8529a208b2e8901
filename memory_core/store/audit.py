"""Reads the audit log within a scope."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import or_, select

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.tables import actors, audit
from memory_core.store.traces import inside

_IDENTITY = actors.c.platform + ":" + actors.c.external_id


class Line(NamedTuple):
    """`subject` is a setting's name, or the id of the person whom it was done to."""

    at: datetime
    identity: str
    name: str
    action: str
    channel_id: int
    memory_id: int | None
    subject: str | None


def latest(
    connection: Connection, workspace_id: int, scope: Scope, limit: int, offset: int
) -> list[Line]:
    what = (audit.c.action, audit.c.channel_id, audit.c.memory_id, audit.c.setting)
    query = (
        select(audit.c.at, _IDENTITY, actors.c.name, *what)
        .join(actors, actors.c.id == audit.c.actor_id)
        .where(audit.c.workspace_id == workspace_id)
    )
    if not scope.everything:
        query = query.where(
            inside(audit, scope),
            # Who opted out, or erased their own words, is their own business.
            audit.c.action.not_in(["opt_in", "opt_out"]),
            or_(audit.c.setting.is_(None), audit.c.setting != _IDENTITY),
        )
    rows = connection.execute(query.order_by(audit.c.id.desc()).limit(limit).offset(offset))
    return [Line._make(row) for row in rows]
