"""Learned queries: the questions that led to each memory, those it failed, and what was ignored."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory_core.access import Scope
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.hebbian import plasticity
from memory_core.search.matrix import Matrix
from memory_core.search.postings import NONE, Postings, Terms
from memory_core.search.ragged import Mask, Rows
from memory_core.store.memory.index import Vector
from memory_core.store.memory.learned_queries import Lesson

# Any search passes over good results, so only a longer streak says something.
_FREE_PASSES = 2
# The part of its rank that a memory can lose. Its score stays, so it is never filtered out.
_DEEPEST = 0.15


class Closest(NamedTuple):
    """The rows that have lessons; and for each, its best lesson's cosine, and that one's number."""

    rows: Rows
    cosines: Floats
    lessons: Rows


_NO_LESSONS = Closest(np.empty(0, np.intp), np.empty(0, np.float32), np.empty(0, np.intp))


class Cues:
    """A workspace's lessons, oldest first, in arrays."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = lessons
        self.stamp = (len(lessons), max((lesson.id for lesson in lessons), default=0))
        self.memory_ids = np.array([lesson.memory_id for lesson in lessons], dtype=np.int64)
        self.channels = np.array([lesson.channel_id for lesson in lessons], dtype=np.int64)
        self.from_talk = np.array([bool(lesson.message_id) for lesson in lessons], dtype=bool)
        self.terms = Terms.of([lesson.counts for lesson in lessons])
        self.passed_ids = np.array([n for one in lessons for n in one.passed], dtype=np.int64)
        self.passed_in = np.repeat(np.arange(len(lessons)), [len(one.passed) for one in lessons])
        self.refused = np.array([lesson.refused for lesson in lessons], dtype=bool)
        self._matrices: dict[str, Matrix] = {}

    def matrix(self, model: Embedder) -> Matrix:
        if (name := model.exact_name) not in self._matrices:
            vectors = (
                Vector(place, 0, lesson.scale, lesson.vector)
                for place, lesson in enumerate(self.lessons)
                if lesson.model == name
            )
            whole = Matrix.of(range(len(self.lessons)), vectors)
            self._matrices[name] = whole.projected(model.search.project)
        return self._matrices[name]


class Taught:
    """The lessons that one viewer may see, by the rows of the index."""

    def __init__(self, cues: Cues, scope: Scope, ids: NDArray[np.int64], visible: Mask) -> None:
        self._cues, self._size = cues, len(visible)
        self._rows = _rows_of(cues.memory_ids, ids, visible)
        self._passed = _rows_of(cues.passed_ids, ids, visible)
        self._seen: Mask = self._rows >= 0
        if not scope.everything:
            self._seen &= np.isin(cues.channels, scope.places)
            self._seen &= ~(cues.from_talk & np.isin(cues.channels, [*scope.from_outside]))
        self._refused, self._seen = self._seen & cues.refused, self._seen & ~cues.refused
        self._any = bool(self._seen.any())

    def closest(self, model: Embedder, query: Floats) -> tuple[Closest, Closest]:
        """Among the cues, and among the refusals."""
        if not (self._any or self._refused.any()):
            return _NO_LESSONS, _NO_LESSONS
        cosines = self._cues.matrix(model).cosines(query)

        def among(these: Mask) -> Closest:
            cues = np.flatnonzero(these & ~np.isnan(cosines))
            cues = cues[np.argsort(-cosines[cues], kind="stable")]
            rows, first = np.unique(self._rows[cues], return_index=True)
            return Closest(rows, cosines[cues[first]], cues[first])

        return among(self._seen), among(self._refused)

    def question(self, number: int) -> str:
        return self._cues.lessons[number].question

    def lending(self, own: Sequence[Postings], words: Sequence[Collection[int]]) -> list[Postings]:
        """For each word, the rows that lack it themselves, and have a cue that holds it."""
        if not self._any:
            return [NONE] * len(words)
        lent = (
            np.setdiff1d(self._rows[cues.among(self._seen).rows], held.rows).astype(np.int32)
            for held, cues in zip(own, self._cues.terms.find(words), strict=True)
        )
        return [Postings(rows, np.zeros(len(rows), dtype=np.uint16)) for rows in lent]

    def standing(self) -> Floats:
        """What each memory keeps of its rank, by how often it was passed over since last opened."""
        standing = np.ones(self._size, dtype=np.float32)
        if self._any and len(self._passed):
            opened = np.full(self._size, -1)
            np.maximum.at(opened, self._rows[self._seen], np.flatnonzero(self._seen))
            lesson = self._cues.passed_in
            counts = self._seen[lesson] & (self._passed >= 0) & (lesson > opened[self._passed])
            rows, streaks = np.unique(self._passed[counts], return_counts=True)
            kept = [plasticity.ignored(1, max(n - _FREE_PASSES, 0)) for n in streaks.tolist()]
            standing[rows] -= _DEEPEST * (1 - np.array(kept, dtype=np.float32))
        return standing


def _rows_of(wanted: NDArray[np.int64], ids: NDArray[np.int64], visible: Mask) -> Rows:
    """Each wanted memory's visible row, or -1."""
    if not len(wanted) or not visible.any():
        return np.full(len(wanted), -1)
    rows = np.flatnonzero(visible)
    order = np.argsort(ids[rows], kind="stable")
    found = rows[order[ids[rows].searchsorted(wanted, sorter=order).clip(max=len(rows) - 1)]]
    return np.where(ids[found] == wanted, found, -1)
