"""Write-back cache of graph rows: read as they are needed, and written in one go if changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from memory_core.hebbian.graph import keys
from memory_core.store.database import Connection
from memory_core.store.graph import graphs, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Meaning, Neuron, Session, Single, Synapse, Trigger

Pair = tuple[int, int]


class WriteBuffer:
    def __init__(self, graph: Graph, connection: Connection | None) -> None:
        """With no connection the graph starts empty, and is held whole."""
        self.graph, self._connection = graph, connection
        self.neurons: dict[int, Neuron] = {}
        self.sessions: dict[int, Session] = {}
        self.held_triggers: dict[int, Trigger] = {}
        self.held_links: dict[Pair, Link] = {}
        # One direction of each, from the lower number.
        self.held_synapses: dict[Pair, Synapse] = {}
        # The values that each row was read with, by its shape and key. None if there was no row.
        self._read: dict[type, dict[Any, tuple[Any, ...] | None]] = defaultdict(dict)

    @property
    def is_stored(self) -> bool:
        return self._connection is not None

    @property
    def neurons_read(self) -> Collection[int]:
        return self._read[Neuron].keys()

    def advance(self) -> None:
        """One more work session has used a file."""
        self.graph.tick += 1

    def load_neurons(self, ids: Iterable[int]) -> None:
        self._load(Neuron, self.neurons, ids)

    def load_triggers(self, ids: Iterable[int]) -> None:
        self._load(Trigger, self.held_triggers, ids)

    def load_session(self, session_id: int) -> Session | None:
        self._load(Session, self.sessions, [session_id])
        return self.sessions.get(session_id)

    def load_synapses(self, some: Collection[int], others: Collection[int]) -> None:
        read = self._read[Synapse]
        pairs = [
            (one, other)
            for one, other in product(self._stored(some), self._stored(others))
            if one != other and ordered(one, other) not in read
        ]
        if pairs and self._connection:
            sources, targets = map(set, zip(*pairs, strict=True))
            self._hold(rows.between(self._connection, Synapse, self.graph.id, sources, targets))
            for pair in pairs:
                read.setdefault(ordered(*pair), None)

    def load_links(self, pairs: Collection[Pair]) -> None:
        read, stored = self._read[Link], self._stored({target for _, target in pairs})
        missing = {pair for pair in pairs if pair[1] in stored and pair not in read}
        if missing and self._connection:
            sources, targets = map(set, zip(*missing, strict=True))
            self._hold(rows.between(self._connection, Link, self.graph.id, sources, targets))
            read |= {pair: None for pair in missing if pair not in read}

    def synapse(self, one: Neuron, other: Neuron) -> Synapse:
        """A loaded synapse, or a new one."""
        pair = ordered(one.id, other.id)
        if pair not in self.held_synapses:
            self.held_synapses[pair] = Synapse(*pair, keys.kind_of(pair[1]))
            one.degree += 1
            other.degree += 1
        return self.held_synapses[pair]

    def triggers(self, ids: Sequence[int]) -> list[Trigger]:
        self.load_triggers(ids)
        self.held_triggers |= {n: Trigger(n) for n in ids if n not in self.held_triggers}
        return [self.held_triggers[n] for n in ids]

    def links(self, pairs: Sequence[Pair]) -> list[Link]:
        """The links from these triggers to these neurons, made if need be."""
        self.load_links(pairs)
        new = [*{pair for pair in pairs if pair not in self.held_links}]
        for pair, trigger in zip(new, self.triggers([source for source, _ in new]), strict=True):
            self.held_links[pair] = Link(*pair)
            trigger.targets += 1
        return [self.held_links[pair] for pair in pairs]

    def wiring(self, number: int) -> tuple[list[Synapse], list[Link]]:
        """All of a neuron's synapses, and the links to it. Their far ends are loaded too."""
        if self._connection and self._stored([number]):
            self._hold(rows.where(self._connection, Synapse, self.graph.id, source=[number]))
            self._hold(rows.where(self._connection, Link, self.graph.id, target=[number]))
        synapses = [one for pair, one in self.held_synapses.items() if number in pair]
        links = [one for one in self.held_links.values() if one.target == number]
        self.load_neurons(end for one in synapses for end in (one.source, one.target))
        self.load_triggers(one.source for one in links)
        return synapses, links

    def drop_synapse(self, synapse: Synapse) -> None:
        del self.held_synapses[synapse.source, synapse.target]
        for end in (synapse.source, synapse.target):
            self.neurons[end].degree -= 1

    def drop_link(self, link: Link) -> None:
        del self.held_links[link.source, link.target]
        (trigger,) = self.triggers([link.source])
        trigger.targets -= 1
        trigger.paths -= link.in_path

    def drop_neuron(self, neuron: Neuron) -> None:
        synapses, links = self.wiring(neuron.id)
        for synapse in synapses:
            self.drop_synapse(synapse)
        for link in links:
            self.drop_link(link)
        del self.neurons[neuron.id]
        self.graph.files -= neuron.kind == "file"
        self.graph.words = max(self.graph.words - neuron.words, 0)

    def write(self, connection: Connection) -> None:
        """The buffer is spent by this."""
        self._write(connection, Neuron, self.neurons)
        self._write(connection, Synapse, self.held_synapses)
        linked = {n: one for n, one in self.held_triggers.items() if one.targets > 0}
        self._write(connection, Trigger, linked)
        self._write(connection, Link, self.held_links)
        self._write(connection, Session, self.sessions)
        self._drop_vectors(connection)
        graphs.save(connection, self.graph)

    def _drop_vectors(self, connection: Connection) -> None:
        if self.graph.embeddings:
            gone = [n for n, was in self._read[Neuron].items() if was and n not in self.neurons]
            found = rows.by_id(connection, Meaning, self.graph.id, gone).values()
            rows.remove(connection, Meaning, self.graph.id, found)
            self.graph.embeddings += bool(found)

    def _write(self, connection: Connection, shape: type, held: Mapping[Any, Any]) -> None:
        read, values = self._read[shape], rows.VALUES[shape]
        changed = [row for key, row in held.items() if values(row) != read.get(key)]
        dropped: list[Any] = [shape(*was) for key, was in read.items() if was and key not in held]
        if shape is Synapse:
            changed, dropped = [*_both_ways(changed)], [*_both_ways(dropped)]
        rows.save(connection, shape, self.graph.id, changed)
        rows.remove(connection, shape, self.graph.id, dropped)

    def _stored(self, ids: Iterable[int]) -> set[int]:
        """Without the neurons that are known to be new, which have no rows to read."""
        read = self._read[Neuron]
        return {number for number in ids if read.get(number, True)} if self._connection else set()

    def _hold(self, found: Iterable[Synapse | Link]) -> None:
        for row in found:
            one = _mirrored(row) if isinstance(row, Synapse) and row.source > row.target else row
            held: dict[Pair, Any] = self.held_links if type(one) is Link else self.held_synapses
            if (pair := (one.source, one.target)) not in self._read[type(one)]:
                self._read[type(one)][pair] = rows.VALUES[type(one)](one)
                held[pair] = one

    def _load(self, shape: type[Single], held: dict[int, Single], ids: Iterable[int]) -> None:
        read = self._read[shape]
        if self._connection and (missing := {number for number in ids if number not in read}):
            found = rows.by_id(self._connection, shape, self.graph.id, missing)
            read |= {n: rows.VALUES[shape](found[n]) if n in found else None for n in missing}
            held |= found


def ordered(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)


def _both_ways(synapses: Iterable[Synapse]) -> Iterator[Synapse]:
    for synapse in synapses:
        yield synapse
        yield _mirrored(synapse)


def _mirrored(synapse: Synapse) -> Synapse:
    source, target, _, *rest = rows.VALUES[Synapse](synapse)
    return Synapse(target, source, keys.kind_of(source), *rest)
