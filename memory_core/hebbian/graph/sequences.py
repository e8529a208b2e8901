"""Which tool comes next: counts of what followed ever longer runs of tools, blended."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from memory_core.hebbian.graph import keys

REMEMBERED = 60
_ORDERS = 3
# How many sightings a longer run needs before it counts as much as the shorter one.
_SMOOTHING = 8
_OWN_KEPT = 0.8

Counts = Mapping[int, float]


def runs(history: Sequence[int]) -> list[int]:
    """The triggers of what comes next, from the most general to the most particular."""
    padded = [*"^" * _ORDERS, *map(str, history[-_ORDERS:])]
    orders = [keys.trigger("after", *padded[len(padded) - n :]) for n in range(_ORDERS + 1)]
    # Where a session stands shows in which tools it has used so far.
    return [*orders, keys.trigger("stage", padded[-1], *map(str, sorted(set(history))))]


def novelty(history: Sequence[int], tool: int) -> list[float]:
    """What a step adds to each of its `runs`. One session's loop must not outvote the others."""
    earlier = [runs(history[:at]) for at, used in enumerate(history) if used == tool]
    return [1 / (1 + sum(one[n] == run for one in earlier)) for n, run in enumerate(runs(history))]


def chances(shared: Sequence[Counts], history: Sequence[int]) -> dict[int, float]:
    """`shared` holds the team's counts for the history's `runs`; the session's own come last."""
    found = dict.fromkeys(shared[0], 1 / max(len(shared[0]), 1))
    for counts in (*shared, _own(history, 1), _own(history, 2)):
        total = sum(counts.values()) + _SMOOTHING
        found = {tool: (counts.get(tool, 0) + _SMOOTHING * p) / total for tool, p in found.items()}
    return found


def _own(history: Sequence[int], order: int) -> Counts:
    followers = [
        history[n] for n in range(order, len(history)) if history[n - order : n] == history[-order:]
    ]
    counts: dict[int, float] = defaultdict(float)
    for age, tool in enumerate(reversed(followers)):
        counts[tool] += _OWN_KEPT**age
    return counts
