"""Each part's latest spell of failures."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from memory_core.errors import Cause
from memory_core.store.database import Connection
from memory_core.store.tables import alerts


@dataclass(frozen=True, slots=True)
class Spell:
    part: str
    cause: Cause
    since: datetime
    failed_at: datetime
    # When it first worked after `failed_at`, if it has.
    worked_at: datetime | None = None
    # The admins are owed word of its end.
    told: bool = False


def spells(connection: Connection, workspace_id: int) -> dict[str, Spell]:
    query = select(*(alerts.c[name] for name in Spell.__slots__))
    rows = connection.execute(query.filter_by(workspace_id=workspace_id).order_by(alerts.c.since))
    return {row.part: Spell(*row) for row in rows}


def put(connection: Connection, workspace_id: int, spell: Spell) -> None:
    remove(connection, workspace_id, spell.part)
    connection.execute(insert(alerts).values(workspace_id=workspace_id, **asdict(spell)))


def remove(connection: Connection, workspace_id: int, part: str) -> None:
    connection.execute(delete(alerts).filter_by(workspace_id=workspace_id, part=part))
