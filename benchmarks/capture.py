"""The processor time of a message, from the adapter's event to its memory, in two checkouts."""

import argparse
import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from signal import SIGCONT, SIGSTOP
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.faults.crowd import CHANNELS
from benchmarks.faults.traffic import finding
from benchmarks.searching import chatter
from benchmarks.searching.scratch import shipped_defaults

HERE = Path(__file__).resolve().parents[1]

_AGENTS, _PEOPLE, _SINGLES, _WARM_UP = 20, 50, 20, 48
_UNFINISHED = """
SELECT EXISTS (SELECT 1 FROM jobs WHERE state = 'pending' AND due_at < datetime('now', '1 hour'))
    OR EXISTS (
        SELECT 1 FROM (SELECT * FROM memories ORDER BY workspace_id DESC, id DESC LIMIT 200) AS m
        WHERE origin = 'captured' AND :embeds AND NOT EXISTS (
            SELECT 1 FROM vectors
            WHERE workspace_id = m.workspace_id AND memory_id = m.id AND model != 'native-1'))
"""
_END_PAUSES = """
UPDATE jobs SET due_at = datetime('now') || '.000000' WHERE state = 'pending' AND is_pause
"""

Post = tuple[str, str, str, str, str | None, str]


class Checkout:
    """Its bot, with the real queue and worker threads, in a process that does nothing else."""

    def __init__(self, stack: ExitStack, root: Path, store: Path | None, model: str) -> None:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        if store:
            shutil.copytree(store, folder, dirs_exist_ok=True)
        file, self._embeds = folder / "relembra.db", model != "native"
        probe = [root / ".venv/bin/python", "-P", HERE / "benchmarks/capture_probe.py"]
        with shipped_defaults(folder):
            self._process = subprocess.Popen(
                [*probe, f"sqlite:///{file}", model],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                # As in the `relembra` program, numpy's threads do not spin while they are idle.
                env=os.environ | {"PYTHONPATH": str(root), "OPENBLAS_THREAD_TIMEOUT": "4"},
            )
        stack.enter_context(self._process)
        stack.callback(self._process.kill)
        self.order()
        self._db = stack.enter_context(closing(sqlite3.connect(file, 30, isolation_level=None)))
        self._process.send_signal(SIGSTOP)

    def order(self, **orders: Any) -> Counter[str]:
        print(json.dumps(orders), file=self._process.stdin, flush=True)
        seconds, statements = json.loads(self._process.stdout.readline())
        return Counter(ms=1000 * seconds, statements=statements)

    def cost(self, arrivals: list[list[Post]], **orders: Any) -> Counter[str]:
        """Each group arrives at once, when all that the one before set off is done.

        Then the talk pauses, and what waited for that is done too.
        """
        with self._running():
            before, kept = self.order(**orders), self._captured()
            for together in arrivals:
                self.order(messages=together)
                self._await_jobs()
            self._db.execute(_END_PAUSES)
            self._await_jobs()
            time.sleep(0.05)
            spent = self.order() - before
        posts = sum(post[2] == "agent" for together in arrivals for post in together)
        if (kept := self._captured() - kept) != posts:
            raise SystemExit(f"Of {posts} posts, {kept} became memories.")
        if failed := self._db.execute("SELECT kind, error FROM jobs WHERE error > ''").fetchone():
            raise SystemExit(f"A job failed: {failed}")
        return spent

    def _await_jobs(self) -> None:
        while self._db.execute(_UNFINISHED, {"embeds": self._embeds}).fetchone()[0]:
            time.sleep(0.02)

    def _captured(self) -> int:
        return self._db.execute("SELECT count(*) FROM sources").fetchone()[0]

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._process.send_signal(SIGCONT)
        yield
        self._process.send_signal(SIGSTOP)


def posts(dice: random.Random) -> Iterator[Post]:
    """Every other one names two files and a tool, which the Hebbian graph learns.

    One in ten is a reply in a thread, and one tells of a change. Those are compared with others.
    """
    channel = ""
    for number in count():
        text, thread = finding(dice), f"a{number - 1}" if number % 10 == 3 else None
        channel = channel if thread else _channel(dice)
        if number % 10 == 6:
            text = f"This is no longer so: {text}"
        if number % 2:
            one, other = (f"src/{dice.choice(chatter.SYLLABLES)}_jobs.py" for _ in range(2))
            text += f". I read {one} and {other}, and ran `pytest`."
        yield f"a{number}", f"agent{number % _AGENTS}", "agent", channel, thread, text


def talk(dice: random.Random) -> Iterator[Post]:
    for number, draft in enumerate(chatter.messages(0, 100_000)):
        author = f"person{number % _PEOPLE}"
        yield f"p{number}", author, "person", _channel(dice), None, draft.content


def _channel(dice: random.Random) -> str:
    return str(dice.randrange(CHANNELS))


def compare(checkouts: list[Checkout], rounds: int, burst: int, only: str) -> Iterator[str]:
    dice = random.Random(0)
    agents, people = posts(dice), talk(dice)
    # Without its wait for edits, a lone post is not charged for five seconds of an idle server.
    ways = {
        "an agent's post, alone": (agents, _SINGLES, 1, 0),
        f"an agent's post, among {burst}": (agents, 1, burst, 5),
        "a person's message, alone": (people, _SINGLES, 1, 0),
        f"a person's message, among {burst}": (people, 1, burst, 0),
    }
    warm_up = [[next(source) for _ in range(_WARM_UP)] for source in (agents, people)]
    for checkout in checkouts:
        checkout.cost(warm_up, settle=0)

    def cost(name: str, times: int, **orders: Any) -> list[Counter[str]]:
        """Of one message, in each checkout."""
        source, groups, size, settle = ways[name]
        totals = [Counter[str]() for _ in checkouts]
        for _ in range(times):
            arrivals = [[next(source) for _ in range(size)] for _ in range(groups)]
            for total, checkout in zip(totals, checkouts, strict=True):
                spent = checkout.cost(arrivals, settle=settle, **orders)
                total.update({key: n / (times * groups * size) for key, n in spent.items()})
        return totals

    # Counting statements takes time, so it comes after all that is timed.
    for name, timed in {name: cost(name, rounds) for name in ways if only in name}.items():
        ms = [one["ms"] for one in timed]
        statements = [one["statements"] for one in cost(name, 1, tracing=True)]
        line = f"{name}: {ms[0]:.1f} ms, {statements[0]:.0f} statements"
        if len(checkouts) > 1:
            line += f"; against {ms[1]:.1f} ms, {statements[1]:.0f}: {ms[1] / ms[0]:.1f}× as fast"
        yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="Another checkout, with its own .venv.")
    parser.add_argument("--store", type=Path, help="A data folder that both can open. None: empty.")
    parser.add_argument("--model", default="local", choices=["local", "native"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--burst", type=int, default=400)
    parser.add_argument("--only", default="", help="The lines with this text, such as 'alone'.")
    options = parser.parse_args()
    with ExitStack() as stack:
        roots = [HERE, *([options.against.resolve()] if options.against else [])]
        checkouts = [Checkout(stack, root, options.store, options.model) for root in roots]
        for line in compare(checkouts, options.rounds, options.burst, options.only):
            print(line, flush=True)


if __name__ == "__main__":
    main()
