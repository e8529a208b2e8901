"""Which messages of a chat may open an exchange, and how likely each later one is part of it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memory_core.conversation import linker, model, ngrams
from memory_core.conversation.link_features import Chat
from memory_core.conversation.reader import Encoder
from memory_core.model import Turn

_OPENS = 0.2
# From this chance on, a question competes for a message.
_COMPETES = 0.1
# The logits that a question gains for each unit of cosine by which it leads its rivals.
_SUBJECT = 18


@dataclass(frozen=True, slots=True)
class Links:
    """A question, and the chances that later messages reply to it and are in its conversation."""

    question: int
    opens: float
    replies: dict[int, float]
    belongs: dict[int, float]

    def includes(self, at: int) -> float:
        return max(self.belongs[at], self.replies.get(at, 0))


def find(chat: Chat, turns: Sequence[Turn], encode: Encoder | None) -> list[Links]:
    found = [*_by_shape(chat)]
    if encode is None:
        return found
    gains = _gains_by_subject(found, chat, turns, encode)
    return [
        replace(
            one,
            replies=_shifted(one.replies, gains[one.question]),
            belongs=_shifted(one.belongs, gains[one.question]),
        )
        for one in found
    ]


def _by_shape(chat: Chat) -> Iterator[Links]:
    arrays = model.load(linker.NAME).arrays
    opens = linker.chances(arrays, linker.OPENS, chat.opening_rows()).tolist()
    for question, chance in enumerate(opens):
        later, asker = chat.after(question), chat.authors[question]
        if chance >= _OPENS and (others := [at for at in later if chat.authors[at] != asker]):
            rows = chat.following_rows(question, opens)
            replies, belongs = (
                dict(zip(later, linker.chances(arrays, trees, rows).tolist(), strict=True))
                for trees in (linker.REPLIES, linker.BELONGS)
            )
            yield Links(question, chance, {at: replies[at] for at in others}, belongs)


def _gains_by_subject(
    found: Sequence[Links], chat: Chat, turns: Sequence[Turn], encode: Encoder
) -> dict[int, dict[int, float]]:
    """Where people's questions compete for a message that names none of them, meaning decides."""
    competing: defaultdict[int, list[int]] = defaultdict(list)
    for one in found:
        for at in one.replies:
            if one.opens * one.includes(at) >= _COMPETES:
                competing[at].append(one.question)
    gains: dict[int, dict[int, float]] = {one.question: {} for one in found}
    for at, questions in competing.items():
        askers = {turns[question].author for question in questions}
        if len(askers) < 2 or any(chat.names(at, asker) for asker in askers):
            continue
        vectors = encode([ngrams.excerpt(turns[one].text) for one in (at, *questions)])
        if vectors is not None:
            cosines = vectors[1:] @ vectors[0]
            for n, question in enumerate(questions):
                gains[question][at] = _SUBJECT * (cosines[n] - np.delete(cosines, n).max())
    return gains


def _shifted(chances: dict[int, float], logits: dict[int, float]) -> dict[int, float]:
    raised = {at: chances[at] * math.exp(logit) for at, logit in logits.items()}
    return chances | {at: raised[at] / (raised[at] + 1 - chances[at]) for at in raised}
