"""BM25 over the words that a query shares with each row that the viewer may see."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

import numpy as np

from memory_core.embeddings.embedder import Floats, Lexicon
from memory_core.search.postings import Postings, chained
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Rows
from memory_core.search.view import View
from memory_core.text import terms

_K1, _B = 1.2, 0.75
# What a word counts for where it was only guessed from a typo.
_GUESSED = 0.7
_MAX_GUESSES = 4
# A shorter word is one slip away from too many others.
_TYPO_LENGTHS = range(5, 21)


@dataclass(frozen=True, slots=True)
class Words:
    """Who holds each word of a query, and the codes that the mistyped ones may stand for."""

    found: dict[str, Postings]
    guessed: dict[str, frozenset[int]]
    # Those that are some author's name, but are not meant as that.
    plain: frozenset[str]
    # For each word, the rows that hold it only by a question that led to them. Having no mark,
    # they are present in the row, and weigh nothing in its BM25.
    lent: dict[str, Postings]


@dataclass(frozen=True, slots=True)
class Held:
    """By word and row: BM25's term weight, whether the row holds it, and whether its heading."""

    weights: Floats
    present: Floats
    in_heading: Mask


def look_up(view: View, query: Query, lexicon: Lexicon | None) -> Words:
    """A word that no visible row holds is tried with each slip of one letter."""
    codes = [terms.codes(word) for word in query.words]
    own = view.postings(codes)
    found = dict(zip(query.words, own, strict=True))
    lent = dict(zip(query.words, view.taught.lending(own, codes), strict=True))
    unknown = (word for word in query.words if not (len(found[word].rows) or len(lent[word].rows)))
    doubted = [word for word in unknown if _may_be_a_typo(word, query, lexicon)]
    guessed = {word: _meant(word) for word in doubted[:_MAX_GUESSES]}
    if guessed:
        found |= zip(guessed, view.postings(list(guessed.values())), strict=True)
    plain = frozenset(word for word in query.homonyms if not _in_a_full_name(view, query, word))
    for word in plain & view.table.authors.keys():
        found[word] = _unsigned(view, found[word], view.table.authors[word])
    return Words(found, guessed, plain, lent)


class Wording:
    def __init__(self, view: View, words: Words, *, ignoring: Collection[str]) -> None:
        """The words in `ignoring` add nothing to the coverage."""
        self._size = view.size
        frequencies = np.array([len(found.rows) for found in words.found.values()], dtype=np.intp)
        idf = np.log1p((view.count - frequencies + 0.5) / (frequencies + 0.5))
        idf *= [word not in ignoring for word in words.found]
        # Each word's part of the query. Words that no memory holds have theirs too, so coverage
        # fades by itself when the query is in another language.
        self.parts: Floats = (idf / (idf.sum() or 1)).astype(np.float32)
        trust = [_GUESSED if word in words.guessed else 1 for word in words.found]
        self._trust = np.array(trust, dtype=np.float32)

        both = zip(words.found.values(), words.lent.values(), strict=True)
        rows, self._marks = chained(part for pair in both for part in pair)
        frequencies += np.array([len(one.rows) for one in words.lent.values()], dtype=np.intp)
        self._rows, self._ends = rows.astype(np.intp), frequencies.cumsum()
        counts = (self._marks >> 1).astype(np.float32)
        damping = view.table.lengths.take(self._rows) * np.float32(_K1 * _B / view.mean_length)
        self._weights = counts / (counts + damping + np.float32(_K1 * (1 - _B)))
        # Each row's BM25, from 0 to 1.
        self.coverage = np.zeros(view.size, dtype=np.float32)
        worth = (self.parts * self._trust).repeat(frequencies)
        np.add.at(self.coverage, self._rows, worth * self._weights)
        # The rows that are lent words, and those words' part of the query.
        is_lent = self._marks == 0
        cued, slots = np.unique(self._rows[is_lent], return_inverse=True)
        parts = np.bincount(slots, worth[is_lent]).astype(np.float32)
        self.lent: tuple[Rows, Floats] = cued, parts

    def held_by(self, rows: Rows) -> Held:
        """`rows` are in order."""
        wanted = np.zeros(self._size, dtype=np.bool_)
        wanted[rows] = True
        at = wanted.take(self._rows).nonzero()[0]
        cells = self._ends.searchsorted(at, "right"), rows.searchsorted(self._rows[at])
        weights, present = np.zeros((2, len(self.parts), len(rows)), dtype=np.float32)
        in_heading = np.zeros(weights.shape, dtype=np.bool_)
        present[cells] = trust = self._trust[cells[0]]
        weights[cells], in_heading[cells] = trust * self._weights[at], self._marks[at] & 1
        return Held(weights, present, in_heading)


def _in_a_full_name(view: View, query: Query, word: str) -> bool:
    names = (set(terms.words(name)) for name in view.table.authors.get(word, ()))
    return any(len(name) > 1 and name.issubset(query.words) for name in names)


def _unsigned(view: View, found: Postings, authors: Collection[str]) -> Postings:
    """Without the one use of the word that is the author's name, in each of their rows."""
    marks = found.marks - 2 * view.table.written_by(authors, found.rows).astype(np.uint16)
    return Postings(found.rows[marks > 1], marks[marks > 1])


def _may_be_a_typo(word: str, query: Query, lexicon: Lexicon | None) -> bool:
    if word in query.systems or not (
        len(word) in _TYPO_LENGTHS and word.isascii() and word.isalpha()
    ):
        return False
    # A word that the model knows whole is spelt as meant.
    return lexicon is None or len(lexicon.pieces(word)) > 1


# An entry takes up to 200 kB.
@lru_cache(maxsize=16)
def _meant(word: str) -> frozenset[int]:
    """The codes of every spelling one slip away: a letter dropped, added, changed or swapped."""
    spellings = []
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        spellings += [before + after[1:], before + after[1:2] + after[:1] + after[2:]]
        for rest in (after, after[1:]):
            spellings += [before + letter + rest for letter in ascii_lowercase]
    return terms.codes_of_many(spellings)
