"""The graphs that a viewer may read, and which of them a question is about."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memory_core.access import Scope
from memory_core.context import Context
from memory_core.hebbian.graph import keys, rebuild
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Session


@dataclass(frozen=True, slots=True)
class VisibleGraphs:
    connection: Connection
    scope: Scope
    graphs: list[Graph]

    def of(self, project: str) -> list[Graph]:
        """A project's graphs and those of no project; with no project, all of them."""
        return [graph for graph in self.graphs if not project or graph.project in (project, "")]


@contextmanager
def looking(ctx: Context) -> Iterator[VisibleGraphs]:
    """A graph that awaits a rebuild gets it first, or is left out until it has had it."""
    for last_try in (ctx.db.writing, True):
        with ctx.read() as connection:
            scope, every = ctx.scope(connection), graphs.every(connection, ctx.workspace_id)
            waiting = rebuild.unsound(ctx, connection, every)
            if last_try or not waiting:
                sound = [g for g in every if g not in waiting and scope.covers(g.audience)]
                yield VisibleGraphs(connection, scope, sound)
                return
        with ctx.db.outside_unit():
            rebuild.attend(ctx)


def session(ctx: Context, seen: VisibleGraphs, graph: Graph, name: str) -> Session | None:
    """The viewer's own work session of that name, as one graph knows it."""
    actor_id = name and ctx.known_actor(seen.connection)
    if not actor_id:
        return None
    number = keys.session(name, actor_id)
    return rows.by_id(seen.connection, Session, graph.id, [number]).get(number)
