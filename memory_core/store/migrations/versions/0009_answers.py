"""Adds what answering unasked needs. Once released, never edit it."""

from typing import Any

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    String,
    Table,
    UniqueConstraint,
    column,
    false,
    func,
    inspect,
    select,
    table,
    update,
)

from memory_core.store.columns import TABLE_OPTIONS, Bytes, Id, Json, LongText, Moment

revision = "0009"
down_revision = "0008"

metadata = MetaData(
    naming_convention={
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)
for earlier in ("workspaces", "actors", "channels"):
    Table(earlier, metadata, Column("id", Id, primary_key=True))
Table("memories", metadata, Column("workspace_id", Id), Column("id", Id))

_TOLD = Table(
    "told",
    metadata,
    Column("session_id", Id, primary_key=True, autoincrement=False),
    Column("thing", Id, primary_key=True, autoincrement=False),
    Column("actor_id", Id, ForeignKey("actors.id"), nullable=False),
    Column("at", Moment, nullable=False),
    **TABLE_OPTIONS,
)

_QUESTIONS = Table(
    "questions",
    metadata,
    Column("workspace_id", Id, ForeignKey("workspaces.id"), nullable=False),
    Column("channel_id", Id, primary_key=True, autoincrement=False),
    Column("message_id", String(200), primary_key=True),
    Column("actor_id", Id, ForeignKey("actors.id"), nullable=False),
    Column("at", Moment, nullable=False),
    Column("memory_id", Id),
    Column("outcome", String(10)),
    Column("teaches", Boolean, nullable=False),
    **TABLE_OPTIONS,
)

_GAPS = Table(
    "gaps",
    metadata,
    Column("id", Id, primary_key=True),
    Column("workspace_id", Id, ForeignKey("workspaces.id"), nullable=False),
    Column("channel_id", Id, ForeignKey("channels.id"), nullable=False),
    Column("message_id", String(200), nullable=False),
    Column("actor_id", Id, ForeignKey("actors.id"), nullable=False),
    Column("at", Moment, nullable=False),
    Column("question", LongText, nullable=False),
    Column("model", String(150)),
    Column("scale", Double),
    Column("vector", Bytes),
    UniqueConstraint("channel_id", "message_id"),
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)

_SERVINGS = Table(
    "servings",
    metadata,
    Column("workspace_id", Id, primary_key=True, autoincrement=False),
    Column("memory_id", Id, primary_key=True, autoincrement=False),
    Column("at", Moment, nullable=False),
    Column("asked_at", Moment),
    ForeignKeyConstraint(
        ["workspace_id", "memory_id"], ["memories.workspace_id", "memories.id"], ondelete="CASCADE"
    ),
    **TABLE_OPTIONS,
)

_TICKS = Table(
    "ticks",
    metadata,
    Column("workspace_id", Id, primary_key=True, autoincrement=False),
    Column("memory_id", Id, primary_key=True, autoincrement=False),
    Column("item", Integer, primary_key=True, autoincrement=False),
    ForeignKeyConstraint(
        ["workspace_id", "memory_id"], ["memories.workspace_id", "memories.id"], ondelete="CASCADE"
    ),
    **TABLE_OPTIONS,
)

_REMINDERS = Table(
    "reminders",
    metadata,
    Column("actor_id", Id, ForeignKey("actors.id"), primary_key=True, autoincrement=False),
    Column("at", Moment),
    Column("stopped", Boolean, nullable=False),
    **TABLE_OPTIONS,
)

_DEPARTURES = Table(
    "departures",
    metadata,
    Column("actor_id", Id, ForeignKey("actors.id"), primary_key=True, autoincrement=False),
    Column("at", Moment, nullable=False),
    **TABLE_OPTIONS,
)

_SEALED = Table(
    "sealed",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("value", Bytes, nullable=False),
    Column("expires_at", Moment, nullable=False),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    _TOLD.create(op.get_bind(), checkfirst=True)
    _add_cures()
    _kept_answers()
    _recaps()
    _add_columns("messages", Column("leaning", Integer))
    _repeated_questions()
    _forms_and_audit_details()
    _gaps_and_stale_facts()
    _add_columns("transcripts", Column("imported", Boolean, nullable=False, server_default=false()))


def _add_columns(name: str, *new: Column[Any]) -> None:
    known = {one["name"] for one in inspect(op.get_bind()).get_columns(name)}
    for one in new:
        if one.name not in known:
            op.add_column(name, one)


def _add_index(name: str, on: str, *columns: str) -> None:
    if name not in {one["name"] for one in inspect(op.get_bind()).get_indexes(on)}:
        op.create_index(name, on, [*columns])


def _repeated_questions() -> None:
    refused = Column("refused", Boolean, nullable=False, server_default=false())
    _add_columns("lessons", Column("message_id", String(200)), refused)
    _add_index("ix_lessons_message", "lessons", "channel_id", "message_id")
    _QUESTIONS.create(op.get_bind(), checkfirst=True)
    _add_index("ix_questions_recent", "questions", "channel_id", "at")
    _add_index("ix_questions_memory", "questions", "workspace_id", "memory_id")


def _forms_and_audit_details() -> None:
    _SEALED.create(op.get_bind(), checkfirst=True)
    _add_index("ix_sealed_expiry", "sealed", "expires_at")
    imported = Column("imported", Boolean, nullable=False, server_default=false())
    _add_columns("audit", Column("detail", Json), imported)


def _kept_answers() -> None:
    _add_columns("channels", Column("answers_since", Moment))
    _add_columns(
        "messages",
        Column("answer", String(10)),
        Column("answer_to", String(200)),
        Column("vouched_in", String(200)),
        Column("pinned", Boolean),
    )
    _add_index("ix_messages_pinned", "messages", "pinned")
    # A Discord server's one greeting spoke for all its channels, so each is owed the news.
    channels = table("channels", *map(column, ("platform", "listening_since", "greeted")))
    heard = update(channels).filter_by(platform="discord")
    op.execute(heard.where(channels.c.listening_since.is_not(None)).values(greeted=True))


def _add_cures() -> None:
    counts = (Column(name, Id, nullable=False, server_default="0") for name in ("worked", "failed"))
    _add_columns("fixes", Column("steps", Json), *counts)


def _gaps_and_stale_facts() -> None:
    _add_columns("memories", Column("checked_at", Moment))
    for new in (_GAPS, _SERVINGS, _REMINDERS, _DEPARTURES):
        new.create(op.get_bind(), checkfirst=True)


def _recaps() -> None:
    _add_columns("channels", Column("recapped_to", Moment))
    _add_columns("memories", Column("said_at", Moment))
    names = ("thread_id", "origin", "created_at", "updated_at", "said_at")
    memories = table("memories", *map(column, names))
    messages = table("messages", *map(column, ("thread_id", "sent_at", "to_bot")))
    last = select(func.max(messages.c.sent_at)).where(
        messages.c.thread_id == memories.c.thread_id,
        messages.c.sent_at <= memories.c.updated_at,
        messages.c.to_bot == false(),
    )
    undated = update(memories).filter_by(said_at=None)
    op.execute(undated.filter_by(origin="summary").values(said_at=last.scalar_subquery()))
    op.execute(undated.values(said_at=memories.c.created_at))
    _add_index("ix_memories_said", "memories", "workspace_id", "said_at", "id")
    _TICKS.create(op.get_bind(), checkfirst=True)
