"""A query's vectors."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Thread

import numpy as np

from memory_core.embeddings import english
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.registry import ENGLISH, EmbedderRegistry, readers
from memory_core.errors import EmbeddingError

# A cosine may be any way below "unrelated", and must not outweigh the words by that.
_FARTHEST = -0.25


@dataclass(frozen=True)
class Probe:
    """The query as one model sees it, and as the one that reads beside it does."""

    model: Embedder
    vector: Floats
    second: "Probe | None" = None

    @property
    def models(self) -> list[Embedder]:
        return [self.model, self.second.model] if self.second else [self.model]

    @cached_property
    def indexed(self) -> Floats:
        """In the form that the index holds."""
        project = self.model.search.project
        return project(self.vector[None])[0] if project else self.vector

    def closeness(self, cosines: Floats) -> Floats:
        """In place, since each pass over a large index shows in the time of a search."""
        scale = self.model.search.calibration
        cosines -= scale.unrelated
        cosines /= scale.same - scale.unrelated
        return np.maximum(cosines, _FARTHEST, out=cosines)


class Probing:
    """The local model starts on a query at once, in a thread, and the caller goes on meanwhile.

    No encoder holds the interpreter's lock, so with two cores the slowest sets the time.
    """

    def __init__(self, embedders: EmbedderRegistry, model: str, text: str) -> None:
        self._embedders, self._model, self._text = embedders, model, text
        self._first: Future[Probe] | None = None
        # A download stays in the caller's thread, where Ctrl-C stops it.
        if ENGLISH in readers(model) and embedders.is_at_hand(model):
            self._first = Future()
            Thread(target=self._read_first, args=[self._first], name="search model").start()

    def result(self) -> Probe:
        """Raises `EmbeddingError` if the model fails. The English one is used only if at hand."""
        if self._first is None:
            return self._read(self._model)
        second = None
        if english.can_read(self._text) and self._embedders.is_at_hand(ENGLISH):
            with suppress(EmbeddingError):
                second = self._read(ENGLISH)
        return replace(self._first.result(), second=second)

    def _read_first(self, first: Future[Probe]) -> None:
        try:
            first.set_result(self._read(self._model))
        except BaseException as error:
            first.set_exception(error)

    def _read(self, model: str) -> Probe:
        return Probe(self._embedders[model], self._embedders.embed(model, [self._text])[0])
