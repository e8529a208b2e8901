"""Registry of a process's embedders: loaded on first use, with a back-off after a failure."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Lock, Thread
from typing import Any, TypeVar

from memory_core.config import Config
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.english import MINILM, EnglishEmbedder
from memory_core.embeddings.local import GRANITE, LocalEmbedder, missing_library
from memory_core.embeddings.native import NativeEmbedder
from memory_core.embeddings.pretrained import Pretrained
from memory_core.embeddings.remote import RemoteEmbedder
from memory_core.errors import Cause, EmbeddingError

log = logging.getLogger(__name__)

T = TypeVar("T")

NATIVE = NativeEmbedder()
# Without a rest, every search would wait out a dead provider's time-out.
REST_SECONDS = 20.0
# No setting chooses it: it reads beside `local`, which does without it if need be.
ENGLISH = "english"
_DOWNLOADS: dict[str, Pretrained[Any]] = {"local": GRANITE, ENGLISH: MINILM}


class StillDownloadingError(EmbeddingError):
    def __init__(self) -> None:
        super().__init__("The local search model is still being downloaded.", None)


def in_use(model: str) -> str:
    """The model that this process searches with, where `model` is the chosen one."""
    return "native" if model == "local" and missing_library() else model


def readers(model: str) -> tuple[str, ...]:
    """The models whose vectors a search with `model` compares: itself first."""
    return ("local", ENGLISH) if in_use(model) == "local" else (model,)


class EmbedderRegistry:
    def __init__(self, config: Config, *, wait_for_download: bool) -> None:
        self._config = config
        self._wait_for_download = wait_for_download
        self._lock = Lock()
        self._embedders: dict[str, Embedder] = {
            "native": NATIVE,
            "local": LocalEmbedder(),
            ENGLISH: EnglishEmbedder(),
        }
        self._failed: dict[str, tuple[float, str, Cause | None]] = {}
        self._downloads: dict[str, Thread] = {}

    def __getitem__(self, model: str) -> Embedder:
        model = in_use(model)
        with self._lock:
            if model not in self._embedders:
                self._embedders[model] = RemoteEmbedder(self._config, model)
            return self._embedders[model]

    def embed(self, model: str, texts: Sequence[str], *, insist: bool = False) -> Floats:
        """With `insist`, try even if the last try has only just failed."""
        failed_at, problem, cause = self._failed.get(model, (-REST_SECONDS, "", None))
        if problem and not insist and time.monotonic() - failed_at < REST_SECONDS:
            raise EmbeddingError(problem, cause)
        if not (self._wait_for_download or self.is_at_hand(model)):
            self._download_aside(model)
            raise EmbeddingError(problem, cause) if problem else StillDownloadingError()
        return self._noting(model, lambda: self[model].embed(texts))

    def is_at_hand(self, model: str) -> bool:
        """Whether it needs no download."""
        download = _DOWNLOADS.get(in_use(model))
        return not download or self[model].ready or download.is_downloaded()

    def problem(self, model: str) -> str | None:
        """Why the last try at a model failed, if it did."""
        return self._failed.get(model, (0, None))[1]

    def close(self) -> None:
        for embedder in self._embedders.values():
            embedder.close()

    def _noting(self, model: str, work: Callable[[], T]) -> T:
        try:
            result = work()
        except EmbeddingError as error:
            if model == ENGLISH and model not in self._failed:
                log.warning("%s Search goes on without it.", error)
            self._failed[model] = (time.monotonic(), str(error), error.cause)
            raise
        self._failed.pop(model, None)
        return result

    def _download_aside(self, model: str) -> None:
        def download() -> None:
            with suppress(EmbeddingError):
                self._noting(model, self[model].prepare)

        with self._lock:
            if model not in self._downloads or not self._downloads[model].is_alive():
                self._downloads[model] = Thread(target=download, name="model download", daemon=True)
                self._downloads[model].start()
