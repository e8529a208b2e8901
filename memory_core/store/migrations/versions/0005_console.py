"""Adds the console's sign-ins. Released databases were made by this; it never changes."""

from alembic import op
from sqlalchemy import Column, ForeignKey, MetaData, String, Table

from memory_core.store.columns import TABLE_OPTIONS, Id, Moment

revision = "0005"
down_revision = "0004"

metadata = MetaData(naming_convention={"fk": "fk_%(table_name)s_%(column_0_N_name)s"})
Table("workspaces", metadata, Column("id", Id, primary_key=True))

_NEW = (
    Table(
        "passes",
        metadata,
        Column("digest", String(64), primary_key=True),
        Column("workspace_id", Id, ForeignKey("workspaces.id"), nullable=False),
        Column("kind", String(10), nullable=False),
        Column("identity", String(200)),
        Column("server", String(100), nullable=False),
        Column("expires_at", Moment, nullable=False),
        **TABLE_OPTIONS,
    ),
    Table(
        "speakers",
        metadata,
        Column(
            "workspace_id", Id, ForeignKey("workspaces.id"), primary_key=True, autoincrement=False
        ),
        Column("name", String(200), primary_key=True),
        Column("role", String(10), nullable=False),
        **TABLE_OPTIONS,
    ),
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    for table in _NEW:
        table.create(op.get_bind(), checkfirst=True)
