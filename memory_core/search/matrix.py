"""One model's int8 vectors, and their cosines with a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import simsimd
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Floats, quantise
from memory_core.search.ragged import Mask, renumbered
from memory_core.store.index import Vector


@dataclass(frozen=True, slots=True)
class Matrix:
    """A row may own several vectors, or none.

    A server that swaps the model behind a name leaves vectors of two sizes; the newer are kept.
    """

    values: NDArray[np.int8]
    scales: Floats
    owners: NDArray[np.int32]
    size: int

    @classmethod
    def of(cls, ids: Sequence[int], vectors: Iterable[Vector]) -> Self:
        row_of = {memory_id: row for row, memory_id in enumerate(ids)}
        kept = sorted(vectors)
        width = len(kept[-1].vector) if kept else 0
        kept = [vector for vector in kept if len(vector.vector) == width]
        joined = b"".join(vector.vector for vector in kept)
        return cls(
            np.frombuffer(joined, dtype=np.int8).reshape(len(kept), width),
            np.array([vector.scale for vector in kept], dtype=np.float32),
            np.array([row_of[vector.memory_id] for vector in kept], dtype=np.int32),
            len(ids),
        )

    @classmethod
    def join(cls, parts: Sequence[Self], kept: Sequence[Mask]) -> Self:
        width = next((part.width for part in reversed(parts) if part.width), 0)
        values, scales, owners = [], [], []
        for part, keep, rows in zip(parts, kept, renumbered(kept), strict=True):
            if part.width == width:
                at = slice(None) if keep.all() else keep[part.owners]
                values.append(part.values[at])
                scales.append(part.scales[at])
                owners.append(rows[part.owners[at]])
        size = sum(int(keep.sum()) for keep in kept)
        return cls(np.concatenate(values), np.concatenate(scales), np.concatenate(owners), size)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def cosines(self, query: Floats) -> Floats:
        """Each row's best vector against `query`; NaN where it has none to compare."""
        best = np.full(self.size, np.nan, dtype=np.float32)
        if len(query) == self.width and len(self.values):
            values, scale = quantise(query[None])
            dots = simsimd.cdist(values, self.values, metric="dot", out_dtype="float32")
            np.fmax.at(best, self.owners, np.asarray(dots).ravel() * self.scales * scale[0])
        return best
