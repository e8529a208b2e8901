"""Adds what answering unasked needs. Once released, never edit it."""

from alembic import op
from sqlalchemy import Column, ForeignKey, MetaData, Table, inspect

from memory_core.store.columns import TABLE_OPTIONS, Id, Json, Moment

revision = "0009"
down_revision = "0008"

metadata = MetaData(
    naming_convention={
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)
for earlier in ("workspaces", "actors"):
    Table(earlier, metadata, Column("id", Id, primary_key=True))

_TOLD = Table(
    "told",
    metadata,
    Column("session_id", Id, primary_key=True, autoincrement=False),
    Column("thing", Id, primary_key=True, autoincrement=False),
    Column("actor_id", Id, ForeignKey("actors.id"), nullable=False),
    Column("at", Moment, nullable=False),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    _TOLD.create(op.get_bind(), checkfirst=True)
    _add_cures()


def _add_cures() -> None:
    there = {one["name"] for one in inspect(op.get_bind()).get_columns("fixes")}
    counts = (Column(name, Id, nullable=False, server_default="0") for name in ("worked", "failed"))
    for new in (Column("steps", Json), *counts):
        if new.name not in there:
            op.add_column("fixes", new)
