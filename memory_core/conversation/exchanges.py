"""Finds questions and their answers in a thread or in flat chat, and whether the asker vouched."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from memory_core.conversation import linker, links, model, vouching
from memory_core.conversation.link_features import Chat
from memory_core.conversation.reader import Encoder
from memory_core.embeddings.embedder import Floats
from memory_core.model import Exchange, Turn

# The chances from which each step is taken. The public labels miss many a late reply by name.
_PAIRED, _PAIRED_BY_NAME = 0.38, 0.23
_BELONGS = 0.4
# Of the replies that have this share of the likeliest one's chance, the first is taken.
_AS_LIKELY = 0.6
_LINKED, _VOUCHED = 0.55, 0.42
# How many messages apart the parts of one question may be.
_TOGETHER = 5


def find(
    turns: Sequence[Turn],
    times: Sequence[float | None] | None = None,
    encode: Encoder | None = None,
) -> list[Exchange]:
    """At most one exchange for each question, in order. `times` are in seconds from any start."""
    if len(turns) < 2:
        return []
    describe = partial(linker.describe, model.load(linker.NAME))
    chat = Chat(turns, times or [None] * len(turns), describe)
    encode = encode and _encoding_once(encode)
    # Questions by one person that lead to one answer are one question, put in several messages.
    same: defaultdict[tuple[str, int], list[Exchange]] = defaultdict(list)
    for linked in links.find(chat, turns, encode):
        if found := _exchange(linked, chat, turns, encode):
            same[turns[found.question].author, found.answer].append(found)
    return sorted((_joined(some, turns) for some in same.values()), key=lambda one: one.question)


def _encoding_once(encode: Encoder) -> Encoder:
    """A message may be read with several questions, and by two models."""
    known: dict[str, Floats] = {}

    def encoded(texts: Sequence[str]) -> Floats | None:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            if (vectors := encode(new)) is None:
                return None
            known.update(zip(new, vectors, strict=True))
        return np.stack([known[text] for text in texts])

    return encoded


def _exchange(
    linked: links.Links, chat: Chat, turns: Sequence[Turn], encode: Encoder | None
) -> Exchange | None:
    """The answer that was vouched for, or else the likeliest reply."""
    question, best = linked.question, max(linked.replies.values())
    reply = next(at for at, chance in linked.replies.items() if chance >= _AS_LIKELY * best)
    later = (at for at, chance in linked.belongs.items() if chance >= _BELONGS or at == reply)
    positions = [question, *later]
    thread = [turns[at] for at in positions]

    def pair(answer: int, vouched_at: int | None, chance: float) -> Exchange:
        parts = tuple(positions[at] for at in _run(thread, positions.index(answer)))
        answer = reply if reply in parts and vouched_at != answer else answer
        return Exchange(question, answer, (question,), parts, vouched_at, chance)

    def about(response: int, answer: int) -> float:
        """Thanks that name someone are for no one else."""
        named = {one.author for one in thread if chat.names(positions[response], one.author)}
        return linked.includes(positions[answer]) * (not named or thread[answer].author in named)

    vouched = []
    for vouch in vouching.find(thread, encode, about):
        answer, at = positions[vouch.answer], positions[vouch.at]
        tied = min(linked.belongs[at], about(vouch.at, vouch.answer))
        chance = linked.opens * tied * vouch.chance
        if linked.opens * tied >= _LINKED and chance >= _VOUCHED:
            vouched.append(pair(answer, at, chance))
    if vouched:
        return max(vouched, key=lambda one: one.chance)
    chance = linked.opens * best
    bar = _PAIRED_BY_NAME if chat.names(reply, turns[question].author) else _PAIRED
    return pair(reply, None, chance) if chance >= bar else None


def _run(thread: Sequence[Turn], answer: int) -> range:
    """The answer, and what its author said around it while nobody else spoke."""
    first = last = answer
    while thread[first - 1].author == thread[answer].author:
        first -= 1
    while last + 1 < len(thread) and thread[last + 1].author == thread[answer].author:
        last += 1
    return range(first, last + 1)


def _joined(same: Sequence[Exchange], turns: Sequence[Turn]) -> Exchange:
    best = max(same, key=lambda one: (one.vouched, one.chance))
    parts = tuple(one.question for one in same if abs(one.question - best.question) <= _TOGETHER)
    question = next((at for at in parts if "?" in turns[at].text), best.question)
    return replace(best, question=question, question_parts=parts)
