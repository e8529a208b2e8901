"""Finds the discussions that bear on a prompt, wherever in the prompt its subject is.

A prompt is more than a query: most of it may be instructions that any task could have, and it may
share only a few words with each message of a thread. So its likeliest passages are searched, and
each discussion that turns up is weighed as a whole.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from memory_core.answering import discussions
from memory_core.answering.discussions import Discussion, Key
from memory_core.answering.outcomes import stems_of
from memory_core.answering.profiles import Profile
from memory_core.context import Context
from memory_core.embeddings.embedder import unit_rows
from memory_core.embeddings.registry import in_use
from memory_core.memories import read
from memory_core.model import Filters, Stored, Turn
from memory_core.search.probes import Probe
from memory_core.search.scoring import EVEN
from memory_core.text.sentences import split

# The log-odds that a discussion is the one behind a prompt, by a logistic regression on its
# closeness in meaning, its share of the prompt's words, its size, and whether people ruled in it.
_BIAS, _MEANING, _WORDS, _SIZE, _RULING = -2.2, 9.6, 15.0, -2.8, 4.2
# Added to its number of words; and the fewest that it is taken to have.
_PADDING, _FEWEST = 10, 25
# Fewer shared words than this count for less than their share.
_TELLING_WORDS = 4
# A wrong thread costs a few lines and a missed one costs the task, so poor odds will do.
_WORTH_TELLING, _SURE = -4.0, -1.0
# A saved fact that nobody asked for must be closer than a search result.
_UNASKED_MARGIN = 0.1
# How far `similarity_threshold` moves the odds, for each unit.
_STRICTNESS = 20
# In a large store something is always near, so what is not sure must lead the others by this.
_LEAD, _CROWD = 1.5, 4
# So far behind the best, a thread is only on a neighbouring subject.
_BEHIND = 1.5
_MATCHES, _EXAMINED, _SPARE, _UNSURE = 40, 8, 3, 2
# So many replaced summaries are compared by their words, and so many of them examined.
_REPLACED, _REPLACED_EXAMINED = 100, 2
_PASSAGE, _MOST_PASSAGES = 500, 24
# How many passages the model reads. One behind a network reads one.
_PASSAGES = 2


class Found(NamedTuple):
    discussion: Discussion
    # It is about the prompt's subject, and not merely near it.
    is_sure: bool
    # The passage that found it.
    probe: Probe


class _Hit(NamedTuple):
    """A discussion's best memory, with search's best score and closeness among its memories."""

    stored: Stored
    score: float
    meaning: float


def bearing_on(ctx: Context, prompt: str, *, limit: int, asked: bool) -> list[Found]:
    """Best first. If they were `asked` for in a few words, whatever a search would show counts."""
    is_remote = in_use(ctx.settings().embedding_model) not in ("local", "native")
    is_search = asked and len(split([Turn("", prompt[: 2 * _PASSAGE])])) <= 1
    weighed = [
        one
        for passage in _likeliest(ctx, _passages(prompt), 1 if is_remote else _PASSAGES)
        for one in _weighed(ctx, passage, limit, asked=asked, is_search=is_search)
    ]
    best = max((odds for odds, _ in weighed), default=0)
    found: dict[Key, Found] = {}
    for odds, one in weighed if is_search else sorted(weighed, key=lambda pair: -pair[0]):
        is_close = odds >= best - _BEHIND and (one.is_sure or len(found) < _UNSURE)
        if is_search or is_close or not one.discussion.is_talk:
            found.setdefault(one.discussion.key, one)
    return [*found.values()][:limit]


def _weighed(
    ctx: Context, passage: str, limit: int, *, asked: bool, is_search: bool
) -> Iterator[tuple[float, Found]]:
    """Those that are worth telling, with their log-odds, in search's order."""
    threshold = ctx.settings().similarity_threshold
    least = threshold if asked else min(threshold + _UNASKED_MARGIN, 1)
    hits, probe = _hits(ctx, passage, max(limit + _SPARE, _EXAMINED))
    loaded = ((hit, discussions.around(ctx, hit.stored)) for hit in hits)
    candidates = [(hit, one) for hit, one in loaded if one]
    every = [
        odds - _STRICTNESS * (threshold - EVEN) for odds in _odds(ctx, passage, probe, candidates)
    ]
    usual = median(every) if len(every) >= _CROWD else -math.inf
    for (hit, one), odds in zip(candidates, every, strict=True):
        # A message may hold all of a short prompt's words by chance, and a saved fact seldom does.
        if hit.score >= least and (is_search or not one.is_talk):
            yield max(odds, _SURE), Found(one, is_sure=True, probe=probe)
        elif odds >= _SURE or odds >= max(_WORTH_TELLING, usual + _LEAD):
            yield odds, Found(one, odds >= _SURE, probe)


