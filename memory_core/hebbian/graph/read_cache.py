"""Read-through cache of the graph rows that one question touches."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from heapq import nlargest

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys
from memory_core.store.database import Connection
from memory_core.store.graph import neighbours, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Neuron, Synapse, Trigger

# The rarest triggers' links are read whole, up to so many; the others' only for the candidates.
_POSTINGS = 1500
_BUSIEST = 30


@dataclass(slots=True)
class Reach:
    """What spreading brought to one file."""

    # The chance that it is used, given its sources.
    flow: float = 0.0
    # Along its best route, by weight, myelin and the fan effect.
    activation: float = 0.0
    # The source that gave it most, and how often the two go together.
    via: int = 0
    together: float = 0.0
    most: float = 0.0


class Field:
    def __init__(self, connection: Connection, graph: Graph, now: float) -> None:
        self.graph, self.now, self._connection = graph, now, connection
        # The candidates.
        self.files: dict[int, Neuron] = {}
        self.triggers: dict[int, Trigger] = {}
        # By trigger, then by file.
        self.links: dict[int, dict[int, Link]] = defaultdict(dict)
        self._partial: list[int] = []
        self._synapses: dict[int, list[Synapse]] = {}

    def listen(self, triggers: Iterable[int]) -> None:
        """Read what these triggers call to mind."""
        self.triggers = rows.by_id(self._connection, Trigger, self.graph.id, triggers)
        whole, total = list[int](), 0
        for trigger in sorted(self.triggers.values(), key=lambda one: (one.targets, one.id)):
            total += trigger.targets
            whole += [trigger.id] * (total <= _POSTINGS or not whole)
            self._partial += [trigger.id] * (total > _POSTINGS)
        self._hold(neighbours.linked_from(self._connection, self.graph.id, whole, _POSTINGS))

    def neuron(self, number: int) -> Neuron | None:
        return rows.by_id(self._connection, Neuron, self.graph.id, [number]).get(number)

    def busiest(self) -> list[int]:
        return neighbours.busiest_files(self._connection, self.graph.id, _BUSIEST)

    def admit(self, ids: Iterable[int], *, gone_too: bool = False) -> list[Neuron]:
        """Make these files candidates, and return those that were not."""
        wanted = {number for number in ids if number not in self.files}
        found = rows.by_id(self._connection, Neuron, self.graph.id, wanted)
        new = {number: file for number, file in found.items() if gone_too or not file.gone}
        self._hold(rows.between(self._connection, Link, self.graph.id, self._partial, new))
        self.files |= new
        return list(new.values())

    def synapses(self, source: int, limit: int) -> list[Synapse]:
        if source not in self._synapses:
            found = neighbours.strongest(self._connection, self.graph.id, source, keys.FILE, limit)
            self._synapses[source] = found
        return self._synapses[source][:limit]

    def spread(self, sources: Iterable[tuple[Neuron, float]], fan_out: int) -> dict[int, Reach]:
        """One hop from each source, which passes on its own share of the activation."""
        reached: dict[int, Reach] = defaultdict(Reach)
        for source, share in sources:
            for synapse in self.synapses(source.id, fan_out):
                reach, together = reached[synapse.target], self.ratio(synapse.level, source.level)
                reach.flow += share * together
                passed = plasticity.spread(share, self.weight(synapse), source.degree)
                reach.activation = max(reach.activation, passed)
                if share * together > reach.most:
                    reach.via, reach.together, reach.most = source.id, together, share * together
        return dict(reached)

    def count(self, level: float) -> float:
        return plasticity.counted(level, self.graph.tick)

    def ratio(self, level: float, of: float) -> float:
        """How often something came with another; the less is known, the lower."""
        return min(self.count(level) / (self.count(of) + 0.5), 1)

    def weight(self, synapse: Synapse) -> float:
        return plasticity.faded_weight(synapse.weight, self.now - synapse.fired_at)

    def myelin(self, neuron: Neuron) -> float:
        return plasticity.faded_myelin(neuron.myelin, self.now - neuron.fired_at)

    def rarity(self, holders: float) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self.graph.files - holders, 0) + 0.5) / (holders + 0.5))

    def _hold(self, links: Collection[Link]) -> None:
        for link in links:
            self.links[link.source][link.target] = link


def best(values: Mapping[int, float], count: int) -> list[int]:
    return nlargest(count, values, key=lambda number: (values[number], number))
