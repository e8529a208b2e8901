"""What every embedder offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pieces = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Calibration:
    """The cosines at which one embedder's closeness reads 0 and 1."""

    unrelated: float
    same: float
    # Multiplies the distance between two questions. The default is a margin for an untried model.
    caution: float = 1.25

    def closeness(self, cosines: Floats) -> Floats:
        return (cosines - self.unrelated) / np.float32(self.same - self.unrelated)


class Odds(NamedTuple):
    """What each sign adds to the log-odds that a memory is on a query's subject."""

    bias: float = -7.0
    closeness: float = 16.0
    words: float = 4.5
    pieces: float = 2.5
    # A memory in the other language shares few words with the query.
    other_language: float = 3.0
    # By its logarithm: a long text matches by chance.
    length: float = -0.5


class MeaningAlone(NamedTuple):
    """The log-odds that a memory is on a query's subject, if the two share no words."""

    bias: float
    closeness: float
    # By its logarithm: in a large store something is near by chance, and in a small one it is not.
    smallness: float


@dataclass(frozen=True, slots=True)
class SearchFit:
    """How search compares one embedder's vectors, and what it makes of the result."""

    # Of the cosines that search sees, which are those after `project`.
    calibration: Calibration
    project: Callable[[Floats], Floats] | None = None
    # The weight of closeness in a rank.
    trust: float = 1.0
    odds: Odds = field(default_factory=Odds)
    # Without it, shared words may vouch for a memory alone instead.
    alone: MeaningAlone | None = None


class Lexicon(Protocol):
    """A model's word pieces, each with a meaning of its own."""

    most_pieces: int

    def pieces(self, text: str) -> Pieces:
        """The first `most_pieces` of a text."""

    def rarity(self, pieces: Pieces) -> Floats: ...

    def cosines(self, pieces: Pieces, others: Pieces) -> Floats: ...


class Embedder(Protocol):
    # Stored with each vector. Whatever changes the vectors must change this.
    exact_name: str
    calibration: Calibration
    search: SearchFit

    def prepare(self) -> None:
        """Fetch and load what it needs, which may take minutes. Raises `EmbeddingError`."""

    @property
    def ready(self) -> bool: ...

    @property
    def lexicon(self) -> Lexicon | None: ...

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
