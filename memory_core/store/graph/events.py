"""The log from which every graph can be made anew."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, and_, bindparam, delete, insert, or_, select, update

from memory_core.store.batches import BATCH, batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared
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
#   sum      what folded events taught about one neuron, as `hebbian/graph/sums.py` writes it
Use = Literal["fire", "find", "edit", "make"]
Verb = Literal[Use, "mention", "resolve", "ask", "take", "seed", "topic", "move", "hear", "sum"]

SUGGESTING = ("ask", "take")
FOLDED = (*get_args(Use), "resolve", *SUGGESTING)

# Opens the session of a commit's event.
COMMIT = "commit:"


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

    @property
    def moment(self) -> tuple[datetime, int]:
        """Its place in the log."""
        return self.at, self.id


class Source(NamedTuple):
    """One actor's work session in one channel."""

    project: str
    channel_id: int
    actor_id: int
    session: str


_SELECT = select(*(events.c[name] for name in Event._fields))
_IN_ORDER = (events.c.at, events.c.id)
# What a forgotten memory says teaches nothing until it is restored.
_STANDS = or_(memories.c.forgotten_at.is_(None), events.c.context == "")
_JOINED = _SELECT.outerjoin(
    memories,
    and_(memories.c.workspace_id == events.c.workspace_id, memories.c.id == events.c.memory_id),
).where(events.c.workspace_id == bindparam("workspace"))
_OF_SESSION = _JOINED.where(
    events.c.project == bindparam("project"), events.c.session == bindparam("session"), _STANDS
).order_by(*_IN_ORDER)
_OF_MEMORIES = _JOINED.add_columns(_STANDS).where(
    events.c.memory_id.in_(bindparam("ids", expanding=True))
)
_ONWARD = (
    _JOINED.add_columns(_STANDS)
    .where(events.c.project == bindparam("project"))
    .order_by(*_IN_ORDER)
    .limit(bindparam("limit"))
)
# Apart, so that each is one range of the index, however many events share a time.
_AT_ONCE = _ONWARD.where(events.c.at == bindparam("at"), events.c.id > bindparam("after"))
_LATER = _ONWARD.where(events.c.at > bindparam("at"))
# What a memory says goes with that memory, and a commit must stay known.
_FOLDABLE = and_(
    events.c.verb.in_(FOLDED),
    or_(events.c.memory_id.is_(None), events.c.context == ""),
    ~events.c.session.startswith(COMMIT),
)
_ADD = Prepared(insert(events))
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
    rows = [dict(zip(fields, one, strict=False), workspace_id=workspace_id) for one in new]
    _ADD.run_many(connection, rows)


def in_order(
    connection: Connection,
    workspace_id: int,
    project: str,
    channel_ids: Collection[int],
    *,
    verbs: Collection[Verb] = (),
) -> list[Event]:
    """As they happened."""
    query = _SELECT.where(_of(workspace_id, project, verbs), events.c.channel_id.in_(channel_ids))
    # Asked to sort, the database would walk the whole project by time.
    return sorted(map(Event._make, connection.execute(query)), key=lambda event: event.moment)


def onward(
    connection: Connection, workspace_id: int, project: str, since: tuple[datetime, int], page: int
) -> Iterator[tuple[Event, bool]]:
    """A project's events after that moment, read a page at a time, and whether each stands."""
    while True:
        values = {"workspace": workspace_id, "project": project, "limit": page, "at": since[0]}
        found = connection.execute(_AT_ONCE, values | {"after": since[1]}).all()
        if not (found := found or connection.execute(_LATER, values).all()):
            return
        for *fields, stands in found:
            event = Event._make(fields)
            since = event.moment
            yield event, bool(stands)


def of_session(
    connection: Connection, workspace_id: int, project: str, session: str
) -> list[Event]:
    """Those that stand, as they happened."""
    values = {"workspace": workspace_id, "project": project, "session": session}
    return [*map(Event._make, connection.execute(_OF_SESSION, values))]


def of_memories(
    connection: Connection, workspace_id: int, ids: Sequence[int]
) -> list[tuple[Event, bool]]:
    """With whether each stands."""
    return [
        (Event._make(fields), bool(stands))
        for some in batches(ids, BATCH)
        for *fields, stands in connection.execute(
            _OF_MEMORIES, {"workspace": workspace_id, "ids": some}
        )
    ]


def time_back(
    connection: Connection, workspace_id: int, project: str, count: int
) -> datetime | None:
    """When the oldest of a project's latest `count` events was. None if it has fewer."""
    query = select(events.c.at).where(_of(workspace_id, project, ())).order_by(events.c.at.desc())
    found: datetime | None = connection.scalar(query.offset(count - 1).limit(1))
    return found


def foldable_sources(
    connection: Connection, workspace_id: int, project: str, before: datetime
) -> list[Source]:
    """The oldest first."""
    query = select(*events.c[Source._fields]).where(_of(workspace_id, project, ()), _FOLDABLE)
    found = connection.execute(query.where(events.c.at < before).order_by(events.c.at))
    return [*dict.fromkeys(map(Source._make, found))]


def foldable(
    connection: Connection, workspace_id: int, source: Source, before: datetime, limit: int
) -> list[Event]:
    query = _SELECT.filter_by(workspace_id=workspace_id, **source._asdict())
    query = query.where(_FOLDABLE, events.c.at < before).order_by(*_IN_ORDER).limit(limit)
    return [*map(Event._make, connection.execute(query))]


def sums(
    connection: Connection, workspace_id: int, source: Source, sessions: Collection[str]
) -> list[Event]:
    """Those of that actor in that channel."""
    query = _SELECT.filter_by(workspace_id=workspace_id, project=source.project)
    query = query.filter_by(channel_id=source.channel_id, actor_id=source.actor_id)
    found = map(Event._make, rows_among(connection, query, events.c.session, [*sessions]))
    return sorted((one for one in found if one.verb == "sum"), key=lambda one: one.moment)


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
    for some in batches((event.id for event in doomed), BATCH):
        connection.execute(delete(events).where(events.c.id.in_(some)))


def _of(workspace_id: int, project: str, verbs: Collection[Verb]) -> ColumnElement[bool]:
    here = and_(events.c.workspace_id == workspace_id, events.c.project == project)
    return and_(here, events.c.verb.in_(verbs)) if verbs else here
