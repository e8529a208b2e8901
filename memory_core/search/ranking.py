"""Orders memories in two steps: all of them cheaply, then the best with their conversations."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.registry import NATIVE
from memory_core.model import Filters, Origin
from memory_core.reasons import HitReasons
from memory_core.search import scoring
from memory_core.search.evidence import Detail, Evidence
from memory_core.search.probes import Probe
from memory_core.search.ragged import Mask, Rows, distinct
from memory_core.search.segment import ORIGINS
from memory_core.search.semantic import Meaning
from memory_core.search.view import View

# The second step takes this many of the first step's best, and the neighbours of the very best.
_POOL, _SEEDS = 40, 10
# Where meaning is first estimated, so many rows more are measured exactly.
_SHORTLIST = 500
# It takes so many rows at a time, since it holds numbers for each row and word of the query.
_BATCH = 500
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
# What use teaches. For the query's words that a memory lacks, and a question that led to it has;
# for a query like such a question; and for one like a question that it was said not to answer.
_CUE_WORDS, _CUE, _REFUSED = 0.8, 0.06, -0.5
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
    reasons: HitReasons
    exact: bool
    # Not from the range of days that the query names.
    outside: bool


def rank(
    evidence: Evidence,
    probe: Probe,
    *,
    filters: Filters,
    threshold: float,
    limit: int,
    closest: int,
) -> list[Match]:
    """If none reaches `threshold`, up to `closest` of those that come near."""
    view = evidence.view
    admitted, outside = view.admitted(filters), evidence.outside
    if evidence.query.dates.bounded and evidence.query.dates.words.issuperset(evidence.query.words):
        # With no subject, there is nothing else for a memory to be about.
        admitted = admitted & ~outside
    if not admitted.any():
        return []
    meaning = Meaning(view, evidence.query.text, probe)
    factors = _factors(evidence, meaning)
    leaders = _leaders(evidence, meaning, factors, admitted, max(limit, _POOL))
    near = view.conversation.around(leaders[:_SEEDS], _STEPS).ravel()
    parts = [leaders, near[(near >= 0) & admitted[near]]]
    if outside[leaders].any() and (inside := admitted & ~outside).any():
        parts.append(_leaders(evidence, meaning, factors, inside, max(limit, _POOL)))
    pool = distinct(np.concatenate(parts))
    best = partial(
        _best, evidence, meaning, probe, factors, leaders[:_POOL], threshold, limit, closest
    )
    found = [one for at in range(0, len(pool), _BATCH) for one in best(pool[at : at + _BATCH])]
    matches = [match for _, match in sorted(found, key=lambda one: one[0])]
    return [match for match in matches if match.score >= threshold][:limit] or matches[:closest]


def _best(
    evidence: Evidence,
    meaning: Meaning,
    probe: Probe,
    factors: Floats,
    leaders: Rows,
    threshold: float,
    limit: int,
    closest: int,
    pool: Rows,
) -> list[tuple[tuple[float, ...], Match]]:
    """The second step, for some of the rows: their best matches, each after its sort key."""
    view = evidence.view
    around = view.conversation.around(pool, _STEPS)
    rows, before = distinct(np.concatenate([pool, leaders, around[around >= 0]])), around[:, 0]
    meaning.sharpen(rows)
    detail = evidence.detail(rows, meaning)
    ranks = _in_context(view, detail, pool, around, leaders) * factors[pool]

    every = _scores(detail, probe) * np.where(evidence.on_system[detail.rows], 1, _OTHER_SYSTEM)
    slots = detail.rows.searchsorted(pool)
    answers = (before >= 0) & view.facts["asks"][before]
    lent = _ANSWERING * every[detail.rows.searchsorted(before)] * answers
    scores = np.maximum(every[slots], lent).astype(np.float64).round(4)

    exact, outside = evidence.exact[pool], evidence.outside[pool]
    # Those outside a range still follow: in "it has failed since Monday", the cure may be older.
    behind = outside | (scores < min(threshold or 1, scoring.RELATED))
    keys = np.array(
        [behind & evidence.query.dates.bounded, -exact, -ranks.round(5), -view.facts["id"][pool]]
    )
    ranked = np.lexsort(keys[::-1])
    order = ranked[scores[ranked] >= threshold][:limit]
    if not len(order):
        order = ranked[scoring.is_near(scores, detail.signs.closeness[slots])[ranked]][:closest]
    reasons = evidence.reasons(detail, slots[order], replying=lent[order] > every[slots[order]])
    facts = (view.facts[name][pool[order]].tolist() for name in ("id", "thread", "origin"))
    entries = [
        Entry(memory_id, thread or None, ORIGINS[origin])
        for memory_id, thread, origin in zip(*facts, strict=True)
    ]
    flags = ((exact[order] > 0).tolist(), outside[order].tolist())
    found = zip(entries, scores[order].tolist(), reasons, *flags, strict=True)
    return [
        (key, Match(*one))
        for key, one in zip(map(tuple, keys.T[order].tolist()), found, strict=True)
    ]


def _factors(evidence: Evidence, meaning: Meaning) -> Floats:
    factors = evidence.view.weights(evidence.query.language)
    for weight, fit in ((_AUTHOR, evidence.author), (_DATE, evidence.date)):
        if fit is not None:
            factors = factors * (1 + weight * fit)
    if evidence.query.systems:
        factors = np.where(evidence.on_system, factors, _OTHER_SYSTEM * factors)
    learned = (evidence.wording.lent, meaning.cued, meaning.refused)
    for weight, (rows, amounts) in zip((_CUE_WORDS, _CUE, _REFUSED), learned, strict=True):
        if amounts.any():
            factors = factors.copy()
            factors[rows] *= 1 + weight * amounts
    return factors


def _leaders(
    evidence: Evidence, meaning: Meaning, factors: Floats, admitted: Mask, count: int
) -> Rows:
    """The first step's best rows in order; of two that tie, the newer."""

    def ranks(rows: Rows | slice) -> Floats:
        found = evidence.wording.coverage[rows] * np.float32(_OWN_COVERAGE)
        found += meaning.weighed[rows]
        found += np.float32(_LIFT / 2)
        found *= factors[rows]
        if evidence.query.identifiers:
            found += _EXACT * evidence.exact[rows]
        return found

    rows = _at_least(count + _SHORTLIST * meaning.is_rough, ranks(slice(None)), admitted)
    meaning.sharpen(rows)
    if meaning.is_rough:
        rows = rows[_at_least(count, ranks(rows), admitted[rows])]
    return rows[np.lexsort((-evidence.view.facts["id"][rows], -ranks(rows)))[:count]]


