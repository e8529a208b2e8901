"""The shape of a conversation as numbers: who speaks when, and which message takes up which."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from memory_core.conversation import ngrams
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats, unit_rows
from memory_core.model import Turn
from memory_core.text import stopwords, terms

# How many messages away one may still be taken up, which keeps a long thread linear.
_REACH = 25
_LONG = 30
_READ = 2000
_APPROVING = frozenset("👍✅✔☑👌💯🙌🙏🎉🚀❤➕🤝👏")
_OPPOSING = frozenset("👎❌🚫⛔➖")
_ACTS = slice(Label.LEAVES_OPEN + 1)


class Conversation:
    """Messages prepared for the model."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self.excerpts = [ngrams.excerpt(turn.text) for turn in turns]
        self._names = [next(terms.words(turn.author), "") for turn in turns]
        known = set(self._names) - stopwords.ALL
        self.tokens = [ngrams.tokens(text, known) for text in self.excerpts]
        self._words = [set(terms.words(turn.text[:_READ])) - stopwords.ALL for turn in turns]
        self._stems = [{terms.stem(word) for word in words - known} for words in self._words]

    def inputs(self, logits: Floats, vectors: Floats | None) -> Floats:
        """One row for each message. `logits` are what its wording suggests, the labels first."""
        chances = 1 / (1 + np.exp(-logits))
        acts = chances[:, _ACTS]
        columns = [logits / 4, chances, self._shape, *self._replies(acts)]
        columns += _echoes(self._shared_words, acts)
        if vectors is not None:
            centred = unit_rows(vectors - vectors.mean(axis=0) / 2)
            columns += _echoes(lambda i, j: (centred[i] * centred[j]).sum(axis=1), acts)
        return np.hstack(columns, dtype=np.float32)

    @cached_property
    def _shape(self) -> Floats:
        turns, count = self.turns, len(self.turns)
        authors = [turn.author for turn in turns]
        spoken = Counter(authors)
        last = {author: at for at, author in enumerate(authors)}
        first = {author: at for at, author in reversed([*enumerate(authors)])}
        rows = [
            [
                at == 0,
                at == count - 1,
                math.log1p(min(at, _LONG)) / 3,
                math.log1p(min(count - 1 - at, _LONG)) / 3,
                math.log1p(min(len(turn.text), 400)) / 3 - 1,
                math.log1p(min(len(self._stems[at]), _LONG)) / 3,
                turn.author == authors[0],
                at > 0 and turn.author == authors[at - 1],
                at > 1 and turn.author == authors[at - 2],
                at < count - 1 and turn.author == authors[at + 1],
                at == first[turn.author],
                at == last[turn.author],
                spoken[turn.author] / count,
                turn.is_agent,
                "`" in turn.text,
                "?" in self.tokens[at],
                "0" in self.tokens[at],
                "@" in self.tokens[at],
                bool(turn.reactions),
                any(one[:1] in _APPROVING for one in turn.reactions),
                any(one[:1] in _OPPOSING for one in turn.reactions),
            ]
            for at, turn in enumerate(turns)
        ]
        return np.array(rows, dtype=np.float32)

    def _replies(self, acts: Floats) -> list[Floats]:
        """What is done by the author's next message, and by those that name the author."""
        own, named = np.zeros_like(acts), np.zeros_like(acts)
        latest: dict[str, int] = {}
        for at, name in enumerate(self._names):
            for other in self._words[at] & latest.keys() - {name}:
                named[latest[other]] = np.maximum(named[latest[other]], acts[at])
            if name in latest:
                own[latest[name]] = acts[at]
            latest[name] = at
        return [own, named]

    def _shared_words(self, these: Sequence[int], those: Sequence[int]) -> Floats:
        """The fewer messages have a word, the more it ties two of them together."""
        stems, spread = self._stems, self._spread
        shared = [
            sum(2 / spread[stem] for stem in sorted(stems[i] & stems[j]))
            for i, j in zip(these, those, strict=True)
        ]
        return np.tanh(np.array(shared, dtype=np.float32) / 2)

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(stem for stems in self._stems for stem in stems)


def _echoes(closeness: Callable[[list[int], list[int]], Floats], acts: Floats) -> list[Floats]:
    """For each act, how close a later message that does it is, and an earlier one."""
    every = list(range(len(acts)))
    later, earlier = np.zeros_like(acts), np.zeros_like(acts)
    nearest = np.zeros((len(acts), 3), dtype=np.float32)
    nearest[1:, 0] = closeness(every[1:], [0] * len(every[1:]))
    for gap in range(1, min(_REACH + 1, len(acts))):
        close = closeness(every[:-gap], every[gap:])
        later[:-gap] = np.maximum(later[:-gap], close[:, None] * acts[gap:])
        earlier[gap:] = np.maximum(earlier[gap:], close[:, None] * acts[:-gap])
        if gap == 1:
            nearest[:-1, 1] = nearest[1:, 2] = close
    return [later, earlier, nearest]
