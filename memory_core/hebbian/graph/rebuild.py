"""Makes a graph anew from the log: after an erasure, a rollback or a change of privacy.

It goes in short transactions, which first clear the old rows and then learn the events in order.
The graph records how far it has come, so any process can go on with it. Until the end, nobody
reads it.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from weakref import WeakSet

from memory_core.context import Context
from memory_core.hebbian.graph import apply, file_vectors, prune, renames
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.chat import directory
from memory_core.store.database import Connection, Database
from memory_core.store.graph import events, graphs, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Neuron, Session, Synapse, Trigger

_STEP_SECONDS = 0.15
_PAGE, _ROWS_A_STEP = 100, 10_000
_START = datetime(1000, 1, 1, tzinfo=UTC)
# A log this short is replayed in about a second, which is better than going without its graph.
_SHORT = 300

# The databases whose stale graphs a thread of this process rebuilds, so that no request has to.
in_background: WeakSet[Database] = WeakSet()


def settle(ctx: Context, stop: Callable[[], bool] = lambda: False) -> None:
    """Rebuild every graph of the workspace that may not be read as it is."""
    while not stop() and (due := _due(ctx)):
        _finish(ctx, due[0], stop)


def attend(ctx: Context) -> None:
    """`settle`, for someone who is waiting: a long rebuild is left to the background, if any."""
    if ctx.db not in in_background:
        settle(ctx)
        return
    for graph in _due(ctx):
        with ctx.read() as connection:
            is_long = events.time_back(connection, ctx.workspace_id, graph.project, _SHORT)
        if not is_long:
            _finish(ctx, graph, lambda: False)


def clear(ctx: Context) -> None:
    """Delete the rows of every stale graph now, since they may hold words that were erased."""
    for graph in _due(ctx):
        while graph.is_clearing:
            graph = _step(ctx, graph)


def _audiences(ctx: Context, connection: Connection) -> Mapping[int, int]:
    """Each channel's audience as it is now."""
    known = directory.all_channels(connection, ctx.workspace_id)
    return {0: 0} | {channel.id: channel.audience for channel in known}


def unsound(ctx: Context, connection: Connection, among: Sequence[Graph]) -> list[Graph]:
    """Those that await a rebuild, or hold a channel whose privacy has changed."""
    strays = _strays(ctx, connection, among)
    return [graph for graph in among if graph.stale or graph in strays]


def _due(ctx: Context) -> list[Graph]:
    with ctx.read() as connection:
        every = graphs.every(connection, ctx.workspace_id)
        strays = _strays(ctx, connection, every)
    every = ctx.db.retry_conflicts(_regroup, ctx) if strays else every
    return [graph for graph in every if graph.stale]


def _strays(ctx: Context, connection: Connection, among: Sequence[Graph]) -> list[Graph]:
    now = _audiences(ctx, connection) if any(any(graph.channels) for graph in among) else {0: 0}
    return [g for g in among if any(now[channel] != g.audience for channel in g.channels)]


def _regroup(ctx: Context) -> list[Graph]:
    """Hand each channel's events to the graph of its present audience; return all the graphs."""
    with ctx.write() as connection:
        every = graphs.every(connection, ctx.workspace_id)
        now = _audiences(ctx, connection)
        strays = [(g, n) for g in every for n in g.channels if now[n] != g.audience]
        for old, channel_id in strays:
            for audience in (old.audience, now[channel_id]):
                graph = graphs.ensure(connection, ctx.workspace_id, audience, old.project)
                arriving = {channel_id} if audience == now[channel_id] else set()
                graph.channels = sorted(set(graph.channels) - {channel_id} | arriving)
                graph.label = graph.label or old.label
                graph.expire()
                graphs.save(connection, graph)
        return graphs.every(connection, ctx.workspace_id)


def _finish(ctx: Context, graph: Graph, stop: Callable[[], bool]) -> None:
    while graph.stale and not stop():
        graph = _step(ctx, graph)
    if graph.pruned_at and not graph.stale:
        prune.prune(ctx, graph, graph.pruned_at)
    ctx.db.scrub()


def _step(ctx: Context, seen: Graph) -> Graph:
    """Return the graph as one more transaction leaves it."""

    def step() -> Graph:
        with ctx.write() as connection:
            graph = graphs.by_id(connection, ctx.workspace_id, seen.id)
            if graph is None:
                # An erasure has left nothing of its project.
                return Graph(seen.id, seen.audience, seen.project)
            if graph.is_clearing:
                _clear_some(connection, graph)
            if graph.stale and not graph.is_clearing:
                _learn_some(ctx, connection, graph)
            return graph

    graph = ctx.db.retry_conflicts(step)
    if graph.stale:
        ctx.db.give_way()
    return graph


def _clear_some(connection: Connection, graph: Graph) -> None:
    left = _ROWS_A_STEP
    for shape in (Neuron, Session, Synapse, Trigger, Link):
        if not (left := left - rows.clear(connection, shape, graph.id, left)):
            return
    graph.tick = graph.files = graph.suggested = graph.taken = 0
    graph.words, graph.replayed_at, graph.replayed_id = 0.0, _START, 0


def _learn_some(ctx: Context, connection: Connection, graph: Graph) -> None:
    moves = renames.heard_in(ctx, connection, graph.project, graph.channels)
    final, heard = renames.final_names(moves), {move.id for move in moves}
    buffer, until = WriteBuffer(graph, connection), time.monotonic() + _STEP_SECONDS
    assert graph.replayed_at is not None
    since = (graph.replayed_at, graph.replayed_id)
    for event, stands in events.onward(connection, ctx.workspace_id, graph.project, since, _PAGE):
        if stands and (event.channel_id in graph.channels or event.id in heard):
            apply.learn(buffer, renames.followed(event, final))
        graph.replayed_at, graph.replayed_id = event.moment
        if time.monotonic() > until:
            buffer.write(connection)
            return
    buffer.write(connection)
    graph.rebuilt, graph.replayed_at, graph.replayed_id = graph.expired, None, 0
    graph.label *= rows.any_in(connection, Neuron, graph.id)
    file_vectors.drop_outdated(connection, graph)
    graphs.save(connection, graph)
