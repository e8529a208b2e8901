"""Whether the person who started a thread vouched for someone else's answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading
from memory_core.model import Turn

Reader = Callable[[Sequence[Turn]], Reading]

_CHECK_MARKS = frozenset("✅✔☑")


class Vouch(NamedTuple):
    """`at` is the asker's message that vouches, or the answer itself if it bears a check mark."""

    chance: float
    answer: int
    at: int


def find(thread: Sequence[Turn], read: Reader) -> Vouch | None:
    """The likeliest one. A thread in which nothing could vouch is not read."""
    asker = thread[0].author
    others = [at for at, turn in enumerate(thread) if turn.author != asker]
    if not others:
        return None
    responses = [at for at in range(others[0], len(thread)) if thread[at].author == asker]
    marked = [at for at in others if any(e[:1] in _CHECK_MARKS for e in thread[at].reactions)]
    if not responses and not marked:
        return None
    reading = read(thread)

    def stands(since: int) -> float:
        later = (at for at in responses if at >= since)
        return 1 - max((reading.chance(at, Label.FAILS, Label.OBJECTS) for at in later), default=0)

    found = [Vouch(stands(at), at, at) for at in marked]
    for at in responses:
        answer = reading.best(one for one in others if one < at)[0]
        pleased = reading.chance(at, Label.AGREES, Label.SUCCEEDS)
        accepted = reading.chance(answer, Label.OUTCOME)
        found.append(Vouch((pleased * accepted) ** 0.5 * stands(at), answer, at))
    return max(found)
