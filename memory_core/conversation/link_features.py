"""Flat chat as numbers: whether a message opens an exchange, and whether another is part of it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from memory_core.conversation import model, ngrams
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats
from memory_core.model import Turn
from memory_core.text import stopwords, terms

# How many messages an exchange may span, which keeps a long chat linear.
REACH = 40
_NEAR = 10
_NEVER = REACH + 1
_READ = 600
_NO_TIME = -1.0
_MISTYPED = 0.8
_NAME = re.compile(r"[^\s,:;@<>()!?.*'\"]+")
ADDRESS = re.compile(r"\s*(?:<?@([^\s,:>]{1,40})>?[,:]?|([^\s,:]{1,40}) ?([,:]))\s+")
# After the reader's labels come the linker's own two guesses.
_OPENS, _REPLIES = len(Label), len(Label) + 1
_VERDICTS = (Label.AGREES, Label.SUCCEEDS, Label.FAILS)


class Wording(NamedTuple):
    """What a message says, taken alone. `logits` has one for each `Label`, then the linker's."""

    tokens: list[str]
    stems: frozenset[str]
    logits: list[float]


def wording(text: str) -> Wording:
    tokens = ngrams.tokens_alone(text)
    stems = frozenset(map(terms.stem, set(terms.words(text[:_READ])) - stopwords.ALL))
    return Wording(tokens, stems, model.load(model.WORDS).by_wording(tokens)[: len(Label)].tolist())


