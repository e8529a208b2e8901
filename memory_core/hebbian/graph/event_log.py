"""The event log: appends each event for the graph of its audience, and removes events."""

from collections.abc import Collection, Sequence
from functools import partial

from memory_core.context import Context
from memory_core.hebbian.graph import apply, rebuild
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import events, fixes, graphs
from memory_core.store.graph.events import Event
from memory_core.store.graph.graphs import Graph


def log(ctx: Context, connection: Connection, event: Event, *, label: str = "") -> None:
    """Store an event and learn from it. `label` is its project's name for people."""
    log_all(ctx, connection, [event], label=label)


def log_all(ctx: Context, connection: Connection, new: Sequence[Event], *, label: str = "") -> None:
    """A row that several of them change is read and written once."""
    events.add(connection, ctx.workspace_id, new)
    audiences = {n: directory.audience_of(connection, n) for n in {one.channel_id for one in new}}
    buffers: dict[tuple[int, str], WriteBuffer] = {}
    for event in new:
        if (key := (audiences[event.channel_id], event.project)) not in buffers:
            buffers[key] = WriteBuffer(
                graphs.ensure(connection, ctx.workspace_id, *key), connection
            )
        _admit(buffers[key].graph, event, label)
        apply.learn(buffers[key], event)
    for buffer in buffers.values():
        buffer.write(connection)


def log_past(
    ctx: Context, connection: Connection, past: Sequence[Event], *, label: str = ""
) -> None:
    """Store events of one project and channel that bear on what came before or after them."""
    if past:
        events.add(connection, ctx.workspace_id, past)
        graphs.save(connection, _graph_for(ctx, connection, past[0], label))
        moves = any(event.verb == "move" for event in past)
        # A file is renamed for its private readers too.
        for graph in graphs.every(connection, ctx.workspace_id):
            if graph.project == past[0].project and (moves or past[0].channel_id in graph.channels):
                _expire(ctx, connection, graph)


def erase(ctx: Context, connection: Connection, doomed: Sequence[Event]) -> None:
    events.remove(connection, doomed)
    reconsider(ctx, connection, doomed)


def reconsider(ctx: Context, connection: Connection, changed: Collection[Event]) -> None:
    """Have the graphs that these events are in rebuilt, as soon as this write has committed."""
    reconsider_places(ctx, connection, {(event.project, event.channel_id) for event in changed})


def reconsider_places(
    ctx: Context, connection: Connection, places: Collection[tuple[str, int]]
) -> None:
    """Likewise, given the project and channel of each event."""
    for graph in graphs.every(connection, ctx.workspace_id) if places else ():
        if any((graph.project, channel_id) in places for channel_id in graph.channels):
            _expire(ctx, connection, graph)


def reconsider_all(ctx: Context, connection: Connection) -> None:
    for graph in graphs.every(connection, ctx.workspace_id):
        _expire(ctx, connection, graph)


def hand_over(ctx: Context, connection: Connection, old: str, new: str, label: str) -> None:
    """Make all that was learned of one project another's."""
    events.change_project(connection, ctx.workspace_id, old, new)
    fixes.change_project(connection, ctx.workspace_id, old, new)
    for graph in graphs.every(connection, ctx.workspace_id):
        if graph.project == old:
            heir = graphs.ensure(connection, ctx.workspace_id, graph.audience, new)
            heir.channels, heir.label = sorted({*heir.channels, *graph.channels}), label
            graph.channels = []
            _expire(ctx, connection, heir)
            _expire(ctx, connection, graph)


def _graph_for(ctx: Context, connection: Connection, event: Event, label: str) -> Graph:
    audience = directory.audience_of(connection, event.channel_id)
    graph = graphs.ensure(connection, ctx.workspace_id, audience, event.project)
    _admit(graph, event, label)
    return graph


def _admit(graph: Graph, event: Event, label: str) -> None:
    graph.channels = sorted({*graph.channels, event.channel_id})
    graph.label = graph.label or label


def _expire(ctx: Context, connection: Connection, graph: Graph) -> None:
    graph.expired += 1
    graphs.save(connection, graph)
    ctx.db.after_commit(partial(rebuild.settle, ctx))
