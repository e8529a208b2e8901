"""Linear maps, fitted so that a question lands near the note that answers it.

Stored vectors are the models' own. Only the search index holds mapped ones, so a refit needs no
memory to be embedded again.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from memory_core.embeddings.embedder import Floats, unit_rows


class Projection:
    def __init__(self, name: str) -> None:
        self.file = Path(__file__).with_name(f"{name}.npz")

    @cached_property
    def _weights(self) -> tuple[Floats, Floats]:
        with np.load(self.file) as saved:
            return saved["centre"].astype(np.float32), saved["matrix"].astype(np.float32)

    def __call__(self, vectors: Floats) -> Floats:
        centre, matrix = self._weights
        return unit_rows((vectors - centre) @ matrix)
