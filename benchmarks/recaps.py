"""Measures what a week's recap costs in a large store, as a multiple of a search in that store."""

import argparse
import shutil
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from searching import big_stores, chatter
from searching.scratch import shipped_defaults

from memory_core import Draft, Viewer, Workspace
from memory_core.config import Config
from memory_core.context import Context
from memory_core.memories import insert
from memory_core.model import Turn
from memory_core.runtime import Runtime
from memory_core.store.chat import directory
from memory_core.store.memory import provenance
from memory_core.summaries.extractive import extract

WEEKS, RUNS, LINES = 3, 30, 15
_ENDING = ("Decided: we go with a queue for {}.", "agreed", "I still need to update the {} runbook")


def sum_up(ctx: Context, said: Sequence[Draft]) -> None:
    """Every thread gets a summary, and every other one an outcome and a next step."""
    threads = defaultdict(list)
    for draft in said:
        threads[draft.channel, draft.thread].append(draft)
    for number, ((ref, name), drafts) in enumerate(threads.items()):
        turns = [Turn(one.source_agent or "", one.content) for one in drafts]
        outcome = [len(turns)] * (number % 2)
        turns += [Turn("Ana", text.format(name)) for text in _ENDING if outcome]
        made = extract(turns, outcome=outcome)
        summary = made.summary
        draft = replace(
            drafts[-1], content=summary.content, title=summary.title, category=summary.category
        )
        quotes = {str(at): Turn(turns[at].author, text) for at, text in made.quotes.items()}
        with ctx.write() as connection:
            channel = directory.ensure_channel(connection, ctx.workspace_id, ref or "")
            new = insert.New(replace(draft, key=None), channel.id)
            [stored] = insert.add(ctx, connection, [new], "summary")
            generated = provenance.Generated(summary, "", quotes)
            provenance.set_generated(connection, ctx.workspace_id, stored.memory.id, generated)


def measure(size: int) -> None:
    said = [*chatter.messages(max(size - 1100 * WEEKS, 0), size)]
    with closing(Runtime(Config.load())) as runtime:
        ctx = runtime.context("default")
        sum_up(ctx, said)
        Workspace(ctx).embed()
        channels = sorted({draft.channel for draft in said if draft.channel})
        member = Workspace(ctx.seen_by(Viewer("slack:U1", "member", channels)))
        last = max(draft.created_at for draft in said if draft.created_at).date() - timedelta(1)
        week = f"from {last - timedelta(6)} to {last}"
        recap = partial(member.recap, week, limit=LINES)
        print(f"{size:,} memories. The week holds {dict(recap().totals)}.\n")
        questions = iter(chatter.questions(RUNS + 1))
        asks: dict[str, Callable[[], object]] = {
            "A search": lambda: member.search(next(questions)),
            "A week's recap": recap,
            "Of one channel": partial(recap, channel=channels[0]),
            "On one subject": partial(recap, about="checkout"),
            "The week's open items": partial(member.open_items, week, limit=LINES),
        }
        # They take turns, so that a busy machine slows them alike. The first round loads the index.
        rounds = [[_seconds(ask) for ask in asks.values()] for _ in range(RUNS + 1)][1:]
    medians = [1000 * statistics.median(some) for some in zip(*rounds, strict=True)]
    print("| | Median, ms | Searches |\n|---|---|---|")
    for name, median in zip(asks, medians, strict=True):
        print(f"| {name} | {median:.1f} | {median / medians[0]:.1f} |")


def _seconds(ask: Callable[[], object]) -> float:
    start = time.perf_counter()
    ask()
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the large store is kept between runs")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--model", choices=("native", "local"), default="native")
    given = parser.parse_args()
    store = big_stores.filled(given.folder, given.size, given.model)
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(store, Path(scratch, "store"))
        with shipped_defaults(copy):
            measure(given.size)
    return 0


if __name__ == "__main__":
    sys.exit(main())