def _at_least(count: int, ranks: Floats, among: Mask) -> Rows:
    """The `count` best rows, and seldom many more: all that reach so many groups' best."""
    ranks = ranks if among.all() else ranks * among
    groups = min(8 * count, len(ranks))
    tops = ranks[: len(ranks) // groups * groups].reshape(-1, groups).max(axis=0)
    cutoff = np.partition(tops, -count)[-count] if count <= groups else 0
    return np.flatnonzero(ranks >= cutoff if cutoff else among)


def _in_context(view: View, detail: Detail, pool: Rows, around: Rows, leaders: Rows) -> Floats:
    """A memory outside any thread is ranked as if it opened a thread of its own."""
    slots, others = detail.rows.searchsorted(pool), detail.rows.searchsorted(around)
    lent, before = _LENT * (around >= 0), around[:, 0]

    def with_neighbours(by_row: Floats) -> Floats:
        near = by_row.take(others.T, axis=1) * lent.T
        best: Floats = np.maximum(by_row.take(slots, axis=1), near.max(axis=1))
        return best

    words, pieces = with_neighbours(detail.held.weights), with_neighbours(detail.pieces)
    fit = detail.weighed + _OWN_COVERAGE * detail.word_parts @ detail.held.weights
    own, distances = fit[slots], view.conversation.distances(pool, leaders)
    thread = fit[detail.rows.searchsorted(leaders)] - _FADE * distances
    question = np.maximum(fit[others[:, 0]] - own, 0) * ((before >= 0) & view.facts["asks"][before])
    ranks = (
        detail.weighed[slots]
        + _COVERAGE * detail.word_parts @ words
        + _OVERLAP * detail.piece_parts @ pieces
        + _HEADING * detail.word_parts @ detail.held.in_heading[:, slots]
        + _THREAD * np.maximum(thread.max(axis=1), own)
        + _REPLY * question
        + _OPENING / (1 + view.conversation.depths(pool) / 4)
        + _ASKING * view.facts["ends_asking"][pool]
        + _LENGTH * np.log(view.table.lengths[pool].clip(_SHORT, _LONG) / _SHORT)
    )
    lifted: Floats = np.maximum(ranks + _LIFT, 0.01)
    return lifted


def _scores(detail: Detail, probe: Probe) -> Floats:
    scores = scoring.score(detail.signs, probe.model.search)
    if detail.stood_in.any():
        stand_in = scoring.score(detail.signs, NATIVE.search)
        return np.where(detail.stood_in, stand_in, scores)
    return scores
