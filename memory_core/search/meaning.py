"""Each row's closeness in meaning to a query, by the best model that has read it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.search.ragged import Mask
from memory_core.search.view import View

# Two questions resemble each other more than a question resembles its answer.
_CUE_MARGIN = 0.14
# A cosine may be any way below "unrelated", and must not outweigh the words by that.
_FARTHEST = -0.25


@dataclass(frozen=True, slots=True)
class Probe:
    """The query as one model sees it."""

    model: Embedder
    vector: Floats


@dataclass(frozen=True, slots=True)
class Meaning:
    closeness: Floats
    # The closeness times the trust in the model that judged it.
    weighed: Floats
    # The rows that the stand-in judged, since they have no vector of the chosen model yet.
    stood_in: Mask
    # The number of the cue that is closer than the row's own text, or -1.
    cues: NDArray[np.int32]


def measure(view: View, probes: Sequence[Probe]) -> Meaning:
    """The first probe is the chosen model's, and the last its stand-in's."""
    chosen, stand_in = probes[0], probes[-1]
    segments = view.table.segments
    closeness = np.concatenate([_closeness(chosen, n, view) for n in range(len(segments))])
    stood_in = np.isnan(closeness)
    cues = np.full(view.size, -1, dtype=np.int32)
    if taught := view.taught.closest(chosen.model.exact_name, chosen.vector):
        rows, cosines, numbers = taught
        by_cue = chosen.model.calibration.closeness(cosines) - _CUE_MARGIN
        closer = by_cue > closeness[rows]
        closeness[rows[closer]], cues[rows[closer]] = by_cue[closer], numbers[closer]
    weighed = closeness * np.float32(chosen.model.calibration.trust)
    if stood_in.any():
        firsts = view.table.firsts
        for number in range(len(segments)):
            if len(rows := np.flatnonzero(stood_in[firsts[number] : firsts[number + 1]])):
                closeness[rows + firsts[number]] = np.nan_to_num(
                    _closeness(stand_in, number, view)[rows]
                )
        weighed[stood_in] = closeness[stood_in] * stand_in.model.calibration.trust
    return Meaning(closeness, weighed, stood_in, cues)


def _closeness(probe: Probe, segment: int, view: View) -> Floats:
    matrix = view.table.segments[segment].layers[probe.model.exact_name].matrix
    return np.maximum(probe.model.calibration.closeness(matrix.cosines(probe.vector)), _FARTHEST)
