"""Up to when a person's or a channel's words were erased, so that none of them is kept again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Table, bindparam, select, update

from memory_core.store.database import Connection
from memory_core.store.tables import actors, channels, restrictions

_OPTED_OUT = (
    select(restrictions.c.kind)
    .join(actors)
    .where(restrictions.c.kind == "opted_out", restrictions.c.actor_id == bindparam("actor"))
)


@dataclass(frozen=True, slots=True)
class Horizons:
    """By name, like `slack:U123` and `slack:C123`. Most workspaces have none."""

    people: Mapping[str, datetime]
    channels: Mapping[str, datetime]

    def covers(self, identity: str, channel: str | None, sent_at: datetime) -> bool:
        marks = (self.people.get(identity), self.channels.get(channel or ""))
        return any(mark and sent_at <= mark for mark in marks)


def horizons(connection: Connection, workspace_id: int) -> Horizons:
    return Horizons(*(_marked(connection, table, workspace_id) for table in (actors, channels)))


def mark_people(connection: Connection, actor_ids: Collection[int], at: datetime) -> None:
    connection.execute(update(actors).where(actors.c.id.in_(actor_ids)).values(erased_at=at))


def mark_channels(connection: Connection, channel_ids: Collection[int], at: datetime) -> None:
    connection.execute(update(channels).where(channels.c.id.in_(channel_ids)).values(erased_at=at))


def opted_out(connection: Connection, actor_id: int) -> bool:
    return connection.execute(_OPTED_OUT, {"actor": actor_id}).first() is not None


def _marked(connection: Connection, table: Table, workspace_id: int) -> dict[str, datetime]:
    query = select(table.c.platform, table.c.external_id, table.c.erased_at).where(
        table.c.workspace_id == workspace_id, table.c.erased_at.is_not(None)
    )
    rows = connection.execute(query)
    return {f"{platform}:{name}" if platform else name: at for platform, name, at in rows}
