"""A query's vectors."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Thread

import numpy as np

from memory_core.embeddings import english
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.registry import ENGLISH, EmbedderRegistry, is_downloaded, readers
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


def of(embedders: EmbedderRegistry, model: str, text: str) -> Probe:
    """Raises `EmbeddingError` if `model` fails. It does not wait for the English one's download."""
    if not (ENGLISH in readers(model) and english.can_read(text) and is_downloaded(ENGLISH)):
        return Probe(embedders[model], embedders.embed(model, [text])[0])
    second: list[Probe] = []

    def read_beside() -> None:
        with suppress(EmbeddingError):
            second.append(Probe(embedders[ENGLISH], embedders.embed(ENGLISH, [text])[0]))

    # Neither model holds the interpreter's lock, so with two cores the second takes no more time.
    beside = Thread(target=read_beside, name="English model")
    beside.start()
    try:
        vector = embedders.embed(model, [text])[0]
    finally:
        beside.join()
    return Probe(embedders[model], vector, *second)
