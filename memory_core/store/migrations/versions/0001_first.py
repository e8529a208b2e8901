"""The first format. Released databases were made by this file, so it never changes."""

from typing import Any

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

from memory_core.store.columns import TABLE_OPTIONS, Bytes, Id, Json, LongText, Moment

revision = "0001"
down_revision = None

metadata = MetaData(
    naming_convention={
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def _table(name: str, *parts: SchemaItem, **options: Any) -> Table:
    return Table(name, metadata, *parts, **TABLE_OPTIONS, **options)


def _required(name: str, kind: Any, *more: SchemaItem, **options: Any) -> Column[Any]:
    return Column(name, kind, *more, nullable=False, **options)


def _key(name: str, kind: Any, *more: SchemaItem) -> Column[Any]:
    return Column(name, kind, *more, primary_key=True, autoincrement=False)


def _owned(name: str, *parts: SchemaItem) -> Table:
    owner = _required("workspace_id", Id, ForeignKey("workspaces.id"))
    return _table(
        name, Column("id", Id, primary_key=True), owner, *parts, sqlite_autoincrement=True
    )


def _of_memory(name: str, *parts: SchemaItem) -> Table:
    parent = ForeignKeyConstraint(
        ["workspace_id", "memory_id"], ["memories.workspace_id", "memories.id"], ondelete="CASCADE"
    )
    return _table(name, _key("workspace_id", Id), _key("memory_id", Id), *parts, parent)


def _external() -> list[SchemaItem]:
    return [
        _required("platform", String(20)),
        _required("server", String(100)),
        _required("external_id", String(200)),
        _required("name", String(200)),
        UniqueConstraint("workspace_id", "platform", "external_id"),
    ]


def _versioned() -> list[SchemaItem]:
    return [
        Column("key", String(100)),
        _required("title", String(300)),
        _required("content", LongText),
        _required("category", String(50)),
        _required("tags", Json),
        _required("source_agent", String(200)),
        _required("relevance_score", Double),
        _required("origin", String(20)),
        _required("editor_id", Id, ForeignKey("actors.id")),
        Column("thread_id", Id, ForeignKey("threads.id")),
        Column("position", Integer),
        Column("replaced_by", Id),
        _required("updated_at", Moment),
    ]


_table(
    "workspaces",
    Column("id", Id, primary_key=True),
    _required("name", String(100), unique=True),
    _required("revision", Id),
    _required("last_memory_id", Id),
    _required("created_at", Moment),
    sqlite_autoincrement=True,
)

_owned(
    "channels",
    *_external(),
    _required("public", Boolean),
    _required("state", String(10)),
    Column("listening_since", Moment),
    Column("caught_up_to", Moment),
    _required("greeted", Boolean),
)

_owned("actors", *_external(), _required("kind", String(10)))

_table(
    "readers",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("actor_id", Id, ForeignKey("actors.id")),
    Index("ix_readers_actor", "actor_id"),
)

_owned(
    "threads",
    _required("channel_id", Id),
    _required("external_id", String(200)),
    _required("kind", String(10)),
    _required("started_at", Moment),
    _required("last_at", Moment),
    UniqueConstraint("workspace_id", "channel_id", "external_id"),
    Index("ix_threads_recent", "channel_id", "last_at"),
)

_table(
    "messages",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("external_id", String(200)),
    Column("thread_id", Id, ForeignKey("threads.id")),
    Column("actor_id", Id, ForeignKey("actors.id")),
    _required("length", Integer),
    _required("sent_at", Moment),
    Column("edited_at", Moment),
    _required("gone", Boolean),
    _required("from_agent", Boolean),
    _required("asks", Boolean),
    _required("to_bot", Boolean),
    Column("permalink", String(500)),
    Column("shape", Id),
    Column("outcome", String(20)),
    Index("ix_messages_thread", "thread_id", "sent_at"),
    Index("ix_messages_recent", "channel_id", "sent_at"),
    Index("ix_messages_shape", "actor_id", "shape"),
)

_table(
    "transcripts",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("message_id", String(200)),
    Column("thread", String(200)),
    _required("sent_at", Moment),
    _required("message", Json),
    Index("ix_transcripts_thread", "channel_id", "thread", "sent_at"),
)

_table(
    "memories",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("id", Id),
    _required("channel_id", Id),
    *_versioned(),
    Column("live_key", String(100)),
    _required("digest", String(64)),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("confirmed", Boolean),
    _required("proposed", Boolean),
    Column("amends", Id),
    _required("access_count", Integer),
    Column("permalink", String(500)),
    _required("version", Integer),
    _required("revision", Id),
    _required("created_at", Moment),
    Column("forgotten_at", Moment),
    UniqueConstraint("workspace_id", "channel_id", "live_key"),
    Index("ix_memories_revision", "workspace_id", "revision"),
    Index("ix_memories_digest", "workspace_id", "digest"),
    Index("ix_memories_thread", "thread_id", "position"),
    Index("ix_memories_forgotten", "workspace_id", "forgotten_at"),
    Index("ix_memories_amends", "workspace_id", "amends"),
)

_of_memory("versions", _key("version", Integer), *_versioned())

_of_memory(
    "sources",
    _key("message_id", String(200)),
    _required("channel_id", Id, ForeignKey("channels.id")),
    _required("actor_id", Id, ForeignKey("actors.id")),
    Index("ix_sources_message", "channel_id", "message_id"),
)

_of_memory(
    "summaries",
    _required("writer", String(200)),
    _required("title", String(300)),
    _required("content", LongText),
    _required("category", String(50)),
    _required("tags", Json),
    _required("notes", LongText),
    _required("quotes", Json),
)

_of_memory("terms", _required("analyser", Integer), _required("counts", Bytes))

_of_memory(
    "vectors",
    _key("model", String(150)),
    _key("part", Integer),
    _required("scale", Double),
    _required("vector", Bytes),
)

_table(
    "tombstones",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("memory_id", Id),
    _required("revision", Id),
    Index("ix_tombstones_revision", "workspace_id", "revision"),
)

_table(
    "settings",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("channel_id", Id),
    _key("name", String(50)),
    Column("value", Json),
)

_owned(
    "offers",
    _required("thread_id", Id, ForeignKey("threads.id"), unique=True),
    _required("state", String(10)),
    _required("created_at", Moment),
    _required("follows", Moment),
    Column("message_id", String(200)),
    Column("answered_by", Id, ForeignKey("actors.id")),
    Column("answered_at", Moment),
)

_owned(
    "jobs",
    _required("cause", String(500)),
    _required("kind", String(30)),
    _required("route", String(100)),
    _required("lane", String(250)),
    _required("channel_id", Id),
    _required("holds", LongText),
    Column("payload", Json),
    _required("state", String(10)),
    _required("is_pause", Boolean),
    _required("attempts", Integer),
    _required("max_attempts", Integer),
    _required("due_at", Moment),
    Column("holder", String(32)),
    Column("held_until", Moment),
    Column("error", String(500)),
    Column("result", String(200)),
    UniqueConstraint("workspace_id", "cause"),
    Index("ix_jobs_due", "state", "route", "due_at"),
    Index("ix_jobs_lane", "workspace_id", "lane", "state"),
)

_table(
    "leases",
    _key("name", String(100)),
    _required("holder", String(32)),
    _required("held_until", Moment),
)

_table(
    "failures",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("part", String(50)),
    _required("error", String(500)),
    _required("since", Moment),
)

_owned(
    "audit",
    _required("at", Moment),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("action", String(30)),
    _required("channel_id", Id),
    Column("memory_id", Id),
    Column("setting", String(50)),
)


def upgrade() -> None:
    # MySQL does not roll DDL back, so an interrupted run must be able to go on.
    for table in metadata.sorted_tables:
        table.create(op.get_bind(), checkfirst=True)
        for index in table.indexes:
            index.create(op.get_bind(), checkfirst=True)
