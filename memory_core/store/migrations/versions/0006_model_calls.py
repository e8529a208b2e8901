"""Adds the count of each day's model calls. Released databases were made by this; never edit it."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Integer, MetaData, String, Table

from memory_core.store.columns import TABLE_OPTIONS, Id

revision = "0006"
down_revision = "0005"

metadata = MetaData(naming_convention={"fk": "fk_%(table_name)s_%(column_0_N_name)s"})
Table("workspaces", metadata, Column("id", Id, primary_key=True))

_NEW = Table(
    "model_calls",
    metadata,
    Column("workspace_id", Id, ForeignKey("workspaces.id"), primary_key=True, autoincrement=False),
    Column("day", String(10), nullable=False),
    Column("made", Integer, nullable=False),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    _NEW.create(op.get_bind(), checkfirst=True)
