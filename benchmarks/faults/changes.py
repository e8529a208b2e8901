"""Messages that their authors go on to edit or delete, and what must be left of them."""

import random
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

POST, OPENING, REPLY = "an agent's post", "a person's task", "a person's reply"

_LONG_WORD = re.compile("[a-z]{12,}")


def long_words(text: str) -> set[str]:
    return set(_LONG_WORD.findall(text))


@dataclass
class Change:
    """Without a `new` text, the message is deleted."""

    platform: Any
    channel: str
    kind: str
    old: str
    new: str | None
    message: str = ""
    thread: str | None = None
    # An agent's answer to the message, which must outlast the change.
    answer: str | None = None

    @classmethod
    def posted(
        cls,
        platform: Any,
        channel: str,
        people: Sequence[str],
        agent: str,
        dice: random.Random,
        text: Callable[[], str],
    ) -> Self:
        """Post one where it reaches a memory. Each `text` has long words that no other has."""
        kind, (author, other) = dice.choice([POST, POST, OPENING, REPLY]), dice.sample(people, 2)
        one = cls(platform, channel, kind, text(), text() if dice.random() < 0.5 else None)
        if kind == REPLY:
            one.thread = platform.start_thread(channel, platform.post(other, channel, text()))
        one.message = platform.post(agent if kind == POST else author, channel, one.old, one.thread)
        if kind == REPLY:
            platform.post(other, channel, f"{platform.mention} save", one.thread)
        elif kind == OPENING:
            one.answer = text()
            platform.post(agent, channel, one.answer, platform.start_thread(channel, one.message))
        return one

    @property
    def what(self) -> str:
        return f"{self.kind} {'edited' if self.new else 'deleted'} on {self.platform.name}"

    def make(self) -> None:
        if self.new:
            self.platform.edit(self.channel, self.message, self.new)
        else:
            self.platform.delete(self.channel, self.message)

    def faults(self, kept: Mapping[str, int], readable: Collection[str]) -> Iterator[str]:
        """From the copies of each memory's text, and the `long_words` of all that is stored."""
        if left := [word for word in long_words(self.old) if word in readable]:
            yield f"{self.what} has left its words: {' '.join(left)}"
        # A summary only loses what an edit took out.
        if self.new and self.kind != REPLY and (copies := kept.get(self.new, 0)) != 1:
            yield f"{self.what} is stored {copies} times: {self.new}"
        if self.answer and (copies := kept.get(self.answer, 0)) != 1:
            yield f"the answer to {self.what} is stored {copies} times: {self.answer}"
