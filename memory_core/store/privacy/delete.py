"""Deletes in bulk: many memories, or what else is kept of a person, a channel or a workspace."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, delete, insert, literal, select, update

from memory_core.store import tables as t
from memory_core.store.batches import batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.memory.word_authors import ALSO
from memory_core.store.privacy.find import Subject

# The column by which the rows of a table that names no workspace belong to one.
_OWNERS = {"graph_id": t.graphs, "fix_id": t.fixes, "actor_id": t.actors, "channel_id": t.channels}
_FINISHED = {"state": "done", "payload": None, "holds": "", "holder": None, "error": None}
_GONE = {"gone": True, "length": 0, "shape": None}


class Waiting(NamedTuple):
    """A job that is not done."""

    id: int
    kind: str
    channel_id: int
    payload: dict[str, Any]


def amendments(connection: Connection, workspace_id: int, ids: Sequence[int]) -> list[int]:
    query = select(t.memories.c.id).filter_by(workspace_id=workspace_id)
    return [row.id for row in rows_among(connection, query, t.memories.c.amends, ids)]


def copies_of(connection: Connection, workspace_id: int, ids: Sequence[int]) -> list[int]:
    query = select(t.copies.c.memory_id).filter_by(workspace_id=workspace_id)
    return sorted({row[0] for row in rows_among(connection, query, t.copies.c.original_id, ids)})


def sources_of(
    connection: Connection, workspace_id: int, ids: Sequence[int]
) -> Iterator[tuple[int, str]]:
    """Pairs of a memory's id and that of a message which it came from."""
    query = select(t.sources.c.memory_id, t.sources.c.message_id)
    query = query.filter_by(workspace_id=workspace_id)
    return ((row[0], row[1]) for row in rows_among(connection, query, t.sources.c.memory_id, ids))


def remove_memories(
    connection: Connection, workspace_id: int, ids: Sequence[int], revision: int
) -> None:
    """Delete them with all that hangs on them, and leave word for the search indexes."""
    for some in batches(ids):
        offered = update(t.questions).filter_by(workspace_id=workspace_id)
        offered = offered.where(t.questions.c.memory_id.in_(some))
        connection.execute(offered.values(memory_id=None, outcome=None, teaches=False))
        doomed = (t.memories.c.workspace_id == workspace_id) & t.memories.c.id.in_(some)
        stones = select(
            t.memories.c.workspace_id, t.memories.c.id, t.memories.c.uid, literal(revision)
        ).where(doomed)
        names = ["workspace_id", "memory_id", "uid", "revision"]
        connection.execute(insert(t.tombstones).from_select(names, stones))
        connection.execute(delete(t.memories).where(doomed))


def remove_sources(connection: Connection, subject: Subject) -> None:
    connection.execute(delete(t.sources).where(subject.rows(t.sources)))
    connection.execute(delete(t.spans).filter_by(field=ALSO).where(subject.rows(t.spans)))


def remove_learning(connection: Connection, subject: Subject) -> set[tuple[str, int]]:
    """Delete what the subject taught. Return the project and channel of each event changed."""
    for table in (t.lessons, t.questions):
        connection.execute(delete(table).where(subject.rows(table)))
    connection.execute(delete(t.fixes).where(subject.rows(t.fixes), t.fixes.c.memory_id.is_(None)))
    remove_reports(connection, subject)
    # What a summary taught follows that summary.
    own = subject.rows(t.events)
    if subject.identities:
        own &= t.events.c.memory_id.is_(None) | (t.events.c.verb != "resolve")
    return _remove_events(connection, own)


def remove_reports(connection: Connection, subject: Subject) -> None:
    """Verdicts, and what hooks left to be matched later, which is of no use without its author."""
    judged = t.verdicts.c.fix_id.in_(subject.ids_in(t.fixes)) & subject.by(t.verdicts.c.actor_id)
    who = subject.ids_in(t.actors).where(subject.by(t.actors.c.id))
    if subject.channel_id is not None:
        judged &= t.verdicts.c.channel_id == subject.channel_id
        # A failed command does not say in which channel it ran.
        who = select(t.events.c.actor_id).where(subject.rows(t.events))
    else:
        for table in (t.receipts, t.told):
            connection.execute(delete(table).where(table.c.actor_id.in_(who)))
    connection.execute(delete(t.verdicts).where(judged))
    connection.execute(delete(t.gaps).where(subject.rows(t.gaps)))
    connection.execute(delete(t.attempts).where(t.attempts.c.actor_id.in_(who)))


