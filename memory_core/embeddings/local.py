"""IBM's multilingual granite model, run on this machine's processor."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from memory_core.embeddings import shutdown
from memory_core.embeddings.bert import MAX_CHARACTERS, Encoder
from memory_core.embeddings.embedder import (
    Calibration,
    Floats,
    Lexicon,
    MeaningAlone,
    Odds,
    Pieces,
    SearchFit,
    unit_rows,
)
from memory_core.embeddings.piece_vectors import PieceVectors
from memory_core.embeddings.pretrained import Pretrained, PretrainedEmbedder
from memory_core.embeddings.projection import Projection
from memory_core.embeddings.unigram import Unigram

_LIBRARIES = ("onnxruntime", "onnx", "tokenizers", "huggingface_hub", "simsimd")


@cache
def missing_library() -> str | None:
    """They are installed only where onnxruntime has a wheel."""
    return next((name for name in _LIBRARIES if find_spec(name) is None), None)


def why_unavailable() -> str | None:
    library = missing_library()
    return library and (
        f"The local search model needs {library}, which is not installed, so native takes its "
        "place. It is left out on Python 3.15, Intel Macs, macOS before 14 and Alpine."
    )


class _Model:
    most_pieces = 2048

    @shutdown.awaited()
    def __init__(self, home: Path) -> None:
        # Models of the RoBERTa family number their positions from 2.
        self._encoder = Encoder(home, first_position=2, first_only=True)
        self._pieces = PieceVectors(self._encoder.words)
        self._tokenizer = Unigram(home / "tokenizer.json")
        # A prompt is put to the files and then to the memories.
        self.encode = lru_cache(maxsize=4)(self._encode)

    @shutdown.awaited()
    def pieces(self, text: str) -> Pieces:
        ids = self._tokenizer.encode(text[: 8 * self.most_pieces].lower())
        return np.array(ids, dtype=np.int32)[1:-1][: self.most_pieces]

    def rarity(self, pieces: Pieces) -> Floats:
        """The pieces are numbered from the commonest."""
        return np.log(pieces + 2, dtype=np.float32) ** 2

    def cosines(self, pieces: Pieces, others: Pieces) -> Floats:
        return self._pieces.cosines(pieces, others)

    @shutdown.awaited()
    def _encode(self, text: str) -> Floats:
        return self._encoder.vector(self._tokenizer.encode(text[:MAX_CHARACTERS]))


GRANITE = Pretrained(
    _Model,
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    nickname="granite",
    role="local search model",
    megabytes=223,
)
PROJECTION = Projection("granite")


class LocalEmbedder(PretrainedEmbedder[_Model]):
    source = GRANITE
    exact_name = GRANITE.exact_name
    calibration = Calibration(unrelated=0.54, same=0.9, caution=1.0)
    search = SearchFit(
        Calibration(unrelated=0.335, same=0.875),
        PROJECTION,
        trust=1.1,
        odds=Odds(bias=-10, closeness=18, words=3.5, other_language=0, length=0),
        alone=MeaningAlone(bias=-6.61, closeness=14, smallness=0.63),
    )

    @property
    def lexicon(self) -> Lexicon:
        return self._prepared()

    def embed(self, texts: Sequence[str]) -> Floats:
        return unit_rows(np.stack([*map(self._prepared().encode, texts)]))
