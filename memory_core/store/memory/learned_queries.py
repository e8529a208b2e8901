"""The questions that led people to memories. A row is never changed, so an index can keep it."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from memory_core.access import Scope
from memory_core.store.batches import batches, rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import lessons

_KEPT = 20


class Lesson(NamedTuple):
    """`model` is empty while it has no vector. A `refused` one was not answered by its memory."""

    memory_id: int
    channel_id: int
    question: str
    counts: bytes
    passed: list[int]
    model: str = ""
    scale: float = 0.0
    vector: bytes = b""
    id: int = 0
    message_id: str | None = None
    refused: bool = False


def add(connection: Connection, workspace_id: int, actor_id: int, lesson: Lesson) -> None:
    """A memory keeps the newest cues of each channel, and all of its refusals."""
    row = {name: value for name, value in lesson._asdict().items() if name != "id"}
    row |= {"workspace_id": workspace_id, "actor_id": actor_id}
    connection.execute(insert(lessons), row | {"at": datetime.now(UTC)})
    same = select(lessons.c.id).filter_by(
        workspace_id=workspace_id, memory_id=lesson.memory_id, channel_id=lesson.channel_id
    )
    if old := sorted(connection.scalars(same.where(~lessons.c.refused)))[:-_KEPT]:
        connection.execute(delete(lessons).where(lessons.c.id.in_(old)))


def refreshed(connection: Connection, workspace_id: int, known: Sequence[Lesson]) -> list[Lesson]:
    """Every lesson, oldest first, reading only those that are not `known`."""
    every = select(lessons.c.id, lessons.c.at).filter_by(workspace_id=workspace_id)
    ids = list(connection.scalars(every.order_by(lessons.c.at, lessons.c.id)))
    found = {lesson.id: lesson for lesson in known}
    missing = [number for number in ids if number not in found]
    query = select(*(lessons.c[name] for name in Lesson._fields))
    rows = rows_among(connection, query, lessons.c.id, missing)
    found |= {row.id: Lesson._make(row) for row in rows}
    return [found[number] for number in ids]


def of(
    connection: Connection, workspace_id: int, scope: Scope, memory_ids: Sequence[int]
) -> list[Lesson]:
    """These memories' lessons, as far as they were taught in `scope`."""
    query = select(*lessons.c[Lesson._fields]).filter_by(workspace_id=workspace_id)
    found = map(Lesson._make, rows_among(connection, query, lessons.c.memory_id, memory_ids))
    # An opened channel shows outsiders its memories, but not its talk.
    return [
        one for one in found if (scope.admits if one.message_id else scope.covers)(one.channel_id)
    ]


def drop_asked_in(
    connection: Connection, channel_id: int, message_ids: Collection[str], *, unless: str = ""
) -> None:
    """Those that were learned from these messages, `unless` that is their question."""
    query = select(lessons.c.id, lessons.c.question).filter_by(channel_id=channel_id)
    rows = rows_among(connection, query, lessons.c.message_id, [*message_ids])
    for some in batches([row.id for row in rows if row.question != unless]):
        connection.execute(delete(lessons).where(lessons.c.id.in_(some)))


def lacking(connection: Connection, workspace_id: int, model: str, limit: int) -> dict[int, str]:
    """The questions that have no vector of `model`, by id."""
    query = select(lessons.c.id, lessons.c.question).filter_by(workspace_id=workspace_id)
    rows = connection.execute(query.where(lessons.c.model != model).limit(limit))
    return {row.id: row.question for row in rows}


def replace_vector(
    connection: Connection, lesson_id: int, model: str, scale: float, vector: bytes
) -> None:
    if row := connection.execute(select(lessons).filter_by(id=lesson_id)).first():
        values = {name: value for name, value in row._mapping.items() if name != "id"}
        connection.execute(delete(lessons).filter_by(id=lesson_id))
        connection.execute(
            insert(lessons), values | {"model": model, "scale": scale, "vector": vector}
        )
