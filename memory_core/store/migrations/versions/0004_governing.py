"""Adds imports and what admins govern. Released databases were made by this; it never changes."""

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    MetaData,
    String,
    Table,
    false,
    inspect,
)

from memory_core.store.columns import TABLE_OPTIONS, Id, Moment

revision = "0004"
down_revision = "0003"

metadata = MetaData(naming_convention={"fk": "fk_%(table_name)s_%(column_0_N_name)s"})
for earlier in ("workspaces", "actors"):
    Table(earlier, metadata, Column("id", Id, primary_key=True))
Table(
    "memories",
    metadata,
    Column("workspace_id", Id, primary_key=True),
    Column("id", Id, primary_key=True),
)


def _key(name: str, target: str) -> Column[int]:
    return Column(name, Id, ForeignKey(target), primary_key=True, autoincrement=False)


_NEW = (
    Table(
        "arrivals",
        metadata,
        _key("workspace_id", "workspaces.id"),
        Column("identity", String(64), primary_key=True),
        Column("digest", String(64), nullable=False),
        Column("memory_id", Id, nullable=False),
        **TABLE_OPTIONS,
    ),
    Table(
        "copies",
        metadata,
        Column("workspace_id", Id, primary_key=True, autoincrement=False),
        Column("memory_id", Id, primary_key=True, autoincrement=False),
        _key("actor_id", "actors.id"),
        Column("original_id", Id, nullable=False),
        Column("channel_id", Id, nullable=False),
        ForeignKeyConstraint(
            ["workspace_id", "memory_id"],
            ["memories.workspace_id", "memories.id"],
            ondelete="CASCADE",
        ),
        **TABLE_OPTIONS,
    ),
    Table(
        "restrictions",
        metadata,
        _key("actor_id", "actors.id"),
        Column("kind", String(10), primary_key=True),
        Column("at", Moment, nullable=False),
        **TABLE_OPTIONS,
    ),
    Table(
        "alerts",
        metadata,
        _key("workspace_id", "workspaces.id"),
        Column("part", String(50), primary_key=True),
        Column("at", Moment, nullable=False),
        **TABLE_OPTIONS,
    ),
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    for table in _NEW:
        table.create(op.get_bind(), checkfirst=True)
    schema = inspect(op.get_bind())
    if "opened" not in {column["name"] for column in schema.get_columns("channels")}:
        op.add_column("channels", Column("opened", Boolean, nullable=False, server_default=false()))
    if "ix_memories_replaced" not in {index["name"] for index in schema.get_indexes("memories")}:
        op.create_index("ix_memories_replaced", "memories", ["workspace_id", "replaced_by"])
