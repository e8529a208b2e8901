"""Measures how an import's time and memory grow when its file is ten times as large."""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from import_files import WRITERS

LARGER, MOST_TIME, MOST_MEMORY = 10, 12, 2


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    # In MB: before the import, when its last row was in, and once the index was built.
    idle: float
    peak: float
    with_index: float


def measure(name: str, path: Path, rows: int) -> Cost:
    """Run in a new process, since a peak never comes down."""
    from adapters.cli.import_formats import FORMATS
    from memory_core.config import Config
    from memory_core.runtime import Runtime
    from memory_core.transfer import import_file
    from memory_core.transfer.formats import Options

    with (
        TemporaryDirectory() as scratch,
        closing(Runtime(Config(data_dir=Path(scratch), embedding_model="native"))) as runtime,
    ):
        ctx = runtime.context("default")
        idle = peak = _peak()

        def note(*_: object) -> None:
            nonlocal peak
            peak = _peak()

        wall, cpu = time.perf_counter(), time.process_time()
        # An export says by itself who reads each channel.
        options = Options(public=name != "relembra")
        with import_file.import_path(ctx, path, FORMATS, options=options, progress=note) as report:
            cost = Cost(time.perf_counter() - wall, time.process_time() - cpu, idle, peak, _peak())
            if report.counts["added"] != rows:
                raise RuntimeError(f"{path.name} has {rows} rows, but gave {report.counts}.")
    return cost


def cost_of(name: str, rows: int, runs: int) -> Cost:
    """The run with the least CPU time, since other work on the machine only ever adds to it."""
    fresh = multiprocessing.get_context("spawn")
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as process,
    ):
        path = WRITERS[name](Path(folder), rows)
        costs = [process.submit(measure, name, path, rows).result() for _ in range(runs)]
    return min(costs, key=lambda cost: cost.cpu_seconds)


def _peak() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000, help="in the smaller file")
    parser.add_argument("--runs", type=int, default=2, help="of each file")
    parser.add_argument("--only", nargs="+", choices=WRITERS, default=list(WRITERS))
    asked = parser.parse_args()
    os.environ["RELEMBRA_EMBEDDING_MODEL"] = "native"
    print(f"{asked.rows:,} rows → {asked.rows * LARGER:,}\n")
    print("| Format | CPU, s | × | Clock, s | × | Peak, MB | × | Idle, MB | With the index, MB |")
    print("|---|---|---|---|---|---|---|---|---|")
    within = True
    for name in asked.only:
        small, large = (cost_of(name, asked.rows * n, asked.runs) for n in (1, LARGER))
        cells = [
            f"{a:.{digits}f} → {b:.{digits}f} | {b / a:.{2 - digits}f}"
            for a, b, digits in (
                (small.cpu_seconds, large.cpu_seconds, 1),
                (small.seconds, large.seconds, 1),
                (small.peak, large.peak, 0),
            )
        ]
        memory = f"{large.idle:.0f} | {large.with_index:.0f}"
        print(f"| `{name}` | {' | '.join(cells)} | {memory} |", flush=True)
        within &= large.cpu_seconds <= MOST_TIME * small.cpu_seconds
        within &= large.peak <= MOST_MEMORY * small.peak
    verdict = "is within" if within else "is NOT within"
    print(f"\nThe whole {verdict} {MOST_TIME}× the CPU time and {MOST_MEMORY}× the memory.")
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
