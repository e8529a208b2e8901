"""The schema as it stands. A change here needs a migration; a test compares the two."""

import secrets
import time
from typing import Any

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
    false,
)
from sqlalchemy.schema import SchemaItem

from memory_core.store.columns import TABLE_OPTIONS, Bytes, Id, Json, LongText, Moment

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
    """A table of numbered rows that belong to a workspace. Numbers are never reused."""
    owner = _required("workspace_id", Id, ForeignKey("workspaces.id"))
    return _table(
        name, Column("id", Id, primary_key=True), owner, *parts, sqlite_autoincrement=True
    )


def _of_memory(name: str, *parts: SchemaItem) -> Table:
    """A table whose rows go when their memory is purged."""
    return _table(name, _key("workspace_id", Id), _key("memory_id", Id), *parts, _memory_link())


def _memory_link() -> SchemaItem:
    """Makes a row go when the memory in its `memory_id` is purged."""
    return ForeignKeyConstraint(
        ["workspace_id", "memory_id"], ["memories.workspace_id", "memories.id"], ondelete="CASCADE"
    )


def _of_graph(name: str, *parts: SchemaItem) -> Table:
    """A table derived from the event log, stored in the order of its key."""
    return _table(name, _key("graph_id", Id), *parts, sqlite_with_rowid=False)


def _external() -> list[SchemaItem]:
    return [
        _required("platform", String(20)),
        _required("server", String(100)),
        _required("external_id", String(200)),
        _required("name", String(200)),
        # Nothing said there, or by them, up to this moment is kept again.
        Column("erased_at", Moment),
        UniqueConstraint("workspace_id", "platform", "external_id"),
    ]


def _uid() -> Column[Any]:
    """Names a memory in any database. It begins with the time, so its index grows at one end."""
    return _required(
        "uid",
        String(32),
        default=lambda: f"{time.time_ns():016x}{secrets.token_hex(8)}",
        server_default="",
    )


def _versioned() -> list[SchemaItem]:
    """What a memory and each of its earlier versions both hold."""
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
        # What the content answers.
        Column("question", LongText),
    ]


workspaces = _table(
    "workspaces",
    Column("id", Id, primary_key=True),
    _required("name", String(100), unique=True),
    # Bumped by every change that a search index must see, and stamped on the changed row.
    _required("revision", Id, default=0),
    _required("last_memory_id", Id, default=0),
    _required("created_at", Moment),
    sqlite_autoincrement=True,
)

channels = _owned(
    "channels",
    *_external(),
    _required("public", Boolean, default=False),
    _required("state", String(10), default="live"),
    Column("listening_since", Moment),
    Column("caught_up_to", Moment),
    _required("greeted", Boolean, default=False),
    _required("opened", Boolean, server_default=false()),
    # When it was told that vouched answers are kept.
    Column("answers_since", Moment),
    # Up to when its scheduled recaps have been seen to.
    Column("recapped_to", Moment),
)

actors = _owned("actors", *_external(), _required("kind", String(10)))

# Who was last known to read a channel, for when the platform can no longer be asked.
readers = _table(
    "readers",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("actor_id", Id, ForeignKey("actors.id")),
    Index("ix_readers_actor", "actor_id"),
)

# Real threads, and the runs that unthreaded talk is cut into. Channel 0 is no channel.
threads = _owned(
    "threads",
    _required("channel_id", Id),
    _required("external_id", String(200)),
    _required("kind", String(10)),
    _required("started_at", Moment),
    _required("last_at", Moment),
    UniqueConstraint("workspace_id", "channel_id", "external_id"),
    Index("ix_threads_recent", "channel_id", "last_at"),
)

