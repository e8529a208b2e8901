"""The people and bots of a workspace, as far as a viewer may know of them."""

from dataclasses import dataclass

from sqlalchemy import Select, select, union

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.tables import actors, audit, channels, events, memories, messages


@dataclass(frozen=True, slots=True)
class Actor:
    id: int
    # Like `slack:U123`.
    identity: str
    name: str


def known_to(connection: Connection, workspace_id: int, scope: Scope) -> list[Actor]:
    """Those who have spoken or written where the viewer can read."""
    query = _of(workspace_id)
    if not scope.everything:
        here = select(channels.c.id).filter_by(workspace_id=workspace_id)
        spoke = select(messages.c.actor_id).where(
            messages.c.channel_id.in_(here), messages.c.channel_id.in_(scope.places)
        )
        wrote = (
            select(table.c.actor_id).where(
                table.c.workspace_id == workspace_id, table.c.channel_id.in_(scope.places)
            )
            for table in (memories, audit, events)
        )
        seen = union(spoke, *wrote).subquery()
        query = query.join(seen, seen.c.actor_id == actors.c.id)
    return _actors(connection, query)


def by_id(connection: Connection, workspace_id: int, actor_id: int) -> Actor | None:
    """Whoever is viewing: for bookkeeping, not to show."""
    return next(iter(_actors(connection, _of(workspace_id).filter_by(id=actor_id))), None)


def _of(workspace_id: int) -> Select[int, str, str, str]:
    columns = (actors.c.id, actors.c.platform, actors.c.external_id, actors.c.name)
    return select(*columns).where(actors.c.workspace_id == workspace_id).order_by(actors.c.id)


def _actors(connection: Connection, query: Select[int, str, str, str]) -> list[Actor]:
    return [
        Actor(number, f"{platform}:{external_id}" if platform else external_id, name)
        for number, platform, external_id, name in connection.execute(query)
    ]
