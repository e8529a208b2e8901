"""Adds what keeps a large workspace fast. Once released, never edit it."""

from typing import Any

from alembic import op
from sqlalchemy import Column, inspect

from memory_core.store.columns import Id, Moment

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    _removals_in_place()


def _add_columns(name: str, *new: Column[Any]) -> None:
    known = {one["name"] for one in inspect(op.get_bind()).get_columns(name)}
    for one in new:
        if one.name not in known:
            op.add_column(name, one)


def _add_index(name: str, on: str, *columns: str) -> None:
    if name not in {one["name"] for one in inspect(op.get_bind()).get_indexes(on)}:
        op.create_index(name, on, [*columns])


def _removals_in_place() -> None:
    replayed_id = Column("replayed_id", Id, nullable=False, server_default="0")
    _add_columns("graphs", Column("replayed_at", Moment), replayed_id)
    _add_index("ix_events_time", "events", "workspace_id", "project", "at")
    _add_index("ix_events_session", "events", "workspace_id", "session", "project", "at")
    _add_index("ix_links_target", "links", "graph_id", "target")