def files_named(connection: Connection, subject: Subject) -> set[str]:
    """By the subject's events, other than as suggestions that were made to them."""
    query = select(t.events.c["items"]).where(subject.rows(t.events), t.events.c.verb != "ask")
    return {name for items in connection.scalars(query) for item in items for name in item}


def withdraw_suggestions(
    connection: Connection, workspace_id: int, files: set[str]
) -> set[tuple[str, int]]:
    """Take files out of the record of what was suggested. Return where that was."""
    asked = select(t.events.c.id, t.events.c["items"], t.events.c.project, t.events.c.channel_id)
    places = set()
    for number, items, *place in connection.execute(
        asked.filter_by(workspace_id=workspace_id, verb="ask")
    ).all():
        if (left := [item for item in items if item[1] not in files]) != items:
            connection.execute(update(t.events).filter_by(id=number).values(items=left))
            places.add((place[0], place[1]))
    return places


def remove_empty_graphs(connection: Connection, workspace_id: int) -> None:
    """Those of projects that no event is left of: even an empty graph names its project."""
    known = select(t.events.c.project).filter_by(workspace_id=workspace_id).distinct()
    every = select(t.graphs.c.id, t.graphs.c.project).filter_by(workspace_id=workspace_id)
    projects = set(connection.scalars(known))
    for graph in connection.execute(every).all():
        if graph.project not in projects:
            for table in t.metadata.sorted_tables:
                if "graph_id" in table.c:
                    connection.execute(delete(table).filter_by(graph_id=graph.id))
            connection.execute(delete(t.graphs).filter_by(id=graph.id))


def forget_messages(connection: Connection, subject: Subject) -> int:
    """Leave of each message only that it is gone. Return how many still had an author."""
    theirs = update(t.messages).where(subject.rows(t.messages), t.messages.c.actor_id.is_not(None))
    return connection.execute(theirs.values(**_GONE, actor_id=None, permalink=None)).rowcount


def remove_threads(connection: Connection, subject: Subject) -> None:
    """Those of a channel that has no memory left."""
    ids = select(t.threads.c.id).where(subject.where(t.threads))
    connection.execute(delete(t.offers).where(t.offers.c.thread_id.in_(ids)))
    connection.execute(update(t.messages).where(subject.where(t.messages)).values(thread_id=None))
    connection.execute(delete(t.threads).where(subject.where(t.threads)))
    # A finished job's cause and lane may name a thread.
    connection.execute(delete(t.jobs).where(subject.where(t.jobs), t.jobs.c.state == "done"))


def waiting_jobs(connection: Connection, subject: Subject) -> list[Waiting]:
    query = select(*(t.jobs.c[name] for name in Waiting._fields))
    rows = connection.execute(query.where(subject.where(t.jobs), t.jobs.c.state != "done"))
    return [Waiting._make(row) for row in rows]


def cancel_jobs(connection: Connection, ids: Collection[int]) -> None:
    for some in batches(ids):
        connection.execute(update(t.jobs).where(t.jobs.c.id.in_(some)).values(**_FINISHED))


def empty_workspace(connection: Connection, workspace_id: int) -> None:
    """Delete its rows from every table, bar its own row, which running processes hold on to.

    Its retractions stay too, or a restored backup would undo them.
    """
    spared = (t.workspaces, t.retractions)
    tables = [table for table in reversed(t.metadata.sorted_tables) if table not in spared]
    # Those first that are found by way of another table.
    for table in sorted(tables, key=lambda one: "workspace_id" in one.c):
        if (own := _belonging(table, workspace_id)) is not None:
            connection.execute(delete(table).where(own))


def _belonging(table: Table, workspace_id: int) -> ColumnElement[bool] | None:
    if "workspace_id" in table.c:
        return table.c.workspace_id == workspace_id
    for name, owner in _OWNERS.items():
        if name in table.c and not table.c[name].nullable:
            return table.c[name].in_(select(owner.c.id).filter_by(workspace_id=workspace_id))
    return None


def _remove_events(connection: Connection, which: ColumnElement[bool]) -> set[tuple[str, int]]:
    # Not DISTINCT, for which SQLite walks the workspace's events by project.
    rows = connection.execute(select(t.events.c.project, t.events.c.channel_id).where(which))
    if places := {(row.project, row.channel_id) for row in rows}:
        connection.execute(delete(t.events).where(which))
    return places
