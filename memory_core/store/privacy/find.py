"""Finds where a person's words are kept, or a channel's, or a whole workspace's."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, and_, func, or_, select, true

from memory_core import identities
from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.memory.memories import visible
from memory_core.store.tables import (
    actors,
    audit,
    channels,
    copies,
    events,
    fixes,
    gaps,
    lessons,
    memories,
    messages,
    sources,
    spans,
    summaries,
    transcripts,
    versions,
)

# How a memory holds the words. One that does so in several ways goes by the first of these.
Holding = Literal["memories", "copies", "summaries", "corrections"]
# Where a transcript's message has its words.
TEXTS = ("text", "post_title")


@dataclass(frozen=True, slots=True)
class Subject:
    """Whose words. With no `identities` it is everyone's, and with no channel, everywhere."""

    workspace_id: int
    # A person's own comes first, then their token's, then those that it spoke for.
    identities: tuple[str, ...] = ()
    actor_ids: frozenset[int] = frozenset()
    channel_id: int | None = None
    # What imported notes call the person, who has no account there.
    names: frozenset[str] = frozenset()

    def includes(self, identity: str) -> bool:
        return not self.identities or identity in self.identities

    def by(self, actor: ColumnElement[Any]) -> ColumnElement[bool]:
        return actor.in_(self.actor_ids) if self.identities else true()

    def where(self, table: Table) -> ColumnElement[bool]:
        """The condition on where a row is, whoever wrote it."""
        if self.channel_id is not None:
            there = table.c.channel_id == self.channel_id
        elif "workspace_id" not in table.c:
            return table.c.channel_id.in_(self.ids_in(channels))
        else:
            there = true()
        if "workspace_id" in table.c:
            return and_(table.c.workspace_id == self.workspace_id, there)
        return there

    def rows(self, table: Table) -> ColumnElement[bool]:
        return and_(self.where(table), self.by(table.c.actor_id))

    def ids_in(self, table: Table) -> Select[int]:
        """Those of the whole workspace."""
        return select(table.c.id).filter_by(workspace_id=self.workspace_id)


class Said(NamedTuple):
    """Words that are kept outside any memory."""

    text: str
    at: datetime


class Line(NamedTuple):
    """A row of a transcript. `message` is as the bot wrote it down."""

    channel_id: int
    message_id: str
    message: dict[str, Any]
    sent_at: datetime
    author: str


def actors_under(connection: Connection, workspace_id: int, prefix: str) -> list[str]:
    platform, start = identities.split(prefix)
    query = select(actors.c.external_id).filter_by(workspace_id=workspace_id, platform=platform)
    found = connection.scalars(query.where(actors.c.external_id.startswith(start, autoescape=True)))
    return [f"{platform}:{name}" for name in found]


def holding(connection: Connection, subject: Subject, scope: Scope) -> dict[int, Holding]:
    """The memories in `scope` that hold the subject's words, forgotten ones too."""
    own = subject.rows(memories)
    copied = select(copies.c.memory_id).where(subject.rows(copies), inside(copies, scope))
    drawn = set(connection.scalars(select(sources.c.memory_id).where(subject.rows(sources))))
    written = set(connection.scalars(select(memories.c.id).where(own)))
    edited: set[int] = set()
    if subject.identities:
        written |= cited(connection, subject)
        # Where they only saved another's message or shared a memory, the words are not theirs.
        written -= {n for n, bare in relayed(connection, subject).items() if bare}
        every_copy = select(copies.c.memory_id).filter_by(workspace_id=subject.workspace_id)
        written.difference_update(connection.scalars(every_copy))
        edited = updated_by(connection, subject)
        edited.update(connection.scalars(select(spans.c.memory_id).where(subject.rows(spans))))
        for table, number in ((memories, memories.c.id), (versions, versions.c.memory_id)):
            query = select(number).filter_by(workspace_id=subject.workspace_id)
            query = query.where(subject.by(table.c.editor_id), table.c.version > 1)
            edited.update(connection.scalars(query))
    shared = set(connection.scalars(copied))
    found: dict[int, Holding] = {}
    every = select(memories.c.id, memories.c.origin).where(visible(subject.workspace_id, scope))
    for memory_id, origin in connection.execute(every):
        theirs = memory_id in written or memory_id in drawn
        if memory_id in shared:
            found[memory_id] = "copies"
        elif theirs or memory_id in edited:
            kind: Holding = "memories" if theirs else "corrections"
            found[memory_id] = "summaries" if origin == "summary" else kind
    return found


