"""Variants of a labelled thread whose labels are still right, so that its length tells nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from labelled_threads import Thread

from memory_core.conversation.labels import Label
from memory_core.model import Turn

_TELLING = [n for n in Label if n not in (Label.ASKS, Label.LEAVES_OPEN, Label.EXPLAINS)]


class Said(NamedTuple):
    """A message, and its row among all the threads' messages."""

    row: int
    turn: Turn


class Variant(NamedTuple):
    said: list[Said]
    has_outcome: bool = True


def chatter_in(thread: Thread, said: Sequence[Said]) -> list[Said]:
    return [one for one, labels in zip(said, thread.labels, strict=True) if not labels.any()]


def of(
    thread: Thread, said: list[Said], chatter: Sequence[Said], random: Random
) -> Iterator[Variant]:
    yield Variant(said)
    if thread.is_recombined:
        return

    tells = thread.labels[:, _TELLING].any(axis=1)
    thinned = [one for at, one in enumerate(said) if not at or tells[at] or random.random() < 0.3]
    # People also answer themselves.
    merged = (
        {random.choice(thinned).turn.author: thinned[0].turn.author}
        if random.random() < 0.3
        else {}
    )
    yield Variant(
        [Said(row, Turn(merged.get(turn.author, turn.author), turn.text)) for row, turn in thinned]
    )

    padded, authors = list(said), [turn.author for turn in thread.turns]
    for other in random.choices(chatter, k=random.randint(1, 8) if chatter else 0):
        guest = other._replace(turn=replace(other.turn, author=random.choice([*authors, "guest"])))
        padded.insert(random.randint(1, len(padded)), guest)
    yield Variant(padded)

    # A suggestion that nobody has answered yet is no outcome.
    first = min(thread.marked(Label.OUTCOME), default=0)
    is_suggestion = not thread.labels[first, [Label.SETTLES, Label.SUCCEEDS]].any()
    if first and is_suggestion and not thread.turns[first].reactions and random.random() < 0.4:
        yield Variant(said[: first + 1], has_outcome=False)
