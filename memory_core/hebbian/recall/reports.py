"""What a graph looks like from outside: its hubs, its habits, its projects and its sessions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from memory_core import validation
from memory_core.context import Context
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, visible
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.store.graph import fixes, neighbours, rows
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Neuron
from memory_core.store.memory import memories

STALE_MYELIN = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    """A neuron as it stands now. Among another's `links`, `weight` is that of their synapse."""

    name: str
    kind: str
    project: str | None
    accesses: int
    myelin: float
    synapses: int
    streak: int
    last_used: datetime
    weight: float | None = None
    links: tuple["Node", ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectReport:
    key: str | None
    name: str
    files: int
    sessions: int
    last_used: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionReport:
    session: str
    project: str | None
    intent: str
    events: int
    started_at: datetime
    last_at: datetime


def hubs(ctx: Context, project: str, now: datetime, *, limit: int, depth: int = 1) -> list[Node]:
    """The most connected neurons, but for tools, which go with everything."""
    with visible.looking(ctx) as seen:
        found = [pair for pair in _over(seen, project, "degree", 0) if pair[1].kind != "tool"]
        found.sort(key=lambda pair: (-pair[1].degree, -pair[1].accesses, pair[1].name))
        return [_Walk(ctx, seen, graph, now).node(hub, depth) for graph, hub in found[:limit]]


def around(ctx: Context, project: str, now: datetime, path: str, *, depth: int) -> list[Node]:
    """A file and what is wired to it, once for each graph that has it."""
    with visible.looking(ctx) as seen:
        return [
            _Walk(ctx, seen, graph, now).node(file, depth)
            for graph in seen.of(project)
            for file in rows.by_id(
                seen.connection, Neuron, graph.id, [keys.neuron("file", path)]
            ).values()
        ]


def highways(ctx: Context, project: str, now: datetime, least: float) -> list[Node]:
    found = (node for node in _nodes(ctx, project, now, "myelin", least) if node.myelin > least)
    return sorted(found, key=lambda node: -node.myelin)


def stale(ctx: Context, project: str, now: datetime, days: float) -> list[Node]:
    """Well-worn files that nobody has used of late."""
    worn = _nodes(ctx, project, now, "myelin", STALE_MYELIN)
    idle = (n for n in worn if (now - n.last_used).total_seconds() > days * plasticity.DAY)
    return sorted((node for node in idle if node.kind == "file"), key=lambda node: -node.myelin)


def streaks(ctx: Context, project: str, now: datetime) -> list[Node]:
    return sorted(
        _nodes(ctx, project, now, "streak", 0), key=lambda node: (-node.streak, node.name)
    )


def projects(ctx: Context) -> list[ProjectReport]:
    found: dict[str, ProjectReport] = {}
    with visible.looking(ctx) as seen:
        for graph in (graph for graph in seen.graphs if graph.files):
            last = _moment(neighbours.size(seen.connection, graph.id)[2])
            other = found.get(graph.project)
            found[graph.project] = ProjectReport(
                key=graph.project or None,
                name=graph.label or graph.project,
                files=max(graph.files, other.files if other else 0),
                sessions=graph.tick + (other.sessions if other else 0),
                last_used=max(last, other.last_used if other else last),
            )
    return sorted(found.values(), key=lambda one: one.last_used, reverse=True)


def names(ctx: Context) -> dict[str, str]:
    """Each project's name for people, by its key."""
    with visible.looking(ctx) as seen:
        known = sorted((g for g in seen.graphs if g.project), key=lambda graph: bool(graph.label))
    return {graph.project: graph.label or graph.project for graph in known}


def sessions(ctx: Context, project: str, limit: int) -> list[SessionReport]:
    """An intent is somebody's prompt, so only the operator gets other people's sessions."""
    with visible.looking(ctx) as seen:
        most = validation.whole("limit", limit)
        actor_id = None if ctx.viewer is None else ctx.known_actor(seen.connection) or 0
        found = [
            SessionReport(
                session=one.name,
                project=graph.project or None,
                intent=one.intent,
                events=one.events,
                started_at=_moment(one.started_at),
                last_at=_moment(one.last_at),
            )
            for graph in seen.of(project)
            for one in neighbours.latest_sessions(seen.connection, graph.id, actor_id, most)
        ]
    return sorted(found, key=lambda one: one.last_at, reverse=True)[:limit]


def knows_files(ctx: Context) -> bool:
    with visible.looking(ctx) as seen:
        return any(graph.files for graph in seen.graphs)


def figures(ctx: Context) -> dict[str, int]:
    """The Hebbian fields of `Stats`."""
    with visible.looking(ctx) as seen:
        sizes = [neighbours.size(seen.connection, graph.id) for graph in seen.graphs]
        known, hinted, helped = fixes.tally(seen.connection, ctx.workspace_id, seen.scope)
    return {
        "neurons": sum(size[0] for size in sizes),
        "synapses": sum(size[1] for size in sizes),
        "fixes": known,
        "suggestions_made": hinted + sum(graph.suggested for graph in seen.graphs),
        "suggestions_taken": helped + sum(graph.taken for graph in seen.graphs),
    }


@dataclass(frozen=True, slots=True)
class _Walk:
    ctx: Context
    seen: VisibleGraphs
    graph: Graph
    now: datetime

    def node(self, neuron: Neuron, depth: int, above: frozenset[int] = frozenset()) -> Node:
        links = self._links(neuron, depth, above) if depth and neuron.kind != "tool" else []
        return Node(
            name=self._name(neuron),
            kind=neuron.kind,
            project=self.graph.project or None,
            accesses=neuron.accesses,
            myelin=round(plasticity.faded_myelin(neuron.myelin, self._idle(neuron.fired_at)), 6),
            synapses=neuron.degree,
            streak=neuron.streak,
            last_used=_moment(neuron.fired_at),
            links=tuple(links),
        )

    def _links(self, neuron: Neuron, depth: int, above: frozenset[int]) -> list[Node]:
        connection, graph_id = self.seen.connection, self.graph.id
        synapses = [
            synapse
            for kind in range(len(keys.KINDS))
            for synapse in neighbours.strongest(connection, graph_id, neuron.id, kind, 30)
            if synapse.target not in above
        ]
        others = rows.by_id(connection, Neuron, graph_id, [one.target for one in synapses])
        weights = {
            one.target: plasticity.ignored(
                plasticity.faded_weight(one.weight, self._idle(one.fired_at)),
                max(neuron.streak, others[one.target].streak),
            )
            for one in synapses
            if not others[one.target].gone
        }
        # Of two synapses that have faded alike, the one that fired more often says more.
        firings = {one.target: one.firings for one in synapses}
        best = sorted(weights, key=lambda n: -weights[n] * firings[n])[: 3 if above else 5]
        best.sort(key=lambda number: -weights[number])
        shown = above | {neuron.id, *best}
        return [
            replace(self.node(others[n], depth - 1, shown), weight=round(weights[n], 6))
            for n in best
        ]

    def _name(self, neuron: Neuron) -> str:
        if neuron.kind != "memory":
            return neuron.name
        seen = self.seen
        found = memories.fetch(seen.connection, self.ctx.workspace_id, seen.scope, int(neuron.name))
        return f"#{neuron.name} {found.memory.title if found else ''}".strip()

    def _idle(self, since: float) -> float:
        return self.now.timestamp() - since


def _over(
    seen: VisibleGraphs, project: str, measure: neighbours.Measure, least: float
) -> Iterator[tuple[Graph, Neuron]]:
    for graph in seen.of(project):
        for neuron in neighbours.neurons_over(seen.connection, graph.id, measure, least):
            yield graph, neuron


def _nodes(
    ctx: Context, project: str, now: datetime, measure: Literal["myelin", "streak"], least: float
) -> list[Node]:
    with visible.looking(ctx) as seen:
        return [
            _Walk(ctx, seen, g, now).node(n, 0) for g, n in _over(seen, project, measure, least)
        ]


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
