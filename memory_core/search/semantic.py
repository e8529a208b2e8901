"""Each row's closeness in meaning to a query, by the best models that have read it."""

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.registry import NATIVE
from memory_core.search.probes import Probe
from memory_core.search.ragged import Mask, Rows
from memory_core.search.segment import Segment
from memory_core.search.view import View

# The second model's part of the closeness, for a row that both have read.
_SECOND = 0.6
# Two questions resemble each other more than a question resembles its answer, so a cue's closeness
# counts for so much less in a score, and for less again in a rank, where it pushes others down.
_CUE_MARGIN, _IN_A_RANK = 0.35, 0.3
# From this closeness to an earlier question, a query is partly that question.
_ALIKE = 0.5


class Meaning:
    """In a large index it starts as an estimate, and `sharpen` makes chosen rows exact."""

    def __init__(self, view: View, query: str, probe: Probe) -> None:
        self._probe, self._table = probe, view.table
        self._rough = [
            any(segment.layers[model.exact_name].matrix.sketch for model in probe.models)
            for segment in view.table.segments
        ]
        self.is_rough = any(self._rough)
        parts, blanks = [], []
        for segment in view.table.segments:
            parts.append(part := self._weighed(segment))
            blanks.append(blank := np.isnan(part))
            if blank.any():
                native = Probe(NATIVE, NATIVE.embed([query])[0])
                cosines = segment.layers[NATIVE.exact_name].matrix.cosines(native.vector)[blank]
                part[blank] = np.nan_to_num(native.closeness(cosines)) * NATIVE.search.trust
        # The rows that have no vector of this model yet, and were judged by their native ones.
        self.stood_in: Mask = np.concatenate(blanks)
        # Each row's closeness, times the trust in the model that judged it.
        self.weighed: Floats = parts[0] if len(parts) == 1 else np.concatenate(parts)

        (self._cued, cosines, self._cues), (refused, against, _) = view.taught.closest(
            probe.model, probe.indexed
        )
        by_cue = probe.closeness(cosines)
        self._by_cue = (by_cue - _CUE_MARGIN) * probe.model.search.trust
        self.stood_in[self._cued[self.weighed[self._cued] < self._by_cue]] = False
        self._heed_cues()

        # Rows, and how like the query their nearest such question is, from 0 to 1.
        self.cued: tuple[Rows, Floats] = self._cued, _likeness(by_cue)
        # A refusal counts only as far as it is nearer than any question that led to the row.
        unlike = _likeness(probe.closeness(against))
        if len(refused):
            _, here, there = np.intersect1d(refused, self._cued, return_indices=True)
            unlike[here] -= self.cued[1][there]
        self.refused: tuple[Rows, Floats] = refused, unlike.clip(0)

    def sharpen(self, rows: Rows) -> None:
        table = self._table
        for segment, first, rough in zip(table.segments, table.firsts, self._rough, strict=False):
            if rough:
                here = rows[(rows >= first) & (rows < first + len(segment))]
                exact = self._weighed(segment, here - first)
                self.weighed[here] = np.where(np.isnan(exact), self.weighed[here], exact)
                self._heed_cues()

    def closeness(self, rows: Rows) -> Floats:
        trusts = (model.search.trust for model in (NATIVE, self._probe.model))
        weighed, (cued, at) = self.weighed[rows], self._closer_by_cue(rows)
        weighed[cued] = self._by_cue[at]
        return (weighed / np.where(self.stood_in[rows], *trusts)).astype(np.float32)

    def cues(self, rows: Rows) -> tuple[Mask, Rows]:
        """Which of these rows a cue brought closer than their own text is, and those cues."""
        cued, at = self._closer_by_cue(rows)
        return cued, self._cues[at]

    def _closer_by_cue(self, rows: Rows) -> tuple[Mask, Rows]:
        if not len(self._cued):
            return np.zeros(len(rows), dtype=np.bool_), self._cued
        at = self._cued.searchsorted(rows).clip(max=len(self._cued) - 1)
        cued = (self._cued[at] == rows) & (self.weighed[rows] < self._by_cue[at])
        return cued, at[cued]

    def _weighed(self, segment: Segment, rows: Rows | None = None) -> Floats:
        """Of all its rows, or exactly of some. NaN for one that the first model has not read."""

        def by(probe: Probe) -> Floats:
            matrix, asked = segment.layers[probe.model.exact_name].matrix, probe.indexed
            cosines = matrix.cosines(asked) if rows is None else matrix.exact_cosines(asked, rows)
            return probe.closeness(cosines)

        found = by(self._probe)
        if self._probe.second:
            apart = by(self._probe.second) - found
            np.add(found, apart * np.float32(_SECOND), out=found, where=~np.isnan(apart))
        found *= self._probe.model.search.trust
        return found

    def _heed_cues(self) -> None:
        if len(self._cued):
            least = self._by_cue - _IN_A_RANK * self._probe.model.search.trust
            self.weighed[self._cued] = np.maximum(self.weighed[self._cued], least)


def _likeness(closeness: Floats) -> Floats:
    return ((closeness - _ALIKE) / np.float32(1 - _ALIKE)).clip(0, 1)
