"""OpenAI's embedding models, or a server that speaks the same API."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import numpy as np

from memory_core import openai_client
from memory_core.config import Config
from memory_core.embeddings.embedder import Calibration, Floats, unit_rows
from memory_core.errors import EmbeddingError

if TYPE_CHECKING:
    from openai import OpenAI

MAX_CHARACTERS = 4000
TIMEOUT_SECONDS = 8.0

_BATCH = 64
_CALIBRATIONS = {
    "text-embedding-3-small": Calibration(unrelated=0.08, same=0.7),
    "text-embedding-3-large": Calibration(unrelated=0.08, same=0.7),
    "text-embedding-ada-002": Calibration(unrelated=0.71, same=0.92),
}


class RemoteEmbedder:
    lexicon = None

    def __init__(self, config: Config, model: str) -> None:
        self._config, self._model = config, model
        self._client: OpenAI | None = None
        # Another server may answer to the same model name with vectors of its own.
        self.exact_name = f"{model}@{urlsplit(config.openai_base_url).hostname}"[:150]
        self.calibration = _CALIBRATIONS[model]

    @property
    def ready(self) -> bool:
        return self._client is not None

    def prepare(self) -> None:
        if self._config.openai_api_key is None:
            raise EmbeddingError(
                f"{self._model} needs an OpenAI key. Set openai_api_key in the config, or "
                "embedding_model to local.",
                "key",
            )
        if self._client is None:
            key = self._config.openai_api_key.get_secret_value()
            url = self._config.openai_base_url
            self._client = openai_client.connect(url, key, timeout=TIMEOUT_SECONDS)

    def embed(self, texts: Sequence[str]) -> Floats:
        from openai import OpenAIError

        self.prepare()
        try:
            batches = [self._ask(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
            return unit_rows(np.concatenate(batches))
        except (OpenAIError, ValueError, TypeError, AttributeError) as error:
            why, cause = openai_client.explain(error)
            raise EmbeddingError(f"OpenAI gave no {self._model} vectors: {why}.", cause) from None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _ask(self, texts: Sequence[str]) -> Floats:
        assert self._client is not None
        inputs = [text[:MAX_CHARACTERS] for text in texts]
        answer = self._client.embeddings.create(model=self._model, input=inputs)
        rows = [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]
        matrix = np.array(rows, dtype=np.float32)
        if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size:
            raise ValueError("not one vector for each text")
        if not np.isfinite(matrix).all():
            raise ValueError("not numbers")
        return matrix