class Chat:
    """Messages prepared for the linker. `times` are in seconds, where they are known."""

    def __init__(
        self,
        turns: Sequence[Turn],
        times: Sequence[float | None],
        describe: Callable[[str], Wording],
    ) -> None:
        self.authors = [turn.author for turn in turns]
        self._times = times
        self._aliases = {author: _aliases(author) for author in set(self.authors)}
        known = frozenset().union(*self._aliases.values())
        self._named: list[frozenset[str]] = []
        self._words: list[Wording] = []
        for at, turn in enumerate(turns):
            recent = (name for one in self._before(at) for name in self._aliases[turns[one].author])
            named, text = _addressed(turn.text, known, recent)
            self._named.append(named - self._aliases[turn.author])
            self._words.append(describe(text))
        self._alone = [
            [*words.logits, len(words.tokens), "?" in words.tokens, bool(named)]
            for words, named in zip(self._words, self._named, strict=True)
        ]

    def names(self, position: int, author: str) -> bool:
        return not self._named[position].isdisjoint(self._aliases[author])

    def after(self, position: int) -> range:
        return range(position + 1, min(position + _NEVER, len(self.authors)))

    def opening_rows(self) -> Floats:
        return np.array([self._opening_row(at) for at in range(len(self.authors))], np.float32)

    def following_rows(self, question: int, opens: Sequence[float]) -> Floats:
        """A row for each message `after` the question. `opens` is each message's chance to open."""
        return np.array(list(self._following_rows(question, opens)), np.float32)

    def _before(self, position: int) -> range:
        return range(position - 1, max(position - _NEVER, -1), -1)

    def _opening_row(self, at: int) -> list[float]:
        authors, author = self.authors, self.authors[at]
        own = [one for one in self._before(at) if authors[one] == author]
        others = [one for one in self._before(at) if authors[one] != author]
        called = [one for one in others if self.names(one, author)]
        own_next = [one for one in self.after(at) if authors[one] == author]
        next_others = [one for one in self.after(at) if authors[one] != author]
        return [
            *self._alone[at],
            *self._manners(at),
            min(at, _NEAR),
            len(own),
            len({authors[one] for one in others}),
            *self._apart(at, own),
            *self._apart(at, others),
            *self._apart(at, called),
            *self._apart(at, [one for one in own if self._named[one]]),
            *self._apart(at, [one for one in next_others if self.names(one, author)]),
            *self._apart(at, own_next),
            sum(bool(self._named[one]) for one in own_next[:3]),
            bool(others and next_others) and authors[others[0]] == authors[next_others[0]],
            *(
                self._most(some, label)
                for some in (own, others[:1], others[:3], own_next[:2], next_others[:2])
                for label in (_OPENS, _REPLIES)
            ),
            *(self._overlap(at, some[:_NEAR]) for some in (own, others, next_others)),
        ]

    def _following_rows(self, question: int, opens: Sequence[float]) -> Iterator[list[float]]:
        authors, asker = self.authors, self.authors[question]
        asked = self._alone[question]
        common = [asked[_OPENS], *asked[-3:], opens[question], *self._manners(question)]
        for at in self.after(question):
            author = authors[at]
            between = range(at - 1, question, -1)
            askers = [*(one for one in between if authors[one] == asker), question]
            others = [one for one in between if authors[one] != asker]
            own = [one for one in self._before(at) if authors[one] == author]
            own_since = [one for one in own if one > question]
            rivals = [one for one in self._before(at) if opens[one] > 0.5 and one != question]
            later = self.after(at)[:_NEAR]
            response = [one for one in later if authors[one] == asker][:1]
            yield [
                *common,
                *self._alone[at],
                opens[at],
                author == asker,
                self.names(at, asker),
                self.names(question, author),
                self.names(askers[0], author),
                any(self.names(one, author) for one in others),
                any(self.names(at, authors[one]) for one in rivals),
                any(self.names(at, authors[one]) for one in others if self.names(one, asker)),
                *self._apart(at, [question]),
                *self._apart(at, askers),
                *self._apart(at, own),
                *self._apart(at, rivals),
                *self._apart(at, response),
                len(askers),
                len(others),
                len(own_since),
                len(own) - len(own_since),
                len({authors[one] for one in others}),
                sum(one > question for one in rivals),
                sum(self.names(one, asker) for one in others),
                sum(self.names(one, asker) for one in own_since),
                sum(bool(self._named[one]) for one in askers),
                bool(own) and bool(self._named[own[0]]) and not self.names(own[0], asker),
                max((opens[one] for one in own), default=0),
                max((opens[one] for one in askers[:-1]), default=0),
                any(self.names(one, author) for one in response),
                any(self.names(one, author) for one in later if authors[one] != asker),
                any(self.names(one, asker) for one in later),
                *(self._most(response, label) for label in (*_VERDICTS, _OPENS)),
                *(self._most(askers[:-1], label) for label in _VERDICTS),
                self._most(others, _REPLIES),
                self._most(own_since, Label.PROPOSES),
                self._most([one for one in later[:3] if authors[one] != asker], _REPLIES),
                *(
                    self._overlap(at, some[:_NEAR])
                    for some in ([question], askers, others, rivals, response)
                ),
            ]

    def _manners(self, at: int) -> tuple[float, float]:
        """How often people around here name whom they speak to, and how many of them there are."""
        around = [*self._before(at), *self.after(at)]
        naming = sum(bool(self._named[one]) for one in around) / (len(around) + 1)
        return naming, len({self.authors[one] for one in around})

    def _apart(self, at: int, nearest_first: Sequence[int]) -> tuple[float, float]:
        """How far the nearest of these is, in messages and in the logarithm of minutes."""
        if not nearest_first:
            return _NEVER, _NO_TIME
        this, that = self._times[at], self._times[nearest_first[0]]
        minutes = _NO_TIME if this is None or that is None else math.log1p(abs(this - that) // 60)
        return abs(at - nearest_first[0]), minutes

    def _most(self, positions: Sequence[int], label: int) -> float:
        return max((self._words[one].logits[label] for one in positions), default=-10)

    def _overlap(self, at: int, positions: Sequence[int]) -> float:
        stems = self._words[at].stems
        shared = max((len(stems & self._words[one].stems) for one in positions), default=0)
        return shared / math.sqrt(len(stems) + 1)


def _aliases(author: str) -> frozenset[str]:
    """A person is called by their first name, and a nickname often loses its decoration."""
    name = terms.fold(author)
    first = next(iter(_NAME.findall(name)), "")
    return frozenset({name, first, first.strip("_^`|-[]0123456789")} - {""})


def _addressed(
    text: str, known: frozenset[str], recent: Iterable[str]
) -> tuple[frozenset[str], str]:
    """The names in a message, and its text without the one that it starts with, mistyped or not."""
    named = known.intersection(_NAME.findall(terms.fold(text[:_READ]))) - stopwords.ALL
    if start := ADDRESS.match(text[:_READ]):
        name = terms.fold(start[1] or start[2])
        if name not in known and name not in stopwords.ALL:
            (name,) = get_close_matches(name, set(recent), 1, _MISTYPED) or [name]
        if start[1] or name in known:
            return named | {name}, text[start.end() :]
    return named, text
