"""Reads a workspace's tables out, a row at a time, in an order that is alike on every database."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, and_, exists, func, select, union

from memory_core.access import Scope
from memory_core.store import tables as t
from memory_core.store.database import Connection
from memory_core.store.memory.index import EVERY
from memory_core.store.memory.memories import visible
from memory_core.store.privacy import find

Query = Select[*tuple[Any, ...]]

# The column by which the rows of a table that names no workspace belong to one.
_OWNERS = {"graph_id": t.graphs, "fix_id": t.fixes, "channel_id": t.channels, "actor_id": t.actors}
# Where the key won't do: a lesson gets a new id with each vector, and a session's is its actor's.
_ORDERS = {
    "lessons": ("at", "memory_id", "id"),
    "sessions": ("graph_id", "name", "actor_id", "started_at"),
}
_ONLY: dict[str, ColumnElement[bool]] = {
    "tombstones": t.tombstones.c.memory_id != EVERY,
    "synapses": t.synapses.c.source < t.synapses.c.target,
}


def rows(connection: Connection, workspace_id: int, name: str) -> Iterator[dict[str, Any]]:
    """All of a table. The connection can run nothing else until the last has been read."""
    query = _all(t.metadata.tables[name], workspace_id)
    return _streamed(connection, query.where(_ONLY[name]) if name in _ONLY else query)


def rows_in_scope(
    connection: Connection, workspace_id: int, name: str, scope: Scope
) -> Iterator[dict[str, Any]]:
    """Those that belong to a memory which can be opened within `scope`."""
    table, shown = t.metadata.tables[name], _shown(workspace_id, scope)
    inside = find.inside(t.memories, scope)
    # The spans of a shared copy tell where it came from.
    in_channel = t.memories.c.channel_id != 0
    query = _all(table, workspace_id)
    match name:
        case "channels":
            query = query.where(table.c.id.in_(select(t.memories.c.channel_id).where(shown)))
        case "actors":
            named = union(
                select(t.memories.c.actor_id).where(shown, inside),
                select(t.memories.c.editor_id).where(shown, inside),
                select(t.versions.c.editor_id).where(_of(t.versions), shown, inside),
                select(t.sources.c.actor_id).where(_of(t.sources), shown, inside),
                select(t.spans.c.actor_id).where(_of(t.spans), shown, inside, in_channel),
            ).subquery()
            query = query.join(named, named.c.actor_id == table.c.id)
        case "threads":
            # A thread's own times would tell of talk that is not in scope.
            at = t.memories.c.created_at
            names = [table.c[one] for one in ("id", "channel_id", "external_id", "kind")]
            query = select(*names, func.min(at).label("started_at"), func.max(at).label("last_at"))
            query = query.where(t.memories.c.thread_id == table.c.id, shown)
            query = query.group_by(*names).order_by(table.c.id)
        case "memories":
            query = query.where(shown)
        case "versions":
            query = query.add_columns(t.memories.c.channel_id).where(_of(table), shown)
        case "spans":
            query = query.where(_of(table), shown, inside, in_channel)
        case _:
            query = query.where(_of(table), shown, inside)
    return _streamed(connection, query)


def _shown(workspace_id: int, scope: Scope) -> ColumnElement[bool]:
    """A proposal to change a forgotten memory is a copy of it."""
    amended = t.memories.alias("amended")
    of_forgotten = exists().where(
        amended.c.workspace_id == workspace_id,
        amended.c.id == t.memories.c.amends,
        amended.c.forgotten_at.is_not(None),
    )
    return and_(visible(workspace_id, scope), t.memories.c.forgotten_at.is_(None), ~of_forgotten)


def _of(table: Table) -> ColumnElement[bool]:
    same = table.c.workspace_id == t.memories.c.workspace_id
    return and_(same, table.c.memory_id == t.memories.c.id)


def _all(table: Table, workspace_id: int) -> Query:
    """A row with a `thread_id` gains that thread's name, and its channel if it has none itself."""
    query: Query = select(table)
    if "thread_id" in table.c:
        query = query.outerjoin(t.threads, t.threads.c.id == table.c.thread_id)
        query = query.add_columns(t.threads.c.external_id.label("thread"))
    if table is t.offers:
        query = query.add_columns(t.threads.c.channel_id)
    if "workspace_id" in table.c:
        query = query.where(table.c.workspace_id == workspace_id)
    else:
        name, owner = next(pair for pair in _OWNERS.items() if pair[0] in table.c)
        owned = select(owner.c.id).filter_by(workspace_id=workspace_id)
        query = query.where(table.c[name].in_(owned))
    order = _ORDERS.get(table.name, table.primary_key.columns.keys())
    return query.order_by(*(table.c[name] for name in order))


def _streamed(connection: Connection, query: Query) -> Iterator[dict[str, Any]]:
    with connection.execute(query.execution_options(yield_per=100)) as result:
        names = [str(name) for name in result.keys()]  # noqa: SIM118
        for row in result:
            yield dict(zip(names, row, strict=True))
