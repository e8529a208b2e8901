"""Keeps rows, and takes out of them who they came from."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import ColumnElement, Table, and_, delete, insert, select, update

from memory_core.store import tables as t
from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.traces import Subject
from memory_core.store.wiring import batches


def uncite(
    connection: Connection, workspace_id: int, ids: Sequence[int], name: str, revision: int
) -> None:
    """Have these memories, in all their versions, cite `name`."""
    for some in batches(ids):
        now = update(t.memories).filter_by(workspace_id=workspace_id)
        now = now.where(t.memories.c.id.in_(some))
        connection.execute(now.values(source_agent=name, revision=revision))
        past = update(t.versions).filter_by(workspace_id=workspace_id)
        connection.execute(past.where(t.versions.c.memory_id.in_(some)).values(source_agent=name))


def drop_permalinks(connection: Connection, workspace_id: int, ids: Sequence[int]) -> None:
    now = update(t.memories).filter_by(workspace_id=workspace_id).values(permalink=None)
    for some in batches(ids):
        connection.execute(now.where(t.memories.c.id.in_(some)))


def of_others_messages(connection: Connection, subject: Subject) -> set[int]:
    """The memories that someone saved of another person's message."""
    query = select(t.sources.c.memory_id).where(
        subject.where(t.sources), ~subject.by(t.sources.c.actor_id)
    )
    return set(connection.scalars(query))


def asked_for(connection: Connection, subject: Subject) -> list[int]:
    """The summaries that the subject had made."""
    query = select(t.memories.c.id).filter_by(origin="summary")
    return list(connection.scalars(query.where(subject.rows(t.memories))))


def hand_over(
    connection: Connection, subject: Subject, heir: int, held: Sequence[int]
) -> set[tuple[str, int]]:
    """Make the subject's rows `heir`'s. Return the project and channel of each event among them.

    `held` are the memories that hold the subject's words.
    """
    logged = select(t.events.c.project, t.events.c.channel_id).where(subject.rows(t.events))
    places = {(row.project, row.channel_id) for row in connection.execute(logged.distinct())}
    for table in (t.sources, t.lessons, t.fixes, t.events):
        connection.execute(update(table).where(subject.rows(table)).values(actor_id=heir))
    about_memories = and_(subject.rows(t.audit), t.audit.c.memory_id.is_not(None))
    connection.execute(update(t.audit).where(about_memories).values(actor_id=heir))
    threads = select(t.threads.c.id).where(subject.where(t.threads))
    answered = update(t.offers).where(
        t.offers.c.thread_id.in_(threads),
        t.offers.c.answered_by.is_not(None),
        subject.by(t.offers.c.answered_by),
    )
    connection.execute(answered.values(answered_by=heir))
    for some in batches(held):
        for table, number, name in (
            (t.memories, "id", "actor_id"),
            (t.memories, "id", "editor_id"),
            (t.versions, "memory_id", "editor_id"),
        ):
            among = _among(table, number, subject.workspace_id, some)
            theirs = update(table).where(among, subject.by(table.c[name]))
            connection.execute(theirs.values({name: heir}))
    _hand_over_copies(connection, subject, heir)
    return places


def reword_learning(
    connection: Connection, subject: Subject, sign: str, reword: Callable[[str], str]
) -> set[tuple[str, int]]:
    """Reword, by anyone, the notes and prompts that have `sign`. A question goes instead.

    Return the project and channel of each event that changed.
    """
    places = set()
    for table, name in ((t.fixes, "note"), (t.events, "context"), (t.lessons, "question")):
        query = select(table).where(subject.where(table), table.c[name].contains(sign))
        for row in connection.execute(query).mappings().all():
            if (text := reword(row[name])) == row[name]:
                continue
            change = delete(table) if table is t.lessons else update(table).values({name: text})
            connection.execute(change.where(table.c.id == row["id"]))
            if table is t.events:
                places.add((row["project"], row["channel_id"]))
    return places


def reword_lessons_of(
    connection: Connection, workspace_id: int, ids: Sequence[int], reword: Callable[[str], str]
) -> set[tuple[str, int]]:
    """Reword the fixes and events that were learned from these memories, and say where."""
    places = set()
    for table, name in ((t.fixes, "note"), (t.events, "context")):
        query = select(table.c.id, table.c[name], table.c.project, table.c.channel_id)
        query = query.filter_by(workspace_id=workspace_id)
        for number, text, project, channel_id in rows_among(
            connection, query, table.c.memory_id, ids
        ):
            if (new := reword(text)) != text:
                connection.execute(update(table).filter_by(id=number).values({name: new}))
                places.add((project, channel_id))
    return places


def unname(connection: Connection, actor_ids: Collection[int]) -> None:
    """Leave of actors only their ids, by which their opting out, or a block, still holds."""
    theirs = update(t.actors).where(t.actors.c.id.in_(actor_ids))
    connection.execute(theirs.values(name=t.actors.c.external_id))


def _hand_over_copies(connection: Connection, subject: Subject, heir: int) -> None:
    """A copy has one row for each actor, so several become one."""
    theirs = subject.rows(t.copies)
    rows = {row["memory_id"]: row for row in connection.execute(select(t.copies).where(theirs)).mappings()}
    for some in batches(rows):
        among = _among(t.copies, "memory_id", subject.workspace_id, some)
        connection.execute(delete(t.copies).where(among, theirs | (t.copies.c.actor_id == heir)))
        connection.execute(insert(t.copies), [{**rows[n], "actor_id": heir} for n in some])


def _among(table: Table, number: str, workspace_id: int, ids: Sequence[int]) -> ColumnElement[bool]:
    return and_(table.c.workspace_id == workspace_id, table.c[number].in_(ids))
