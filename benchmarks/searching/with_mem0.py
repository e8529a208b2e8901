"""The mem0ai library without a language model, on the embedder that Relembra uses."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bm25s.stopwords import STOPWORDS_EN_PLUS
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import FakeListChatModel

from memory_core.embeddings.local import LocalEmbedder

from .beir import Document
from .metrics import DEPTH
from .systems import Found, flat_text

_USER = "team"


class _Granite(Embeddings):
    _embedder = LocalEmbedder()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embedder.embed(texts).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


class Mem0Store:
    def __init__(self, memory: Any, documents: Sequence[Document]) -> None:
        self._memory = memory
        self._positions = {
            added["id"]: position
            for position, document in enumerate(documents)
            for added in memory.add(flat_text(document), user_id=_USER, infer=False)["results"]
        }
        # Its default threshold stays on throughout, so one search answers both questions.
        self._last: dict[str, list[Found]] = {}

    def search(self, text: str) -> list[Found]:
        results = self._memory.search(text, filters={"user_id": _USER})["results"][:DEPTH]
        self._last = {text: [Found(self._positions[one["id"]], one["score"]) for one in results]}
        return self._last[text]

    def search_by_default(self, text: str) -> list[Found]:
        return self._last.get(text) or self.search(text)


class Mem0:
    label = "mem0"

    def __init__(self) -> None:
        self._home = TemporaryDirectory()
        # mem0 reads both of these as it is imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=self._home.name)
        warnings.filterwarnings("ignore", "Payload indexes have no effect")
        self._encoder = _keyword_encoder(Path(self._home.name))
        keywords = (
            "Its BM25 is on, with fastembed's encoder and a 179-word English stop list."
            if self._encoder
            else "**It ran without its BM25**, since fastembed is not installed."
        )
        language = (
            "Its lemmas come from spaCy's en_core_web_sm."
            if _load_spacy()
            else "**It ran without lemmas or entities**, since spaCy's en_core_web_sm did not load."
        )
        self.description = (
            f"mem0ai {version('mem0ai')} with the same granite model, no language model "
            "(`infer=False`, so it links no entities), telemetry off, its default local Qdrant "
            f"store and its default search. It gets each document's author. {keywords} {language}"
        )

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[Mem0Store]:
        from mem0 import Memory

        with TemporaryDirectory() as scratch:
            memory = Memory.from_config(_config(Path(scratch)))
            # mem0 has no setting for this. False tells it that there is no encoder to be had.
            memory.vector_store._bm25_encoder = self._encoder or False
            with closing(memory), closing(memory.vector_store.client):
                yield Mem0Store(memory, documents)


def _config(folder: Path) -> dict[str, Any]:
    embedder = _Granite()
    qdrant = {"path": str(folder / "qdrant"), "on_disk": True}
    qdrant["embedding_model_dims"] = len(embedder.embed_query("size"))
    return {
        "embedder": {"provider": "langchain", "config": {"model": embedder}},
        "llm": {"provider": "langchain", "config": {"model": FakeListChatModel(responses=[])}},
        "vector_store": {"provider": "qdrant", "config": qdrant},
        "history_db_path": str(folder / "history.db"),
    }


def _keyword_encoder(folder: Path) -> Any:
    """The encoder that mem0 would load, given its stop list so that it downloads nothing."""
    if not find_spec("fastembed"):
        return None
    from fastembed import SparseTextEmbedding

    return SparseTextEmbedding(
        "Qdrant/bm25",
        cache_dir=str(folder),
        specific_model_path=str(folder),
        stopwords=set(STOPWORDS_EN_PLUS),
    )


def _load_spacy() -> bool:
    from mem0.utils import spacy_models

    if not find_spec("en_core_web_sm"):
        # Else mem0 would install the model in the middle of the run.
        spacy_models._load_failed_full = spacy_models._load_failed_lemma = True
    return spacy_models.get_nlp_lemma() is not None and spacy_models.get_nlp_full() is not None
