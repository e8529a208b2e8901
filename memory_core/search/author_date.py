"""Who wrote each row and when, against the authors and days that a query names."""

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.search.bm25 import Words
from memory_core.search.query import Query
from memory_core.search.segment import microseconds
from memory_core.search.view import View
from memory_core.text import terms
from memory_core.timezones import Zone

# Beside 1 for an author's own message: one that speaks of them, and theirs when the query's word
# may be no name at all.
_MENTION, _UNSURE = 0.3, 0.5
# Beside 1 for a message from the period itself.
_IN_GRACE = 0.7


def authorship(view: View, query: Query, words: Words) -> tuple[Floats | None, frozenset[str]]:
    """From 0 to 1 for each row; and the words that only say whose message is wanted."""
    fit, named = None, set()
    for word, found in words.found.items():
        names = set() if word in words.plain else view.table.authors.get(word, set())
        if word in words.guessed and word in query.speakers:
            meant, known = words.guessed[word], view.table.authors
            names = {name for one in known if terms.codes(one) <= meant for name in known[one]}
        # An author's name is among the words of each of their messages.
        if names and (written := view.table.written_by(names, found.rows)).any():
            sure = word in query.speakers
            fit = np.zeros(view.size, dtype=np.float32) if fit is None else fit
            theirs = np.where(written, 1 if sure else _UNSURE, _MENTION * sure)
            fit[found.rows] = np.maximum(fit[found.rows], theirs)
            named |= {word} if sure else set()
    return fit, frozenset(named if len(named) < len(query.words) else ())


def timeliness(view: View, query: Query, zone: Zone) -> Floats | None:
    """From 0 to 1 for each row."""
    if not (query.dates.periods and view.count):
        return None
    created, fit = view.facts["created"], np.zeros(view.size, dtype=np.float32)
    first, last = created.min(), created.max()
    for period in query.dates.periods:
        days = (period.start, period.end, period.end + period.grace * (not query.dates.bounded))
        start, end, late = (microseconds(zone.start_of(day)) for day in days)
        if start <= last and late > first:
            rows = ((created >= start) & (created < late)).nonzero()[0]
            fit[rows] = np.maximum(fit[rows], np.where(created[rows] < end, 1, _IN_GRACE))
    return fit
