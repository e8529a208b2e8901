"""Suggestions with their reasons, merged from every graph that the viewer may see."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from memory_core.context import Context
from memory_core.extraction.find_errors import errors_in
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import file_vectors, keys, sessions, visible, words
from memory_core.hebbian.graph.read_cache import Field
from memory_core.hebbian.graph.sessions import Work
from memory_core.hebbian.graph.visible import VisibleGraphs
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import for_task
from memory_core.hebbian.recall import related as related_files
from memory_core.hebbian.recall.resolve_path import Homes
from memory_core.hebbian.recall.scoring import Ranking
from memory_core.hebbian.results import Suggestion
from memory_core.reasons import Reason, explain
from memory_core.store.graph.graphs import Graph

GATE = 0.2
BUDGET = 10_000
CHARACTERS_A_TOKEN = 4
_OTHER_PROJECT = 0.3
# A file that nothing in the question points to stays below the gate, however often it is used.
_HABIT_ALONE = 0.1
# What a file's confidence is at least, as a part of its source's, if they always go together.
_CARRIED = (0.8, 0.4)
_BY_MEANING = 0.6
_WITH_ERROR = 5


@dataclass(frozen=True)
class Answer:
    name: str
    confidence: float
    reasons: Sequence[Reason]
    project: str = ""
    # The graph that suggested it, if one did.
    graph: Graph | None = None
    kind: str = "file"

    @cached_property
    def suggestion(self) -> Suggestion:
        return Suggestion(
            name=self.name,
            kind=self.kind,
            confidence=round(self.confidence, 4),
            why=explain(self.reasons),
            project=self.project or None,
        )


def recall(
    ctx: Context, on: Occasion, query: str, limit: int, *, elsewhere: bool = True
) -> list[Answer]:
    wording = words.wording(query)
    with visible.looking(ctx) as seen:
        asked = seen.graphs if elsewhere else seen.of(on.project)
        meanings = file_vectors.closest(ctx, seen.connection, asked, query)
        found = [
            Answer(name, match.fix.confidence, [("fix", "")], match.fix.project or "")
            for error in errors_in(query)
            for match in fixes.matching_in(ctx, seen.connection, error)
            for name in match.fix.files
        ]
        for field in _fields(seen, asked, on.at):
            ranking = for_task.rank(field, wording, meanings.get(field.graph.id, {}), limit)
            found += _judged(field, ranking, _work(ctx, seen, field.graph, on))
        return merged(_housed(Homes(ctx, seen, on.project), found), on.project)


def related(ctx: Context, on: Occasion, path: str, limit: int) -> list[Answer]:
    """Another project's file of the same path is another file, so it lends nothing."""
    found: list[Answer] = []
    with visible.looking(ctx) as seen:
        fields = list(_fields(seen, seen.of(on.project), on.at))
        knowing = [field for field in fields if field.neuron(keys.neuron("file", path))]
        for field in knowing or fields:
            ranking = related_files.rank(field, path, limit)
            found += _judged(field, ranking, _work(ctx, seen, field.graph, on))
        housed = _housed(Homes(ctx, seen, on.project), found)
    return merged((one for one in housed if one.name != path), on.project)


def with_error(ctx: Context, project: str, headline: str, at: datetime) -> list[Answer]:
    """The files that were in use when an error came up, by the weight of their synapses."""
    found = []
    with visible.looking(ctx) as seen:
        for field in _fields(seen, seen.of(project), at):
            synapses = field.synapses(keys.neuron("error", headline), plasticity.WINDOW)
            weights = {synapse.target: field.weight(synapse) for synapse in synapses}
            found += [
                Answer(file.name, weights[file.id], [("together", headline)], field.graph.project)
                for file in field.admit(weights)
            ]
    return within(merged(found, project), limit=_WITH_ERROR)


def within(
    found: Iterable[Answer], *, limit: int, least: float = GATE, budget: int = BUDGET
) -> list[Answer]:
    """The leading answers that are sure enough, and that fit in `budget` tokens."""
    kept: list[Answer] = []
    for answer in found:
        shown = answer.suggestion
        budget -= tokens_in(f"{shown.name}: {shown.why}\n")
        if len(kept) == limit or shown.confidence < least or budget < 0:
            break
        kept.append(answer)
    return kept


def tokens_in(text: str) -> int:
    """An estimate, rounded up."""
    return -(-len(text) // CHARACTERS_A_TOKEN)


def volunteered(found: Iterable[Answer]) -> list[tuple[Graph, str]]:
    """The answers that count as suggestions. Nobody is expected to open a guess they asked for."""
    return [(one.graph, one.name) for one in found if one.graph and one.confidence >= GATE]


def _fields(seen: VisibleGraphs, among: Iterable[Graph], at: datetime) -> Iterator[Field]:
    return (Field(seen.connection, graph, at.timestamp()) for graph in among if graph.files)


def _housed(homes: Homes, found: Sequence[Answer]) -> list[Answer]:
    """Guesses are not worth the look-up."""
    loose = {one.name for one in found if not one.project and one.confidence >= GATE}
    places = {name: homes.find(name) for name in loose}
    return [
        replace(one, project=places[one.name][0], name=places[one.name][1])
        if not one.project and one.name in places
        else one
        for one in found
    ]


def _work(ctx: Context, seen: VisibleGraphs, graph: Graph, on: Occasion) -> Work:
    return sessions.state_of(visible.session(ctx, seen, graph, on.session), on.at.timestamp())


def _judged(field: Field, ranking: Ranking, state: Work) -> Iterator[Answer]:
    chances = ranking.chances()
    direct = {
        one.file.id: max(chances[one.file.id], _BY_MEANING * one.meaning)
        for one in ranking.candidates
        if one.reasons or one.meaning
    }
    for one in sorted(ranking.candidates, key=lambda one: (-chances[one.file.id], one.file.name)):
        file, chance = one.file, direct.get(one.file.id, chances[one.file.id])
        reasons = one.reasons + [("meaning", "")] * (_BY_MEANING * one.meaning >= GATE)
        for reach, carried, key in zip(one.hops, _CARRIED, ("together", "via"), strict=True):
            if reach.via in direct and (key == "together" or not reasons):
                chance = max(chance, direct[reach.via] * reach.together * carried)
                if not reasons or reach.together >= 0.3:
                    reasons.append((key, field.files[reach.via].name))
        if not reasons:
            chance, reasons = min(chance, _HABIT_ALONE), [("often", "")]
        if field.myelin(file) > plasticity.SUPERHIGHWAY:
            reasons.append(("superhighway", ""))
        # This session's own suggestions have not been ignored yet.
        if (streak := file.streak - (file.id in state.offered)) > 0:
            chance *= plasticity.ignored(1, streak)
            reasons.append(("ignored", ""))
        yield Answer(file.name, chance, reasons, field.graph.project, field.graph)


def merged(found: Iterable[Answer], project: str) -> list[Answer]:
    """Each file once, at its best. One named with no project is the project's file of that path."""
    weighed = [
        replace(one, confidence=one.confidence * _OTHER_PROJECT)
        if project and one.project not in (project, "")
        else one
        for one in found
    ]
    weighed.sort(key=lambda one: -one.confidence)
    homes = {
        one.name: one.project
        for one in reversed(weighed)
        if one.project and project in ("", one.project)
    }
    kept: dict[tuple[str, str], Answer] = {}
    for one in weighed:
        home = one.project or homes.get(one.name, "")
        kept.setdefault(
            (home, one.name), one if home == one.project else replace(one, project=home)
        )
    return list(kept.values())
