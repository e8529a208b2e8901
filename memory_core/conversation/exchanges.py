"""Finds questions and their answers in a thread or in flat chat, and whether the asker vouched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memory_core.conversation import linker, model, vouching
from memory_core.conversation.link_features import Chat
from memory_core.conversation.reader import Encoder
from memory_core.model import Exchange, Turn

# The chances from which each step is taken.
_OPENS = 0.3
_PAIRED = 0.35
_BELONGS = 0.4
_LINKED, _VOUCHED = 0.6, 0.38
# How many messages apart the parts of one question may be.
_TOGETHER = 5


@dataclass(frozen=True, slots=True)
class _Links:
    """A question, and the chances that later messages reply to it and are in its conversation."""

    question: int
    opens: float
    replies: dict[int, float]
    belongs: dict[int, float]


def find(
    turns: Sequence[Turn],
    times: Sequence[float | None] | None = None,
    encode: Encoder | None = None,
) -> list[Exchange]:
    """At most one exchange for each question, in order. `times` are in seconds from any start."""
    if len(turns) < 2:
        return []
    linking = model.load(linker.NAME)
    chat = Chat(turns, times or [None] * len(turns), partial(linker.describe, linking))
    # Questions by one person that lead to one answer are one question, put in several messages.
    same: defaultdict[tuple[str, int], list[Exchange]] = defaultdict(list)
    for links in _links(chat, linking):
        if found := _exchange(links, turns, encode):
            same[turns[found.question].author, found.answer].append(found)
    return sorted((_joined(some, turns) for some in same.values()), key=lambda one: one.question)


def _links(chat: Chat, linking: model.Model) -> Iterator[_Links]:
    opens = linker.chances(linking.arrays, linker.OPENS, chat.opening_rows()).tolist()
    for question, chance in enumerate(opens):
        later, asker = chat.after(question), chat.authors[question]
        if chance >= _OPENS and (others := [at for at in later if chat.authors[at] != asker]):
            rows = chat.following_rows(question, opens)
            replies, belongs = (
                dict(zip(later, linker.chances(linking.arrays, trees, rows).tolist(), strict=True))
                for trees in (linker.REPLIES, linker.BELONGS)
            )
            yield _Links(question, chance, {at: replies[at] for at in others}, belongs)


def _exchange(links: _Links, turns: Sequence[Turn], encode: Encoder | None) -> Exchange | None:
    """The answer that was vouched for, or else the likeliest reply."""
    question, reply = links.question, max(links.replies, key=links.replies.__getitem__)
    later = (at for at, chance in links.belongs.items() if chance >= _BELONGS or at == reply)
    positions = [question, *later]
    thread = [turns[at] for at in positions]

    def pair(answer: int, vouched_at: int | None, chance: float) -> Exchange:
        parts = tuple(positions[at] for at in _run(thread, positions.index(answer)))
        return Exchange(question, answer, (question,), parts, vouched_at, chance)

    vouched = []
    for vouch in vouching.find(thread, encode):
        answer, at = positions[vouch.answer], positions[vouch.at]
        linked = min(links.belongs[at], max(links.belongs[answer], links.replies[answer]))
        chance = links.opens * linked * vouch.chance
        if links.opens * linked >= _LINKED and chance >= _VOUCHED:
            vouched.append(pair(answer, at, chance))
    if vouched:
        return max(vouched, key=lambda one: one.chance)
    chance = links.opens * links.replies[reply]
    return pair(reply, None, chance) if chance >= _PAIRED else None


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
