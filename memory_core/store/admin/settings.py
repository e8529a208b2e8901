"""Settings, writes to the audit log, failing parts, and the day's count of model calls."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import delete, insert, select

from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared, given
from memory_core.store.tables import audit, failures, model_calls, settings

_SETTINGS = Prepared(
    select(settings.c.channel_id, settings.c.name, settings.c.value).filter_by(
        **given("workspace_id")
    ),
    once=True,
)
_FAILURES = Prepared(select(failures).filter_by(**given("workspace_id")))
_LOG = Prepared(insert(audit))


def chosen_settings(connection: Connection, workspace_id: int) -> dict[int, dict[str, Any]]:
    """What admins have set, by channel; channel 0 holds the workspace's own."""
    chosen: dict[int, dict[str, Any]] = {}
    for channel_id, name, value in _SETTINGS.rows(connection, workspace_id=workspace_id):
        chosen.setdefault(channel_id, {})[name] = tuple(value) if isinstance(value, list) else value
    return chosen


def reset_setting(connection: Connection, workspace_id: int, channel_id: int, name: str) -> None:
    connection.execute(
        delete(settings).filter_by(workspace_id=workspace_id, channel_id=channel_id, name=name)
    )


def set_setting(
    connection: Connection, workspace_id: int, channel_id: int, name: str, value: object
) -> None:
    reset_setting(connection, workspace_id, channel_id, name)
    row = {"workspace_id": workspace_id, "channel_id": channel_id, "name": name, "value": value}
    connection.execute(insert(settings), row)


def log(
    connection: Connection,
    workspace_id: int,
    actor_id: int,
    action: str,
    *,
    channel_id: int,
    memory_id: int | None = None,
    setting: str | None = None,
    detail: Mapping[str, object] | None = None,
    imported: bool = False,
) -> None:
    row = {
        "workspace_id": workspace_id,
        "at": datetime.now(UTC),
        "actor_id": actor_id,
        "action": action,
        "channel_id": channel_id,
        "memory_id": memory_id,
        "setting": setting,
        "detail": detail or None,
        "imported": imported,
    }
    _LOG.run(connection, **row)


def last_changed(
    connection: Connection, workspace_id: int, channel_id: int, name: str
) -> datetime | None:
    """In that channel, or for the whole workspace."""
    query = select(audit.c.at).filter_by(workspace_id=workspace_id, setting=name)
    here = query.where(audit.c.channel_id.in_([0, channel_id]))
    at: datetime | None = connection.scalar(here.order_by(audit.c.id.desc()).limit(1))
    return at


def log_memories(
    connection: Connection,
    workspace_id: int,
    actor_id: int,
    action: str,
    touched: Sequence[tuple[int, int]],
    *,
    imported: bool,
) -> None:
    """One line for each pair of a channel's id and a memory's."""
    shared = {
        "workspace_id": workspace_id,
        "at": datetime.now(UTC),
        "actor_id": actor_id,
        "action": action,
        "imported": imported,
    }
    rows = [shared | {"channel_id": channel_id, "memory_id": n} for channel_id, n in touched]
    _LOG.run_many(connection, rows)


def failing(connection: Connection, workspace_id: int) -> dict[str, str]:
    return {row.part: row.error for row in _FAILURES.rows(connection, workspace_id=workspace_id)}


def failing_anywhere(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(failures.c.part).distinct()))


def set_failure(connection: Connection, workspace_id: int, part: str, error: str | None) -> None:
    """None says that the part works again."""
    this = {"workspace_id": workspace_id, "part": part}
    since = connection.scalar(select(failures.c.since).filter_by(**this)) or datetime.now(UTC)
    connection.execute(delete(failures).filter_by(**this))
    if error is not None:
        connection.execute(insert(failures).values(**this, error=error[:500], since=since))


def model_calls_made(connection: Connection, workspace_id: int, day: date) -> int:
    query = select(model_calls.c.made).filter_by(workspace_id=workspace_id, day=day.isoformat())
    return connection.scalar(query) or 0


def set_model_calls(connection: Connection, workspace_id: int, day: date, count: int) -> None:
    connection.execute(delete(model_calls).filter_by(workspace_id=workspace_id))
    row = {"workspace_id": workspace_id, "day": day.isoformat(), "made": count}
    connection.execute(insert(model_calls), row)
