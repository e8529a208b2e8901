"""Workspaces, and the channels and actors in them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import Row, Select, bindparam, delete, insert, or_, select, union, update

from memory_core import identities
from memory_core.access import Channel, Scope
from memory_core.model import Role
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared, among, given
from memory_core.store.tables import (
    actors,
    audit,
    channels,
    events,
    memories,
    messages,
    readers,
    speakers,
    workspaces,
)

_CHANNEL = select(
    *channels.c["id", "platform", "external_id", "server", "name", "public", "state", "opened"]
)
_CHANNELS = _CHANNEL.filter_by(workspace_id=bindparam("id")).order_by(channels.c.id)
_READS = select(readers.c.channel_id).filter_by(actor_id=bindparam("reader"))
_NAMED = given("workspace_id", "platform", "external_id")
_LISTED_IN = Prepared(_READS, once=True)
_AT_HAND = Prepared(
    _CHANNELS.where(
        or_(
            channels.c.state != "imported",
            channels.c.public,
            channels.c.opened,
            among(channels.c.external_id, "named"),
            channels.c.id.in_(_READS),
        )
    ),
    once=True,
)
_CHANNEL_NAMED = Prepared(_CHANNEL.filter_by(**_NAMED), once=True)
_CHANNEL_BY_ID = Prepared(_CHANNEL.filter_by(**given("id")), once=True)
_CURSOR = Prepared(select(channels).filter_by(**given("id")), once=True)
_ACTOR = Prepared(select(*actors.c["id", "name", "kind"]).filter_by(**_NAMED), once=True)


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far the bot has followed a channel."""

    listening_since: datetime | None
    caught_up_to: datetime | None
    greeted: bool
    answers_since: datetime | None
    recapped_to: datetime | None


@dataclass(frozen=True, slots=True)
class Actor:
    id: int
    # Like `slack:U123`.
    identity: str
    name: str


def find_workspace(connection: Connection, name: str) -> int | None:
    found: int | None = connection.scalar(select(workspaces.c.id).where(workspaces.c.name == name))
    return found


def ensure_workspace(connection: Connection, name: str) -> int:
    """No row can be locked yet, so of two racing inserts one is ignored."""
    add = insert(workspaces).values(name=name, created_at=datetime.now(UTC))
    connection.execute(
        add.prefix_with("OR IGNORE", dialect="sqlite").prefix_with("IGNORE", dialect="mysql")
    )
    found = find_workspace(connection, name)
    assert found is not None
    return found


def workspace_names(connection: Connection) -> dict[int, str]:
    rows = connection.execute(select(workspaces.c.id, workspaces.c.name).order_by(workspaces.c.id))
    return {row.id: row.name for row in rows}


def all_channels(connection: Connection, workspace_id: int) -> list[Channel]:
    return [_channel(row) for row in connection.execute(_CHANNELS, {"id": workspace_id})]


def channels_at_hand(
    connection: Connection,
    workspace_id: int,
    *,
    named: Collection[str] = (),
    reader: int | None = None,
) -> list[Channel]:
    """All but an export's private channels, of which there may be thousands.

    One of those comes too if it is `named`, like `slack:C123`, or lists the actor `reader`.
    """
    ids = tuple(map(identities.id_of, named))
    rows = _AT_HAND.rows(connection, id=workspace_id, named=ids, reader=reader)
    return [_channel(row) for row in rows]


def find_channel(connection: Connection, workspace_id: int, ref: str) -> Channel | None:
    platform, external_id = identities.split(ref)
    row = _CHANNEL_NAMED.first(
        connection, workspace_id=workspace_id, platform=platform, external_id=external_id
    )
    return _channel(row) if row else None


def channel_by_id(connection: Connection, channel_id: int) -> Channel | None:
    row = _CHANNEL_BY_ID.first(connection, id=channel_id)
    return _channel(row) if row else None


def ensure_channel(
    connection: Connection, workspace_id: int, ref: str, *, server: str = ""
) -> Channel:
    """A channel is private until its platform says otherwise."""
    if known := find_channel(connection, workspace_id, ref):
        return known
    platform, external_id = identities.split(ref)
    added = connection.execute(
        insert(channels).values(
            workspace_id=workspace_id,
            platform=platform,
            server=server,
            external_id=external_id,
            name="",
        )
    )
    return Channel(added.lastrowid, ref, server, "", public=False, state="live")


def update_channel(connection: Connection, channel_id: int, **values: object) -> None:
    connection.execute(update(channels).filter_by(id=channel_id).values(**values))


