"""How likely it is that two questions ask the same."""

import math

from memory_core.embeddings.embedder import Embedder

BAR = 0.5


def chance(model: Embedder, asked: str, earlier: str, cosine: float) -> float:
    return 1 / (1 + math.exp(-27 * (cosine - (0.855 if model.lexicon else 0.95))))
