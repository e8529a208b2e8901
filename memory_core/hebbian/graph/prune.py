"""Removes what has faded. Weights fade as they are read, so pruning twice changes nothing."""

import math
from collections import Counter

from memory_core.hebbian import plasticity
from memory_core.hebbian.plasticity import DAY
from memory_core.hebbian.results import Pruned
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, neighbours, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Meaning, Neuron, Session, Synapse, Trigger

# Low, since files that went together twice often do so again years later.
DEAD = 0.01
# Enough to lose a synapse that fired only once.
WEAK = 0.15
_SILENT = 0.01
_HABIT = 3
# A file with no synapse is still found by its words and its path.
_FILE_KEPT = 700 * DAY
_SESSIONS_KEPT = 90 * DAY


def prune(connection: Connection, graph: Graph, now: float) -> Pruned:
    # No synapse starts below the first weight, so none can be weak any sooner.
    periods = math.log(WEAK / plasticity.FIRST_WEIGHT, plasticity.WEIGHT_KEPT)
    since = now - periods * plasticity.WEIGHT_PERIOD
    synapses = [s for s in neighbours.idle_synapses(connection, graph.id, since) if _faded(s, now)]
    rows.remove(connection, Synapse, graph.id, synapses)
    lost = Counter(synapse.source for synapse in synapses)
    ends = rows.by_id(connection, Neuron, graph.id, lost).values()
    for neuron in ends:
        neuron.degree -= lost[neuron.id]
    rows.save(connection, Neuron, graph.id, ends)

    alone = neighbours.unconnected(connection, graph.id)
    neurons = [one for one in alone if one.fired_at < since and _forgotten(one, now)]
    _remove(connection, graph, neurons)
    over = neighbours.idle_sessions(connection, graph.id, now - _SESSIONS_KEPT)
    rows.remove(connection, Session, graph.id, over)
    graph.pruned_at = max(graph.pruned_at, now)
    graphs.save(connection, graph)
    return Pruned(neurons=len(neurons), synapses=len(synapses) // 2)


def _faded(synapse: Synapse, now: float) -> bool:
    weight = plasticity.faded_weight(synapse.weight, now - synapse.fired_at)
    return weight < (WEAK if synapse.firings == 1 else DEAD)


def _forgotten(neuron: Neuron, now: float) -> bool:
    idle = now - neuron.fired_at
    if neuron.kind == "file" and not neuron.gone and idle < _FILE_KEPT:
        return False
    silent = plasticity.activation(idle) < _SILENT
    return silent and neuron.kind != "tool" and (neuron.accesses < _HABIT or neuron.gone)


def _remove(connection: Connection, graph: Graph, neurons: list[Neuron]) -> None:
    ids = [neuron.id for neuron in neurons]
    links = list(neighbours.linked_to(connection, graph.id, ids))
    triggers = rows.by_id(connection, Trigger, graph.id, {link.source for link in links})
    for link in links:
        triggers[link.source].targets -= 1
        triggers[link.source].paths -= link.in_path
    rows.save(connection, Trigger, graph.id, [one for one in triggers.values() if one.targets])
    rows.remove(connection, Trigger, graph.id, [t for t in triggers.values() if not t.targets])
    rows.remove(connection, Link, graph.id, links)
    meanings = rows.by_id(connection, Meaning, graph.id, ids)
    rows.remove(connection, Meaning, graph.id, meanings.values())
    rows.remove(connection, Neuron, graph.id, neurons)
    graph.files -= sum(neuron.kind == "file" for neuron in neurons)
    graph.words -= sum(neuron.words for neuron in neurons)
