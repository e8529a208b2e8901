"""Removes what has faded. Weights fade as they are read, so pruning twice changes nothing."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from memory_core.context import Context
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import DAY
from memory_core.hebbian.results import Pruned
from memory_core.store.batches import batches
from memory_core.store.graph import graphs, neighbours
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Neuron, Session, Synapse

T = TypeVar("T")

# Low, since files that went together twice often do so again years later.
DEAD = 0.01
# Enough to lose a synapse that fired only once.
WEAK = 0.15
_SILENT = 0.01
_HABIT = 3
# A file with no synapse is still found by its words and its path.
_FILE_KEPT = 700 * DAY
_SESSIONS_KEPT = 90 * DAY
_AT_ONCE = 500


def prune(ctx: Context, graph: Graph, now: float) -> Pruned:
    """Rows are looked for with no lock held, and then removed a few at a time if they still fit."""
    # No synapse starts below the first weight, so none can be weak any sooner.
    periods = math.log(WEAK / plasticity.FIRST_WEIGHT, plasticity.WEIGHT_KEPT)
    since = now - periods * plasticity.WEIGHT_PERIOD

    def is_dead(neuron: Neuron) -> bool:
        return not neuron.degree and neuron.fired_at < since and _forgotten(neuron, now)

    def drop_synapses(buffer: WriteBuffer, some: Sequence[Synapse]) -> int:
        for source, own in groupby(some, key=lambda one: one.source):
            buffer.load_synapses([source], [one.target for one in own])
        faded = [one for one in buffer.held_synapses.values() if _faded(one, now)]
        buffer.load_neurons(end for one in faded for end in (one.source, one.target))
        for synapse in faded:
            buffer.drop_synapse(synapse)
        return len(faded)

    def drop_neurons(buffer: WriteBuffer, some: Sequence[Neuron]) -> int:
        buffer.load_neurons(one.id for one in some)
        dead = [*filter(is_dead, buffer.neurons.values())]
        for neuron in dead:
            buffer.drop_neuron(neuron)
        return len(dead)

    def drop_sessions(buffer: WriteBuffer, some: Sequence[Session]) -> int:
        over = [one for one in some if buffer.load_session(one.id) == one]
        for session in over:
            del buffer.sessions[session.id]
        return len(over)

    with ctx.read() as connection:
        idle = neighbours.idle_synapses(connection, graph.id, since)
        faded = [one for one in idle if _faded(one, now)]
    synapses = _in_turns(ctx, graph, now, drop_synapses, faded)
    with ctx.read() as connection:
        dead = [*filter(is_dead, neighbours.unconnected(connection, graph.id))]
        old = neighbours.idle_sessions(connection, graph.id, now - _SESSIONS_KEPT)
    # No pause ends a thread, so its session goes only with its messages.
    over = [one for one in old if one.id != keys.session(one.name, 0)]
    _in_turns(ctx, graph, now, drop_sessions, over)
    return Pruned(neurons=_in_turns(ctx, graph, now, drop_neurons, dead), synapses=synapses)


def _in_turns(
    ctx: Context,
    seen: Graph,
    now: float,
    drop: Callable[[WriteBuffer, Sequence[T]], int],
    found: Sequence[T],
) -> int:
    def turn(some: Sequence[T]) -> int:
        with ctx.write() as connection:
            graph = graphs.by_id(connection, ctx.workspace_id, seen.id)
            if graph is None or graph.stale:
                return 0
            buffer, graph.pruned_at = WriteBuffer(graph, connection), max(graph.pruned_at, now)
            dropped = drop(buffer, some)
            buffer.write(connection)
            return dropped

    count = 0
    for some in batches(found, _AT_ONCE):
        count += ctx.db.retry_conflicts(turn, some)
        ctx.db.give_way()
    return count


def _faded(synapse: Synapse, now: float) -> bool:
    weight = plasticity.faded_weight(synapse.weight, now - synapse.fired_at)
    return weight < (WEAK if synapse.firings == 1 else DEAD)


def _forgotten(neuron: Neuron, now: float) -> bool:
    idle = now - neuron.fired_at
    if neuron.kind == "file" and not neuron.gone and idle < _FILE_KEPT:
        return False
    silent = plasticity.activation(idle) < _SILENT
    return silent and neuron.kind != "tool" and (neuron.accesses < _HABIT or neuron.gone)
