"""Orders memories in two steps: all of them cheaply, then the best with their conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.model import Filters, Origin
from memory_core.search import scoring
from memory_core.search.evidence import Detail, Evidence
from memory_core.search.meaning import Probe
from memory_core.search.query import Query
from memory_core.search.ragged import Mask, Rows, distinct
from memory_core.search.segment import ORIGINS
from memory_core.search.view import View

# The second step takes this many of the first step's best, and the neighbours of the very best.
_POOL, _SEEDS = 40, 10
# A message is read with those so many places from it, whose words count for this much.
_STEPS = np.array([-1, 1, -2, 2])
_LENT = np.array([0.9, 0.7, 0.7, 0.6], dtype=np.float32)

# Weights beside 1 for closeness of meaning. The first step adds only the first to it.
_OWN_COVERAGE = 1.5
_COVERAGE, _OVERLAP, _HEADING = 1.0, 1.0, 0.3
# The best match in the same thread, less so much for each message between them.
_THREAD, _FADE = 0.5, 0.005
# What a reply gets of the lead that the question before it has.
_REPLY = 0.25
_OPENING, _ASKING, _LENGTH = 0.2, -0.1, -0.1
_SHORT, _LONG = 40, 400
# Keeps ranks above zero, where the factors below work the right way round.
_LIFT = 0.75
_AUTHOR, _DATE = 0.4, 0.4
# What a memory keeps of its rank and score if it lacks the system that the query names.
_OTHER_SYSTEM = 0.35
# What a reply keeps of the score of the question before it.
_ANSWERING = 0.85
# More than any rank.
_EXACT = 100


class Entry(NamedTuple):
    id: int
    thread_id: int | None
    origin: Origin


@dataclass(frozen=True, slots=True)
class Match:
    """It is `exact` if it holds an identifier that the query names."""

    entry: Entry
    score: float
    why: str
    exact: bool = False


def rank(
    view: View,
    query: Query,
    probes: Sequence[Probe],
    *,
    filters: Filters,
    threshold: float,
    limit: int,
) -> list[Match]:
    admitted = view.admitted(filters)
    if not admitted.any():
        return []
    evidence = Evidence(view, query, probes)
    fit = evidence.meaning.weighed + _OWN_COVERAGE * evidence.wording.coverage()
    factors = _factors(view, evidence)
    first = (fit + np.float32(_LIFT / 2)) * factors
    if query.identifiers:
        first += _EXACT * evidence.exact
    leaders = _best(first, admitted, view, max(limit, _POOL))

    near = view.conversation.around(leaders[:_SEEDS], _STEPS).ravel()
    pool = distinct(np.concatenate([leaders, near[(near >= 0) & admitted[near]]]))
    around = view.conversation.around(pool, _STEPS)
    detail = evidence.detail(distinct(np.concatenate([pool, around[around >= 0]])))
    ranks = _in_context(view, detail, fit, pool, around, leaders[:_POOL]) * factors[pool]

    every = _scores(detail, probes) * np.where(evidence.on_system[detail.rows], 1, _OTHER_SYSTEM)
    slots, before = detail.rows.searchsorted(pool), around[:, 0]
    answers = (before >= 0) & view.facts["asks"][before]
    lent = _ANSWERING * every[detail.rows.searchsorted(before)] * answers
    scores = np.maximum(every[slots], lent).astype(np.float64).round(4)

    ids, exact = view.facts["id"][pool], evidence.exact[pool]
    order = np.lexsort((-ids, -ranks.round(5), -exact))
    order = order[scores[order] >= threshold][:limit]
    reasons = evidence.reasons(detail, slots[order], replying=lent[order] > every[slots[order]])
    facts = (view.facts[name][pool[order]].tolist() for name in ("id", "thread", "origin"))
    entries = [
        Entry(memory_id, thread or None, ORIGINS[origin])
        for memory_id, thread, origin in zip(*facts, strict=True)
    ]
    found = zip(entries, scores[order].tolist(), reasons, (exact[order] > 0).tolist(), strict=True)
    return [Match(*one) for one in found]


def _factors(view: View, evidence: Evidence) -> Floats:
    factors = view.weights
    for weight, fit in ((_AUTHOR, evidence.author), (_DATE, evidence.date)):
        if fit is not None:
            factors = factors * (1 + weight * fit)
    if evidence.query.systems:
        factors = np.where(evidence.on_system, factors, _OTHER_SYSTEM * factors)
    return factors


def _best(ranks: Floats, among: Mask, view: View, count: int) -> Rows:
    """The best rows in order; of two that tie, the newer."""
    ranks = ranks * among
    cutoff = np.partition(ranks, -count)[-count] if count < len(ranks) else 0
    rows = np.flatnonzero(ranks >= cutoff if cutoff else among)
    return rows[np.lexsort((-view.facts["id"][rows], -ranks[rows]))[:count]]


def _in_context(
    view: View, detail: Detail, fit: Floats, pool: Rows, around: Rows, leaders: Rows
) -> Floats:
    """A memory outside any thread is ranked as if it opened a thread of its own."""
    slots, others = detail.rows.searchsorted(pool), detail.rows.searchsorted(around)
    lent = _LENT * (around >= 0)

    def with_neighbours(by_row: Floats) -> Floats:
        best: Floats = np.maximum(by_row[:, slots], (by_row[:, others] * lent).max(axis=2))
        return best

    own, before = fit[pool], around[:, 0]
    thread = fit[leaders] - _FADE * view.conversation.distances(pool, leaders)
    question = np.maximum(fit[before] - own, 0) * ((before >= 0) & view.facts["asks"][before])
    ranks = (
        detail.weighed[slots]
        + _COVERAGE * detail.word_parts @ with_neighbours(detail.held.weights)
        + _OVERLAP * detail.piece_parts @ with_neighbours(detail.pieces)
        + _HEADING * detail.word_parts @ detail.held.in_heading[:, slots]
        + _THREAD * np.maximum(thread.max(axis=1), own)
        + _REPLY * question
        + _OPENING / (1 + view.conversation.depths(pool) / 4)
        + _ASKING * view.facts["ends_asking"][pool]
        + _LENGTH * np.log(view.table.lengths[pool].clip(_SHORT, _LONG) / _SHORT)
    )
    lifted: Floats = np.maximum(ranks + _LIFT, 0.01)
    return lifted


def _scores(detail: Detail, probes: Sequence[Probe]) -> Floats:
    scores = scoring.score(detail.signs, probes[0].model.calibration)
    if detail.stood_in.any():
        stand_in = scoring.score(detail.signs, probes[-1].model.calibration)
        return np.where(detail.stood_in, stand_in, scores)
    return scores
