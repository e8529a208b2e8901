"""The questions that the bot overheard, without their text, and the answers that it offered.

An offer of a memory that is out of scope is read as no offer at all.
"""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, and_, func, insert, select, update

from memory_core.access import Scope
from memory_core.store.database import Connection
from memory_core.store.memory.memories import visible
from memory_core.store.privacy.find import inside
from memory_core.store.tables import actors, memories, messages, questions

Outcome = Literal["offered", "accepted", "refused"]


@dataclass(frozen=True, slots=True)
class Question:
    """`at` is when it was sent. `teaches` is set if its asker's verdict may affect others."""

    workspace_id: int
    channel_id: int
    message_id: str
    actor_id: int
    at: datetime
    memory_id: int | None = None
    outcome: Outcome | None = None
    teaches: bool = False


def add(connection: Connection, question: Question) -> None:
    connection.execute(insert(questions), asdict(question))


def amend(connection: Connection, channel_id: int, message_id: str, **values: object) -> None:
    this = update(questions).filter_by(channel_id=channel_id, message_id=message_id)
    connection.execute(this.values(**values))


def find(connection: Connection, channel_id: int, message_id: str) -> Question | None:
    query = select(questions).filter_by(channel_id=channel_id, message_id=message_id)
    return next(iter(_rows(connection, query)), None)


def asked_at(
    connection: Connection, channel_id: int, actor_id: int, at: datetime
) -> Question | None:
    query = select(questions).filter_by(channel_id=channel_id, actor_id=actor_id, at=at)
    return next(iter(_rows(connection, query)), None)


def offered_since(
    connection: Connection, workspace_id: int, scope: Scope, channel_id: int, since: datetime
) -> list[Question]:
    """Oldest first."""
    query = _offered(workspace_id, scope).where(questions.c.channel_id == channel_id)
    return _rows(connection, query.where(questions.c.at >= since).order_by(questions.c.at))


def offered_in(
    connection: Connection, workspace_id: int, scope: Scope, thread_id: int
) -> list[Question]:
    same = and_(
        messages.c.channel_id == questions.c.channel_id,
        messages.c.external_id == questions.c.message_id,
    )
    query = _offered(workspace_id, scope).join(messages, same)
    return _rows(connection, query.where(messages.c.thread_id == thread_id))


def speakers(connection: Connection, channel_id: int, since: datetime) -> dict[int, str]:
    """The names of those whom a question may be put to, by actor."""
    spoke = select(messages.c.actor_id).filter_by(channel_id=channel_id)
    spoke = spoke.where(messages.c.sent_at >= since)
    query = select(actors.c.id, actors.c.name).where(actors.c.id.in_(spoke))
    return {row.id: row.name for row in connection.execute(query)}


def tally(connection: Connection, workspace_id: int, scope: Scope) -> Counter[Outcome | None]:
    """How many came to each outcome. None is that nothing was offered."""
    query = select(questions.c.outcome, func.count(), func.count(memories.c.id))
    query = query.select_from(questions).outerjoin(memories, _its_memory(workspace_id, scope))
    query = query.where(questions.c.workspace_id == workspace_id, inside(questions, scope))
    counts: Counter[Outcome | None] = Counter()
    for outcome, every, in_scope in connection.execute(query.group_by(questions.c.outcome)):
        counts[outcome] += in_scope
        counts[None] += every - in_scope
    return counts


def _offered(workspace_id: int, scope: Scope) -> Select[*tuple[Any, ...]]:
    return select(questions).join(memories, _its_memory(workspace_id, scope))


def _its_memory(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    return and_(memories.c.id == questions.c.memory_id, visible(workspace_id, scope))


def _rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Question]:
    return [Question(**row._mapping) for row in connection.execute(query)]
