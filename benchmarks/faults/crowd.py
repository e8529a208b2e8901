"""Many people and agents on one platform, and how long the bot keeps them waiting."""

import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from threading import Event, Thread

from benchmarks.faults.stage import Chat
from benchmarks.faults.traffic import finding
from benchmarks.searching import chatter
from tests.support.loopback import eventually

CHANNELS = 12

_OUTCOME = re.compile(r"Results 1|\d+ results? for|I found nothing|Nothing matches")


class Crowd:
    def __init__(self, chat: Chat, people: int, agents: int) -> None:
        self.platform, self.dice = chat.platform, random.Random(0)
        self.people = [self.platform.add_user(f"person{n}") for n in range(people)]
        self.agents = [self.platform.add_user(f"agent{n}", "agent") for n in range(agents)]
        everyone = [*self.people, *self.agents]
        # On Slack, these are the channels of the filled store.
        self.channels = [self.platform.add_channel(str(n), everyone) for n in range(CHANNELS)]
        self._questions = cycle(chatter.questions(5000))
        self._asked_at: dict[str, float] = {}

    def command(self, name: str, text: str, channel: str | None = None) -> str:
        at, channel = time.monotonic(), channel or self.dice.choice(self.channels)
        request = self.platform.command(self.dice.choice(self.people), channel, name, text)
        self._asked_at[request] = at
        return request

    def search(self) -> str:
        return self.command("search", next(self._questions))

    def waits(self, requests: list[str]) -> list[float]:
        """The seconds from each command to its answer, once all have one."""

        def answered() -> dict[str, float] | None:
            found = {said.request: said.at for said in reversed(self.platform.said)}
            return found if found.keys() >= {*requests} else None

        at = eventually(answered, "every answer", 120)
        return [at[request] - self._asked_at[request] for request in requests]

    def failures(self, searches: list[str]) -> int:
        """Count those answered with anything but results, or a note that there are none."""
        answers = {said.request: said.text for said in self.platform.said}
        return sum(not _OUTCOME.match(answers[request]) for request in searches)

    @contextmanager
    def searching(self, every: float) -> Iterator[list[str]]:
        """Within the block each person searches at random moments, on average so often."""
        requests, stop, dice = list[str](), Event(), random.Random(1)

        def go_on() -> None:
            while not stop.wait(dice.expovariate(len(self.people) / every)):
                requests.append(self.search())

        thread = Thread(target=go_on, daemon=True)
        thread.start()
        try:
            yield requests
        finally:
            stop.set()
            thread.join()

    def burst(self, count: int, agents: list[str], channels: list[str]) -> list[str]:
        """Have agents post so many findings in the same instant, and return them."""
        texts = [finding(self.dice) for _ in range(count)]
        with self.platform.at_once():
            for text, agent in zip(texts, cycle(agents)):
                self.platform.post(agent, self.dice.choice(channels), text)
        return texts