def _hits(ctx: Context, passage: str, count: int) -> tuple[list[_Hit], Probe]:
    """The discussions that search puts first, and the replaced summaries that share most words."""
    ranking = read.search(ctx, passage, Filters(), limit=_MATCHES, threshold=0)
    sources = [match.entry.thread_id or -match.entry.id for match in ranking.matches]
    first = [*dict.fromkeys(sources)][:count]
    paired = zip(ranking.matches, sources, strict=True)
    matches = {match.entry.id: match for match, source in paired if source in first}
    hits = [
        _Hit(
            found[0],
            max(matches[one.memory.id].score for one in found),
            max(matches[one.memory.id].reasons.similarity for one in found),
        )
        for found in [*discussions.grouped(ctx, matches).values()][:count]
    ]
    asked, threads = stems_of(passage), {hit.stored.thread_id for hit in hits}
    shared = [
        (len(asked & stems_of(one.memory.content)), one)
        for one in read.replaced_summaries(ctx, limit=_REPLACED)
        if one.thread_id not in threads
    ]
    most = sorted(shared, key=lambda pair: -pair[0])[:_REPLACED_EXAMINED]
    return [*hits, *(_Hit(one, 0, 0) for words, one in most if words)], ranking.probe


def _odds(
    ctx: Context, passage: str, probe: Probe, candidates: Sequence[tuple[_Hit, Discussion]]
) -> Iterator[float]:
    """One that took another's place is judged by that other, which is what the passage found."""
    asked = stems_of(passage)
    profiles = [Profile(ctx, one.former or one.memories) for _, one in candidates]
    spread = Counter(stem for profile in profiles for stem in profile.stems & asked)
    for (hit, one), profile in zip(candidates, profiles, strict=True):
        held, meaning = profile.stems & asked, hit.meaning
        is_many = bool(one.former) or len(one.memories) > 1
        if is_many and (vectors := profile.vectors(probe.model)).shape[1] == len(probe.vector):
            centre = unit_rows(vectors.mean(axis=0, keepdims=True))
            meaning = float(probe.model.calibration.closeness(centre @ probe.vector)[0])
        # A word counts for less the more of them hold it.
        share = sum(spread[stem] ** -0.5 for stem in held) / (len(asked) or 1)
        yield (
            _BIAS
            + _MEANING * meaning
            + _WORDS * share * min(len(held) / _TELLING_WORDS, 1)
            + _SIZE * math.log(max(len(profile.stems), _FEWEST) + _PADDING)
            + _RULING * (one.is_ruling or bool(one.former))
        )


def _passages(prompt: str) -> list[str]:
    """Of a long prompt, runs of sentences that overlap by half. Of a huge one, its two ends."""
    if len(prompt) <= _PASSAGE:
        return [prompt]
    said = [one.text[:_PASSAGE] for one in split([Turn("", prompt)])]
    halves = [""]
    for sentence in said:
        if halves[-1] and len(halves[-1]) + len(sentence) > _PASSAGE // 2:
            halves.append("")
        halves[-1] += f"{sentence}\n"
    found = [halves[at] + "".join(halves[at + 1 : at + 2]) for at in range(len(halves) - 1 or 1)]
    ends = dict.fromkeys([*found[: _MOST_PASSAGES // 2], *found[-_MOST_PASSAGES // 2 :]])
    return [one for one in ends if one.strip()] or [prompt[:_PASSAGE]]


def _likeliest(ctx: Context, texts: Sequence[str], count: int) -> Sequence[str]:
    """By their words alone, which costs little."""
    if len(texts) <= count:
        return texts

    def best_score(text: str) -> float:
        found = read.search(ctx, text, Filters(), limit=3, threshold=0, model="native").matches
        return max((match.score for match in found), default=0)

    return sorted(texts[:_MOST_PASSAGES], key=best_score, reverse=True)[:count]