def cursor_of(connection: Connection, channel_id: int) -> Cursor:
    row = _CURSOR.first(connection, id=channel_id)
    return Cursor(
        row.listening_since, row.caught_up_to, row.greeted, row.answers_since, row.recapped_to
    )


def find_actor(connection: Connection, workspace_id: int, identity: str) -> int | None:
    this = {"workspace_id": workspace_id, **_identity(identity)}
    found: int | None = _ACTOR.scalar(connection, **this)
    return found


def actor_name(connection: Connection, workspace_id: int, identity: str) -> str:
    query = select(actors.c.name).filter_by(workspace_id=workspace_id, **_identity(identity))
    return str(connection.scalar(query) or "")


def name_of(connection: Connection, actor_id: int) -> str:
    return str(connection.execute(select(actors.c.name).filter_by(id=actor_id)).scalar_one())


def identity_of(connection: Connection, actor_id: int) -> str:
    row = connection.execute(select(actors).filter_by(id=actor_id)).one()
    return f"{row.platform}:{row.external_id}" if row.platform else str(row.external_id)


def ensure_actor(
    connection: Connection,
    workspace_id: int,
    identity: str,
    *,
    name: str = "",
    kind: str = "person",
    server: str = "",
) -> int:
    this = {"workspace_id": workspace_id, **_identity(identity)}
    name = name[:200]
    if (row := _ACTOR.first(connection, **this)) is None:
        shown = name or this["external_id"]
        add = insert(actors).values(**this, name=shown, kind=kind, server=server)
        return connection.execute(add).lastrowid
    # An id stands in for a name that could not be looked up, and a webhook signs each post anew.
    is_fixed = row.kind == "plugin" and row.name != this["external_id"]
    if name not in ("", row.name, this["external_id"]) and not is_fixed:
        connection.execute(update(actors).filter_by(id=row.id).values(name=name))
    return int(row.id)


def listed_in(connection: Connection, actor_id: int | None) -> frozenset[int]:
    if actor_id is None:
        return frozenset()
    return frozenset(_LISTED_IN.scalars(connection, reader=actor_id))


def reader_ids(connection: Connection, channel_id: int) -> frozenset[str]:
    """The platform's own ids of a channel's listed readers."""
    query = select(actors.c.external_id).join(readers).where(readers.c.channel_id == channel_id)
    return frozenset(connection.scalars(query))


def list_reader(
    connection: Connection, actor_id: int, *, add: Collection[int], drop: Collection[int] = ()
) -> None:
    if drop:
        connection.execute(
            delete(readers).filter_by(actor_id=actor_id).where(readers.c.channel_id.in_(drop))
        )
    if new := set(add) - listed_in(connection, actor_id):
        rows = [{"channel_id": channel_id, "actor_id": actor_id} for channel_id in sorted(new)]
        connection.execute(insert(readers), rows)


def clear_readers(connection: Connection, channel_id: int) -> None:
    connection.execute(delete(readers).filter_by(channel_id=channel_id))


def _identity(identity: str) -> dict[str, str]:
    platform, external_id = identities.split(identity)
    if platform != identity and 0 < len(platform) <= 20:
        return {"platform": platform, "external_id": external_id}
    return {"platform": "", "external_id": identity}


@lru_cache(5000)
def _channel(row: Row[*tuple[Any, ...]]) -> Channel:
    """Each scope reads all of a workspace's."""
    channel_id, platform, external_id, *rest = row
    return Channel(channel_id, f"{platform}:{external_id}", *rest)


def actors_known_to(connection: Connection, workspace_id: int, scope: Scope) -> list[Actor]:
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


def actor_by_id(connection: Connection, workspace_id: int, actor_id: int) -> Actor | None:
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


def speaker_role(connection: Connection, workspace_id: int, name: str) -> Role:
    query = select(speakers.c.role).filter_by(workspace_id=workspace_id, name=name)
    role: Role = connection.scalar(query) or "member"
    return role


def set_speaker_role(connection: Connection, workspace_id: int, name: str, role: Role) -> None:
    connection.execute(delete(speakers).filter_by(workspace_id=workspace_id, name=name))
    if role != "member":
        connection.execute(insert(speakers).values(workspace_id=workspace_id, name=name, role=role))


def audience_of(connection: Connection, channel_id: int) -> int:
    channel = channel_by_id(connection, channel_id) if channel_id else None
    return channel.audience if channel else 0
