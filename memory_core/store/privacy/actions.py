"""What someone has done since a date: to memories, by the audit log, and what they taught."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, delete, func, select

from memory_core.access import Scope
from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.privacy.find import Subject, inside
from memory_core.store.tables import attempts, audit, events, fixes, lessons, verdicts

# The lines that change a memory by somebody's choice. The others follow from one of these.
_CHOICES = (
    *("save", "propose", "update", "confirm", "forget", "reject", "restore"),
    *("replace", "outdate", "reinstate", "purge"),
)


class Deed(NamedTuple):
    id: int
    action: str
    channel_id: int
    # It is the subject's, and since the date.
    theirs: bool


def on_memories(connection: Connection, subject: Subject, since: datetime) -> dict[int, list[Deed]]:
    """All that anyone has done, oldest first, to each memory that the subject has changed."""
    chosen = and_(audit.c.workspace_id == subject.workspace_id, audit.c.action.in_(_CHOICES))
    theirs = _lately(subject, audit, since)
    ids = sorted(connection.scalars(select(audit.c.memory_id).where(chosen, theirs).distinct()))
    query = select(audit.c.memory_id, audit.c.id, audit.c.action, audit.c.channel_id, theirs)
    found: dict[int, list[Deed]] = defaultdict(list)
    for memory_id, *line in rows_among(
        connection, query.where(chosen).order_by(audit.c.id), audit.c.memory_id, ids
    ):
        found[memory_id].append(Deed._make(line))
    return found


def count_taught(connection: Connection, subject: Subject, since: datetime, scope: Scope) -> int:
    counts = (
        select(func.count()).select_from(table).where(which, inside(table, scope))
        for table, which in _taught(subject, since).items()
    )
    return sum(connection.execute(query).scalar_one() for query in counts)


def remove_taught(
    connection: Connection, subject: Subject, since: datetime
) -> set[tuple[str, int]]:
    """Return the project and channel of each event that went. Verdicts have no date, so all go."""
    taught = _taught(subject, since)
    rows = connection.execute(select(events.c.project, events.c.channel_id).where(taught[events]))
    places = {(row.project, row.channel_id) for row in rows}
    for table, which in taught.items():
        connection.execute(delete(table).where(which))
    for table in (verdicts, attempts):
        connection.execute(delete(table).where(subject.by(table.c.actor_id)))
    return places


def _taught(subject: Subject, since: datetime) -> dict[Table, ColumnElement[bool]]:
    """What a capture or a summary taught follows that memory."""
    return {
        lessons: _lately(subject, lessons, since),
        fixes: and_(_lately(subject, fixes, since), fixes.c.memory_id.is_(None)),
        events: and_(
            _lately(subject, events, since),
            events.c.memory_id.is_(None) | events.c.verb.not_in(("mention", "resolve")),
        ),
    }


def _lately(subject: Subject, table: Table, since: datetime) -> ColumnElement[bool]:
    return and_(subject.rows(table), table.c.at >= since)
