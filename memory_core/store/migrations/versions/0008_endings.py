"""Adds how a thread ended, and the question that a memory answers. Once released, never edit it."""

from alembic import op
from sqlalchemy import Boolean, Column, and_, column, false, inspect, select, table, update

from memory_core.store.columns import Json, LongText

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    connection = op.get_bind()
    for name, new in (
        ("memories", Column("inferred", Boolean, nullable=False, server_default=false())),
        ("summaries", Column("ending", Json)),
        ("memories", Column("question", LongText)),
        ("versions", Column("question", LongText)),
    ):
        if new.name not in {one["name"] for one in inspect(connection).get_columns(name)}:
            op.add_column(name, new)

    memories = table("memories", *map(column, ("workspace_id", "id", "origin", "inferred")))
    copies = table("copies", *map(column, ("workspace_id", "memory_id", "original_id")))
    inferred, is_summary = update(memories).values(inferred=True), memories.c.origin == "summary"
    connection.execute(inferred.where(is_summary))
    original = and_(
        memories.c.workspace_id == copies.c.workspace_id, memories.c.id == copies.c.original_id
    )
    shared = select(copies.c.workspace_id, copies.c.memory_id).where(original, is_summary)
    for workspace_id, memory_id in connection.execute(shared.distinct()).all():
        connection.execute(inferred.filter_by(workspace_id=workspace_id, id=memory_id))
