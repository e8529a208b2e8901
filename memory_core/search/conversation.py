"""Which message follows which, among those that one viewer may see."""

import numpy as np
from numpy.typing import NDArray

from memory_core.search.ragged import Mask, Rows
from memory_core.search.segment import ORIGINS, Facts


def spoken_order(facts: Facts) -> Rows:
    """The rows that are messages of a thread, thread by thread. A summary or a pair is none."""
    is_made = np.isin(facts["origin"], [ORIGINS.index("summary"), ORIGINS.index("answer")])
    rows = np.flatnonzero((facts["thread"] > 0) & ~is_made)
    return rows[np.lexsort([facts[name][rows] for name in ("id", "created", "thread")])]


class Conversation:
    """A message that the viewer may not see leaves no gap: its neighbours are each other's."""

    def __init__(self, order: Rows, threads: NDArray[np.int64], visible: Mask) -> None:
        # Each ends with an entry for "no message", which -1 and a place past the end both reach.
        self._order = np.append(order[visible[order]], -1)
        self._threads = np.append(threads[self._order[:-1]], np.iinfo(np.int64).max)
        self._places = np.full(len(visible), -1, dtype=np.int32)
        self._places[self._order[:-1]] = np.arange(len(self._order) - 1)

    def around(self, rows: Rows, steps: Rows) -> Rows:
        """For each row and step, the message that many places later in its thread, or -1."""
        places = self._places[rows][:, None]
        others = np.minimum(np.maximum(places + steps, -1), len(self._order) - 1)
        same = self._threads[others] == self._threads[places]
        return np.where(same, self._order[others], -1)

    def depths(self, rows: Rows) -> Rows:
        """How many messages come before each in its thread; 0 for a row that is in none."""
        places = self._places[rows]
        depths: Rows = places - self._threads.searchsorted(self._threads[places])
        return np.maximum(depths, 0)

    def distances(self, rows: Rows, others: Rows) -> NDArray[np.float64]:
        """How many places each row lies from each of `others`; infinite across threads."""
        here, there = self._places[rows][:, None], self._places[others]
        same = (self._threads[here] == self._threads[there]) & (here >= 0)
        return np.where(same, np.abs(here - there), np.inf)
