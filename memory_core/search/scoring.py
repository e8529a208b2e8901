"""How close one memory is to a query, on a scale that means the same for every query.

Each sign adds to the odds that the memory is on the query's subject. Of the other memories only
their amount counts, so no one of them moves a score much as it comes and goes.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats, SearchFit
from memory_core.search.ragged import Mask

# From here up, a hit is likely to answer the question, and not merely to share its subject.
SURE = 0.6
# Below this, a memory is on another subject.
RELATED = 0.29
# The closeness from which a related one is worth a person's glance. One chance word is not.
_NEAR = 0.3

# In log-odds. The rest is in each model's `SearchFit`.
# Whatever the model says, half of the words are even odds in a text of some fifteen.
_WORDS_ALONE, _BY_CHANCE = 6.0, 1.1
# A text of fewer words gains nothing by that: the shortest are a little like every query.
_SHORTEST = 10
# The words in a store of a few dozen notes, and in one of a thousand. Its size counts between them.
_SMALL, _LARGE = 500, 17_000
_MISSING_NAMES = -3.5
_AUTHOR, _DATE = 1.5, 1.0
# The least for a memory that holds every word as typed; and for one that is complete or exact.
_ALL_WORDS, _SHOWN = 3.0, 1.0
# Even odds are a score of 0.4, and the scale is flat enough to use all of a threshold's range.
EVEN, FLATNESS = 0.4, 5.0


@dataclass(frozen=True, slots=True)
class Signs:
    """By row. All but `closeness`, `lengths` and `size` run from 0 to 1."""

    closeness: Floats
    words: Floats
    # No word is missing, though some may be guessed from a typo.
    complete: Mask
    pieces: Floats
    missing_names: Floats
    author: Floats
    date: Floats
    lengths: Floats
    other_language: Mask
    exact: Mask
    # How many words the viewer's memories hold. Infinite if the query names no subject to be near.
    size: float


def score(signs: Signs, fit: SearchFit) -> Floats:
    model, length = fit.odds, np.log1p(np.maximum(signs.lengths, _SHORTEST))
    odds = model.closeness * signs.closeness + model.length * length + np.float32(model.bias)
    odds += model.words * signs.words + model.pieces * signs.pieces
    odds += model.other_language * signs.other_language
    asked_for = _AUTHOR * signs.author + _DATE * signs.date
    odds += asked_for
    if alone := fit.alone:
        smallness = math.log(_LARGE / min(max(signs.size, _SMALL), _LARGE))
        start = np.float32(alone.bias + alone.smallness * smallness)
        odds = np.maximum(odds, signs.closeness * np.float32(alone.closeness) + asked_for + start)
    else:
        odds = np.maximum(odds, _WORDS_ALONE * signs.words - _BY_CHANCE * length)
    odds += _MISSING_NAMES * signs.missing_names
    odds = np.maximum(odds, np.where(signs.words > 0.999, _ALL_WORDS, -np.inf))
    odds = np.maximum(odds, np.where(signs.exact | signs.complete, _SHOWN, -np.inf))
    scores: Floats = 1 / (1 + (1 / EVEN - 1) * np.exp(-odds / FLATNESS))
    return scores


def is_near(scores: NDArray[np.float64], closeness: Floats) -> Mask:
    """Which memories to show as the closest, when none reaches the threshold."""
    return (scores >= EVEN) | ((scores >= RELATED) & (closeness >= _NEAR))
