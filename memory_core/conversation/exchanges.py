"""Finds questions and their answers in a thread or in flat chat, and whether the asker vouched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from memory_core.conversation import linker, model, reader, vouching
from memory_core.conversation.link_features import Chat
from memory_core.conversation.vouching import Reader
from memory_core.model import Exchange, Turn

# These were chosen on chats and threads that were left out of fitting.
_OPENS = 0.4
_PAIRED = 0.25
_BELONGS = 0.4
_VOUCHED = 0.5


@dataclass(frozen=True, slots=True)
class _Links:
    """A question, and the chances that later messages reply to it and are in its conversation."""

    question: int
    opens: float
    replies: dict[int, float]
    belongs: dict[int, float]


def find(
    turns: Sequence[Turn], times: Sequence[float | None] | None = None, read: Reader = reader.read
) -> list[Exchange]:
    """At most one exchange for each question, in order. `times` are in seconds from any start."""
    if len(turns) < 2:
        return []
    linking = model.load(linker.NAME)
    chat = Chat(turns, times or [None] * len(turns), partial(linker.describe, linking))
    found = [one for links in _links(chat, linking) if (one := _exchange(links, turns, read))]
    # A question put in several messages is one question, and a thank-you is for one answer.
    kept: dict[tuple[str, int], Exchange] = {}
    for one in sorted(found, key=lambda one: -one.chance):
        last = one.answer if one.vouched_at is None else one.vouched_at
        kept.setdefault((turns[one.question].author, last), one)
    return sorted(kept.values(), key=lambda one: one.question)


def _links(chat: Chat, linking: model.Model) -> Iterator[_Links]:
    opens = linker.chances(linking.arrays, linker.OPENS, chat.opening_rows()).tolist()
    for question, chance in enumerate(opens):
        if chance >= _OPENS and (later := chat.after(question)):
            rows = chat.following_rows(question, opens)
            replies, belongs = (
                dict(zip(later, linker.chances(linking.arrays, trees, rows).tolist(), strict=True))
                for trees in (linker.REPLIES, linker.BELONGS)
            )
            asker = chat.authors[question]
            replies = {at: one for at, one in replies.items() if chat.authors[at] != asker}
            yield _Links(question, chance, replies, belongs)


def _exchange(links: _Links, turns: Sequence[Turn], read: Reader) -> Exchange | None:
    if not links.replies:
        return None
    reply = max(links.replies, key=links.replies.__getitem__)
    later = (at for at, chance in links.belongs.items() if chance >= _BELONGS or at == reply)
    positions = [links.question, *later]
    thread = [turns[at] for at in positions]
    if vouch := vouching.find(thread, read):
        answer, vouched_at = positions[vouch.answer], positions[vouch.at]
        linked = min(links.belongs[vouched_at], max(links.belongs[answer], links.replies[answer]))
        chance = links.opens * linked * vouch.chance
        if chance >= _VOUCHED:
            parts = tuple(positions[at] for at in _parts(thread, vouch.answer))
            return Exchange(links.question, answer, parts, vouched_at, chance)
    if (chance := links.opens * links.replies[reply]) < _PAIRED:
        return None
    parts = tuple(positions[at] for at in _parts(thread, positions.index(reply)))
    return Exchange(links.question, reply, parts, None, chance)


def _parts(thread: Sequence[Turn], answer: int) -> range:
    """The answer, and what its author said around it before anyone else spoke."""
    first = last = answer
    while thread[first - 1].author == thread[answer].author:
        first -= 1
    while last + 1 < len(thread) and thread[last + 1].author == thread[answer].author:
        last += 1
    return range(first, last + 1)
