"""The event log: appends each event for the graph of its audience, and removes events."""

from collections.abc import Collection, Sequence
from functools import partial

from memory_core.context import Context
from memory_core.hebbian.graph import apply, file_vectors, keys, rebuild, renames, sessions
from memory_core.hebbian.graph.revise import revise
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import events, fixes, graphs
from memory_core.store.graph.events import Event
from memory_core.store.graph.graphs import Graph

# Stands for the id of an event that has just been stored.
_NEWEST = 2**63


def log(ctx: Context, connection: Connection, event: Event, *, label: str = "") -> None:
    """Store an event and learn from it. `label` is its project's name for people."""
    log_all(ctx, connection, [event], label=label)


def log_all(ctx: Context, connection: Connection, new: Sequence[Event], *, label: str = "") -> None:
    """A row that several of them change is read and written once."""
    events.add(connection, ctx.workspace_id, new)
    audiences = {n: directory.audience_of(connection, n) for n in {one.channel_id for one in new}}
    buffers: dict[tuple[int, str], WriteBuffer] = {}
    late = []
    for event in new:
        if (key := (audiences[event.channel_id], event.project)) not in buffers:
            graph = graphs.ensure(connection, ctx.workspace_id, *key)
            buffers[key] = WriteBuffer(graph, connection)
        buffer = buffers[key]
        _admit(buffer.graph, event, label)
        if not buffer.graph.has_learned((event.at, _NEWEST)):
            continue
        if event.memory_id and event.context and sessions.has_gone_on(buffer, event):
            # It must be learned in its place, where its deletion will look for what it taught.
            late.append(event.memory_id)
        else:
            apply.learn(buffer, event)
    for buffer in buffers.values():
        buffer.write(connection)
    placed = [events.of_memory(connection, ctx.workspace_id, one)[-1] for one in late]
    _revise(ctx, connection, [], placed)


def log_moves(ctx: Context, connection: Connection, moves: Sequence[Event]) -> None:
    """Store the renames and deletions that one project has just had in one channel."""
    if not moves:
        return
    events.add(connection, ctx.workspace_id, moves)
    home = _graph_for(ctx, connection, moves[0], "")
    graphs.save(connection, home)
    for graph in graphs.every(connection, ctx.workspace_id):
        # A file is renamed for its private readers too.
        hears = graph.project == home.project and home.audience in (0, graph.audience)
        if hears and not graph.is_clearing:
            buffer = WriteBuffer(graph, connection)
            for move in moves:
                renames.carry_out(buffer, move.items)
            _write(connection, buffer)


def log_past(
    ctx: Context, connection: Connection, past: Sequence[Event], *, label: str = ""
) -> None:
    """Store events of one project and channel that bear on what came before or after them."""
    if past:
        events.add(connection, ctx.workspace_id, past)
        graphs.save(connection, _graph_for(ctx, connection, past[0], label))
        moves = any(event.verb == "move" for event in past)
        for graph in graphs.every(connection, ctx.workspace_id):
            if graph.project == past[0].project and (moves or past[0].channel_id in graph.channels):
                _expire(ctx, connection, graph)


def replace(
    ctx: Context,
    connection: Connection,
    old: Sequence[Event],
    new: Sequence[Event],
    *,
    forgotten: bool,
) -> None:
    """Change what one memory's words teach. While it is `forgotten`, no graph has learned that."""
    if not (old or forgotten):
        log_all(ctx, connection, new)
        return
    events.remove(connection, old)
    events.add(connection, ctx.workspace_id, new)
    for event in new:
        graphs.save(connection, _graph_for(ctx, connection, event, ""))
    if not forgotten:
        logged = events.of_memory(connection, ctx.workspace_id, old[0].memory_id or 0)
        _revise(ctx, connection, old, logged[len(logged) - len(new) :])


def follow_forgetting(
    ctx: Context, connection: Connection, memory_id: int, *, forgotten: bool
) -> None:
    """Once a memory has been forgotten, or restored.

    That it was opened stays, since a hidden memory is left out wherever a graph is read.
    """
    own = [one for one in events.of_memory(connection, ctx.workspace_id, memory_id) if one.context]
    _revise(ctx, connection, *((own, []) if forgotten else ([], own)))


def purge(ctx: Context, connection: Connection, memory_ids: Sequence[int]) -> None:
    """Remove all that these memories taught, before they are deleted."""
    logged = events.of_memories(connection, ctx.workspace_id, memory_ids)
    events.remove(connection, [event for event, _ in logged])
    _revise(ctx, connection, [event for event, stands in logged if stands and event.context], [])
    opened = [event for event, _ in logged if not event.context]
    for graph in graphs.every(connection, ctx.workspace_id) if opened else ():
        ids = {keys.neuron("memory", str(one.memory_id)) for one in opened if graph.holds(one)}
        if ids and not graph.is_clearing:
            buffer = WriteBuffer(graph, connection)
            buffer.load_neurons(ids)
            for number in ids & buffer.neurons.keys():
                buffer.drop_neuron(buffer.neurons[number])
            buffer.write(connection)


def erase(ctx: Context, connection: Connection, doomed: Sequence[Event]) -> None:
    """Remove any events, at the price of a rebuild."""
    events.remove(connection, doomed)
    reconsider_places(ctx, connection, {(event.project, event.channel_id) for event in doomed})


def reconsider_places(
    ctx: Context, connection: Connection, places: Collection[tuple[str, int]]
) -> None:
    """Have the graphs of these projects and channels rebuilt, once this write has committed."""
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


def _revise(
    ctx: Context, connection: Connection, gone: Sequence[Event], come: Sequence[Event]
) -> None:
    every = graphs.every(connection, ctx.workspace_id) if gone or come else []
    for graph in every:
        lost, won = ([one for one in side if graph.holds(one)] for side in (gone, come))
        if graph.is_clearing or not (lost or won):
            continue
        # Just after a channel's privacy has changed, either of two graphs may have its event.
        in_doubt = any(g.holds(one) for g in every if g is not graph for one in (*lost, *won))
        buffer = WriteBuffer(graph, connection)
        if not in_doubt and revise(ctx, connection, buffer, lost, won):
            _write(connection, buffer)
        else:
            _expire(ctx, connection, graph)


def _write(connection: Connection, buffer: WriteBuffer) -> None:
    buffer.write(connection)
    if file_vectors.drop_outdated(connection, buffer.graph, buffer.neurons_read):
        graphs.save(connection, buffer.graph)


def _graph_for(ctx: Context, connection: Connection, event: Event, label: str) -> Graph:
    audience = directory.audience_of(connection, event.channel_id)
    graph = graphs.ensure(connection, ctx.workspace_id, audience, event.project)
    _admit(graph, event, label)
    return graph


def _admit(graph: Graph, event: Event, label: str) -> None:
    graph.channels = sorted({*graph.channels, event.channel_id})
    graph.label = graph.label or label


def _expire(ctx: Context, connection: Connection, graph: Graph) -> None:
    graph.expire()
    graphs.save(connection, graph)
    ctx.db.after_commit(partial(rebuild.attend, ctx))
