"""OpenAI's embedding models, or a server that speaks the same API."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from memory_core import openai_client
from memory_core.config import Config
from memory_core.embeddings.embedder import Calibration, Floats, SearchFit, unit_rows
from memory_core.errors import EmbeddingError

if TYPE_CHECKING:
    from openai import OpenAI

MAX_CHARACTERS = 4000
TIMEOUT_SECONDS = 8.0

# An input may have 8,192 tokens and a request 300,000, and a token is at least a byte.
_MAX_BYTES = 8000
_BATCH = 36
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
        self._endpoint = openai_client.Endpoint.parse(config.openai_base_url)
        # Another server may answer to the same model name with vectors of its own.
        self.exact_name = f"{model}@{self._endpoint.host}"[:150]
        self.calibration = _CALIBRATIONS[model]
        self.search = SearchFit(self.calibration)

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
            self._client = self._endpoint.connect(key, timeout=TIMEOUT_SECONDS)

    def embed(self, texts: Sequence[str]) -> Floats:
        from openai import OpenAIError

        self.prepare()
        try:
            batches = [self._ask(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
            return unit_rows(np.concatenate(batches))
        except (OpenAIError, ValueError, TypeError, AttributeError) as error:
            why, cause = openai_client.explain(error)
            assert self._client is not None
            said = openai_client.masked(openai_client.message_of(error), self._client.api_key)
            message = f"OpenAI gave no {self._model} vectors: {why}."
            raise EmbeddingError(message, cause, said=said) from None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _ask(self, texts: Sequence[str]) -> Floats:
        assert self._client is not None
        model = self._endpoint.embedding_deployment or self._model
        answer = self._client.embeddings.create(model=model, input=[*map(_input, texts)])
        rows = [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]
        matrix = np.array(rows, dtype=np.float32)
        if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size:
            raise ValueError("not one vector for each text")
        if not np.isfinite(matrix).all():
            raise ValueError("not numbers")
        return matrix


def _input(text: str) -> str:
    """One input that is empty or too long would have its whole batch refused."""
    fitting = text[:MAX_CHARACTERS].encode(errors="ignore")[:_MAX_BYTES].decode(errors="ignore")
    return fitting if fitting.strip() else "."
