"""Which memory gave way to which. One that is outdated, with no successor, points at itself."""

from collections import defaultdict
from itertools import takewhile

from sqlalchemy import func, select

from memory_core.store.database import Connection
from memory_core.store.tables import audit, memories

# Logged, right after a `forget`, for each memory that the forgotten one had replaced.
UNCOVER = "uncover"


def predecessors(connection: Connection, workspace_id: int) -> dict[int, list[int]]:
    """By successor, the memories that it replaced, forgotten ones too, oldest first."""
    query = select(memories.c.id, memories.c.replaced_by).where(
        memories.c.workspace_id == workspace_id,
        memories.c.replaced_by > 0,
        memories.c.replaced_by != memories.c.id,
    )
    found: dict[int, list[int]] = defaultdict(list)
    for memory_id, successor in sorted(map(tuple, connection.execute(query))):
        found[successor].append(memory_id)
    return dict(found)


def outdated(connection: Connection, workspace_id: int) -> set[int]:
    query = select(memories.c.id).filter_by(workspace_id=workspace_id, replaced_by=memories.c.id)
    return set(connection.scalars(query))


def uncovered_by(connection: Connection, workspace_id: int, memory_id: int) -> list[int]:
    """The memories that took this one's place when it was last forgotten.

    A workspace's writers take turns, so the lines that one write logs are consecutive.
    """
    last = select(func.max(audit.c.id)).filter_by(
        workspace_id=workspace_id, memory_id=memory_id, action="forget"
    )
    if (start := connection.scalar(last)) is None:
        return []
    query = select(audit.c.action, audit.c.memory_id).filter_by(workspace_id=workspace_id)
    with connection.execute(query.where(audit.c.id > start).order_by(audit.c.id)) as lines:
        return [line.memory_id for line in takewhile(lambda line: line.action == UNCOVER, lines)]
