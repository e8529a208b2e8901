"""Write-back cache of graph rows: read as they are needed, and written in one go."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from memory_core.hebbian.graph import keys
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Neuron, Session, Single, Synapse, Trigger

Pair = tuple[int, int]


class WriteBuffer:
    def __init__(self, graph: Graph, connection: Connection | None) -> None:
        """With no connection the graph starts empty, and is held whole."""
        self.graph, self._connection = graph, connection
        self.neurons: dict[int, Neuron] = {}
        self.sessions: dict[int, Session] = {}
        self._triggers: dict[int, Trigger] = {}
        self._links: dict[Pair, Link] = {}
        # One direction of each, from the lower number.
        self._synapses: dict[Pair, Synapse] = {}

    def load_neurons(self, ids: Iterable[int]) -> None:
        self._load(Neuron, self.neurons, ids)

    def load_session(self, session_id: int) -> Session | None:
        self._load(Session, self.sessions, [session_id])
        return self.sessions.get(session_id)

    def load_synapses(self, some: Collection[int], others: Collection[int]) -> None:
        if self._connection:
            for row in rows.between(self._connection, Synapse, self.graph.id, some, others):
                one = row if row.source < row.target else _mirrored(row)
                self._synapses.setdefault((one.source, one.target), one)

    def synapse(self, one: Neuron, other: Neuron) -> Synapse:
        """A loaded synapse, or a new one."""
        pair = (one.id, other.id) if one.id < other.id else (other.id, one.id)
        if pair not in self._synapses:
            self._synapses[pair] = Synapse(*pair, keys.kind_of(pair[1]))
            one.degree += 1
            other.degree += 1
        return self._synapses[pair]

    def triggers(self, ids: Sequence[int]) -> list[Trigger]:
        self._load(Trigger, self._triggers, ids)
        self._triggers |= {n: Trigger(n) for n in ids if n not in self._triggers}
        return [self._triggers[n] for n in ids]

    def links(self, pairs: Sequence[Pair]) -> list[Link]:
        """The links from these triggers to these neurons, made if need be."""
        missing = {pair for pair in pairs if pair not in self._links}
        if missing and self._connection:
            sources, targets = map(set, zip(*missing, strict=True))
            found = rows.between(self._connection, Link, self.graph.id, sources, targets)
            self._links |= {
                pair: row for row in found if (pair := (row.source, row.target)) in missing
            }
        new = [pair for pair in missing if pair not in self._links]
        for pair, trigger in zip(new, self.triggers([source for source, _ in new]), strict=True):
            self._links[pair] = Link(*pair)
            trigger.targets += 1
        return [self._links[pair] for pair in pairs]

    def write(self, connection: Connection) -> None:
        graph_id = self.graph.id
        rows.save(connection, Neuron, graph_id, self.neurons.values())
        rows.save(connection, Synapse, graph_id, self._both_ways())
        rows.save(connection, Trigger, graph_id, self._triggers.values())
        rows.save(connection, Link, graph_id, (self._links[pair] for pair in sorted(self._links)))
        rows.save(connection, Session, graph_id, self.sessions.values())
        graphs.save(connection, self.graph)

    def _both_ways(self) -> Iterator[Synapse]:
        """In the order of the table's key, which is much the fastest for a whole graph."""
        for source, target in sorted([*self._synapses, *((b, a) for a, b in self._synapses)]):
            stored = self._synapses[min(source, target), max(source, target)]
            yield stored if source < target else _mirrored(stored)

    def _load(self, shape: type[Single], held: dict[int, Single], ids: Iterable[int]) -> None:
        if self._connection:
            missing = {number for number in ids if number not in held}
            held |= rows.by_id(self._connection, shape, self.graph.id, missing)


def _mirrored(synapse: Synapse) -> Synapse:
    source, target = synapse.target, synapse.source
    return replace(synapse, source=source, target=target, kind=keys.kind_of(target))
