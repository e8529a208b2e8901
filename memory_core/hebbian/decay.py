"""Decay and pruning of a workspace's graphs and its log, by `serve` or on request."""

from datetime import datetime

from memory_core.context import Context
from memory_core.hebbian.graph import fold, prune
from memory_core.hebbian.graph.visible import looking
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.results import Pruned


def decay(ctx: Context, now: datetime, project: str = "") -> Pruned:
    """Prune the graphs that the viewer may see, and fold their projects' old events."""
    ctx.db.retry_conflicts(fixes.refresh, ctx)
    with looking(ctx) as seen:
        visible = seen.of(project)
    done = [prune.prune(ctx, graph, now.timestamp()) for graph in visible]
    for key in sorted({graph.project for graph in visible}):
        fold.fold(ctx, key)
    return Pruned(
        neurons=sum(one.neurons for one in done), synapses=sum(one.synapses for one in done)
    )