def cited(connection: Connection, subject: Subject) -> set[int]:
    """What was brought in from elsewhere may be signed with a person's id or name."""
    quoted = select(sources.c.memory_id).filter_by(workspace_id=subject.workspace_id)
    named = and_(
        memories.c.origin == "imported",
        memories.c.source_agent.in_(subject.names),
        memories.c.id.not_in(quoted),
    )
    query = select(memories.c.id).filter_by(workspace_id=subject.workspace_id)
    signed = memories.c.source_agent == subject.identities[0]
    return set(connection.scalars(query.where(or_(signed, named))))


def relayed(connection: Connection, subject: Subject) -> dict[int, bool]:
    """What the subject saved of another person's message, and whether they added no note to it."""
    first = and_(
        versions.c.workspace_id == memories.c.workspace_id,
        versions.c.memory_id == memories.c.id,
        versions.c.version == 1,
    )
    message = and_(
        messages.c.channel_id == sources.c.channel_id,
        messages.c.external_id == sources.c.message_id,
    )
    saved = func.coalesce(versions.c.content, memories.c.content)
    query = select(memories.c.id, saved, messages.c.length).select_from(memories).join(sources)
    query = query.outerjoin(versions, first).outerjoin(messages, message)
    query = query.where(
        subject.rows(memories), memories.c.origin == "saved", ~subject.by(sources.c.actor_id)
    )
    # A note follows the message after an empty line.
    return {
        memory_id: "\n\n" not in text or len(text) == length
        for memory_id, text, length in connection.execute(query)
    }


def updated_by(connection: Connection, subject: Subject) -> set[int]:
    """The summaries that lost their history after the subject had changed them."""
    lost = select(versions.c.memory_id).where(
        versions.c.workspace_id == subject.workspace_id, versions.c.version == 1
    )
    among = select(summaries.c.memory_id).filter_by(workspace_id=subject.workspace_id)
    query = select(audit.c.memory_id).where(
        subject.rows(audit),
        audit.c.action == "update",
        audit.c.memory_id.in_(among),
        audit.c.memory_id.not_in(lost),
    )
    return set(connection.scalars(query))


def forgotten_of_others(connection: Connection, subject: Subject) -> set[int]:
    query = select(memories.c.id).where(
        subject.where(memories), memories.c.forgotten_at.is_not(None)
    )
    return set(connection.scalars(query.where(~subject.by(memories.c.actor_id))))


def questions(connection: Connection, subject: Subject, scope: Scope) -> list[Said]:
    """Searches that led to a memory or to nothing, and what work sessions were for. Each once."""
    searched = select(lessons.c.question, lessons.c.at).where(
        subject.rows(lessons),
        inside(lessons, scope),
        lessons.c.memory_id.in_(_seen(subject, scope)),
    )
    prompted = select(events.c.context, events.c.at).where(
        subject.rows(events),
        inside(events, scope),
        events.c.context != "",
        events.c.memory_id.is_(None),
    )
    unanswered = select(gaps.c.question, gaps.c.at).where(subject.rows(gaps), inside(gaps, scope))
    queries = (searched, prompted, unanswered)
    latest = {row[0]: row[1] for query in queries for row in connection.execute(query)}
    return [Said(*pair) for pair in latest.items()]


def reported_fixes(connection: Connection, subject: Subject, scope: Scope) -> list[Said]:
    query = select(*fixes.c["signature", "note", "steps", "at"]).where(
        subject.rows(fixes), inside(fixes, scope), fixes.c.memory_id.is_(None)
    )
    rows = connection.execute(query)
    return [
        Said(" ".join(filter(None, [row.signature["headline"], row.note, *_names(row)])), row.at)
        for row in rows
    ]


