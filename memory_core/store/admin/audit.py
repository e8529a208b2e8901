"""Reads the audit log within a scope, and what it tells of someone's proposals."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import or_, select

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.privacy.find import inside
from memory_core.store.tables import actors, audit, memories

_IDENTITY = actors.c.platform + ":" + actors.c.external_id
_DECISIVE = ("propose", "confirm", "reject", "forget", "restore", "purge")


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


def memories_of(
    connection: Connection,
    workspace_id: int,
    channel_id: int,
    action: str,
    *,
    since: datetime | None = None,
) -> set[int]:
    """Those of a channel that this was done to."""
    query = select(audit.c.memory_id).filter_by(
        workspace_id=workspace_id, channel_id=channel_id, action=action
    )
    return set(connection.scalars(query.where(audit.c.at >= since) if since else query))


def proposals_by(
    connection: Connection, workspace_id: int, scope: Scope, actor_id: int, *, limit: int
) -> dict[int, list[str]]:
    """Their latest proposals, newest first, each with what was done to it since, in order."""
    query = select(audit.c.memory_id).filter_by(
        workspace_id=workspace_id, actor_id=actor_id, action="propose"
    )
    if not scope.everything:
        query = query.where(audit.c.channel_id.in_(scope.places))
    ids = connection.scalars(query.order_by(audit.c.id.desc()).limit(limit))
    deeds: dict[int, list[str]] = {memory_id: [] for memory_id in ids}
    lines = select(audit.c.memory_id, audit.c.action).filter_by(workspace_id=workspace_id)
    lines = lines.where(audit.c.memory_id.in_(deeds), audit.c.action.in_(_DECISIVE))
    for memory_id, action in connection.execute(lines.order_by(audit.c.id)) if deeds else ():
        deeds[memory_id].append(action)
    return deeds


def proposed_new_memories(connection: Connection, workspace_id: int, scope: Scope) -> set[int]:
    """Those that correct nothing, in the channels that are seen only from outside."""
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, proposed=True, amends=None)
    return set(connection.scalars(query.where(memories.c.channel_id.in_(scope.from_outside))))
