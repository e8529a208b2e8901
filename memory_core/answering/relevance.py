"""Finds the discussions that bear on a prompt, wherever in the prompt its subject is.

A prompt is more than a query: most of it may be instructions that any task could have. So it is
searched in passages and in sentences, and a discussion must fit both.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memory_core.answering import discussions
from memory_core.answering.discussions import Discussion, Key
from memory_core.answering.outcomes import stems_of
from memory_core.answering.topics import topic_of
from memory_core.context import Context
from memory_core.embeddings.registry import in_use
from memory_core.memories import read
from memory_core.model import Filters, Stored, Turn
from memory_core.search.ranking import Match
from memory_core.text.sentences import split

# What nobody asked for must be closer than a search result.
_UNASKED_MARGIN, _SURE_MARGIN = 0.1, 0.08
# So far behind the best, a thread is only on a neighbouring subject.
_BEHIND = 0.06
# So many threads are given that may be on another subject.
_UNSURE = 1
# What a discussion gains by holding the prompt's words, beyond the share that any might hold.
_COVERAGE = 0.7
_BY_CHANCE, _BY_SIZE, _MOST_BY_CHANCE = 0.08, 0.001, 0.3
# So many more are examined than are wanted, from so far below the bar; and so much of each.
_SPARE, _REACH, _READ, _LONGEST = 3, 0.1, 40, 4000
# For holding a name from the prompt, such as a function's or a system's.
_NAMED = 0.06
_PASSAGE, _MOST_PASSAGES = 500, 24
# How many passages and sentences the model reads. One behind a network reads one of each.
_PASSAGES, _SENTENCES = 2, 2
_TELLING_WORDS = 4
_DOUBTFUL = 0.18
_MATCHES = 20


class Closeness(NamedTuple):
    """How near a discussion's best memory is to a text: by search's score, and in meaning alone."""

    score: float
    meaning: float
    is_named: bool
    hit: Stored

    @property
    def fit(self) -> float:
        return (self.score + self.meaning) / 2 + _NAMED * self.is_named


class Found(NamedTuple):
    discussion: Discussion
    # It is about the prompt's subject, and not merely near it.
    is_sure: bool


def bearing_on(ctx: Context, prompt: str, *, limit: int, asked: bool) -> list[Found]:
    """Best first. If they were `asked` for in a few words, whatever a search would show counts."""
    settings = ctx.settings()
    bar = min(settings.similarity_threshold + _UNASKED_MARGIN, 1)
    least = settings.similarity_threshold if asked else bar
    is_remote = in_use(settings.embedding_model) not in ("local", "native")
    passages = _likeliest(ctx, _passages(prompt), 1 if is_remote else _PASSAGES)
    sentences, whole = _sentences(passages), closeness(ctx, passages)
    # Each search keeps an agent waiting, and a sentence can tip only a doubtful case.
    is_doubtful = abs(max((near.fit for near in whole.values()), default=0) - bar) < _DOUBTFUL
    tried = (1 if is_remote else _SENTENCES) * is_doubtful
    parts = closeness(ctx, _likeliest(ctx, sentences, tried) if tried else [])
    is_search = asked and not sentences

    fits = {
        key: (near.fit + max(parts.get(key, near).fit, near.fit)) / 2 for key, near in whole.items()
    }
    order = [*whole] if is_search else sorted(whole, key=lambda key: -fits[key])
    near_enough = [k for k in order if fits[k] >= bar - _REACH or whole[k].score >= least]
    loaded = {key: discussions.around(ctx, whole[key].hit) for key in near_enough[: limit + _SPARE]}
    candidates = {key: one for key, one in loaded.items() if one}
    coverage = _coverage(passages, candidates)

    passed: dict[Key, float] = {}
    for key in candidates:
        near, fit = whole[key], fits[key] + _COVERAGE * coverage[key]
        # A message may hold all of a short prompt's words by chance, and a saved fact seldom does.
        if near.score >= least and (is_search or not _is_talk(near.hit)):
            passed[key] = max(fit, near.score)
        elif fit >= bar and (sentences or _is_talk(near.hit)):
            passed[key] = fit
    best = max(passed.values(), default=0)
    found: dict[Key, Found] = {}
    for key in passed if is_search else sorted(passed, key=lambda key: -passed[key]):
        is_sure = is_search or passed[key] >= bar + _SURE_MARGIN
        is_close = passed[key] >= best - _BEHIND and (is_sure or len(found) < _UNSURE)
        if is_search or is_close or not _is_talk(whole[key].hit):
            found.setdefault(candidates[key].key, Found(candidates[key], is_sure))
    return [*found.values()][:limit]


def closeness(
    ctx: Context, texts: Sequence[str], filters: Filters | None = None, model: str | None = None
) -> dict[Key, Closeness]:
    """Each discussion that search finds for any of the texts, at its nearest; in search's order."""
    found: dict[Key, Closeness] = {}
    for text in texts:
        names = topic_of(text).names
        matches = read.search(
            ctx, text, filters or Filters(), limit=_MATCHES, threshold=0, model=model
        ).matches
        for key, hits in discussions.grouped(ctx, matches).items():
            near = Closeness(
                max(match.score for match, _ in hits),
                max(match.reasons.similarity for match, _ in hits),
                any(_holds_name(match, names) for match, _ in hits),
                hits[0][1],
            )
            if key not in found or near.fit > found[key].fit:
                found[key] = near
    return found


def _coverage(passages: Sequence[str], candidates: Mapping[Key, Discussion]) -> dict[Key, float]:
    """The share of the prompt's words that each holds, less what one of its size holds by chance.

    A word counts for less the more of them hold it.
    """
    asked = stems_of(" ".join(passages))
    said = {
        key: frozenset().union(*(stems_of(_text(one)) for one in found.memories[-_READ:]))
        for key, found in candidates.items()
    }
    spread = Counter(stem for stems in said.values() for stem in stems & asked)

    def beyond_chance(stems: frozenset[str]) -> float:
        held = stems & asked
        share = sum(spread[stem] ** -0.5 for stem in held) / (len(asked) or 1)
        chance = min(_BY_CHANCE + len(stems) * _BY_SIZE, _MOST_BY_CHANCE)
        return share * min(len(held) / _TELLING_WORDS, 1) - chance

    return {key: beyond_chance(stems) for key, stems in said.items()}


def _text(stored: Stored) -> str:
    one = stored.memory
    return f"{one.question or one.title}\n{one.content}"[:_LONGEST]


def _holds_name(match: Match, names: frozenset[str]) -> bool:
    return match.exact or any(word in names for word, _ in match.reasons.words)


def _is_talk(hit: Stored) -> bool:
    return hit.memory.origin == "summary" or discussions.is_message(hit.memory)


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


def _sentences(passages: Sequence[str]) -> list[str]:
    """Empty if there is only one. With capitals, "the HTTP client" would name a system."""
    said = split([Turn("", passage) for passage in passages])
    telling = (one.text.lower() for one in said if len(one.substance) >= _TELLING_WORDS)
    return [*dict.fromkeys(telling)] if len(said) > 1 else []


def _likeliest(ctx: Context, texts: Sequence[str], count: int) -> Sequence[str]:
    """By their words alone, which costs little."""
    if len(texts) <= count:
        return texts

    def best_score(text: str) -> float:
        found = read.search(ctx, text, Filters(), limit=3, threshold=0, model="native").matches
        return max((match.score for match in found), default=0)

    return sorted(texts[:_MOST_PASSAGES], key=best_score, reverse=True)[:count]
