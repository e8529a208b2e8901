"""Words and their character trigrams, hashed into 128 numbers. It knows spelling, not meaning."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from memory_core.embeddings.embedder import Calibration, Floats, Odds, SearchFit, unit_rows
from memory_core.memo import memoised
from memory_core.text.terms import keywords

_DIMENSIONS = 128


class NativeEmbedder:
    exact_name = "native-1"
    # Unrelated texts reach 0.25 by hash collisions alone.
    calibration = Calibration(unrelated=0.2, same=0.75, caution=3.0)
    search = SearchFit(
        calibration, trust=0.3, odds=Odds(bias=-3.0, closeness=5.0, other_language=0.0, length=0.0)
    )
    ready = True
    lexicon = None

    def prepare(self) -> None:
        pass

    def embed(self, texts: Sequence[str]) -> Floats:
        matrix = np.zeros((len(texts), _DIMENSIONS), dtype=np.float32)
        for row, text in zip(matrix, texts, strict=True):
            row += _text_vector(text)
        return unit_rows(matrix)

    def close(self) -> None:
        pass


@memoised
def _text_vector(text: str) -> Floats:
    vector = np.zeros(_DIMENSIONS, dtype=np.float32)
    for word in dict.fromkeys(keywords(text)):
        vector += _word_vector(word)
    return vector


@lru_cache(maxsize=20_000)
def _word_vector(word: str) -> Floats:
    """Signed hashing, so that collisions cancel out instead of making all texts look alike."""
    padded = f" {word} "
    vector = np.zeros(_DIMENSIONS, dtype=np.float32)
    for gram in (word, *(padded[start : start + 3] for start in range(len(word)))):
        code = crc32(gram.encode())
        vector[code % _DIMENSIONS] += 1 if code & 0x10000 else -1
    return vector
