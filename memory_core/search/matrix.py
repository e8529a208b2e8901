"""One model's int8 vectors, and their cosines with a query."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings import kernels
from memory_core.embeddings.embedder import Floats, quantise
from memory_core.search.binary_vectors import Sketch
from memory_core.search.ragged import Mask, Rows, ranges, renumbered
from memory_core.store.memory.index import Vector

# Fewer vectors, or narrower ones, are scanned whole about as fast as their sketch.
SKETCH_FROM, _SKETCH_WIDTH = 20_000, 256


@dataclass(frozen=True, slots=True)
class Matrix:
    """Each row's first vector, in order, and then the further ones of the rows in `owners`.

    A row with no vector has a scale of NaN. A server that swaps the model behind a name leaves
    vectors of two sizes, of which the newer are kept.
    """

    values: NDArray[np.int8]
    scales: Floats
    owners: NDArray[np.int32]
    sketch: Sketch | None = None

    @classmethod
    def of(cls, ids: Sequence[int], vectors: Iterable[Vector]) -> Self:
        every = sorted(vectors)
        width = len(every[-1].vector) if every else 0
        every = [vector for vector in every if len(vector.vector) == width]
        firsts = {vector.memory_id: vector for vector in every if vector.part == 0}
        row_of = {memory_id: row for row, memory_id in enumerate(ids)}
        further = sorted((v for v in every if v.part > 0), key=lambda v: row_of[v.memory_id])
        blank = Vector(0, 0, np.nan, bytes(width))
        kept = [*(firsts.get(memory_id, blank) for memory_id in ids), *further]
        joined = b"".join(vector.vector for vector in kept)
        return cls(
            np.frombuffer(joined, dtype=np.int8).reshape(len(kept), width),
            np.array([vector.scale for vector in kept], dtype=np.float32),
            np.array([row_of[vector.memory_id] for vector in further], dtype=np.int32),
        )

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        width = next((part.width for part in reversed(parts) if part.width), 0)
        stays = [keep[part.owners] for part, keep in zip(parts, kept, strict=True)]
        owners = np.concatenate(
            [
                rows[part.owners[stay]]
                for part, stay, rows in zip(parts, stays, renumbered(kept), strict=True)
            ]
        )
        size = sum(int(keep.sum()) for keep in kept)
        values = np.zeros((size + len(owners), width), dtype=np.int8)
        scales = np.full(len(values), np.nan, dtype=np.float32)
        firsts = [(part, keep.nonzero()[0]) for part, keep in zip(parts, kept, strict=True)]
        further = [(p, len(p) + stay.nonzero()[0]) for p, stay in zip(parts, stays, strict=True)]
        end = 0
        for part, taken in (*firsts, *further):
            start, end = end, end + len(taken)
            if part.width == width:
                values[start:end], scales[start:end] = part.values[taken], part.scales[taken]
        is_large = np.count_nonzero(~np.isnan(scales)) >= SKETCH_FROM and width >= _SKETCH_WIDTH
        return cls(values, scales, owners, Sketch.of(values, scales) if is_large else None)

    def projected(self, project: Callable[[Floats], Floats] | None) -> Self:
        """A vector of zeros is left blank: the model could not read that text."""
        if project is None or not self.width:
            return self
        values, scales = quantise(project(self.values * np.nan_to_num(self.scales)[:, None]))
        scales[~self.values.any(axis=1)] = np.nan
        return type(self)(values, scales, self.owners)

    def __len__(self) -> int:
        return len(self.scales) - len(self.owners)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def blank(self) -> Mask:
        """The rows that have no vector."""
        return np.isnan(self.scales[: len(self)])

    def cosines(self, query: Floats) -> Floats:
        """Each row's best vector against `query`, or NaN. With a sketch, they are estimates."""
        if len(query) != self.width or not len(self):
            return np.full(len(self), np.nan, dtype=np.float32)
        sketch = self.sketch
        found = sketch.cosines(query) if sketch else _cosines(query, self.values, self.scales)
        np.fmax.at(best := found[: len(self)], self.owners, found[len(self) :].copy())
        return best

    def exact_cosines(self, query: Floats, rows: Rows) -> Floats:
        """The same for some rows, and never estimates."""
        if len(query) != self.width or not len(rows):
            return np.full(len(rows), np.nan, dtype=np.float32)
        wanted = rows.astype(self.owners.dtype)
        starts = self.owners.searchsorted(wanted)
        counts = self.owners.searchsorted(wanted, "right") - starts
        at = np.concatenate([rows, len(self) + ranges(starts, counts)])
        found = _cosines(query, self.values.take(at, axis=0), self.scales.take(at))
        owners = np.arange(len(rows)).repeat(counts)
        np.fmax.at(best := found[: len(rows)], owners, found[len(rows) :].copy())
        return best


def _cosines(query: Floats, values: NDArray[np.int8], scales: Floats) -> Floats:
    asked, scale = quantise(query[None])
    found = kernels.dots(asked[0], values)
    found *= scales
    found *= scale[0]
    return found