# One row for each message seen, without its text.
messages = _table(
    "messages",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("external_id", String(200)),
    Column("thread_id", Id, ForeignKey("threads.id")),
    Column("actor_id", Id, ForeignKey("actors.id")),
    _required("length", Integer, default=0),
    _required("sent_at", Moment),
    Column("edited_at", Moment),
    _required("gone", Boolean, default=False),
    _required("from_agent", Boolean, default=False),
    _required("asks", Boolean, default=False),
    # Set when it spoke to the bot: a command, or the answer to an offer.
    _required("to_bot", Boolean, default=False),
    Column("permalink", String(500)),
    # A checksum of the wording without its numbers, which tells a routine post.
    Column("shape", Id),
    Column("outcome", String(20)),
    # Above 0 if it reads as English, and below if as Portuguese.
    Column("leaning", Integer),
    # On an answer: what became of it, and the ids of its question and of the message that vouched.
    Column("answer", String(10)),
    Column("answer_to", String(200)),
    Column("vouched_in", String(200)),
    # Whether the bot's reaction is on it. NULL where there is never to be one.
    Column("pinned", Boolean),
    Index("ix_messages_pinned", "pinned"),
    Index("ix_messages_thread", "thread_id", "sent_at"),
    Index("ix_messages_recent", "channel_id", "sent_at"),
    Index("ix_messages_shape", "actor_id", "shape"),
    Index("ix_messages_author", "actor_id", "sent_at"),
)

# The redacted text of places that have no platform to fetch it from, and imported short messages.
transcripts = _table(
    "transcripts",
    _key("channel_id", Id, ForeignKey("channels.id")),
    _key("message_id", String(200)),
    Column("thread", String(200)),
    _required("sent_at", Moment),
    _required("message", Json),
    # It is context for imported memories, and so outlasts the others' 30 days.
    _required("imported", Boolean, server_default=false()),
    Index("ix_transcripts_thread", "channel_id", "thread", "sent_at"),
)

memories = _table(
    "memories",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("id", Id),
    # Channel 0 is no channel: NULL would slip past the unique key.
    _required("channel_id", Id),
    *_versioned(),
    # The key while it is in force, so NULL on a proposal or a forgotten memory.
    Column("live_key", String(100)),
    _required("digest", String(64)),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("confirmed", Boolean),
    _required("proposed", Boolean),
    Column("amends", Id),
    _required("access_count", Integer, default=0),
    Column("permalink", String(500)),
    _required("version", Integer),
    _required("revision", Id),
    _required("created_at", Moment),
    Column("forgotten_at", Moment),
    _uid(),
    _required("inferred", Boolean, server_default=false()),
    # When a member last said that it still holds.
    Column("checked_at", Moment),
    # When it was said or, of a summary, when its thread ended. NULL if an import did not tell.
    Column("said_at", Moment),
    UniqueConstraint("workspace_id", "channel_id", "live_key"),
    Index("ix_memories_revision", "workspace_id", "revision"),
    Index("ix_memories_digest", "workspace_id", "digest"),
    Index("ix_memories_thread", "thread_id", "position"),
    Index("ix_memories_forgotten", "workspace_id", "forgotten_at"),
    Index("ix_memories_amends", "workspace_id", "amends"),
    Index("ix_memories_replaced", "workspace_id", "replaced_by"),
    Index("ix_memories_uid", "workspace_id", "uid"),
    Index("ix_memories_said", "workspace_id", "said_at", "id"),
)

versions = _of_memory("versions", _key("version", Integer), *_versioned())

sources = _of_memory(
    "sources",
    _key("message_id", String(200)),
    _required("channel_id", Id, ForeignKey("channels.id")),
    _required("actor_id", Id, ForeignKey("actors.id")),
    Index("ix_sources_message", "channel_id", "message_id"),
)

# Who wrote a version's field from the character `start` on. A version has no rows where the
# versions before it tell as much. NULL is no one writer.
spans = _of_memory(
    "spans",
    _key("version", Integer),
    _key("field", String(20)),
    _key("start", Integer),
    Column("actor_id", Id, ForeignKey("actors.id")),
    _required("channel_id", Id),
    _required("message_id", String(200)),
    Index("ix_spans_message", "channel_id", "message_id"),
)

# A summary as it was last generated. What differs in its memory is people's corrections.
summaries = _of_memory(
    "summaries",
    _required("writer", String(200)),
    _required("title", String(300)),
    _required("content", LongText),
    _required("category", String(50)),
    _required("tags", Json),
    _required("notes", LongText),
    # What it quoted of each message, which stands in for one that can no longer be fetched.
    _required("quotes", Json),
    # How the thread ended, by message ids. NULL in one from before that was kept.
    Column("ending", Json),
)

# A summary's open items that were ticked off. The audit log says by whom.
ticks = _of_memory("ticks", _key("item", Integer))

terms = _of_memory("terms", _required("analyser", Integer), _required("counts", Bytes))

vectors = _of_memory(
    "vectors",
    _key("model", String(150)),
    _key("part", Integer),
    _required("scale", Double),
    _required("vector", Bytes),
)

