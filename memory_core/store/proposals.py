"""What became of someone's proposals, which the audit log knows even when they are gone."""

from sqlalchemy import select

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.tables import audit, memories

_DECISIVE = ("propose", "confirm", "reject", "forget", "restore", "purge")


def made_by(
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


def of_new_memories(connection: Connection, workspace_id: int, scope: Scope) -> set[int]:
    """Those that correct nothing, in the channels that are seen only from outside."""
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, proposed=True, amends=None)
    return set(connection.scalars(query.where(memories.c.channel_id.in_(scope.from_outside))))
