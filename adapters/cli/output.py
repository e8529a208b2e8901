"""What commands print: text for people, JSON for programs."""

import io
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from datetime import datetime
from typing import Any

from adapters.printing import printable, printable_json
from memory_core.model import Memory, byline, is_imported_message
from memory_core.timezones import Zone

_SECONDS_BETWEEN_LINES = 5
# That of the workspace which the command opened, if it opened one.
zone: ContextVar[Zone] = ContextVar("zone")


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def as_json(data: Any) -> None:
    def encode(value: Any) -> object:
        return value.isoformat() if isinstance(value, datetime) else asdict(value)

    print(printable_json(json.dumps(data, default=encode, indent=2, ensure_ascii=False)))


class JsonStream(io.BufferedIOBase):
    """Standard output, for JSON that is too large to hold. Each write is whole characters."""

    def write(self, data: Any, /) -> int:
        sys.stdout.buffer.write(printable_json(data.decode()).encode())
        return len(data)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """A bar on standard error or, in a log, a line now and then. Takes a stage, count and total."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    console, told_at = Console(stderr=True), time.monotonic()
    stages: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:

        def update(stage: str, done: int, total: int | None) -> None:
            nonlocal told_at
            if bar.disable and time.monotonic() - told_at >= _SECONDS_BETWEEN_LINES:
                told_at = time.monotonic()
                warn(f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {done:,}")
            if stage not in stages:
                for finished in bar.tasks:
                    bar.update(finished.id, total=finished.completed)
                stages[stage] = bar.add_task(stage, total=total)
            bar.update(stages[stage], completed=done, total=total)

        yield update


def when(moment: datetime) -> str:
    return f"{zone.get(Zone()).local(moment):%Y-%m-%d %H:%M}"


def heading(memory: Memory) -> str:
    from memory_core.text.titles import headline

    return f"#{memory.id}  {headline(memory)}"


def fate(memory: Memory) -> str:
    """What became of a memory that is out of force."""
    return "outdated" if memory.replaced_by == memory.id else f"replaced by #{memory.replaced_by}"


def facts(memory: Memory) -> str:
    from memory_core.summaries.outline import outcome_doubt

    doubt = outcome_doubt(memory)
    standing = "raw capture" if memory.origin == "captured" else "unconfirmed"
    parts = (
        "imported message" if is_imported_message(memory) else memory.category,
        *byline(memory),
        when(memory.updated_at),
        memory.channel,
        memory.key and f"key {memory.key}",
        memory.tags and f"tags {', '.join(memory.tags)}",
        "proposal" if memory.proposed else not memory.confirmed and standing,
        doubt and f"outcome {doubt}",
        memory.replaced_by and fate(memory),
    )
    return " · ".join(str(part) for part in parts if part)
