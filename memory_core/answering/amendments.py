"""Finds the discussions that change a rule, or whose rule one changes.

They are sought from the whole discussion, by its stored vectors, so no model is asked. Nothing here
decides: both stand until a member says that one replaces the other.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from memory_core.answering import discussions
from memory_core.answering.discussions import Discussion
from memory_core.answering.outcomes import words_of
from memory_core.answering.profiles import Profile
from memory_core.context import Context
from memory_core.embeddings.embedder import Embedder, unit_rows
from memory_core.embeddings.registry import NATIVE
from memory_core.memories import read
from memory_core.model import Filters
from memory_core.search.probes import Probe
from memory_core.statements import changes
from memory_core.statements.revisions import Revision, revision_in

# Likeness is the closeness of two discussions' nearest messages, plus their share of words. Less
# will do if the newer says outright that something has changed, but a person is not asked on that.
_ALIKE, _ALIKE_IF_OUTRIGHT, _WORTH_ASKING = 1.25, 0.75, 0.9
# A later decision is not even mentioned below this closeness to the rule, plus that to the prompt.
_POSSIBLE = 0.45
# Nor if it has more words than this: so long an amendment would have named what it changes.
_TERSE = 70
# Two are compared only if they share so many words; as statements, if the older is no longer.
_SHARED, _FACT = 0.12, 500
_LATER, _EARLIER, _LONGEST_CHAIN = 6, 3, 4
# So many memories are fetched for each neighbour of a thread, since several may be of one.
_EACH = 6


class Amended(NamedTuple):
    # A discussion and those that it is linked with, newest first.
    chain: list[Discussion]
    # If nothing later is linked: the later decisions of its channel that may yet change it.
    possible: list[Discussion]


class _Rule(Profile):
    def __init__(self, ctx: Context, discussion: Discussion) -> None:
        super().__init__(ctx, discussion.memories)
        self.discussion = discussion

    @property
    def is_terse(self) -> bool:
        return len(self.stems) <= _TERSE

    @cached_property
    def revision(self) -> Revision:
        """The middle of a long thread says "no longer" of all sorts of things."""
        texts = self.texts if self.is_terse else [self.texts[0], *self.texts[-2:]]
        return max(map(revision_in, texts))

    @cached_property
    def wording(self) -> str:
        one = self.discussion
        return words_of(one) if one.is_talk else changes.wording(one.hit.memory)

    @cached_property
    def model(self) -> Embedder:
        """The chosen one, once it has read this."""
        chosen = self._ctx.engine.embedders[self._ctx.settings().embedding_model]
        return chosen if len(self.vectors(chosen)) else NATIVE

    def later(self, prompt: Probe | None = None) -> list["_Rule"]:
        near = self._neighbours(Filters(since=self.discussion.at), _LATER, prompt)
        return [one for one in near if one.discussion.at > self.discussion.at]

    def earlier(self, filters: Filters) -> list["_Rule"]:
        near = self._neighbours(replace(filters, before=self.discussion.at), _EARLIER, None)
        return [one for one in near if one.discussion.at < self.discussion.at]

    def _neighbours(self, filters: Filters, count: int, prompt: Probe | None) -> Iterator["_Rule"]:
        if not len(vectors := self.vectors(self.model)):
            return
        centre = unit_rows(vectors.mean(axis=0, keepdims=True))
        if prompt and prompt.model is self.model:
            centre = unit_rows(centre + prompt.vector)
        filters, seen = replace(filters, without=self.discussion.ids), {self.discussion.key}
        probe, text = Probe(self.model, centre[0]), self.texts[-1][:_FACT]
        limit = count * (_EACH if self.discussion.is_talk else 1)
        ids = read.nearest(self._ctx, probe, text, filters, limit=limit)
        for hits in [*discussions.grouped(self._ctx, ids).values()][:count]:
            if (found := discussions.around(self._ctx, hits[0])) and found.key not in seen:
                seen.add(found.key)
                yield _Rule(self._ctx, found)


def of(ctx: Context, discussion: Discussion, prompt: Probe) -> Amended:
    first = _Rule(ctx, discussion)
    later, chain = first.later(prompt), [first]

    def link(rules: Iterator[_Rule]) -> None:
        for one in rules:
            is_new = all(one.discussion.key != other.discussion.key for other in chain)
            if is_new and len(chain) < _LONGEST_CHAIN:
                chain.append(one)

    for rule in chain:
        if len(chain) < _LONGEST_CHAIN:
            link(one for one in (later if rule is first else rule.later()) if _may_amend(rule, one))
    possible = _possible(first, later, prompt) if len(chain) == 1 else []
    # What it changed matters less than what changed it, and must leave no doubt.
    for rule in chain:
        may_change = rule.revision == Revision.OUTRIGHT or len(rule.discussion.memories) == 1
        if may_change and rule.discussion.at <= discussion.at and len(chain) < _LONGEST_CHAIN:
            link(one for one in rule.earlier(Filters()) if _plainly_amends(one, rule))
    linked = sorted((rule.discussion for rule in chain), key=lambda one: one.at, reverse=True)
    return Amended(linked, possible)


def changed_by(ctx: Context, discussion: Discussion) -> Discussion | None:
    """The older discussion of the same channel that this one plainly changes."""
    rule = _Rule(ctx, discussion)
    near = rule.earlier(Filters(channel_ids=frozenset([discussion.hit.channel_id])))
    changed = [one for one in near if _plainly_amends(one, rule)]
    return max(changed, key=lambda one: _likeness(one, rule)).discussion if changed else None


def _plainly_amends(older: _Rule, newer: _Rule) -> bool:
    is_outright = newer.revision == Revision.OUTRIGHT
    return (is_outright and _likeness(older, newer) >= _WORTH_ASKING) or _conflict(older, newer)


def _may_amend(older: _Rule, newer: _Rule) -> bool:
    """An agent is waiting, so the cheaper tests come first."""
    if _shared(older, newer) < _SHARED:
        return False
    is_outright = newer.revision == Revision.OUTRIGHT
    # Short facts about two like things are as alike as a fact and its change.
    is_telling = is_outright or max(len(one.discussion.memories) for one in (older, newer)) > 1
    if is_telling and _likeness(older, newer) >= (_ALIKE_IF_OUTRIGHT if is_outright else _ALIKE):
        return True
    return older.is_terse and newer.is_terse and _conflict(older, newer)


def _conflict(older: _Rule, newer: _Rule) -> bool:
    """The newer states another value for the same thing."""
    if _shared(older, newer) < _SHARED or len(older.wording) > _FACT:
        return False
    return changes.likelihoods([older.wording], newer.wording)[0] >= changes.CONFLICTING


def _likeness(older: _Rule, newer: _Rule) -> float:
    model = older.model if older.model is newer.model else NATIVE
    these, those = (one.vectors(model, of_messages=True) for one in (older, newer))
    cosines = these @ those.T if these.shape[1] == those.shape[1] else np.zeros(0, np.float32)
    return float(model.calibration.closeness(cosines).max(initial=0)) + _shared(older, newer)


def _shared(older: _Rule, newer: _Rule) -> float:
    return len(older.stems & newer.stems) / math.sqrt(len(older.stems) * len(newer.stems) or 1)


def _possible(rule: _Rule, later: list[_Rule], prompt: Probe) -> list[Discussion]:
    """The nearest, and the nearest that tells of a change; newest first.

    An amendment in other words is no nearer to its rule than many other decisions are, so this is
    often wrong. It costs a few lines, and a missed amendment has an agent undo it.
    """
    model, own = rule.model, rule.discussion
    if not (own.is_ruling or own.summary) or prompt.model is not model:
        return []
    centre = unit_rows(rule.vectors(model).mean(axis=0, keepdims=True))[0]
    # By the mean over its passages: by their centre, a long thread would be near to everything.
    near = {
        one: float(model.calibration.closeness(vectors @ np.stack([centre, prompt.vector]).T).sum())
        / len(vectors)
        for one in later
        if one.discussion.is_ruling and one.discussion.hit.channel_id == own.hit.channel_id
        if one.is_terse
        and (vectors := one.vectors(model)).shape[1] == len(centre) == len(prompt.vector)
    }
    ranked = sorted((one for one in near if near[one] >= _POSSIBLE), key=lambda one: -near[one])
    changing = [one for one in ranked if one.revision >= Revision.PARTIAL]
    chosen = (one.discussion for one in {*ranked[:1], *changing[:1]})
    return sorted(chosen, key=lambda one: one.at, reverse=True)
