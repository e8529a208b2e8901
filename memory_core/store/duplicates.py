"""What finding and merging duplicates reads and writes."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import insert, select

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.memories import in_force
from memory_core.store.tables import lessons, memories

_PAGE = 2000


class Brief(NamedTuple):
    id: int
    channel_id: int
    confirmed: bool
    key: str | None
    origin: str
    content: str


def standing(
    connection: Connection, workspace_id: int, scope: Scope, channel_ids: Collection[int] | None
) -> Iterator[Brief]:
    """The memories in force, without proposals, by id. They are streamed, not held."""
    query = select(*(memories.c[name] for name in Brief._fields)).where(
        in_force(workspace_id, scope), ~memories.c.proposed
    )
    if channel_ids is not None:
        query = query.where(memories.c.channel_id.in_(channel_ids))
    query = query.order_by(memories.c.id).execution_options(yield_per=_PAGE)
    with connection.execute(query) as rows:
        yield from map(Brief._make, rows)


def copy_cues(connection: Connection, workspace_id: int, source: int, target: int) -> None:
    """Let the questions that led to one memory lead to another too."""
    query = select(lessons).filter_by(workspace_id=workspace_id).order_by(lessons.c.id)
    known = {
        (row.question, row.channel_id)
        for row in connection.execute(query.filter_by(memory_id=target))
    }
    rows = [
        {name: value for name, value in row._mapping.items() if name != "id"}
        | {"memory_id": target, "passed": []}
        for row in connection.execute(query.filter_by(memory_id=source))
        if (row.question, row.channel_id) not in known
    ]
    if rows:
        connection.execute(insert(lessons), rows)
