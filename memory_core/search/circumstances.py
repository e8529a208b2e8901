"""Who wrote each row and when, against the authors and days that a query names."""

from collections.abc import Callable
from datetime import date, datetime, time

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Rows
from memory_core.search.segment import microseconds
from memory_core.search.view import View

# Beside 1 for an author's own message: one that speaks of them, and theirs when the query's word
# may be no name at all.
_MENTION, _UNSURE = 0.3, 0.5
# Beside 1 for a message from the period itself.
_IN_GRACE = 0.7


class Authors:
    def __init__(self, view: View, query: Query) -> None:
        self._query, self._size = query, view.size
        self._written: dict[str, Mask] = {}
        for word in query.words:
            if names := view.table.authors.get(word):
                written = view.table.written_by(names) & view.visible
                if written.any():
                    self._written[word] = written
        named = query.speakers & self._written.keys()
        # The words that only say whose message is wanted, unless they are all that was asked.
        self.words = named if len(named) < len(query.words) else frozenset()

    def fit(self, holders: Callable[[int], Rows]) -> Floats | None:
        """From 0 to 1 for each row. `holders` gives the rows that hold the query's nth word."""
        if not self._written:
            return None
        fit = np.zeros(self._size, dtype=np.float32)
        for word in self.words:
            fit[holders(self._query.words.index(word))] = _MENTION
        for word, written in self._written.items():
            sure = word in self._query.speakers
            np.maximum(fit, written * np.float32(1 if sure else _UNSURE), out=fit)
        return fit


def timeliness(view: View, query: Query) -> Floats | None:
    """From 0 to 1 for each row."""
    if not query.dates.periods:
        return None
    created, fit = view.facts["created"], np.zeros(view.size, dtype=np.float32)
    first, last = created.min(), created.max()
    for period in query.dates.periods:
        start, end, late = map(_midnight, (period.start, period.end, period.end + period.grace))
        if start <= last and late > first:
            weights = np.where(created < end, np.float32(1), np.float32(_IN_GRACE))
            np.maximum(fit, weights * ((created >= start) & (created < late)), out=fit)
    return fit


def _midnight(day: date) -> int:
    """In this machine's zone."""
    return microseconds(datetime.combine(max(day, date(1971, 1, 1)), time()).astimezone())
