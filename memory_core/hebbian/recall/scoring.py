"""Scoring of a file: its signals, their weighted rank, and the chance that it is wanted."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import words
from memory_core.hebbian.graph.read_cache import Field, Reach
from memory_core.reasons import Reason
from memory_core.store.graph.rows import Neuron

Signals = dict[str, float]

_K1, _B = 1.2, 0.75
NOWHERE = Reach()


@dataclass(frozen=True, slots=True)
class Model:
    """`benchmarks/fit.py` fits both parts."""

    weights: Mapping[str, float]
    calibration: Mapping[str, float]

    def score(self, signals: Mapping[str, float]) -> float:
        return sum(self.weights.get(name, 0) * value for name, value in signals.items())


@dataclass(frozen=True, slots=True)
class Candidate:
    file: Neuron
    signals: Mapping[str, float]
    reasons: list[Reason]
    hops: tuple[Reach, Reach]
    meaning: float = 0.0


@dataclass(frozen=True, slots=True)
class Ranking:
    """`setting` describes the question and the graph: it moves every confidence, and no rank."""

    model: Model
    candidates: list[Candidate]
    setting: Mapping[str, float]

    def chances(self) -> dict[int, float]:
        scores = {one.file.id: self.model.score(one.signals) for one in self.candidates}
        found = {}
        for number, part in softmax(scores).items():
            terms = {
                "bias": 1,
                "score": scores[number],
                "lead": math.log(part + 1e-300),
                **self.setting,
            }
            logit = sum(
                self.model.calibration.get(name, 0) * value for name, value in terms.items()
            )
            found[number] = 1 / (1 + math.exp(min(-logit, 700)))
        return found


def softmax(scores: Mapping[int, float]) -> dict[int, float]:
    top = max(scores.values(), default=0)
    raised = {number: math.exp(score - top) for number, score in scores.items()}
    total = sum(raised.values())
    return {number: value / total for number, value in raised.items()}


RECALL = Model(
    weights={
        "base_level": 0.22,
        "uses": -0.18,
        "focus": 0.36,
        "myelin": 0.21,
        "idle": -0.17,
        "confidence": 0.2,
        "bm25": 2.46,
        "path": 0.5,
        "word": 0.16,
        "phrase": 1.66,
        "spelling": 0.88,
        "folder": 1.04,
        "named": 1.69,
        "together": 0.29,
        "spread": 0.22,
    },
    calibration={
        "bias": -1.28,
        "score": 0.72,
        "lead": 0.33,
        "known": 1.38,
        "size": -0.02,
        "history": 0.12,
    },
)
RELATED = Model(
    weights={
        "base_level": 0.29,
        "uses": -0.2,
        "focus": 0.7,
        "myelin": 0.22,
        "idle": -0.07,
        "together": 0.48,
        "reverse": 2.02,
        "spread": 0.25,
        "second": 0.11,
        "by_folder": 0.35,
        "new_folder": -0.72,
        "twin": 0.7,
        "path": 1.83,
        "bm25": 1.58,
        "lent": 0.39,
    },
    calibration={
        "bias": -0.07,
        "score": 0.24,
        "lead": 0.85,
        "known": 1.23,
        "seen": 0.63,
        "size": 0.26,
        "history": -0.13,
    },
)


def habits(field: Field, file: Neuron) -> Signals:
    """How likely a file is to be wanted, whatever the question."""
    now = field.graph.tick + 1
    # A file that only a seed has named counts as used once, long ago.
    life, *ages = [now - int(tick) for tick in file.ticks.split()] or [now, now]
    uses = max(file.sessions, 1)
    return {
        "base_level": plasticity.base_level(ages, uses, life),
        "uses": math.log(uses),
        "focus": math.log((file.share + 0.3) / (uses + 1)),
        "myelin": math.log(field.myelin(file) + 0.005),
        "idle": math.log(1 + max(field.now - file.fired_at, 0) / plasticity.WEEK),
    }


def activated(field: Field, file: Neuron, *hops: Reach) -> float:
    """Spreading activation by its best route, which a myelinated target takes in more readily."""
    arriving = max(hop.activation for hop in hops) * plasticity.uptake(field.myelin(file))
    return math.log(arriving + 0.003)


def bm25(field: Field, stems: Iterable[str]) -> dict[int, float]:
    """A file's document is its path and all that it was used for. The best file scores 1.

    A file that is not a candidate yet is taken to be of average length.
    """
    scores: dict[int, float] = defaultdict(float)
    average = max(field.graph.words, 1) / max(field.graph.files, 1)
    for trigger in filter(None, (field.triggers.get(words.word(stem)) for stem in stems)):
        rarity = field.rarity(trigger.targets)
        for number, link in field.links[trigger.id].items():
            length = field.files[number].words / average if number in field.files else 1
            count = link.firings + link.in_path
            scores[number] += rarity * count / (count + _K1 * (1 - _B + _B * length))
    top = max(scores.values(), default=1)
    return defaultdict(float, {number: score / top for number, score in scores.items()})


def followed(field: Field, triggers: Iterable[int]) -> dict[int, float]:
    """How often each file came with these words; rarer words count for more."""
    known = [one for one in map(field.triggers.get, triggers) if one and one.firings]
    weights = [math.log(1 + field.graph.tick / one.firings) + 1e-9 for one in known]
    scores: dict[int, float] = defaultdict(float)
    total = sum(weights)
    for trigger, weight in zip(known, weights, strict=True):
        each = weight / total / (field.count(trigger.level) + 0.5)
        for number, link in field.links[trigger.id].items():
            if link.firings:
                scores[number] += each * field.count(link.level)
    return scores


def in_path(field: Field, triggers: Iterable[int]) -> dict[int, float]:
    """The rarity of the words that each file has in its path, where 1 is that of a unique word."""
    scores: dict[int, float] = defaultdict(float)
    for trigger in filter(None, map(field.triggers.get, triggers)):
        rarity = field.rarity(trigger.paths) / field.rarity(1)
        for number, link in field.links[trigger.id].items():
            scores[number] += rarity * link.in_path
    return scores


def share(part: frozenset[str], of: frozenset[str]) -> float:
    return len(part & of) / len(of) if of else 0
