"""Cosines between a model's word pieces, from int8 copies of those that have been met."""

from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.bert import widen
from memory_core.embeddings.embedder import Floats, Pieces, quantise, unit_rows


class PieceVectors:
    def __init__(self, table: NDArray[Any]) -> None:
        self._table, self._lock, self._count = table, Lock(), 0
        self._slots = np.full(len(table), -1, dtype=np.int32)
        # Filled from the start, so only that part takes up memory.
        self._values = np.empty(table.shape, dtype=np.int8)
        self._scales = np.empty(len(table), dtype=np.float32)

    def cosines(self, pieces: Pieces, others: Pieces) -> Floats:
        import simsimd

        slots = self._slots_of(np.concatenate([pieces, others]))
        values, scales, first = self._values.take(slots, axis=0), self._scales[slots], len(pieces)
        dots = simsimd.cdist(values[:first], values[first:], metric="dot", out_dtype="float32")
        found: Floats = np.asarray(dots) * scales[first:] * scales[:first, None]
        return found

    def _slots_of(self, pieces: Pieces) -> Pieces:
        with self._lock:
            if len(new := pieces[self._slots[pieces] < 0]):
                new = np.unique(new)
                at = np.arange(self._count, self._count + len(new))
                self._values[at], self._scales[at] = quantise(unit_rows(widen(self._table[new])))
                self._slots[new] = at
                self._count += len(new)
            return self._slots[pieces]
