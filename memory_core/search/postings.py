"""Which rows hold which terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats
from memory_core.search.ragged import Mask, Rows, ranges, renumbered
from memory_core.search.terms import COUNT

_MARK_BITS, _ROW_BITS = 17, 31


@dataclass(frozen=True, slots=True)
class Postings:
    """One entry for each word of a query and each row that holds it, ordered by both."""

    words: Rows
    rows: Rows
    counts: Floats
    in_heading: Mask

    @classmethod
    def of(cls, words: Rows, rows: Rows, marks: NDArray[np.integer]) -> Self:
        """A mark is twice the count, plus one if in the heading. Of two, the larger stands."""
        packed = np.sort((words << _ROW_BITS | rows) << _MARK_BITS | marks)
        keys = packed >> _MARK_BITS
        is_last = np.ones(len(keys), dtype=np.bool_)
        is_last[:-1] = keys[1:] != keys[:-1]
        packed, keys = packed[is_last], keys[is_last]
        counts = (packed >> 1 & 0xFFFF).astype(np.float32)
        return cls(keys >> _ROW_BITS, keys & (1 << _ROW_BITS) - 1, counts, (packed & 1) == 1)

    @property
    def marks(self) -> Rows:
        return self.counts.astype(np.intp) << 1 | self.in_heading

    def plus_one(self, other: Self) -> Self:
        """Count each word once more in the rows where `other` has it."""
        both = np.isin(self.words << _ROW_BITS | self.rows, other.words << _ROW_BITS | other.rows)
        return self.of(
            np.concatenate([self.words, other.words]),
            np.concatenate([self.rows, other.rows]),
            np.concatenate(
                [self.marks + 2 * (both & (self.counts < 0xFFFF)), np.full(len(other.rows), 2)]
            ),
        )


@dataclass(frozen=True, slots=True)
class Terms:
    """Several texts' term counts, ordered by term."""

    codes: NDArray[np.uint32]
    owners: NDArray[np.int32]
    counts: NDArray[np.uint16]
    in_heading: Mask
    # By row, in words.
    lengths: Floats

    @classmethod
    def of(cls, packed: Sequence[bytes]) -> Self:
        records = np.frombuffer(b"".join(packed), dtype=COUNT)
        sizes = [len(counts) // COUNT.itemsize for counts in packed]
        owners = np.repeat(np.arange(len(packed), dtype=np.int32), sizes)
        is_term = records["count"] > 0
        at = np.flatnonzero(is_term)[np.argsort(records["term"][is_term])]
        lengths = records["term"][~is_term].astype(np.float32)
        return cls(
            records["term"][at],
            owners[at],
            records["count"][at],
            records["in_heading"][at],
            lengths,
        )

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
            np.concatenate([part.counts for part in parts])[at],
            np.concatenate([part.in_heading for part in parts])[at],
            np.concatenate([part.lengths for part in parts])[np.concatenate(kept)],
        )

    def find(self, words: Sequence[Collection[int]]) -> tuple[Rows, Rows, Rows]:
        """Look up words, each given as its codes. Return the arguments of `Postings.of`."""
        wanted = np.array([code for codes in words for code in codes], dtype=np.uint32)
        starts = self.codes.searchsorted(wanted)
        sizes = self.codes.searchsorted(wanted, "right") - starts
        at = ranges(starts, sizes)
        numbers = np.arange(len(words)).repeat([len(codes) for codes in words]).repeat(sizes)
        marks = self.counts[at].astype(np.intp) << 1 | self.in_heading[at]
        return numbers, self.owners[at].astype(np.intp), marks
