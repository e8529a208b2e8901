"""Plays a month of a team's threads through the bot, then prints its reply to each question."""

import argparse
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine

from adapters.terminal.screen import Screen
from adapters.terminal.session import Session
from memory_core.config import Config
from memory_core.runtime import Runtime

DATA = Path(__file__).with_name("month_threads")
# Fixed, so that "this month" and "yesterday" mean the same in every run.
TODAY = datetime(2026, 12, 30, 15, tzinfo=UTC)
ASKER = "vera"
_TURN = timedelta(minutes=2)
_SPOKEN = re.compile(r"(\w+)(\(agent\))?: (.*)")


class Transcript(Screen):
    def __init__(self) -> None:
        super().__init__(decorated=False)
        self.lines: list[str] = []

    def print(self, text: str, style: str = "") -> None:
        self.lines += text.splitlines()


class Team:
    """Types into the terminal chat, with default settings, on a clock of its own."""

    def __init__(self, session: Session, screen: Transcript, clock: time_machine.Traveller) -> None:
        self._session, self._screen, self.clock = session, screen, clock

    def types(self, *lines: str) -> list[str]:
        self._screen.lines = []
        for line in lines:
            self._session.feed(line)
        self._session.settle()
        self.clock.shift(_TURN)
        return self._screen.lines

    def speaks(self, line: str) -> list[str]:
        """`line` is "name: text", where the text may be /save or /note."""
        spoken = _SPOKEN.fullmatch(line)
        assert spoken, line
        name, is_agent, text = spoken.groups()
        text = re.sub(r"^/(save|note)\b", "/memory-save", text)
        return self.types(f":as {name} {'agent' if is_agent else 'member'}", text)

    def pauses(self) -> list[str]:
        self.clock.shift(timedelta(hours=1))
        return self.types()


@contextmanager
def team(database: Path, start: datetime) -> Iterator[Team]:
    with time_machine.travel(start) as clock:
        runtime, screen = Runtime(Config(database_url=f"sqlite:///{database}")), Transcript()
        try:
            with Session(runtime, "default", screen, input) as session:
                yield Team(session, screen, clock)
        finally:
            runtime.close()


def blocks(file: Path) -> list[list[str]]:
    text = re.sub(r"(?m)^# .*\n", "", file.read_text(encoding="utf-8"))
    return [block.splitlines() for block in text.strip().split("\n\n")]


def play(database: Path) -> Iterator[str]:
    """Nobody presses a button or answers an offer, so every outcome stays inferred."""
    threads = blocks(DATA / "threads.txt")
    with team(database, TODAY - timedelta(days=31)) as people:
        for number, (heading, *lines) in enumerate(threads):
            _, days, channel = heading.split()
            people.clock.move_to(max(TODAY - timedelta(days=int(days)), datetime.now(UTC)))
            is_note = ": /note " in lines[0]
            people.types(f":in {channel}" if is_note else f":in {channel} thread-{number}")
            yield f"\n{heading}"
            for line in lines:
                yield line
                yield from _indented(people.speaks(line))
            yield from _indented(people.pauses())


def ask(database: Path, questions: Path) -> Iterator[str]:
    asked = 0
    with team(database, TODAY) as people:
        for number, lines in enumerate(blocks(questions)):
            people.types(f":in general question-{number}")
            for line, following in zip(lines, [*lines[1:], ""], strict=True):
                kind, _, text = line.partition(": ")
                if kind == "in":
                    people.types(f":in {text} question-{number}")
                elif kind == "said":
                    yield f"\n{text}"
                    yield from _indented(people.speaks(text))
                elif kind == "ask":
                    asked += 1
                    yield f"\n{asked}. {text}\n{following}"
                    yield from _indented(people.speaks(f"{ASKER}: @relembra {text}"))


def _indented(lines: list[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines if line)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, help="a folder that keeps the month between runs")
    parser.add_argument("--questions", type=Path, default=DATA / "questions.txt")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        store = options.store or Path(scratch, "month")
        if not (store / "month.db").exists():
            store.mkdir(parents=True, exist_ok=True)
            print(*play(store / "month.db"), sep="\n")
        # The questions teach the bot, so they get a copy.
        copy = shutil.copytree(store, Path(scratch, "asked"))
        print(*ask(copy / "month.db", options.questions), sep="\n")
