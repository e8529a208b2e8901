"""Which rows hold which terms."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats
from memory_core.search.ragged import Mask, renumbered
from memory_core.text.terms import COUNT

Marks = NDArray[np.uint16]

# BM25 has long stopped telling counts apart by then.
_MOST = 10_000


class Postings(NamedTuple):
    """The rows that hold a word, each once. A mark is twice the count, plus one in a heading."""

    rows: NDArray[np.int32]
    marks: Marks

    def among(self, kept: Mask) -> "Postings":
        seen = kept.take(self.rows)
        return self if seen.all() else Postings(self.rows[seen], self.marks[seen])


NONE = Postings(np.empty(0, np.int32), np.empty(0, np.uint16))


def chained(parts: Iterable[Postings]) -> Postings:
    """For parts that share no row."""
    held = [part for part in parts if len(part.rows)] or [NONE]
    return held[0] if len(held) == 1 else Postings(*map(np.concatenate, zip(*held, strict=True)))


def merged(one: Postings, other: Postings, size: int, how: np.ufunc = np.maximum) -> Postings:
    """`how` gives the mark of a row that is in both."""
    if np.array_equal(one.rows, other.rows):
        return Postings(one.rows, how(one.marks, other.marks))
    marks = np.zeros(size, dtype=np.uint16)
    marks[one.rows] = one.marks
    before = marks.take(other.rows)
    marks[other.rows] = how(before, other.marks)
    rows = np.concatenate([one.rows, other.rows[before == 0]])
    return Postings(rows, marks.take(rows))


@dataclass(frozen=True, slots=True)
class Terms:
    """Several texts' term counts, ordered by term and then by row."""

    codes: NDArray[np.uint32]
    owners: NDArray[np.int32]
    marks: Marks
    # By row, in words.
    lengths: Floats

    @classmethod
    def of(cls, packed: Sequence[bytes]) -> Self:
        records = np.frombuffer(b"".join(packed), dtype=COUNT)
        sizes = [len(counts) // COUNT.itemsize for counts in packed]
        owners = np.repeat(np.arange(len(packed), dtype=np.int32), sizes)
        is_term = records["count"] > 0
        at = np.flatnonzero(is_term)[np.argsort(records["term"][is_term], kind="stable")]
        marks = np.minimum(records["count"][at], _MOST) * 2 + records["in_heading"][at]
        lengths = records["term"][~is_term].astype(np.float32)
        return cls(records["term"][at], owners[at], marks, lengths)

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        owners = [rows[part.owners] for part, rows in zip(parts, renumbered(kept), strict=True)]
        stays = [keep[part.owners] for part, keep in zip(parts, kept, strict=True)]
        codes = np.concatenate([part.codes for part in parts])
        at = np.argsort(codes, kind="stable")
        at = at[np.concatenate(stays)[at]]
        return cls(
            codes[at],
            np.concatenate(owners)[at],
            np.concatenate([part.marks for part in parts])[at],
            np.concatenate([part.lengths for part in parts])[np.concatenate(kept)],
        )

    def find(self, words: Sequence[Collection[int]]) -> list[Postings]:
        """Look up words, each given as its codes. A row that has several counts once."""
        wanted = np.array([code for codes in words for code in codes], dtype=np.uint32)
        numbers = [number for number, codes in enumerate(words) for _ in codes]
        starts, ends = (
            self.codes.searchsorted(wanted, side).tolist() for side in ("left", "right")
        )
        found = [NONE] * len(words)
        for number, start, end in zip(numbers, starts, ends, strict=True):
            if start < end:
                held = Postings(self.owners[start:end], self.marks[start:end])
                earlier = found[number]
                found[number] = (
                    held if earlier is NONE else merged(earlier, held, len(self.lengths))
                )
        return found
