"""Binary quantisation of vectors: an eighth of the bytes to scan, for a rough cosine."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings import kernels
from memory_core.embeddings.embedder import Floats

_SAMPLE = 2000
_BATCH = 4096


@dataclass(frozen=True, slots=True)
class Sketch:
    """A model's vectors all lean one way, so the bits tell how each differs from their centre."""

    centre: Floats
    signs: NDArray[np.uint8]
    # Each vector's distance from the centre, and its product with it; NaN for a blank one.
    spreads: Floats
    leanings: Floats

    @classmethod
    def of(cls, values: NDArray[np.int8], scales: Floats) -> Self:
        filled = np.flatnonzero(~np.isnan(scales))
        sample = filled[:: len(filled) // _SAMPLE + 1]
        centre = (values[sample] * scales[sample, None]).mean(axis=0)
        signs, spreads, leanings = [], [], []
        for start in range(0, len(values), _BATCH):
            vectors = values[start : start + _BATCH] * scales[start : start + _BATCH, None]
            signs.append(np.packbits(vectors > centre, axis=1))
            spreads.append(np.linalg.norm(vectors - centre, axis=1))
            leanings.append(vectors @ centre)
        return cls(centre, *map(np.concatenate, (signs, spreads, leanings)))

    def cosines(self, query: Floats) -> Floats:
        """The share of bits that differ is the angle between two vectors, as a share of 180°."""
        apart = query - self.centre
        cosines = kernels.differing_bits(np.packbits(apart > 0), self.signs)
        cosines -= len(query) / 2
        cosines *= -np.pi * float(np.linalg.norm(apart)) / len(query)
        cosines *= self.spreads
        cosines += self.leanings
        cosines += float(apart @ self.centre)
        return cosines
