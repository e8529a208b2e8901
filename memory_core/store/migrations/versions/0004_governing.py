"""Adds imports and what admins govern. Released databases were made by this; it never changes."""

from typing import Any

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
        "restores",
        metadata,
        _key("workspace_id", "workspaces.id"),
        Column("digest", String(64), primary_key=True),
        Column("first_id", Id),
        Column("shift", Id, nullable=False),
        Column("into_empty", Boolean, nullable=False),
        Column("holder", String(32), nullable=False),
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
        Column("cause", String(20), nullable=False),
        Column("since", Moment, nullable=False),
        Column("failed_at", Moment, nullable=False),
        Column("worked_at", Moment),
        Column("told", Boolean, nullable=False),
        **TABLE_OPTIONS,
    ),
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    for table in _NEW:
        table.create(op.get_bind(), checkfirst=True)
    _add("channels", Column("opened", Boolean, nullable=False, server_default=false()))
    for name in ("channels", "actors"):
        _add(name, Column("erased_at", Moment))
    _index("ix_memories_replaced", "memories", "workspace_id", "replaced_by")
    _index("ix_messages_author", "messages", "actor_id", "sent_at")
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    fresh = "lower(hex(randomblob(16)))" if on_sqlite else "replace(uuid(), '-', '')"
    for name in ("memories", "tombstones"):
        _add(name, Column("uid", String(32), nullable=False, server_default=""))
        op.execute(f"UPDATE {name} SET uid = {fresh} WHERE uid = ''")
        _index(f"ix_{name}_uid", name, "workspace_id", "uid")


def _add(table: str, column: Column[Any]) -> None:
    if column.name not in {one["name"] for one in inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


def _index(name: str, table: str, *columns: str) -> None:
    if name not in {one["name"] for one in inspect(op.get_bind()).get_indexes(table)}:
        op.create_index(name, table, columns)
