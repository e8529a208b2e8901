"""The log from which every graph can be made anew."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, and_, bindparam, delete, func, insert, select, update

from memory_core.store.database import Connection
from memory_core.store.tables import events, memories

# What `items` holds for each:
#   fire     (kind, name) of what was used, in order
#   find     the same, of files that a search or a command only came across
#   edit     the same, of files that an agent changed
#   make     the same, of files that an agent wrote whole, and so may have made
#   mention  the same, from a message; its session is a thread, which no pause ends
#   resolve  the same: an error, then the files that fixed it
#   ask      the same, of the files that were suggested
#   take     the same, of suggested files that were opened in another graph
#   seed     (file, file) pairs that go together by their contents
#   topic    (file, what it is about)
#   move     (old path, new path); the new one is empty for a deletion, and the same for its undoing
#   hear     ("sentences" or "words", their hashes) of a prompt; no graph is made from these
Use = Literal["fire", "find", "edit", "make"]
Verb = Literal[Use, "mention", "resolve", "ask", "take", "seed", "topic", "move", "hear"]


class Event(NamedTuple):
    verb: Verb
    items: Sequence[Sequence[str]]
    at: datetime
    channel_id: int
    actor_id: int
    project: str = ""
    session: str = ""
    context: str = ""
    memory_id: int | None = None
    id: int = 0


_SELECT = select(*(events.c[name] for name in Event._fields))
_ADD = insert(events)
_LATEST = (
    _SELECT.filter_by(
        workspace_id=bindparam("workspace"), project=bindparam("project"), verb=bindparam("verb")
    )
    .where(events.c.channel_id.in_(bindparam("channels", expanding=True)))
    .order_by(events.c.id.desc())
    .limit(bindparam("limit"))
)


def add(connection: Connection, workspace_id: int, new: Sequence[Event]) -> None:
    fields = Event._fields[:-1]
    if rows := [dict(zip(fields, one, strict=False), workspace_id=workspace_id) for one in new]:
        connection.execute(_ADD, rows)


def last_id(connection: Connection, workspace_id: int, project: str) -> int:
    query = select(func.max(events.c.id)).where(_of(workspace_id, project, ()))
    return connection.scalar(query) or 0


def in_order(
    connection: Connection,
    workspace_id: int,
    project: str,
    channel_ids: Collection[int],
    *,
    verbs: Collection[Verb] = (),
    after: int = 0,
) -> Iterator[Event]:
    """As they happened, without those of forgotten memories."""
    own = and_(memories.c.workspace_id == workspace_id, memories.c.id == events.c.memory_id)
    query = _SELECT.outerjoin(memories, own).where(
        _of(workspace_id, project, verbs),
        events.c.channel_id.in_(channel_ids),
        events.c.id > after,
        memories.c.forgotten_at.is_(None),
    )
    return map(Event._make, connection.execute(query.order_by(events.c.at, events.c.id)))


def latest(
    connection: Connection,
    workspace_id: int,
    project: str,
    channel_ids: Collection[int],
    verb: Verb,
    limit: int,
) -> list[Event]:
    values = {"workspace": workspace_id, "project": project, "channels": list(channel_ids)}
    found = connection.execute(_LATEST, values | {"verb": verb, "limit": limit})
    return [Event._make(row) for row in found]


def sessions_like(
    connection: Connection, workspace_id: int, project: str, channel_id: int, prefix: str
) -> set[str]:
    named = events.c.session.startswith(prefix, autoescape=True)
    query = (
        select(events.c.session)
        .filter_by(channel_id=channel_id)
        .where(_of(workspace_id, project, ()), named)
    )
    return set(connection.scalars(query))


def of_memory(connection: Connection, workspace_id: int, memory_id: int) -> list[Event]:
    query = _SELECT.filter_by(workspace_id=workspace_id, memory_id=memory_id)
    return [Event._make(row) for row in connection.execute(query.order_by(events.c.id))]


def change_project(connection: Connection, workspace_id: int, old: str, new: str) -> None:
    connection.execute(update(events).where(_of(workspace_id, old, ())).values(project=new))


def remove(connection: Connection, doomed: Sequence[Event]) -> None:
    for event in doomed:
        connection.execute(delete(events).filter_by(id=event.id))


def _of(workspace_id: int, project: str, verbs: Collection[Verb]) -> ColumnElement[bool]:
    here = and_(events.c.workspace_id == workspace_id, events.c.project == project)
    return and_(here, events.c.verb.in_(verbs)) if verbs else here
