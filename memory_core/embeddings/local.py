"""IBM's multilingual granite model, run on this machine's processor."""

import logging
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import numpy as np

from memory_core import locations
from memory_core.embeddings import shutdown
from memory_core.embeddings.bert import Weights, build_encoder, widen
from memory_core.embeddings.embedder import Calibration, Floats, Lexicon, Pieces, unit_rows
from memory_core.embeddings.unigram import Unigram
from memory_core.errors import EmbeddingError

log = logging.getLogger(__name__)

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"

_FILES = ("tokenizer.json", "model.safetensors")
_LIBRARIES = ("onnxruntime", "onnx", "tokenizers", "huggingface_hub", "simsimd")
_MAX_TOKENS = 256
# No token is longer than 16 characters, and most have four.
_MAX_CHARACTERS = 4000
# Models of the RoBERTa family number their positions from 2.
_FIRST_POSITION = 2


def folder() -> Path:
    return locations.cache_dir() / "models" / f"granite-{REVISION[:8]}"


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


def is_downloaded() -> bool:
    return all((folder() / name).exists() for name in _FILES)


class LocalEmbedder:
    exact_name = f"{REPOSITORY}@{REVISION[:8]}"
    calibration = Calibration(unrelated=0.54, same=0.9, caution=1.0)

    def __init__(self) -> None:
        self._model: _Model | None = None

    @property
    def ready(self) -> bool:
        return self._model is not None

    @property
    def lexicon(self) -> Lexicon:
        return self._prepared()

    def prepare(self) -> None:
        self._prepared()

    def _prepared(self) -> "_Model":
        with _loading:
            if self._model is None:
                self._model = _loaded.get(folder()) or _loaded.setdefault(folder(), _load())
            return self._model

    def embed(self, texts: Sequence[str]) -> Floats:
        model = self._prepared()
        # One text a call: int8 scales are chosen per call, so a batch would alter each vector.
        return unit_rows(np.stack([model.encode(text) for text in texts]))

    def close(self) -> None:
        self._model = None


class _Model:
    most_pieces = 2048

    @shutdown.awaited()
    def __init__(self, home: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        weights = Weights(home / "model.safetensors")
        graph = home / "encoder-int8.onnx"
        if not graph.exists():
            build_encoder(weights, graph, layers=6, heads=12)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._tokenizer = Unigram(home / "tokenizer.json")
        self._words = weights.raw("embeddings.word_embeddings.weight")
        self._positions = (
            weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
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
        import simsimd

        these, those = self._words.take(pieces, axis=0), self._words.take(others, axis=0)
        distances = simsimd.cdist(these, those, metric="cosine", dtype="bf16", out_dtype="float32")
        return 1 - np.asarray(distances, dtype=np.float32)

    @shutdown.awaited()
    def _encode(self, text: str) -> Floats:
        ids = self._tokenizer.encode(text[:_MAX_CHARACTERS])
        del ids[_MAX_TOKENS - 1 : -1]
        summed = widen(self._words[ids]) + self._positions[: len(ids)]
        first: Floats = self._session.run(None, {"x": summed[None]})[0][0, 0]
        return first


# The model is large, so a process's hubs share it.
_loaded: dict[Path, _Model] = {}
_loading = Lock()


def _load() -> _Model:
    if not is_downloaded():
        _download()
    try:
        return _Model(folder())
    except Exception as error:
        raise EmbeddingError(
            f"The local search model could not be loaded ({type(error).__name__}). "
            f"Delete {folder()}, and it will be downloaded again."
        ) from error


def _download() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # Asked first because a download retries for half a minute before it gives up.
        get_hf_file_metadata(
            hf_hub_url(REPOSITORY, _FILES[0], revision=REVISION), token=False, timeout=10
        )
        log.warning("Downloading the search model (223 MB, once)...")
        for name in _FILES:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder(), token=False)
    except Exception as error:
        raise EmbeddingError(
            f"The local search model could not be downloaded ({type(error).__name__}). Check "
            "this machine's access to Hugging Face, or set embedding_model to native."
        ) from error
