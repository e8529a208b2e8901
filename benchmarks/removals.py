"""What it costs to take back one captured message, with a short log and with a long one."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

from memory_core.authorship import messages
from memory_core.config import Config
from memory_core.context import Context
from memory_core.hebbian.graph import event_log, rebuild
from memory_core.hebbian.learn import record
from memory_core.hebbian.recall import reports
from memory_core.memories import forget, save
from memory_core.model import Draft, Turn, Viewer
from memory_core.runtime import Runtime
from memory_core.store.chat import directory, threads
from memory_core.store.graph.events import Event
from memory_core.store.memory import provenance

_CHANNEL = "slack:C1"
# A round is one thread and three agents' sessions: a tenth of its events are captures.
_MESSAGES, _SESSIONS, _CALLS = 10, 3, 15
_ROUND = _MESSAGES + 2 * _SESSIONS * _CALLS
_THREADS_A_TURN = 4
_TOOLS = ("Read", "Read", "Edit", "Grep", "Bash")
_SYLLABLES = [one + other for one in "bdfgklmnprstvz" for other in "aeiou"]


class Team:
    """Its hooks name no project, so all of the log is in the same graph as the messages."""

    def __init__(self, ctx: Context, events: int, seed: int) -> None:
        self.ctx, self._dice, self._numbers = ctx, random.Random(seed), count()
        self._words = ["".join(self._dice.sample(_SYLLABLES, 3)) for _ in range(3000)]
        self._folders = [
            [f"src/{folder}/{name}.py" for name in self._dice.sample(self._words, 20)]
            for folder in self._words[:100]
        ]
        self._agents = [
            ctx.seen_by(Viewer(f"slack:A{n}", "agent", [_CHANNEL], name=f"a{n}")) for n in range(10)
        ]
        with ctx.write() as connection:
            self.channel_id = directory.ensure_channel(connection, ctx.workspace_id, _CHANNEL).id
            directory.update_channel(connection, self.channel_id, public=True)
        # The threads that are still whole: each capture's message and memory.
        self.whole: list[list[tuple[str, int]]] = []
        rounds = max(events // _ROUND, _THREADS_A_TURN)
        start = datetime.now(UTC) - timedelta(hours=rounds)
        times = (start + timedelta(hours=n) for n in range(rounds))
        while some := [*islice(times, 20)]:
            with ctx.write() as connection:
                hooked = [e for at in some for _ in range(_SESSIONS) for e in self._session(at)]
                event_log.log_all(ctx, connection, hooked)
                for at in some:
                    self._thread(at)
        self._dice.shuffle(self.whole)

    def text(self) -> str:
        files = self._dice.sample(self._folder(), 2)
        return f"The {self._talk(12)} is in {files[0]} and {files[1]}, and pytest passes again."

    def rename(self) -> None:
        old, at = self._dice.choice(self._folder()), datetime.now(UTC)
        with self.ctx.write() as connection:
            base = record.event(self.ctx, connection, None, at, project="")
            move = base._replace(verb="move", items=[(old, f"{old}i")])
            event_log.log_moves(self.ctx, connection, [move])

    def _thread(self, at: datetime) -> None:
        name, agent = f"t{next(self._numbers)}", self._dice.choice(self._agents)
        drafts = [
            Draft(self.text(), channel=_CHANNEL, thread=name, created_at=at + timedelta(minutes=n))
            for n in range(_MESSAGES)
        ]
        with agent.write() as connection:
            threads.ensure(connection, agent.workspace_id, self.channel_id, name, at)
            self.whole.append([])
            for saved in save.save_all(agent, drafts, origin="captured"):
                message, memory_id = f"m{saved.memory.id}", saved.memory.id
                author = {message: saved.stored.actor_id}
                provenance.add_sources(
                    connection, agent.workspace_id, memory_id, self.channel_id, author
                )
                self.whole[-1].append((message, memory_id))

    def _session(self, at: datetime) -> Iterator[Event]:
        agent, name = self._dice.choice(self._agents), f"s{next(self._numbers)}"
        with agent.write() as connection:
            base = record.event(agent, connection, None, at, project="", session=name)
        files, task = self._dice.sample(self._folder(), 6), self._talk(8)
        for n in range(_CALLS):
            call = base._replace(at=at + timedelta(minutes=n), context=task)
            yield call._replace(items=[("tool", self._dice.choice(_TOOLS))])
            yield call._replace(items=[("file", self._dice.choice(files))])

    def _folder(self) -> list[str]:
        return self._folders[self._skewed(len(self._folders))]

    def _talk(self, length: int) -> str:
        return " ".join(self._words[self._skewed(len(self._words))] for _ in range(length))

    def _skewed(self, size: int) -> int:
        """By Zipf's law."""
        return int(size ** self._dice.random()) - 1


