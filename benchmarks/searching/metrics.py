"""How good a ranking is, and how well a score tells answerable queries from the rest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean

DEPTH = 10
ANSWERED_PERCENT = 90


def recall(ranked: Sequence[str], gains: Mapping[str, float]) -> float:
    return len(gains.keys() & set(ranked[:DEPTH])) / len(gains)


def ndcg(ranked: Sequence[str], gains: Mapping[str, float]) -> float:
    """A graded label counts in proportion to its score, as in trec_eval."""
    found = _discounted(gains.get(document_id, 0) for document_id in ranked[:DEPTH])
    return found / _discounted(sorted(gains.values(), reverse=True)[:DEPTH])


def passing_threshold(best_scores: Sequence[float | None]) -> float:
    """The highest threshold that 90% of queries pass. None is a query with no hit at all."""
    falling = sorted((-math.inf if score is None else score for score in best_scores), reverse=True)
    return falling[math.ceil(len(falling) * ANSWERED_PERCENT / 100) - 1]


def share_passing(best_scores: Sequence[float | None], threshold: float) -> float:
    return mean(score is not None and score >= threshold for score in best_scores)


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
