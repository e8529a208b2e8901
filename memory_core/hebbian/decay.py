"""Decay and pruning of a whole workspace's graphs, by `serve` or on request."""

from datetime import datetime

from memory_core.context import Context
from memory_core.hebbian.graph import prune
from memory_core.hebbian.graph.visible import looking
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.results import Pruned
from memory_core.store.graph import graphs
from memory_core.store.graph.graphs import Graph


def decay(ctx: Context, now: datetime, project: str = "") -> Pruned:
    """Prune the graphs that the viewer may see, one a transaction."""
    ctx.db.retry_conflicts(fixes.refresh, ctx)
    with looking(ctx) as seen:
        visible = seen.of(project)
    done = [ctx.db.retry_conflicts(_prune, ctx, graph, now) for graph in visible]
    return Pruned(
        neurons=sum(one.neurons for one in done), synapses=sum(one.synapses for one in done)
    )


def _prune(ctx: Context, seen: Graph, now: datetime) -> Pruned:
    with ctx.write() as connection:
        graph = graphs.ensure(connection, ctx.workspace_id, seen.audience, seen.project)
        return prune.prune(connection, graph, now.timestamp())
