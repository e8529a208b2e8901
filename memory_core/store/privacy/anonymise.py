"""Anonymises rows: keeps them, and takes out who they came from."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import and_, delete, insert, or_, select, update

from memory_core.store import tables as t
from memory_core.store.batches import batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.privacy.find import Subject

# These lines of the audit log say who wrote something. Who forgot or confirmed it stays on record.
_WRITING = ("save", "propose", "update")
# The settings whose value is a name.
_NAMING = ("default_agent", "proactive_persona_name")


def uncite(
    connection: Connection,
    workspace_id: int,
    ids: Sequence[int],
    name: str,
    revision: int,
    *,
    instead_of: str | None = None,
) -> None:
    """Have these memories cite `name`: in all their versions, or `instead_of` one signature."""
    where = {"workspace_id": workspace_id} | ({"source_agent": instead_of} if instead_of else {})
    for some in batches(ids):
        now = update(t.memories).filter_by(**where).where(t.memories.c.id.in_(some))
        connection.execute(now.values(source_agent=name, revision=revision))
        past = update(t.versions).filter_by(**where).where(t.versions.c.memory_id.in_(some))
        connection.execute(past.values(source_agent=name))


def drop_permalinks(connection: Connection, workspace_id: int, ids: Sequence[int]) -> None:
    now = update(t.memories).filter_by(workspace_id=workspace_id).values(permalink=None)
    for some in batches(ids):
        connection.execute(now.where(t.memories.c.id.in_(some)))


def asked_for(connection: Connection, subject: Subject) -> list[int]:
    """The summaries that the subject had made."""
    query = select(t.memories.c.id).filter_by(origin="summary")
    return list(connection.scalars(query.where(subject.rows(t.memories))))


def answered_by_others(connection: Connection, subject: Subject) -> list[int]:
    query = select(t.memories.c.id).where(subject.where(t.memories))
    others = and_(t.memories.c.question.is_not(None), ~subject.by(t.memories.c.actor_id))
    return list(connection.scalars(query.where(others)))


def hand_over(connection: Connection, subject: Subject, heir: int) -> set[tuple[str, int]]:
    """Make the subject's rows `heir`'s. Return the project and channel of each event among them."""
    logged = select(t.events.c.project, t.events.c.channel_id).where(subject.rows(t.events))
    places = {(row.project, row.channel_id) for row in connection.execute(logged.distinct())}
    for table in (t.sources, t.spans, t.lessons, t.questions, t.fixes, t.events):
        connection.execute(update(table).where(subject.rows(table)).values(actor_id=heir))
    wrote = and_(subject.rows(t.audit), t.audit.c.action.in_(_WRITING))
    connection.execute(update(t.audit).where(wrote).values(actor_id=heir))
    threads = select(t.threads.c.id).where(subject.where(t.threads))
    answered = update(t.offers).where(
        t.offers.c.thread_id.in_(threads),
        t.offers.c.answered_by.is_not(None),
        subject.by(t.offers.c.answered_by),
    )
    connection.execute(answered.values(answered_by=heir))
    here = select(t.memories.c.id).where(subject.where(t.memories))
    past = and_(t.versions.c.workspace_id == subject.workspace_id, t.versions.c.memory_id.in_(here))
    for table, there, name in (
        (t.memories, subject.where(t.memories), "actor_id"),
        (t.memories, subject.where(t.memories), "editor_id"),
        (t.versions, past, "editor_id"),
    ):
        theirs = update(table).where(there, subject.by(table.c[name]))
        connection.execute(theirs.values({name: heir}))
    _hand_over_copies(connection, subject, heir)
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


def unname_in_audit(
    connection: Connection, workspace_id: int, names: Collection[str], stand_in: str
) -> None:
    """Where a token, or a setting's old or new value, was one of these names."""
    naming = or_(t.audit.c.action.in_(("grant", "revoke")), t.audit.c.setting.in_(_NAMING))
    query = select(t.audit.c.id, t.audit.c.detail).filter_by(workspace_id=workspace_id)
    folded = {name.casefold() for name in names}
    for number, detail in connection.execute(
        query.where(naming, t.audit.c.detail.is_not(None))
    ).all():
        if named := [
            key for key in ("name", "old", "new") if detail.get(key, "").casefold() in folded
        ]:
            changed = detail | dict.fromkeys(named, stand_in)
            connection.execute(update(t.audit).filter_by(id=number).values(detail=changed))


def unname(connection: Connection, subject: Subject) -> None:
    """Leave of actors only their ids, by which their opting out, or a block, still holds."""
    theirs = update(t.actors).filter_by(workspace_id=subject.workspace_id)
    theirs = theirs.where(subject.by(t.actors.c.id), t.actors.c.platform != "relembra")
    connection.execute(theirs.values(name=t.actors.c.external_id))


def _hand_over_copies(connection: Connection, subject: Subject, heir: int) -> None:
    """A copy has one row for each actor, so several become one."""
    theirs = subject.rows(t.copies)
    rows = {
        row["memory_id"]: row
        for row in connection.execute(select(t.copies).where(theirs)).mappings()
    }
    for some in batches(rows):
        among = and_(
            t.copies.c.workspace_id == subject.workspace_id, t.copies.c.memory_id.in_(some)
        )
        connection.execute(delete(t.copies).where(among, theirs | (t.copies.c.actor_id == heir)))
        connection.execute(insert(t.copies), [{**rows[n], "actor_id": heir} for n in some])