def fix_texts(connection: Connection, subject: Subject) -> set[str]:
    """What a reply would show of the fixes that the subject reported."""
    query = select(*fixes.c["signature", "note", "files", "steps"])
    rows = connection.execute(query.where(subject.rows(fixes), fixes.c.memory_id.is_(None)))
    shown = ((row.signature["headline"], row.note, *row.files, *_names(row)) for row in rows)
    return {text for texts in shown for text in texts}


def _names(fix: Any) -> list[str]:
    return [name for _, name in fix.steps or ()]


def transcript(connection: Connection, subject: Subject) -> Iterator[Line]:
    """Everyone's lines where the subject is. Some have no row among the messages yet."""
    query = select(transcripts, channels.c.platform).join(channels)
    for row in connection.execute(query.where(subject.where(transcripts))).all():
        author = f"{row.platform}:{row.message['author']['id']}"
        yield Line(row.channel_id, row.message_id, row.message, row.sent_at, author)


def named_actors(connection: Connection, subject: Subject) -> list[tuple[str, str, bool]]:
    """Each actor's name and kind, and whether it is the subject's. Relembra's own are left out."""
    theirs: ColumnElement[bool] = subject.by(actors.c.id)
    if subject.channel_id is not None:
        tables = (messages, memories, sources, audit)
        present = (select(table.c.actor_id).where(subject.where(table)) for table in tables)
        theirs = or_(*map(actors.c.id.in_, present))
    query = select(actors.c.name, actors.c.kind, theirs).where(
        actors.c.workspace_id == subject.workspace_id, actors.c.platform != "relembra"
    )
    return [(name, kind, bool(own)) for name, kind, own in connection.execute(query)]


def former_names(connection: Connection, subject: Subject) -> set[str]:
    """What a person was called when their messages were kept or quoted."""
    kept = select(memories.c.source_agent).where(
        subject.rows(memories),
        memories.c.origin.in_(("captured", "imported", "answer")),
        memories.c.version == 1,
    )
    names = set(connection.scalars(kept.distinct()))
    drawn = select(sources.c.memory_id, sources.c.message_id).where(subject.rows(sources))
    theirs = {tuple(row) for row in connection.execute(drawn)}
    quoted = select(summaries.c.memory_id, summaries.c.quotes).where(
        summaries.c.workspace_id == subject.workspace_id,
        summaries.c.memory_id.in_(drawn.with_only_columns(sources.c.memory_id)),
    )
    for memory_id, quotes in connection.execute(quoted):
        names.update(author for message, author, _ in quotes if (memory_id, message) in theirs)
    return names


def quoting(connection: Connection, subject: Subject) -> dict[int, int]:
    """The channel of each memory, by anyone, that may have a line of quotation in some version."""

    def has(table: Table) -> ColumnElement[bool]:
        return table.c.content.contains(">")

    once = select(versions.c.memory_id).filter_by(workspace_id=subject.workspace_id)
    query = select(memories.c.id, memories.c.channel_id).where(
        subject.where(memories), or_(has(memories), memories.c.id.in_(once.where(has(versions))))
    )
    return {row.id: row.channel_id for row in connection.execute(query)}


def texts_in(connection: Connection, subject: Subject) -> Iterator[str]:
    """What the subject's own memories say, and what summaries quote of them."""
    own = select(memories.c.content).where(subject.rows(memories), memories.c.origin != "summary")
    yield from connection.scalars(own).all()
    theirs = set(connection.scalars(select(sources.c.message_id).where(subject.rows(sources))))
    drawing = select(sources.c.memory_id).where(subject.rows(sources))
    quoted = select(summaries.c.quotes).where(
        summaries.c.workspace_id == subject.workspace_id, summaries.c.memory_id.in_(drawing)
    )
    for quotes in connection.scalars(quoted).all():
        yield from (text for message, _, text in quotes if message in theirs)


def _seen(subject: Subject, scope: Scope) -> Select[int]:
    return select(memories.c.id).where(visible(subject.workspace_id, scope))


def inside(table: Table, scope: Scope) -> ColumnElement[bool]:
    """An opened channel shows its memories to those outside it, not who did what there."""
    admitted = [channel_id for channel_id in scope.places if scope.admits(channel_id)]
    return true() if scope.everything else table.c.channel_id.in_(admitted)
