"""Rows of unequal length, end to end in one array."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Ragged:
    """Row n is `values[edges[n]:edges[n + 1]]`."""

    values: NDArray[np.int32]
    edges: Rows

    @classmethod
    def of(cls, rows: Sequence[NDArray[np.int32]]) -> Self:
        values = np.concatenate([np.empty(0, np.int32), *rows])
        return cls(values, edges_of([len(row) for row in rows]))

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        pairs = list(zip(parts, kept, strict=True))
        values = [part.values[np.repeat(keep, part.sizes)] for part, keep in pairs]
        sizes = [part.sizes[keep] for part, keep in pairs]
        return cls(np.concatenate(values), edges_of(np.concatenate(sizes)))

    @property
    def sizes(self) -> Rows:
        return np.diff(self.edges)

    def take(self, rows: Rows) -> Self:
        starts = self.edges[rows]
        sizes = self.edges[rows + 1] - starts
        return type(self)(self.values[ranges(starts, sizes)], edges_of(sizes))


def all_of(table: Sized) -> Mask:
    return np.ones(len(table), dtype=np.bool_)


def edges_of(sizes: ArrayLike) -> Rows:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.intp)])


def ranges(starts: Rows, sizes: Rows) -> Rows:
    """Every `range(start, start + size)`, one after another."""
    ends = sizes.cumsum()
    shifts: Rows = (starts - ends + sizes).repeat(sizes)
    return np.arange(len(shifts)) + shifts


def distinct(values: NDArray[Any]) -> Rows:
    """In order. For a few thousand, `np.unique` takes several times as long."""
    ordered: Rows = np.sort(values)
    is_first = np.ones(len(ordered), dtype=np.bool_)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def renumbered(kept: Sequence[Mask]) -> list[NDArray[np.int32]]:
    """For each of several tables, where its kept rows stand once the tables are joined."""
    firsts = edges_of([keep.sum() for keep in kept])
    return [
        (first + keep.cumsum() - 1).astype(np.int32)
        for first, keep in zip(firsts, kept, strict=False)
    ]
