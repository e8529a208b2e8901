"""Whose words are not kept: by opt-out, block or pause, or because they were erased."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import bindparam, delete, insert, select, update

from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared
from memory_core.store.tables import actors, channels, restrictions

Kind = Literal["opted_out", "blocked", "paused"]

_ALL = (
    select(actors.c.platform, actors.c.external_id, restrictions.c.kind)
    .join(restrictions)
    .where(actors.c.workspace_id == bindparam("id"))
)
_OPTED_OUT = (
    select(restrictions.c.kind)
    .join(actors)
    .where(restrictions.c.kind == "opted_out", restrictions.c.actor_id == bindparam("actor"))
)
_IN_FORCE = Prepared(_ALL, once=True)
_ERASED = [
    Prepared(
        select(*table.c["platform", "external_id", "erased_at"]).where(
            table.c.workspace_id == bindparam("id"), table.c.erased_at.is_not(None)
        ),
        once=True,
    )
    for table in (actors, channels)
]


@dataclass(frozen=True, slots=True)
class Horizons:
    """By name, like `slack:U123` and `slack:C123`. Most workspaces have none."""

    people: Mapping[str, datetime]
    channels: Mapping[str, datetime]

    def covers(self, identity: str, channel: str | None, sent_at: datetime) -> bool:
        marks = (self.people.get(identity), self.channels.get(channel or ""))
        return any(mark and sent_at <= mark for mark in marks)


def in_force(connection: Connection, workspace_id: int) -> Mapping[str, set[Kind]]:
    """By identity, like `slack:U123`. Most workspaces have none."""
    found: dict[str, set[Kind]] = {}
    for platform, external_id, kind in _IN_FORCE.rows(connection, id=workspace_id):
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


def horizons(connection: Connection, workspace_id: int) -> Horizons:
    return Horizons(*(_marked(query.rows(connection, id=workspace_id)) for query in _ERASED))


def mark_people(connection: Connection, actor_ids: Collection[int], at: datetime) -> None:
    connection.execute(update(actors).where(actors.c.id.in_(actor_ids)).values(erased_at=at))


def mark_channels(connection: Connection, channel_ids: Collection[int], at: datetime) -> None:
    connection.execute(update(channels).where(channels.c.id.in_(channel_ids)).values(erased_at=at))


def opted_out(connection: Connection, actor_id: int) -> bool:
    return connection.execute(_OPTED_OUT, {"actor": actor_id}).first() is not None


def _marked(rows: list[tuple[str, str, datetime]]) -> dict[str, datetime]:
    return {f"{platform}:{name}" if platform else name: at for platform, name, at in rows}
