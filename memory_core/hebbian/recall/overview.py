"""An overview of the graphs that a viewer may read, at a cost that their size hardly changes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memory_core.context import Context
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, visible
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.hebbian.recall.reports import STALE_MYELIN
from memory_core.store.graph import neighbours, rows
from memory_core.store.graph.rows import Neuron, Synapse
from memory_core.store.memory import browse

# Unused for this long, a synapse has lost a tenth of its weight.
FADING_DAYS = 35
_BRANCHES, _TWIGS, _TWIGS_IN_ALL = 12, 3, 26
# Tools go with everything, so they get no more room than this. Errors and memories, which files
# would crowd out, get at least as much.
_OTHERS = 2
_READ = 30


@dataclass(frozen=True, slots=True)
class Spot:
    """A neuron, added up over the graphs that have it. A memory's `name` is its title."""

    id: int
    kind: str
    name: str
    accesses: int
    myelin: float
    synapses: int
    last_used: datetime
    memory_id: int | None

    @property
    def is_hub(self) -> bool:
        return self.kind != "tool" and self.synapses > plasticity.HUB_DEGREE

    @property
    def is_superhighway(self) -> bool:
        return self.myelin > plasticity.SUPERHIGHWAY


@dataclass(frozen=True, slots=True)
class Path:
    """A synapse, and the neuron at its far end."""

    to: Spot
    weight: float
    firings: int
    last_fired: datetime
    is_fading: bool
    onward: tuple["Path", ...] = ()


class Atlas:
    def __init__(self, ctx: Context, seen: VisibleGraphs, project: str) -> None:
        self._ctx, self._seen, self._now = ctx, seen, datetime.now(UTC).timestamp()
        self._connection = seen.connection
        self._graphs = [graph.id for graph in seen.of(project)]

    def spots(self, ids: Iterable[int]) -> dict[int, Spot]:
        """In the order asked, without deleted files and memories that the viewer can't find."""
        copies: dict[int, list[Neuron]] = {number: [] for number in ids}
        for graph_id in self._graphs:
            for neuron in rows.by_id(self._connection, Neuron, graph_id, copies).values():
                copies[neuron.id] += [] if neuron.gone else [neuron]
        known = [some for some in copies.values() if some]
        wanted = [int(some[0].name) for some in known if some[0].kind == "memory"]
        titles = browse.titles(self._connection, self._ctx.workspace_id, self._seen.scope, wanted)
        return {
            some[0].id: self._spot(some, titles)
            for some in known
            if some[0].kind != "memory" or int(some[0].name) in titles
        }

    def named(self, text: str, limit: int) -> list[int]:
        """Files and errors whose names hold `text`, and the error that it is a spelling of."""
        holding = neighbours.named(self._connection, self._graphs, text, limit)
        return [keys.neuron("file", text), keys.neuron("error", text), *holding]

    def hubs(self, limit: int) -> list[Spot]:
        found = self._leading("degree", 0, limit)
        return sorted(found, key=lambda spot: (-spot.synapses, -spot.accesses, spot.name))[:limit]

    def superhighways(self, limit: int) -> list[Spot]:
        found = self._leading("myelin", plasticity.SUPERHIGHWAY, limit)
        return sorted((s for s in found if s.is_superhighway), key=lambda s: -s.myelin)[:limit]

    def fading(self, limit: int) -> list[Spot]:
        """Once well worn, and unused of late."""
        before = self._now - FADING_DAYS * plasticity.DAY
        found = self._leading("myelin", STALE_MYELIN, limit, before)
        return [spot for spot in found if spot.last_used.timestamp() < before][:limit]

    def around(self, centre: Spot) -> list[Path]:
        """Its strongest paths, and the strongest onward from each. No neuron is in it twice."""
        branches = self._paths(centre, {centre.id}, _BRANCHES, _OTHERS)
        shown = {centre.id, *(path.to.id for path in branches)}
        room, grown = _TWIGS_IN_ALL, []
        for place, branch in enumerate(branches):
            share = min(_TWIGS, -(-room // (len(branches) - place)))
            twigs = [] if branch.to.kind == "tool" else self._paths(branch.to, shown, share, 0)
            shown.update(twig.to.id for twig in twigs)
            room -= len(twigs)
            grown.append(replace(branch, onward=tuple(twigs)))
        return grown

    def _paths(self, start: Spot, shown: set[int], limit: int, others: int) -> list[Path]:
        best: dict[int, Synapse] = {}
        firings = Counter[int]()
        for graph_id in self._graphs:
            for kind in range(len(keys.KINDS)):
                most = others if kind == keys.TOOL else _READ
                for one in neighbours.strongest(self._connection, graph_id, start.id, kind, most):
                    firings[one.target] += one.firings
                    best[one.target] = max(best.get(one.target, one), one, key=self._weight)
        paths = [
            Path(
                spot,
                self._weight(best[number]),
                firings[number],
                datetime.fromtimestamp(best[number].fired_at, UTC),
                self._now - best[number].fired_at > FADING_DAYS * plasticity.DAY,
            )
            for number, spot in self.spots(n for n in best if n not in shown).items()
        ]
        # Of two that are as strong, the one that fired more often says more.
        paths.sort(key=lambda path: (-path.weight * path.firings, path.to.name))
        kept = {
            path.to.id
            for kind in ("error", "memory")
            for path in [one for one in paths if one.to.kind == kind][:others]
        }
        paths.sort(key=lambda path: path.to.id not in kept)
        return sorted(paths[:limit], key=lambda path: -path.weight)

    def _leading(
        self, measure: neighbours.Measure, least: float, limit: int, before: float | None = None
    ) -> Iterable[Spot]:
        # More than are shown, since some have faded since, or are hidden.
        ids = neighbours.leading(self._connection, self._graphs, measure, least, 5 * limit, before)
        return self.spots(ids).values()

    def _weight(self, synapse: Synapse) -> float:
        return plasticity.faded_weight(synapse.weight, self._now - synapse.fired_at)

    def _spot(self, copies: list[Neuron], titles: dict[int, str]) -> Spot:
        first = copies[0]
        memory_id = int(first.name) if first.kind == "memory" else None
        return Spot(
            id=first.id,
            kind=first.kind,
            name=first.name if memory_id is None else titles[memory_id],
            accesses=sum(one.accesses for one in copies),
            myelin=max(plasticity.faded_myelin(n.myelin, self._now - n.fired_at) for n in copies),
            synapses=max(one.degree for one in copies),
            last_used=datetime.fromtimestamp(max(one.fired_at for one in copies), UTC),
            memory_id=memory_id,
        )


@contextmanager
def opened(ctx: Context, project: str) -> Iterator[Atlas]:
    with visible.looking(ctx) as seen:
        yield Atlas(ctx, seen, project)
