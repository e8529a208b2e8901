"""Adds what answering unasked needs. Once released, never edit it."""

from alembic import op
from sqlalchemy import Column, ForeignKey, MetaData, Table

from memory_core.store.columns import TABLE_OPTIONS, Id, Moment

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