def removals(team: Team, place: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each on the message at this place in a thread of its own, from anywhere in the log."""
    ctx, channel_id = team.ctx, team.channel_id

    def take() -> tuple[str, int]:
        return team.whole.pop()[place % _MESSAGES]

    yield "delete", partial(messages.delete, ctx, channel_id, [take()[0]])
    yield "edit", partial(messages.edit, ctx, channel_id, take()[0], Turn("a", team.text()))
    yield "forget", partial(forget.forget, ctx, memory_id := take()[1])
    yield "restore", partial(forget.restore, ctx, memory_id)
    yield "purge", partial(messages.purge, ctx, take()[1])
    yield "rename a file", team.rename


def rebuilding(ctx: Context) -> tuple[float, float]:
    """How long a rebuild takes, and the longest that another writer waits for it."""
    rebuild.in_background.add(ctx.db)
    began, longest = time.monotonic(), 0.0
    with ctx.write() as connection:
        event_log.reconsider_all(ctx, connection)
    (worker := Thread(target=rebuild.settle, args=[ctx])).start()
    while worker.is_alive():
        asked = time.monotonic()
        with ctx.write():
            longest = max(longest, time.monotonic() - asked)
        worker.join(0.05)
    return time.monotonic() - began, longest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--rebuild", action="store_true", help="Time a whole rebuild of each too.")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, seeds = Path(stack.enter_context(TemporaryDirectory())), count()

        def filled(size: int) -> Team:
            seed = next(seeds)
            config = Config(database_url=f"sqlite:///{folder}/{seed}.db", embedding_model="native")
            team = Team(
                stack.enter_context(closing(Runtime(config))).context("default"), size, seed
            )
            team.ctx.scrub()
            return team

        teams = [*map(filled, options.events)]
        for size, team in zip(options.events, teams, strict=True):
            graph = reports.figures(team.ctx)
            print(f"{size:,} events: {graph['neurons']:,} neurons, {graph['synapses']:,} synapses")
        taken: dict[tuple[str, str], list[list[float]]] = defaultdict(lambda: [[], []])
        for turn in range(options.rounds):
            for side, size in enumerate(options.events):
                # A thread that has lost messages is cheaper, and a short log has few threads.
                if len(teams[side].whole) < _THREADS_A_TURN:
                    teams[side] = filled(size)
                team = teams[side]
                for name, act in removals(team, turn):
                    wall, processor = time.perf_counter(), time.process_time()
                    act()
                    # Whatever was left for the next reader to do counts too.
                    reports.knows_files(team.ctx)
                    taken[name, "elapsed"][side].append(time.perf_counter() - wall)
                    taken[name, "processor"][side].append(time.process_time() - processor)
        for (name, clock), sides in taken.items():
            short, long = (1000 * median(side) for side in sides)
            print(f"{name:14}{clock:10}{short:7.1f} ms {long:7.1f} ms {long / short:6.2f}x")
        for size, team in zip(options.events, teams, strict=True) if options.rebuild else ():
            took, wait = rebuilding(team.ctx)
            print(f"rebuild of {size:,} events: {took:.1f} s; a writer waited {wait:.2f} s at most")


if __name__ == "__main__":
    main()