tombstones = _table(
    "tombstones",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("memory_id", Id),
    _required("revision", Id),
    # The purged memory's, so that an export made earlier does not bring it back.
    _uid(),
    Index("ix_tombstones_revision", "workspace_id", "revision"),
    Index("ix_tombstones_uid", "workspace_id", "uid"),
)

settings = _table(
    "settings",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("channel_id", Id),
    _key("name", String(50)),
    Column("value", Json),
)

offers = _owned(
    "offers",
    _required("thread_id", Id, ForeignKey("threads.id"), unique=True),
    _required("state", String(10)),
    _required("created_at", Moment),
    # When the last message before it was sent, by the platform's clock.
    _required("follows", Moment),
    Column("message_id", String(200)),
    Column("answered_by", Id, ForeignKey("actors.id")),
    Column("answered_at", Moment),
)

# Work to do and replies to send. `cause` makes each unique; a lane's jobs run in order.
jobs = _owned(
    "jobs",
    _required("cause", String(500)),
    _required("kind", String(30)),
    _required("route", String(100)),
    _required("lane", String(250)),
    _required("channel_id", Id),
    # The memories and messages whose text the payload holds, so that a purge can find it.
    _required("holds", LongText),
    Column("payload", Json),
    _required("state", String(10)),
    _required("is_pause", Boolean),
    _required("attempts", Integer, default=0),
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

leases = _table(
    "leases",
    _key("name", String(100)),
    _required("holder", String(32)),
    _required("held_until", Moment),
)

# Parts that are failing now. A row goes when its part works again.
failures = _table(
    "failures",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("part", String(50)),
    _required("error", String(500)),
    _required("since", Moment),
)

audit = _owned(
    "audit",
    _required("at", Moment),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("action", String(30)),
    _required("channel_id", Id),
    Column("memory_id", Id),
    Column("setting", String(50)),
    # Names, numbers and settings' values. Never a memory's text.
    Column("detail", Json),
    # Done by an import, whose own line stands for it.
    _required("imported", Boolean, server_default=false()),
)

# A search result that was opened: the question becomes a cue for it.
lessons = _owned(
    "lessons",
    _required("memory_id", Id),
    _required("channel_id", Id),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    _required("question", LongText),
    _required("counts", Bytes),
    # The memories that were shown with it and not opened.
    _required("passed", Json),
    _required("model", String(150)),
    _required("scale", Double),
    _required("vector", Bytes),
    # The chat message that it was asked in, if it was not a search.
    Column("message_id", String(200)),
    # Its asker said that the memory does not answer it. Such a row is no cue, and has no vector.
    _required("refused", Boolean, server_default=false()),
    _memory_link(),
    Index("ix_lessons_memory", "workspace_id", "memory_id"),
    Index("ix_lessons_message", "channel_id", "message_id"),
)

# Each question that was overheard, without its text. A purge empties `memory_id` and `outcome`.
questions = _table(
    "questions",
    _required("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("channel_id", Id),
    _key("message_id", String(200)),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    Column("memory_id", Id),
    Column("outcome", String(10)),
    _required("teaches", Boolean),
    Index("ix_questions_recent", "channel_id", "at"),
    Index("ix_questions_memory", "workspace_id", "memory_id"),
)

fixes = _owned(
    "fixes",
    _required("channel_id", Id),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    _required("project", String(200)),
    # The error as it was reported, from which a later release can make its signature anew.
    _required("error", LongText),
    _required("guard", String(32)),
    _required("signature", Json),
    _required("files", Json),
    _required("note", LongText),
    # Of a cure that hooks saw: its steps, and how often it worked and failed for this actor.
    Column("steps", Json),
    Column("worked", Id, nullable=False, server_default="0"),
    Column("failed", Id, nullable=False, server_default="0"),
    # The summary that it was learned from.
    Column("memory_id", Id),
    _memory_link(),
    Index("ix_fixes_guard", "workspace_id", "guard"),
    Index("ix_fixes_memory", "workspace_id", "memory_id"),
)

# Each person's last word on whether a fix helped.
verdicts = _table(
    "verdicts",
    _key("fix_id", Id, ForeignKey("fixes.id", ondelete="CASCADE")),
    _key("actor_id", Id, ForeignKey("actors.id")),
    _key("channel_id", Id),
    _required("helped", Boolean),
)

hints = _table(
    "hints",
    _key("fix_id", Id, ForeignKey("fixes.id", ondelete="CASCADE")),
    _key("channel_id", Id),
    _key("at", Moment),
)

# What the graphs are made from. Project "" is no project.
events = _owned(
    "events",
    _required("channel_id", Id),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    _required("project", String(200)),
    _required("verb", String(10)),
    _required("session", String(200)),
    _required("context", LongText),
    _required("items", Json),
    # The memory whose erasure takes this event with it.
    Column("memory_id", Id),
    Index("ix_events_project", "workspace_id", "project", "verb"),
    Index("ix_events_memory", "workspace_id", "memory_id"),
    Index("ix_events_time", "workspace_id", "project", "at"),
    Index("ix_events_session", "workspace_id", "session", "project", "at"),
)

# One for each audience and project. Audience 0 is every member; any other is a channel's readers.
graphs = _owned(
    "graphs",
    _required("audience", Id),
    _required("project", String(200)),
    _required("label", String(200)),
    # The channels whose events are in it.
    _required("channels", Json),
    # How often it was marked for a rebuild, and up to which of those marks it has had one.
    _required("expired", Id),
    _required("rebuilt", Id),
    _required("tick", Id),
    _required("files", Id),
    _required("words", Double),
    _required("suggested", Id),
    _required("taken", Id),
    _required("embeddings", Id),
    _required("pruned_at", Double),
    # The last event that a rebuild under way has come to. NULL while the old rows are cleared.
    Column("replayed_at", Moment),
    _required("replayed_id", Id, server_default="0"),
    UniqueConstraint("workspace_id", "audience", "project"),
)

neurons = _of_graph(
    "neurons",
    _key("id", Id),
    _required("kind", String(10)),
    _required("name", String(1000)),
    _required("accesses", Id),
    _required("myelin", Double),
    _required("fired_at", Double),
    _required("degree", Integer),
    _required("streak", Integer),
    _required("gone", Boolean),
    _required("level", Double),
    _required("recent", Double),
    _required("sessions", Id),
    _required("share", Double),
    _required("ticks", String(200)),
    _required("words", Double),
    _required("contexts", String(400)),
    Index("ix_neurons_level", "graph_id", "kind", "level"),
)

# Each is stored in both directions. `kind` is the target's.
synapses = _of_graph(
    "synapses",
    _key("source", Id),
    _key("target", Id),
    _required("kind", Integer),
    _required("weight", Double),
    _required("fired_at", Double),
    _required("firings", Id),
    _required("level", Double),
    _required("recent", Double),
    Index("ix_synapses_level", "graph_id", "source", "kind", "level"),
)

# Whatever calls neurons to mind without being one: a word, a folder, a run of tools.
triggers = _of_graph(
    "triggers",
    _key("id", Id),
    _required("firings", Double),
    _required("level", Double),
    _required("targets", Id),
    _required("paths", Id),
)

links = _of_graph(
    "links",
    _key("source", Id),
    _key("target", Id),
    _required("firings", Double),
    _required("level", Double),
    _required("in_path", Boolean),
    Index("ix_links_target", "graph_id", "target"),
)

sessions = _of_graph(
    "sessions",
    _key("id", Id),
    _required("name", String(200)),
    _required("actor_id", Id),
    _required("intent", String(200)),
    _required("started_at", Double),
    _required("last_at", Double),
    _required("events", Id),
    _required("state", Json),
)

meanings = _of_graph(
    "meanings",
    _key("id", Id),
    _required("model", String(150)),
    # A checksum of the text that was embedded.
    _required("checksum", Id),
    _required("scale", Double),
    _required("vector", Bytes),
)

tokens = _owned(
    "tokens",
    _required("name", String(100)),
    # SHA-256 of the secret, which is stored nowhere.
    _required("digest", String(64)),
    _required("scope", String(10)),
    # The ids of the private channels that it may read.
    _required("grants", Json),
    _required("owner", String(200)),
    # Set on a personal token: the Slack team or Discord server where its owner's access is asked.
    Column("server", String(100)),
    _required("created_at", Moment),
    Column("used_at", Moment),
    UniqueConstraint("digest"),
)

# The ids of the events that an agent has reported, so that one sent again counts once.
receipts = _table(
    "receipts",
    _key("actor_id", Id, ForeignKey("actors.id")),
    _key("event", String(64)),
    _required("at", Moment),
)

# A command that failed in a work session, and the files that have been edited since.
attempts = _table(
    "attempts",
    _key("session_id", Id),
    _key("command", String(64)),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    _required("error", LongText),
    _required("files", Json),
)

# What a work session has been told. `thing` is a hash.
told = _table(
    "told",
    _key("session_id", Id),
    _key("thing", Id),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
)

# The questions that the bot was asked and could not answer. A vector is made when it is needed.
gaps = _owned(
    "gaps",
    _required("channel_id", Id, ForeignKey("channels.id")),
    _required("message_id", String(200)),
    _required("actor_id", Id, ForeignKey("actors.id")),
    _required("at", Moment),
    _required("question", LongText),
    Column("model", String(150)),
    Column("scale", Double),
    Column("vector", Bytes),
    UniqueConstraint("channel_id", "message_id"),
)

# When a stale memory was last served, and when its author was last asked whether it holds.
servings = _of_memory("servings", _required("at", Moment), Column("asked_at", Moment))

# When each person was last asked that, and whether they have said to stop.
reminders = _table(
    "reminders",
    _key("actor_id", Id, ForeignKey("actors.id")),
    Column("at", Moment),
    _required("stopped", Boolean),
)

# Who has left the team, for the processes that have no platform to ask.
departures = _table(
    "departures", _key("actor_id", Id, ForeignKey("actors.id")), _required("at", Moment)
)

# Each row of a file that was imported, so that it comes in once. It outlives its memory, or the
# next import would bring back what was purged. Both hashes are SHA-256: of what names the row in
# its file, and of what it said.
arrivals = _table(
    "arrivals",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("identity", String(64)),
    _required("digest", String(64)),
    _required("memory_id", Id),
)

# An export whose import has begun and not ended, and the ids set aside for its memories.
restores = _table(
    "restores",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("digest", String(64)),
    Column("first_id", Id),
    # Added to each id in the file.
    _required("shift", Id),
    _required("into_empty", Boolean),
    _required("holder", String(32)),
)

# Whose words a shared copy may hold, and the memory and channel that it was copied from.
copies = _of_memory(
    "copies",
    _key("actor_id", Id, ForeignKey("actors.id")),
    _required("original_id", Id),
    _required("channel_id", Id),
)

restrictions = _table(
    "restrictions",
    _key("actor_id", Id, ForeignKey("actors.id")),
    _key("kind", String(10)),
    _required("at", Moment),
)

# Each part's latest spell of failures, and whether the admins were told of it.
alerts = _table(
    "alerts",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("part", String(50)),
    _required("cause", String(20)),
    _required("since", Moment),
    _required("failed_at", Moment),
    Column("worked_at", Moment),
    _required("told", Boolean),
)

# The console's sign-in links, and the sessions that they were spent on.
passes = _table(
    "passes",
    # SHA-256 of the secret, which is stored nowhere.
    _key("digest", String(64)),
    _required("workspace_id", Id, ForeignKey("workspaces.id")),
    _required("kind", String(10)),
    # NULL is the operator.
    Column("identity", String(200)),
    _required("server", String(100)),
    _required("expires_at", Moment),
)

# What the console's forms led to, encrypted under secrets that only the browser has.
sealed = _table(
    "sealed",
    _key("digest", String(64)),
    _required("value", Bytes),
    _required("expires_at", Moment),
    Index("ix_sealed_expiry", "expires_at"),
)

# The role that the terminal chat last gave each name, for other processes to ask. No row: a member.
speakers = _table(
    "speakers",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _key("name", String(200)),
    _required("role", String(10)),
)

model_calls = _table(
    "model_calls",
    _key("workspace_id", Id, ForeignKey("workspaces.id")),
    _required("day", String(10)),
    _required("made", Integer),
)

# What a restored backup must not undo: ids, never text. `target` depends on the kind.
retractions = _owned(
    "retractions",
    _required("at", Moment),
    _required("kind", String(10)),
    _required("channel", String(230)),
    _required("target", String(230)),
)

# Where backups have been written, so that the retractions can be kept beside them.
backup_folders = _table(
    "backup_folders",
    # SHA-256 of the path, which is too long for a key.
    _key("digest", String(64)),
    _required("path", LongText),
)
