"""The formulas by which neurons and synapses strengthen and fade. Times are in seconds."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

HOUR, DAY, WEEK = 3600, 86_400, 604_800

WINDOW = 25
# A new synapse is tagged and captured at once.
FIRST_WEIGHT = 0.3
FIX_WEIGHT = 0.85
LEARNING_RATE = 0.1
ERROR_BOOST = 2.0
HUB_DEGREE, HUB_PENALTY = 20, 0.5
SNAP_MIDPOINT, SNAP_STEEPNESS = 0.5, 8.0

MYELIN_RATE, MYELIN_CEILING = 0.02, 0.95
SUPERHIGHWAY = 0.5

# What one period without use leaves. A synapse's period is a week: at a day, the links of any
# file that is touched monthly die between uses.
ACTIVATION_KEPT, ACTIVATION_PERIOD = 0.85, DAY
MYELIN_KEPT, MYELIN_PERIOD = 0.995, DAY
WEIGHT_KEPT, WEIGHT_PERIOD = 0.98, WEEK

IGNORED_KEPT, IGNORED_FLOOR = 0.9, 0.1

# In work sessions, whatever the clock says.
HALF_LIFE, RECENT_HALF_LIFE = 1000, 50
# The level of a count that is still zero.
NEVER = -1e6


def snap(weight: float) -> float:
    """Strong synapses resist growing stronger."""
    return 1 / (1 + math.exp(SNAP_STEEPNESS * (weight - SNAP_MIDPOINT)))


def position(place: int, length: int) -> float:
    """How much a member of the window counts; `place` 1 is the oldest."""
    return place / length


def strengthened(weight: float, nearness: float, *, error: bool, hub: bool) -> float:
    rate = LEARNING_RATE * nearness * (ERROR_BOOST if error else 1) * (HUB_PENALTY if hub else 1)
    return max(weight + rate * snap(weight) * (1 - weight), FIRST_WEIGHT)


def fixed(weight: float) -> float:
    """The synapse between an error and a file that is said to have fixed it."""
    return weight + FIX_WEIGHT * (1 - weight)


def myelinated(myelin: float, accesses: int) -> float:
    """BCM: each use adds less than the last. `accesses` is the count before this one.

    The threshold slides back as myelin fades, so that uses long ago never slow today's learning.
    """
    if accesses == 0:
        return myelin
    n = min(bisect_right(_UNFADED, myelin), len(_UNFADED) - 1)
    low, high = _UNFADED[n - 1 : n + 1]
    return _bcm(myelin, n + (myelin - low) / (high - low))


def _bcm(myelin: float, uses: float) -> float:
    return myelin + MYELIN_RATE * (1 - myelin / MYELIN_CEILING) * max(1 / math.sqrt(uses), 0.1)


# The myelin of 1, 2, 3... uses with no pause. Past these, the rate stays at its floor.
_UNFADED = list(accumulate(range(1, 101), _bcm, initial=0.0))


def remyelinated(myelin: float, was: int, now: int) -> float:
    """What it would be after `now` uses in place of `was`, had it faded just as much."""
    if was == now:
        return myelin
    return _after(now) * (min(myelin / _after(was), 1) if was > 1 else 1)


def _after(uses: int) -> float:
    known = min(max(uses - 1, 0), len(_UNFADED) - 1)
    left = (1 - 0.1 * MYELIN_RATE / MYELIN_CEILING) ** max(uses - 1 - known, 0)
    return MYELIN_CEILING - (MYELIN_CEILING - _UNFADED[known]) * left


def activation(idle: float) -> float:
    return _left(ACTIVATION_KEPT, idle / ACTIVATION_PERIOD)


def faded_myelin(myelin: float, idle: float) -> float:
    return myelin * _left(MYELIN_KEPT, idle / MYELIN_PERIOD)


def faded_weight(weight: float, idle: float) -> float:
    return weight * _left(WEIGHT_KEPT, idle / WEIGHT_PERIOD)


def ignored(weight: float, streak: int) -> float:
    """Anti-recall: the k-th time running that a suggestion is ignored takes 1 - 0.9^k."""
    return max(weight * _left(IGNORED_KEPT, streak * (streak + 1) / 2), min(weight, IGNORED_FLOOR))


def confidence(context: float, myelin: float, idle: float, path: float) -> float:
    """Habit multiplies the evidence of the query, and can never stand in for it."""
    recency = min(max(1 - idle / WEEK, 0), 1)
    return context * (1 + 0.3 * min(myelin, 0.5) + 0.2 * recency + 0.4 * path)


def spread(parent: float, weight: float, degree: int) -> float:
    """What reaches a neighbour. By the fan effect, a busy neuron passes less to each."""
    return parent * weight / math.sqrt(min(max(degree, 1), 50))


def uptake(myelin: float) -> float:
    """A myelinated neuron makes more of what reaches it."""
    return 1 + min(myelin, 0.5)


def raised(level: float, amount: float, tick: int, half_life: int = HALF_LIFE) -> float:
    """Add to a count that halves every `half_life` ticks.

    It is kept as a level, the logarithm of what it would have been at tick 0. So it fades without
    being written, and levels stay in the order of their counts, which an index can then hold.
    """
    return math.log2(counted(level, tick, half_life) + amount) + tick / half_life


def counted(level: float, tick: int, half_life: int = HALF_LIFE) -> float:
    return math.exp2(level - tick / half_life)


def together(level: float, other: float) -> float:
    """The level of two counts' sum."""
    low, high = sorted((level, other))
    return high + math.log2(1 + math.exp2(low - high)) if low > NEVER else high


def shifted(level: float, was: float, now: float) -> float:
    """The level of a count, of which the part at level `was` has come to be at level `now`."""
    if was == now:
        return level
    # Relative to the largest, since all three may be far too old to be counted as they are.
    top = max(level, was, now)
    left = math.exp2(level - top) - math.exp2(was - top) + math.exp2(now - top)
    return top + math.log2(left) if left > 1e-9 else NEVER


def base_level(ages: Sequence[int], uses: int, life: int) -> float:
    """ACT-R: the log of the sum of 1/age over all uses, the first of them `life` ticks ago.

    Only the latest `ages` are known, so the rest are taken as spread evenly before those.
    """
    earlier, oldest = uses - len(ages), max(ages)
    tail = earlier * math.log(life / oldest) / (life - oldest) if life > oldest else 0
    return math.log(sum(1 / age for age in ages) + tail)


def _left(kept: float, periods: float) -> float:
    # Clock skew must not strengthen anything.
    return math.pow(kept, max(periods, 0))
