"""The words that a query shares with each row, weighed by BM25 over what the viewer may see."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from memory_core.embeddings.embedder import Floats, Lexicon
from memory_core.search import terms, typos
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Rows
from memory_core.search.view import View

_K1, _B = 1.2, 0.75
# What a word counts for where it was only guessed from a typo.
_GUESSED = 0.7
_MAX_GUESSES = 4


@dataclass(frozen=True, slots=True)
class Held:
    """By word and row: BM25's term weight, whether the row holds it, and whether its heading."""

    weights: Floats
    present: Floats
    in_heading: Mask


class Wording:
    def __init__(
        self, view: View, query: Query, lexicon: Lexicon | None, *, ignoring: Collection[str]
    ) -> None:
        """The words in `ignoring` are looked up, but add nothing to the coverage."""
        self._view, words = view, query.words
        codes = [terms.codes(word) for word in words]
        self._found = view.postings(codes)
        self._trust = np.ones(len(words), dtype=np.float32)
        unknown = np.flatnonzero(self._frequencies(len(words)) == 0).tolist()
        doubted = [n for n in unknown if _may_be_a_typo(words[n], query, lexicon)][:_MAX_GUESSES]
        if doubted:
            for number in doubted:
                codes[number] = typos.meant(words[number])
            self._found = view.postings(codes)
            self._trust[doubted] = _GUESSED
        self.guessed = self._trust < 1

        found, frequencies = self._found, self._frequencies(len(words))
        idf = np.log1p((view.count - frequencies + 0.5) / (frequencies + 0.5))
        idf *= [word not in ignoring for word in words]
        # Each word's part of the query. Words that no memory holds have theirs too, so coverage
        # fades by itself when the query is in another language.
        self.parts: Floats = (idf / (idf.sum() or 1)).astype(np.float32)
        damping = view.table.lengths[found.rows] * np.float32(_K1 * _B / view.mean_length)
        damping += found.counts + np.float32(_K1 * (1 - _B))
        self._weights = self._trust[found.words] * found.counts / damping

    def coverage(self) -> Floats:
        """Each row's BM25, from 0 to 1."""
        coverage = np.zeros(self._view.size, dtype=np.float32)
        np.add.at(coverage, self._found.rows, self.parts[self._found.words] * self._weights)
        return coverage

    def holders(self, number: int) -> Rows:
        start, end = self._found.words.searchsorted([number, number + 1])
        return self._found.rows[start:end]

    def held_by(self, rows: Rows) -> Held:
        found, slots = self._found, np.full(self._view.size, -1, dtype=np.int32)
        slots[rows] = np.arange(len(rows))
        at = np.flatnonzero(slots[found.rows] >= 0)
        cells = found.words[at], slots[found.rows[at]]
        weights, present = np.zeros((2, len(self.parts), len(rows)), dtype=np.float32)
        in_heading = np.zeros(weights.shape, dtype=np.bool_)
        weights[cells], in_heading[cells] = self._weights[at], found.in_heading[at]
        present[cells] = self._trust[cells[0]]
        return Held(weights, present, in_heading)

    def _frequencies(self, words: int) -> Rows:
        return np.diff(self._found.words.searchsorted(np.arange(words + 1)))


def _may_be_a_typo(word: str, query: Query, lexicon: Lexicon | None) -> bool:
    if word in query.systems or not typos.may_be_mistyped(word):
        return False
    # A word that the model knows whole is spelt as meant.
    return lexicon is None or len(lexicon.pieces(word)) > 1
