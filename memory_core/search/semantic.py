"""Each row's closeness in meaning to a query, by the best model that has read it."""

from dataclasses import dataclass

import numpy as np

from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.registry import NATIVE
from memory_core.search.ragged import Mask, Rows
from memory_core.search.view import View

# Two questions resemble each other more than a question resembles its answer.
_CUE_MARGIN = 0.4
# A cosine may be any way below "unrelated", and must not outweigh the words by that.
_FARTHEST = -0.25


@dataclass(frozen=True, slots=True)
class Probe:
    """The query as one model sees it."""

    model: Embedder
    vector: Floats


class Meaning:
    """In a large index it starts as an estimate, and `sharpen` makes chosen rows exact."""

    def __init__(self, view: View, query: str, probe: Probe) -> None:
        self._probe, self._firsts, name = probe, view.table.firsts, probe.model.exact_name
        self._matrices = [segment.layers[name].matrix for segment in view.table.segments]
        self.is_rough = any(matrix.sketch for matrix in self._matrices)
        parts = [_weighed(matrix.cosines(probe.vector), probe.model) for matrix in self._matrices]
        # The rows that have no vector of this model yet, and were judged by their native ones.
        self.stood_in: Mask = np.concatenate([np.isnan(part) for part in parts])
        for segment, part, first in zip(view.table.segments, parts, self._firsts, strict=False):
            if (blank := self.stood_in[first : first + len(part)]).any():
                native = segment.layers[NATIVE.exact_name].matrix.cosines(NATIVE.embed([query])[0])
                part[blank] = np.nan_to_num(_weighed(native[blank], NATIVE))
        # Each row's closeness, times the trust in the model that judged it.
        self.weighed: Floats = parts[0] if len(parts) == 1 else np.concatenate(parts)

        self._cued = self._cues = np.empty(0, dtype=np.intp)
        if taught := view.taught.closest(name, probe.vector):
            self._cued, cosines, self._cues = taught
            scale = probe.model.calibration
            self._by_cue = (scale.closeness(cosines) - _CUE_MARGIN) * scale.trust
            self._heed_cues()
            self.stood_in[self._cued[self.weighed[self._cued] == self._by_cue]] = False

    def sharpen(self, rows: Rows) -> None:
        for matrix, first in zip(self._matrices, self._firsts, strict=False):
            if matrix.sketch:
                here = rows[(rows >= first) & (rows < first + len(matrix))]
                exact = _weighed(
                    matrix.exact_cosines(self._probe.vector, here - first), self._probe.model
                )
                self.weighed[here] = np.where(np.isnan(exact), self.weighed[here], exact)
                self._heed_cues()

    def closeness(self, rows: Rows) -> Floats:
        trusts = (model.calibration.trust for model in (NATIVE, self._probe.model))
        return (self.weighed[rows] / np.where(self.stood_in[rows], *trusts)).astype(np.float32)

    def cues(self, rows: Rows) -> tuple[Mask, Rows]:
        """Which of these rows a cue brought closer than their own text is, and those cues."""
        if not len(self._cued):
            return np.zeros(len(rows), dtype=np.bool_), self._cues
        at = self._cued.searchsorted(rows).clip(max=len(self._cued) - 1)
        cued = (self._cued[at] == rows) & (self.weighed[rows] == self._by_cue[at])
        return cued, self._cues[at[cued]]

    def _heed_cues(self) -> None:
        if len(self._cued):
            self.weighed[self._cued] = np.maximum(self.weighed[self._cued], self._by_cue)


def _weighed(cosines: Floats, model: Embedder) -> Floats:
    """In place, since each pass over a large index shows in the time of a search."""
    scale = model.calibration
    cosines -= scale.unrelated
    cosines *= scale.trust / (scale.same - scale.unrelated)
    cosines[cosines < _FARTHEST * scale.trust] = _FARTHEST * scale.trust
    return cosines
