"""Learned queries: the questions that led to each memory, and what was ignored."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from memory_core.access import Scope
from memory_core.embeddings.embedder import Floats
from memory_core.hebbian import plasticity
from memory_core.search.matrix import Matrix
from memory_core.search.postings import Postings, Terms, merged
from memory_core.search.ragged import Mask, Rows, distinct
from memory_core.store.memory.index import Vector
from memory_core.store.memory.learned_queries import Lesson

# Any search passes over good results, so only a longer streak says something.
_FREE_PASSES = 2
# The part of its rank that a memory can lose. Its score stays, so it is never filtered out.
_DEEPEST = 0.15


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
        self.matrices = {
            model: Matrix.of(
                range(len(lessons)),
                (
                    Vector(place, 0, lesson.scale, lesson.vector)
                    for place, lesson in enumerate(lessons)
                    if lesson.model == model
                ),
            )
            for model in {lesson.model for lesson in lessons} - {""}
        }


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
        self._any = bool(self._seen.any())

    def closest(self, model: str, query: Floats) -> tuple[Rows, Floats, Rows] | None:
        """The rows that have cues; and for each, its best cue's cosine with `query`, and number."""
        if not (self._any and (matrix := self._cues.matrices.get(model))):
            return None
        cosines = matrix.cosines(query)
        cues = np.flatnonzero(self._seen & ~np.isnan(cosines))
        cues = cues[np.argsort(-cosines[cues], kind="stable")]
        rows, first = np.unique(self._rows[cues], return_index=True)
        return rows, cosines[cues[first]], cues[first]

    def question(self, number: int) -> str:
        return self._cues.lessons[number].question

    def joined(self, own: list[Postings], words: Sequence[Collection[int]]) -> list[Postings]:
        """A memory holds the words of its cues, once each."""
        if not self._any:
            return own
        joined = []
        for held, cues in zip(own, self._cues.terms.find(words), strict=True):
            rows = distinct(self._rows[cues.among(self._seen).rows]).astype(np.int32)
            once = Postings(rows, np.full(len(rows), 2, dtype=np.uint16))
            joined.append(merged(held, once, self._size, np.add) if len(rows) else held)
        return joined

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
