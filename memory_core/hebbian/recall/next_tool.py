"""The tools that a work session is likely to use next, and the files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from memory_core.context import Context
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, sequences, visible
from memory_core.hebbian.graph.read_cache import Field, best
from memory_core.hebbian.graph.sessions import Work, state_of
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import suggest
from memory_core.hebbian.recall.suggest import Answer
from memory_core.hebbian.results import Suggestion
from memory_core.store.graph import neighbours, rows
from memory_core.store.graph.rows import Neuron

_TOOLS, _FILES = 3, 5
_MAX_LINKS = 5000
_LATEST_FILES, _FAN_OUT = 3, 20
_LEAST, _LEAST_TOOL = 0.1, 0.005


def predict(ctx: Context, on: Occasion, after: str | None) -> list[Suggestion]:
    now = on.at.timestamp()
    with visible.looking(ctx) as seen:
        graphs = seen.of(on.project)
        sessions = {graph.id: visible.session(ctx, seen, graph, on.session) for graph in graphs}
        states = {number: state_of(session, now) for number, session in sessions.items()}
        active = [(one.last_at, n) for n, one in sessions.items() if one and states[n].tools]
        history = states[max(active)[1]].tools if active else []
        # A tool that is only named comes with no run before it.
        alone = after is not None and history[-1:] != [keys.neuron("tool", after)]
        history = [keys.neuron("tool", after)] if after and alone else history
        counts = _counts(seen, history, 2 if alone else None if history or on.session else 1)
        chances = sequences.chances(counts, history)
        likeliest = [n for n in best(chances, _TOOLS) if chances[n] >= _LEAST_TOOL]
        names = {
            number: tool.name
            for graph in seen.graphs
            for number, tool in rows.by_id(
                seen.connection, Neuron, graph.id, [*likeliest, *history[-1:]]
            ).items()
        }
        files = [
            answer
            for graph in graphs
            for answer in _files(
                Field(seen.connection, graph, now),
                states[graph.id],
                {n: chances[n] for n in likeliest},
            )
        ]
    last = names.get(history[-1]) if history else None
    reasons = dict.fromkeys(counts[1], ("after", last)) if last else {}
    tools = [
        Answer(names[n], chances[n], [reasons.get(n, ("usual", ""))], kind="tool")
        for n in likeliest
    ]
    files = suggest.within(suggest.merged(files, on.project), limit=_FILES, least=_LEAST)
    return [answer.suggestion for answer in (*tools, *files)]


def _counts(seen: VisibleGraphs, history: list[int], orders: int | None) -> list[dict[int, float]]:
    """Counts add up, and tools are the same in every project, so all visible graphs have a say."""
    runs = sequences.runs(history)[:orders]
    counts: dict[int, dict[int, float]] = {run: defaultdict(float) for run in runs}
    for graph in seen.graphs:
        for link in neighbours.linked_from(seen.connection, graph.id, runs, _MAX_LINKS):
            counts[link.source][link.target] += link.firings
    return list(counts.values())


def _files(field: Field, state: Work, tools: Mapping[int, float]) -> Iterator[Answer]:
    """Those that go with the session's latest files or, before it has any, with the next tools."""
    latest = [n for n in state.window if keys.kind_of(n) == keys.FILE][-_LATEST_FILES:]
    shares = {number: 1 / len(latest) for number in latest} or tools
    sources = {neuron.id: neuron for neuron in map(field.neuron, shares) if neuron}
    reached = field.spread(((neuron, shares[n]) for n, neuron in sources.items()), _FAN_OUT)
    for file in field.admit(reached.keys() - set(state.window)):
        reach = reached[file.id]
        if reach.via:
            chance = reach.flow * plasticity.ignored(1, file.streak - (file.id in state.offered))
            yield Answer(
                file.name, chance, [("together", sources[reach.via].name)], field.graph.project
            )
