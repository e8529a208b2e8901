"""Health: each part's latest failures, and totals for monitoring, which name no one."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import and_, case, delete, func, insert, select

from memory_core.errors import Cause
from memory_core.store.admin import settings
from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared, given
from memory_core.store.tables import alerts, jobs, memories, model_calls, workspaces
from memory_core.timezones import Zone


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Census:
    workspaces: int
    memories: int
    model_calls_today: int
    # The unfinished ones, by kind and by one of `model.JOB_STATES`.
    jobs: Counter[tuple[str, str]]
    longest_wait: timedelta


_SPELLS = Prepared(
    select(*alerts.c[Spell.__slots__]).filter_by(**given("workspace_id")).order_by(alerts.c.since),
    once=True,
)


def spells(connection: Connection, workspace_id: int) -> dict[str, Spell]:
    return {row.part: Spell(*row) for row in _SPELLS.rows(connection, workspace_id=workspace_id)}


def put_spell(connection: Connection, workspace_id: int, spell: Spell) -> None:
    remove_spell(connection, workspace_id, spell.part)
    connection.execute(insert(alerts).values(workspace_id=workspace_id, **asdict(spell)))


def remove_spell(connection: Connection, workspace_id: int, part: str) -> None:
    connection.execute(delete(alerts).filter_by(workspace_id=workspace_id, part=part))


def take_census(connection: Connection, routes: Collection[str]) -> Census:
    """A job is due only on one of `routes`: others wait for a terminal, or for a flood's end."""
    now = datetime.now(UTC)
    due = and_(jobs.c.state == "pending", jobs.c.route.in_(routes), jobs.c.due_at <= now)
    standing = case((due, "due"), (jobs.c.state == "parked", "parked"), else_="later")
    unfinished = (
        select(jobs.c.kind, standing.label("standing"), func.count())
        .where(jobs.c.state.in_(("pending", "parked")))
        .group_by(jobs.c.kind, "standing")
    )
    in_force = select(func.count()).where(
        memories.c.forgotten_at.is_(None), memories.c.replaced_by.is_(None), ~memories.c.proposed
    )
    return Census(
        workspaces=connection.scalar(select(func.count()).select_from(workspaces)) or 0,
        memories=connection.scalar(in_force) or 0,
        model_calls_today=_model_calls_today(connection),
        jobs=Counter({(kind, state): n for kind, state, n in connection.execute(unfinished)}),
        longest_wait=now - (connection.scalar(select(func.min(jobs.c.due_at)).where(due)) or now),
    )


def _model_calls_today(connection: Connection) -> int:
    """Each workspace has its own today."""
    total = 0
    for row in connection.execute(select(model_calls)).all():
        chosen = settings.chosen_settings(connection, row.workspace_id).get(0, {})
        if row.day == Zone(chosen.get("timezone")).today().isoformat():
            total += row.made
    return total
