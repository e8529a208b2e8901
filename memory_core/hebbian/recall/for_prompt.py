"""What earlier tasks say of the files for a prompt that nobody put as a question.

`recall` must rank well whatever it is asked. This must mostly stay silent, so it has a rule of its
own, which the hook also applies to the names in its checkout.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from memory_core.context import Context
from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import words
from memory_core.hebbian.graph.read_cache import Field, best
from memory_core.hebbian.graph.visible import VisibleGraphs, looking
from memory_core.hebbian.learn import prompts
from memory_core.hebbian.learn.prompts import Prompt
from memory_core.hebbian.learn.record import Occasion
from memory_core.likely_files import names, ranking
from memory_core.likely_files.ranking import Candidate, Vote
from memory_core.store.graph import neighbours
from memory_core.store.graph.graphs import Graph

_LEADS = 20
_NAMES = 20_000
_WORDS_SHOWN = 3
# The word in this place of a gist counts half as much as its first.
_HALF_PLACE = 10

_index = lru_cache(maxsize=4)(names.index)


@dataclass(frozen=True, slots=True)
class Lead:
    """A file that earlier tasks with these `words` used, and how strongly, from 0 to 1.

    A `doubtful` one was deleted, or was made by an agent and has not been used since.
    """

    path: str
    vote: float
    words: str
    doubtful: bool


@dataclass(frozen=True, slots=True)
class Leads:
    """`shared` holds the hashes of the prompt's sentences and words that most prompts have."""

    files: list[Lead]
    shared: list[int]


@dataclass(frozen=True, slots=True)
class Evidence:
    prompt: Prompt
    leads: dict[Lead, Graph]
    known: dict[str, Graph]

    @property
    def votes(self) -> dict[str, Vote]:
        return {one.path: (one.vote, one.words) for one in self.leads if not one.doubtful}


def files(ctx: Context, on: Occasion, text: str) -> list[Candidate]:
    """For an agent with no checkout to look in, of the files that the project's graphs know."""
    return _offer(ctx, on, evidence(ctx, on, text, every_name=True))


def leads(ctx: Context, on: Occasion, text: str) -> Leads:
    """For a hook, which chooses. It doesn't say what it chose, so our own choice counts as made."""
    found = evidence(ctx, on, text, every_name=False)
    _offer(ctx, on, found)
    return Leads(list(found.leads), found.prompt.shared)


def evidence(ctx: Context, on: Occasion, text: str, *, every_name: bool) -> Evidence:
    with looking(ctx) as seen:
        prompt = Prompt(ctx, seen, on.project, text)
        own = [g for g in seen.graphs if g.project == on.project and g.files and prompt.gist]
        found = {lead: g for g in own for lead in _leads(seen, g, prompt, on)}
        known = {
            name: graph
            for graph in (own if every_name else ())
            for name in neighbours.file_names(seen.connection, graph.id, _NAMES)
        }
    # Where two graphs have a file, the stronger vote comes last, and stands.
    found = dict(sorted(found.items(), key=lambda pair: pair[0].vote))
    return Evidence(
        prompt, found, known | {one.path: g for one, g in found.items() if not one.doubtful}
    )


def _offer(ctx: Context, on: Occasion, found: Evidence) -> list[Candidate]:
    known = _index(frozenset(found.known))
    chosen = ranking.choose(found.prompt.subject, known, found.votes, partial=True)
    if on.session:
        prompts.hear(ctx, on, found.prompt, [(found.known[one.path], one.path) for one in chosen])
    return chosen


def _leads(seen: VisibleGraphs, graph: Graph, prompt: Prompt, on: Occasion) -> Iterator[Lead]:
    """Each word votes for the files of its tasks. One that no task had votes for none."""
    field, said = Field(seen.connection, graph, on.at.timestamp()), words.wording(prompt.gist)
    typed = {stem: word for stem, word in said.words.items() if not prompt.subject.ignores(word)}
    field.listen([*map(words.word, typed), *map(words.edited_for, typed)])
    weights = {
        stem: math.log(1 + (graph.tick + 1) / (1 + _tasks(field, words.word(stem))))
        / (1 + place / _HALF_PLACE)
        for place, stem in enumerate(typed)
    }
    rough = {number: sum(cast.values()) for number, cast in _votes(field, weights).items()}
    field.admit(best(rough, _LEADS), gone_too=True)
    for number, cast in _votes(field, weights).items():
        if file := field.files.get(number):
            vote = sum(cast.values()) / sum(weights.values()) * plasticity.ignored(1, file.streak)
            # A word or two in common with a long task is chance.
            vote *= min(len(cast) ** 2 * max(file.sessions, 1) / max(file.words, 1), 1)
            leading = sorted(cast, key=lambda stem: (-cast[stem], stem))[:_WORDS_SHOWN]
            yield Lead(file.name, vote, ", ".join(typed[stem] for stem in leading), file.gone)


def _votes(field: Field, weights: dict[str, float]) -> dict[int, dict[str, float]]:
    """The share of a word's tasks that edited a file. The share that used it counts as one task."""
    votes: dict[int, dict[str, float]] = defaultdict(dict)
    for stem, weight in weights.items():
        used, edited = words.word(stem), words.edited_for(stem)
        uses, edits = (
            {n: field.count(link.level) for n, link in field.links[trigger].items() if link.firings}
            for trigger in (used, edited)
        )
        all_uses, all_edits = _tasks(field, used) + 1, _tasks(field, edited) + 1
        for number in uses.keys() | edits.keys():
            share = (edits.get(number, 0) + uses.get(number, 0) / all_uses) / all_edits
            votes[number][stem] = weight * min(share, 1)
    return votes


def _tasks(field: Field, trigger: int) -> float:
    return field.count(field.triggers[trigger].level) if trigger in field.triggers else 0
