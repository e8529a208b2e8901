"""all-MiniLM-L6-v2, which reads English beside the local model, and knows it better."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memory_core.embeddings import shutdown
from memory_core.embeddings.bert import MAX_CHARACTERS, Encoder
from memory_core.embeddings.embedder import Calibration, Floats, SearchFit, unit_rows
from memory_core.embeddings.pretrained import Pretrained, PretrainedEmbedder
from memory_core.embeddings.projection import Projection
from memory_core.text import stopwords

_DIMENSIONS = 384


class _Model:
    @shutdown.awaited()
    def __init__(self, home: Path) -> None:
        from tokenizers import Tokenizer

        self._encoder = Encoder(home, first_position=0, first_only=False)
        tokenizer = Tokenizer.from_file(str(home / "tokenizer.json"))
        # The file has every text cut to 128 tokens, as in the model's training, but padded too.
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    @shutdown.awaited()
    def encode(self, text: str) -> Floats:
        return self._encoder.vector(self._tokenizer.encode(text[:MAX_CHARACTERS]).ids)


MINILM = Pretrained(
    _Model,
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    nickname="minilm",
    role="English search model",
    megabytes=91,
)
PROJECTION = Projection("minilm")


def can_read(text: str) -> bool:
    """Keywords, commands and errors show no language, and are mostly English."""
    return stopwords.language(text) >= 0


class EnglishEmbedder(PretrainedEmbedder[_Model]):
    source = MINILM
    exact_name = MINILM.exact_name
    calibration = Calibration(unrelated=0.1, same=0.8)
    search = SearchFit(Calibration(unrelated=0.07, same=0.77), PROJECTION)
    lexicon = None

    def embed(self, texts: Sequence[str]) -> Floats:
        """A text that it can't read gets zeros, which search takes for no vector."""
        vectors = np.zeros((len(texts), _DIMENSIONS), dtype=np.float32)
        for row, text in zip(vectors, texts, strict=True):
            if can_read(text):
                row += self._prepared().encode(text)
        return unit_rows(vectors)
