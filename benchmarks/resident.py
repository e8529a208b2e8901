"""Whether the resident memory of `relembra serve` levels off.

Its caches of words and paths take weeks of real talk to fill. Here most words are new, so they
fill in minutes. Old captures are deleted, so that the search index stays the same size.
"""

import argparse
import os
import random
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import linear_regression
from tempfile import TemporaryDirectory

from benchmarks.faults.audit import Figures, show
from benchmarks.faults.crowd import Crowd
from benchmarks.faults.stage import Stage
from benchmarks.load import crowded
from benchmarks.searching import chatter
from tests.support.loopback import eventually

# In each round: people's messages in threads, agents' posts, and searches.
_TALK, _POSTS, _SEARCHES = 40, 10, 2
_NEW_WORDS, _NEW_PATHS = 80, 8
_STANDING = 100
_LINES = 14


def resident(stage: Stage, crowd: Crowd, rounds: int) -> Figures:
    status = Path(f"/proc/{stage.servers[0].process.pid}/status")
    sizes, sent = [], []
    for events in _traffic(stage, crowd, rounds):
        # Without mapped files, such as the model's, which the system can take back at will.
        sizes.append(int(status.read_text().partition("RssAnon:")[2].split()[0]) / 1024)
        sent.append(events)
        if len(sent) % max(rounds // _LINES, 1) == 0:
            show({f"resident after {events:,} events, MB": sizes[-1]})
    stage.settle(600)
    figures: dict[str, float] = {}
    for number, name in enumerate(("first", "second", "last")):
        third = slice(rounds * number // 3, rounds * (number + 1) // 3)
        slope = linear_regression(sent[third], sizes[third]).slope
        figures[f"growth in the {name} third, MB for 1,000 events"] = 1000 * slope
    ticks = status.with_name("stat").read_text().rpartition(")")[2].split()[11:13]
    figures["the server's processor time, s"] = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return figures | {"memories at the end": len(stage.contents())}


def _traffic(stage: Stage, crowd: Crowd, rounds: int) -> Iterator[int]:
    """After each round, how many events have been sent."""
    platform, dice, sent = crowd.platform, crowd.dice, 0
    talk, threads = chatter.messages(0, rounds * _TALK), dict[str, tuple[str, str]]()
    standing = deque[tuple[str, str]]()
    stage.ws.configure("flood_limit", "off")
    for _ in range(rounds):
        with platform.at_once():
            for _, draft in zip(range(_TALK), talk, strict=False):
                person, channel = dice.choice(crowd.people), dice.choice(crowd.channels)
                if known := threads.get(draft.thread):
                    platform.post(person, known[0], draft.content, known[1])
                else:
                    opening = platform.post(person, channel, draft.content)
                    threads[draft.thread] = (channel, platform.start_thread(channel, opening))
            for _ in range(_POSTS):
                agent, channel = dice.choice(crowd.agents), dice.choice(crowd.channels)
                standing.append((channel, platform.post(agent, channel, _finding(dice))))
            while len(standing) > _STANDING:
                platform.delete(*standing.popleft())
                sent += 1
        searches = [crowd.command("search", _words(dice, 5)) for _ in range(_SEARCHES)]
        crowd.waits(searches)
        eventually(lambda: not platform.unacknowledged, "the acknowledgements")
        eventually(lambda: stage.backlog() < 3 * _TALK, "the backlog to shrink", 600)
        sent += _TALK + _POSTS + _SEARCHES
        yield sent


def _finding(dice: random.Random) -> str:
    paths = (f"src/{_words(dice, 1)}/{_words(dice, 1)}.py" for _ in range(_NEW_PATHS))
    return f"The cause is in {' and '.join(paths)}, since {_words(dice, _NEW_WORDS)} has failed."


def _words(dice: random.Random, count: int) -> str:
    return " ".join("".join(dice.choices(chatter.SYLLABLES, k=5)) for _ in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=210, help="Each has about 60 events.")
    parser.add_argument("--platform", choices=["slack", "discord"], default="slack")
    options = parser.parse_args()
    if options.rounds < 6:
        parser.error("--rounds must be at least 6")
    with TemporaryDirectory() as folder, crowded(Path(folder), options.platform, "local") as both:
        show(resident(*both, options.rounds))


if __name__ == "__main__":
    main()
