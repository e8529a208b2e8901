"""Keeps each memory's terms and vectors, and answers searches from the in-process indexes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memory_core.access import Scope
from memory_core.embeddings.embedder import Floats, quantise
from memory_core.embeddings.roster import NATIVE, Roster
from memory_core.errors import EmbeddingError
from memory_core.model import Filters
from memory_core.search import query, ranking, terms
from memory_core.search.index import Index
from memory_core.search.ranking import Match, Probe
from memory_core.search.segment import Matrix
from memory_core.search.trail import Trail
from memory_core.settings import Settings
from memory_core.store import index
from memory_core.store.database import Connection, Database
from memory_core.store.index import Text, Vector

_WINDOW_WORDS, _STRIDE_WORDS = 80, 60
# Some 3,800 words. A longer text gets this many windows, spread evenly; BM25 reads all of it.
_MAX_WINDOWS = 64
_BATCH = 32
_NOBODY = Settings().default_agent
# Text without spaces is cut too, or its end would be out of every model's sight.
_WORD = re.compile(r"\S{1,40}")

Progress = Callable[[int, int], object]


@dataclass(frozen=True, slots=True)
class Ranking:
    """`problem` says why the chosen model took no part, if it did not."""

    matches: list[Match]
    problem: EmbeddingError | None


class Engine:
    def __init__(self, db: Database, roster: Roster) -> None:
        self._db, self.roster = db, roster
        self.trail = Trail()
        # By graph: the model and version that were loaded, the files' ids, and their vectors.
        self.file_vectors: dict[int, tuple[tuple[str, int], list[int], Matrix]] = {}
        self._indexes: dict[int, Index] = {}

    def index_text(self, connection: Connection, workspace_id: int, text: Text) -> None:
        self.index_texts(connection, workspace_id, [text])

    def index_texts(self, connection: Connection, workspace_id: int, texts: Sequence[Text]) -> None:
        """Make memories findable within the write that stores them; no model is needed for that."""
        if not texts:
            return
        counts = {}
        for text in texts:
            if text.version > 1:
                index.drop(connection, workspace_id, text.id)
            heading = " ".join([_own_title(text), *text.tags])
            counts[text.id] = terms.count_terms(heading, f"{text.author}\n{text.content}")
        index.add_terms(connection, workspace_id, terms.ANALYSER, counts)
        vectors = _vectors(texts, NATIVE.embed)
        index.add_vectors(connection, workspace_id, NATIVE.exact_name, vectors)

    def embed(
        self,
        workspace_id: int,
        model: str,
        *,
        among: Sequence[int] | None = None,
        insist: bool = False,
        progress: Progress | None = None,
    ) -> int:
        """Give vectors of `model` to the memories that lack them, and return how many did."""
        assert not self._db.writing
        name, done = self.roster[model].exact_name, 0
        if among is None:
            with self._db.read() as connection:
                among = index.lacking(connection, workspace_id, name)
        for start in range(0, len(among), _BATCH):
            with self._db.read() as connection:
                ids = index.lacking(connection, workspace_id, name, among[start : start + _BATCH])
                texts = index.texts(connection, workspace_id, ids) if ids else []
            if texts:
                made = _vectors(texts, lambda parts: self.roster.embed(model, parts, insist=insist))
                done += self._db.retrying(self._attach, workspace_id, name, texts, made)
            if progress:
                progress(min(start + _BATCH, len(among)), len(among))
        return done

    def search(
        self,
        workspace_id: int,
        scope: Scope,
        text: str,
        *,
        model: str,
        filters: Filters,
        threshold: float,
        limit: int,
    ) -> Ranking:
        probes, problem = {}, None
        for wanted in dict.fromkeys((model, "native")):
            try:
                vector = self.roster.embed(wanted, [text])[0]
            except EmbeddingError as error:
                problem = error
            else:
                embedder = self.roster[wanted]
                probes[embedder.exact_name] = Probe(vector, embedder.calibration)
        known = self._indexes.setdefault(workspace_id, Index(self._db, workspace_id))
        parts, cues = known.current(probes)
        matches = ranking.rank(
            parts,
            query.parse(text),
            probes,
            cues,
            scope=scope,
            filters=filters,
            threshold=threshold,
            limit=limit,
        )
        return Ranking(matches, problem)

    def _attach(self, workspace_id: int, name: str, texts: list[Text], made: list[Vector]) -> int:
        with self._db.write(workspace_id) as connection:
            return index.attach_vectors(connection, workspace_id, name, texts, made)


def _own_title(text: Text) -> str:
    """A title that was taken from the text's own first words says nothing more."""
    start = " ".join(terms.words(text.content[:1000]))
    return "" if start.startswith(" ".join(terms.words(text.title))) else text.title


def _windows(text: Text) -> list[str]:
    words = _WORD.findall(text.content)
    last = max(len(words) - _WINDOW_WORDS, 0)
    count = min(-(-last // _STRIDE_WORDS) + 1, _MAX_WINDOWS)
    lead = f"{text.author}: " if text.author != _NOBODY else ""
    lead += f"{title}\n" if (title := _own_title(text)) else ""
    starts = np.linspace(0, last, count).astype(int).tolist()
    return [lead + " ".join(words[start : start + _WINDOW_WORDS]) for start in starts]


def _vectors(texts: Sequence[Text], embed: Callable[[list[str]], Floats]) -> list[Vector]:
    parts = [(text.id, *numbered) for text in texts for numbered in enumerate(_windows(text))]
    values, scales = quantise(embed([window for _, _, window in parts]))
    return [
        Vector(memory_id, part, float(scale), row.tobytes())
        for (memory_id, part, _), row, scale in zip(parts, values, scales, strict=True)
    ]
