"""Keeps each memory's terms and vectors, and answers searches from the in-process indexes."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from memory_core.access import Scope
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.registry import ENGLISH, NATIVE, EmbedderRegistry, readers
from memory_core.errors import EmbeddingError
from memory_core.model import Filters
from memory_core.priority import Priority
from memory_core.search import chunks, overlap, query, ranking
from memory_core.search.evidence import Evidence
from memory_core.search.index import Index
from memory_core.search.matrix import Matrix
from memory_core.search.probes import Probe, Probing
from memory_core.search.ranking import Match
from memory_core.search.recent_queries import Trail
from memory_core.search.semantic import Meaning
from memory_core.search.snapshot import Snapshot
from memory_core.search.view import View
from memory_core.store.batches import batches
from memory_core.store.database import Connection, Database
from memory_core.store.memory import index
from memory_core.store.memory.index import Text, Vector
from memory_core.text import terms
from memory_core.timezones import Zone

_BATCH = 64
# The indexes that were searched last stay loaded, however long ago that was.
ALWAYS_KEPT, IDLE_SECONDS = 8, 30 * 60

Progress = Callable[[int, int], object]
_Made = tuple[list[Text], list[Vector]]
Shortfall = Literal["subject", "time"]


@dataclass(frozen=True, slots=True)
class Ranking:
    """`problem` says why the chosen model took no part, if it did not."""

    matches: list[Match]
    problem: EmbeddingError | None
    # How many of the viewer's memories that model has yet to read.
    waiting: int
    # Why the matches are only the closest to what was asked, if they are.
    shortfall: Shortfall | None
    probe: Probe


class Engine:
    def __init__(self, db: Database, embedders: EmbedderRegistry, snapshots: Path) -> None:
        self._db, self.embedders, self._snapshots = db, embedders, snapshots
        self.trail, self.priority = Trail(), Priority()
        # Entered around each search that someone asks for. A server puts its own here.
        self.stopwatch: Callable[[], AbstractContextManager[object]] = nullcontext
        # By graph: the model and version that were loaded, the files' ids, and their vectors.
        self.file_vectors: dict[int, tuple[tuple[str, int], list[int], Matrix]] = {}
        self._indexes: dict[int, Index] = {}
        self._used_at: dict[int, float] = {}

    def index_texts(self, connection: Connection, workspace_id: int, texts: Sequence[Text]) -> None:
        """Make memories findable within the write that stores them; no model is needed for that."""
        if not texts:
            return
        for text in texts:
            if text.version > 1:
                index.drop(connection, workspace_id, text.id)
        index.add_terms(connection, workspace_id, terms.ANALYSER, _counts(texts))
        vectors = chunks.vectors(texts, NATIVE.embed)
        index.add_vectors(connection, workspace_id, NATIVE.exact_name, vectors)

    def analyse(self, text: Text) -> None:
        """Do ahead what `index_texts` has to, which within one `memo.scope` it then finds done."""
        _counts([text])
        chunks.vectors([text], NATIVE.embed)

    def recount(self, connection: Connection, workspace_id: int, texts: Sequence[Text]) -> None:
        """For memories whose author has changed, on which their vectors do not depend."""
        if texts:
            index.drop_terms(connection, workspace_id, [text.id for text in texts])
            index.add_terms(connection, workspace_id, terms.ANALYSER, _counts(texts))

    def embed(
        self,
        workspace_id: int,
        model: str,
        *,
        among: Sequence[int] | None = None,
        since: int = 0,
        insist: bool = False,
        progress: Progress | None = None,
    ) -> int:
        """Give vectors of `model` to the memories that lack them, and return how many did."""
        assert not self._db.writing
        names, done = {one: self.embedders[one].exact_name for one in readers(model)}, 0
        if among is None:
            with self._db.read() as connection:
                each = (
                    index.lacking(connection, workspace_id, n, since=since) for n in names.values()
                )
                among = sorted(set().union(*each), reverse=True)
        for start in range(0, len(among), _BATCH):
            made: dict[str, _Made] = {}
            for reader, texts in self._unread(workspace_id, names, among[start : start + _BATCH]):
                embed = partial(self._embed_aside, reader, insist=insist)
                try:
                    made[names[reader]] = texts, chunks.vectors(texts, embed)
                except EmbeddingError:
                    if reader != ENGLISH:
                        raise
                    del names[reader]
            if made:
                self.priority.stand_aside()
                done += self._db.retry_conflicts(self._attach, workspace_id, made)
            if progress:
                progress(min(start + _BATCH, len(among)), len(among))
        if done and self.priority.is_behind and workspace_id in self._indexes:
            # Or the next person to search would wait for it.
            self.priority.stand_aside()
            self.warm(workspace_id, model)
            self._index(workspace_id).merge_ahead()
        return done

    def search(
        self,
        workspace_id: int,
        scope: Scope,
        text: str,
        *,
        model: str,
        zone: Zone,
        filters: Filters,
        threshold: float,
        limit: int,
        closest: int = 0,
    ) -> Ranking:
        # The index would take in what a write has not committed, and may never commit.
        assert not self._db.writing
        self.priority.stand_aside()
        probing, problem = Probing(self.embedders, model, text), None
        asked = query.parse(text, zone.today())

        def evidence_by(reader: str) -> Evidence:
            self.priority.stand_aside()
            seen = self._view(workspace_id, scope, reader)
            self.priority.stand_aside()
            return Evidence(seen, asked, self.embedders[reader], zone)

        evidence = evidence_by(model) if self.embedders[model].ready else None
        self.priority.stand_aside()
        try:
            probe = probing.result()
        except EmbeddingError as error:
            model, problem, evidence = "native", error, None
            probe = Probing(self.embedders, model, text).result()
        evidence = evidence or evidence_by(model)
        matches = ranking.rank(
            evidence, probe, filters=filters, threshold=threshold, limit=limit, closest=closest
        )
        waiting = evidence.view.unread(probe.model.exact_name)
        return Ranking(matches, problem, waiting, _shortfall(matches, threshold), probe)

    def nearest(
        self, workspace_id: int, scope: Scope, probe: Probe, text: str, filters: Filters, limit: int
    ) -> list[int]:
        """By meaning alone, best first. `text` stands in for memories that have no vector yet."""
        assert not self._db.writing
        view = self._index(workspace_id).view(scope, *probe.models)
        rows = np.flatnonzero(view.admitted(filters))
        if not len(rows):
            return []
        closeness = Meaning(view, text, probe).weighed[rows]
        best = np.argpartition(-closeness, min(limit, len(rows) - 1))[:limit]
        ids: list[int] = view.facts["id"][rows[best[np.argsort(-closeness[best])]]].tolist()
        return ids

    def sharing_words(self, workspace_id: int, scope: Scope, text: str, limit: int) -> list[int]:
        """Far cheaper than a search, since no view is made for the scope."""
        assert not self._db.writing
        return overlap.most_shared(self._index(workspace_id).table(), scope, text, limit)

    def vectors(self, workspace_id: int, model: Embedder, ids: Sequence[int]) -> Floats:
        """Those that are stored for these memories, whether or not they are in force."""
        with self._db.read() as connection:
            found = [*index.vectors_of(connection, workspace_id, model.exact_name, ids)]
        matrix = Matrix.of(ids, found)
        rows: Floats = (matrix.values * matrix.scales[:, None])[~np.isnan(matrix.scales)]
        return rows

    def warm(self, workspace_id: int, model: str) -> None:
        """Bring the index up to date, and with it the snapshot that other processes start from."""
        ready = readers(model) if self.embedders[model].ready else ()
        table = self._index(workspace_id).table(*(self.embedders[one] for one in ready))
        # Every view of it needs that.
        _ = table.order

    def sweep(self, workspace_id: int) -> None:
        """Delete this machine's snapshot of a workspace, if it holds text that has been erased."""
        with self._db.read() as connection:
            Snapshot(self._snapshots, workspace_id).sweep(connection)

    def drop_idle(self) -> None:
        """Let go of the indexes that nobody has searched lately. A search loads one again."""
        latest_first = sorted(self._used_at.copy().items(), key=lambda used: -used[1])
        for workspace_id, used_at in latest_first[ALWAYS_KEPT:]:
            if time.monotonic() - used_at > IDLE_SECONDS:
                self._used_at.pop(workspace_id, None)
                self._indexes.pop(workspace_id, None)

    def _index(self, workspace_id: int) -> Index:
        self._used_at[workspace_id] = time.monotonic()
        return self._indexes.get(workspace_id) or self._indexes.setdefault(
            workspace_id, Index(self._db, workspace_id, Snapshot(self._snapshots, workspace_id))
        )

    def _view(self, workspace_id: int, scope: Scope, model: str) -> View:
        return self._index(workspace_id).view(scope, *(self.embedders[n] for n in readers(model)))

    def _unread(
        self, workspace_id: int, names: Mapping[str, str], ids: Sequence[int]
    ) -> list[tuple[str, list[Text]]]:
        """For each of these models, given with its exact name, the texts that it has not read."""
        with self._db.read() as connection:
            lacking = {
                model: set(index.lacking(connection, workspace_id, name, ids))
                for model, name in names.items()
            }
            texts = index.texts(connection, workspace_id, set().union(*lacking.values()))
        each = ((model, [t for t in texts if t.id in some]) for model, some in lacking.items())
        return [(model, unread) for model, unread in each if unread]

    def _embed_aside(self, model: str, texts: list[str], *, insist: bool) -> Floats:
        """A model on this machine reads one text at a time anyway, and a search needs the core."""
        size = 1 if self.priority.is_behind and model in readers("local") else len(texts)
        made = []
        for some in batches(texts, size):
            self.priority.stand_aside()
            made.append(self.embedders.embed(model, some, insist=insist))
        return np.concatenate(made)

    def _attach(self, workspace_id: int, made: dict[str, _Made]) -> int:
        with self._db.write(workspace_id) as connection:
            return index.attach_vectors(connection, workspace_id, made)


def _shortfall(matches: Sequence[Match], threshold: float) -> Shortfall | None:
    if matches and matches[0].score < threshold:
        return "subject"
    return "time" if matches and matches[0].outside else None


def _counts(texts: Sequence[Text]) -> dict[int, bytes]:
    counts = {}
    for text in texts:
        heading = " ".join([chunks.heading(text.title, text.content, text.question), *text.tags])
        counts[text.id] = terms.count_terms(heading, f"{text.author}\n{text.content}")
    return counts
