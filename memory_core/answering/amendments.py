"""Finds the discussions that change a rule, or whose rule one changes.

They are searched for from the outcome, since an amendment may share no word with the trouble that
led to the rule. Nothing here decides: both stand until a member says that one replaces the other.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from memory_core.answering import discussions, relevance
from memory_core.answering.discussions import Discussion, Key
from memory_core.answering.outcomes import opening_of, stems_of, words_of
from memory_core.context import Context
from memory_core.model import Filters, Stored
from memory_core.statements import changes
from memory_core.statements.revisions import Revision, revision_in

# How alike two discussions must be, by how plainly the newer says that something has changed.
# Likeness is the mean of their scores in a search for each other, plus their share of words.
_ALIKE = {Revision.OUTRIGHT: 0.6, Revision.HINTED: 0.78, Revision.NONE: 0.88}
# A person is not asked on less.
_WORTH_ASKING = 0.72
# Any two complaints read a little alike.
_BY_OPENING = 0.1
# An amendment is to the rule that it is nearest to, or all but.
_RIVAL = 0.05
# With a lesser share of words, no search is made.
_SHARED = {Revision.OUTRIGHT: 0.12, Revision.HINTED: 0.2, Revision.NONE: 0.25}
_FARTHEST = 0.22
_QUERY = 500
_EXAMINED, _LONGEST_CHAIN = 3, 4


class _Near(NamedTuple):
    score: float
    hit: Stored


class _Rule:
    """A discussion as it is compared, among the memories that `filters` admit."""

    def __init__(self, ctx: Context, discussion: Discussion, filters: Filters) -> None:
        self._ctx, self._filters, self.discussion = ctx, filters, discussion
        self.text = words_of(discussion)
        self._opening = opening_of(discussion)[:_QUERY] if len(discussion.memories) > 1 else ""
        self.stems = stems_of(f"{self._opening}\n{self.text}")
        self.revision = revision_in(f"{self._opening}\n{self.text}")
        self.wording = self.text if discussion.is_talk else changes.wording(discussion.hit.memory)

    @cached_property
    def neighbours(self) -> dict[Key, _Near]:
        return self.nearest(None)

    def nearest(self, model: str | None) -> dict[Key, _Near]:
        """The nearest first."""
        filters, found = replace(self._filters, without=self.discussion.ids), dict[Key, _Near]()
        for text, doubt in ((self.text, 0), (self._opening, _BY_OPENING)):
            # Without its capitals: an amendment need not repeat any of its names.
            asked = [text[:_QUERY].lower()] if text[:_QUERY].strip() else []
            for key, near in relevance.closeness(self._ctx, asked, filters, model).items():
                if key not in found or near.score - doubt > found[key].score:
                    found[key] = _Near(near.score - doubt, near.hit)
        return dict(sorted(found.items(), key=lambda one: -one[1].score))

    def score_of(self, other: "_Rule") -> float:
        near = self.neighbours.get(other.discussion.key)
        return near.score if near else 0


class _Link(NamedTuple):
    older: _Rule
    newer: _Rule
    # The newer says so itself, or states another value for the same thing.
    is_plain: bool


def chain_of(ctx: Context, discussion: Discussion) -> list[Discussion]:
    """It and those that it is linked with, newest first."""
    rules = {discussion.key: _Rule(ctx, discussion, Filters())}
    chain = [*rules.values()]
    for rule in chain:
        for link in _links(ctx, rule, Filters(), rules, chain):
            # What changed it matters more than what it changed, which must leave no doubt.
            if len(chain) < _LONGEST_CHAIN and (link.older is rule or link.is_plain):
                chain.append(link.newer if link.older is rule else link.older)
    return sorted((rule.discussion for rule in chain), key=lambda one: one.at, reverse=True)


def changed_by(ctx: Context, discussion: Discussion) -> Discussion | None:
    """The older discussion of the same channel that this one plainly changes."""
    here = Filters(channel_ids=frozenset([discussion.hit.channel_id]))
    rule = _Rule(ctx, discussion, here)
    plain = (link for link in _links(ctx, rule, here, {}, [rule]) if link.is_plain)
    return next((link.older.discussion for link in plain if link.newer is rule), None)


def _links(
    ctx: Context, rule: _Rule, filters: Filters, rules: dict[Key, _Rule], chain: list[_Rule]
) -> Iterator[_Link]:
    """With its nearest neighbours outside the `chain`. `rules` spares a second search for one.

    An agent is waiting, so the model is asked only about those that share enough words.
    """
    for near in [*rule.nearest("native").values()][:_EXAMINED]:
        found = discussions.around(ctx, near.hit) if near.score >= _FARTHEST else None
        if found is None or any(found.ids & one.discussion.ids for one in chain):
            continue
        if found.key not in rules:
            rules[found.key] = _Rule(ctx, found, filters)
        older, newer = sorted([rule, rules[found.key]], key=lambda one: one.discussion.at)
        if link := _link(older, newer, chain):
            yield link


def _link(older: _Rule, newer: _Rule, chain: list[_Rule]) -> _Link | None:
    is_fact = len(older.wording) <= _QUERY
    if is_fact and changes.likelihoods([older.wording], newer.wording)[0] >= changes.CONFLICTING:
        return _Link(older, newer, is_plain=True)
    is_outright = newer.revision == Revision.OUTRIGHT
    # Short facts about two like things are as alike as a fact and its change.
    if not is_outright and max(len(one.discussion.memories) for one in (older, newer)) == 1:
        return None
    shared = len(older.stems & newer.stems) / math.sqrt(len(older.stems) * len(newer.stems) or 1)
    if shared < _SHARED[newer.revision]:
        return None
    likeness = (older.score_of(newer) + newer.score_of(older)) / 2 + shared
    linked = {one.discussion.key for one in chain}
    rivals = [
        near.score
        for key, near in newer.neighbours.items()
        if key not in linked and near.hit.memory.created_at < newer.discussion.at
    ]
    is_nearest = newer.score_of(older) >= max(rivals, default=0) - _RIVAL
    if likeness < _ALIKE[newer.revision if is_nearest else Revision.NONE]:
        return None
    return _Link(older, newer, is_outright and likeness >= _WORTH_ASKING)
