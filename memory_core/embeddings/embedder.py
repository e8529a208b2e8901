"""What every embedder offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Calibration:
    """The cosines at which one embedder's closeness reads 0 and 1, and how far to trust it."""

    unrelated: float
    same: float
    # What closeness of meaning can add to a score; shared words give the rest.
    trust: float = 1.0
    # The power to which the share of matched words is raised: lower, and a few count for more.
    strictness: float = 1.0

    def closeness(self, cosines: Floats) -> Floats:
        return (cosines - self.unrelated) / np.float32(self.same - self.unrelated)


class Embedder(Protocol):
    # Stored with each vector. Whatever changes the vectors must change this.
    exact_name: str
    calibration: Calibration

    def prepare(self) -> None:
        """Fetch and load what it needs, which may take minutes. Raises `EmbeddingError`."""

    @property
    def ready(self) -> bool: ...

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one row of unit length for each text. Raises `EmbeddingError`."""

    def close(self) -> None: ...


def unit_rows(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), dtype=np.float32)


def quantise(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Return int8 rows, and for each the scale that brings it back."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12).astype(np.float32) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
