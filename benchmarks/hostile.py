"""Measures how the time of each reader of text grows on hostile input, up to its limit.

Every shape is tried at a small size. Those that were slowest, and those that grew fastest, are then
timed at a tenth of the limit and at the limit. Linear time gives a ratio of 10, quadratic of 100.
"""

import argparse
import gc
import signal
import sys
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hostile_shapes import Shape, shapes
from hostile_subjects import Subject, subjects

from memory_core.config import Config
from memory_core.errors import RelembraError
from memory_core.runtime import Runtime

LARGER, MOST_RATIO = 10, 25
SCREEN = 10_000
# Below so many seconds, a ratio shows the clock and the caches more than the code.
FLOOR = 0.002


class OutOfTime(BaseException):
    """No `except Exception` in the product may swallow it."""


class Growth(NamedTuple):
    shape: Shape
    ratio: float
    seconds: float


def _stop(*_: object) -> None:
    raise OutOfTime


def seconds(subject: Subject, text: str, bound: float) -> float:
    """CPU time, or infinity past the bound. To refuse a text is a way to read it."""
    start = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, bound)
        try:
            with suppress(RelembraError):
                subject.read(text)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except OutOfTime:
        return float("inf")
    return time.thread_time() - start


@cache
def _small(shape: Shape, size: int) -> str:
    return shape.text(size)


def growth(subject: Subject, shape: Shape, size: int, bound: float) -> Growth:
    make = _small if size <= SCREEN else Shape.text
    small = seconds(subject, make(shape, size // LARGER), bound)
    large = seconds(subject, make(shape, size), bound) if small < bound else small
    return Growth(shape, large / min(max(small, FLOOR), bound), large)


def measure(subject: Subject, finalists: int, bound: float) -> list[Growth]:
    size = min(SCREEN, subject.limit)
    screened = [growth(subject, shape, size, bound / LARGER) for shape in shapes()]
    slowest = sorted(screened, key=lambda one: -one.seconds)[:finalists]
    steepest = sorted(screened, key=lambda one: -one.ratio)[:finalists]
    found = []
    for shape in dict.fromkeys(one.shape for one in (*slowest, *steepest)):
        tries = [growth(subject, shape, subject.limit, bound)]
        # Other work on the machine only ever adds time, so a doubtful ratio gets a second try.
        if MOST_RATIO * 0.6 < tries[0].ratio < MOST_RATIO * 2:
            tries.append(growth(subject, shape, subject.limit, bound))
        found.append(min(tries, key=lambda one: one.ratio))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the readers whose names start so")
    parser.add_argument("--finalists", type=int, default=2, help="shapes timed at the limit")
    parser.add_argument("--bound", type=float, default=90, help="CPU seconds for one measurement")
    asked = parser.parse_args()
    signal.signal(signal.SIGPROF, _stop)
    linear = True
    print("| Reader | Limit | Worst ratio | On | Worst time, s | On |\n|---|---|---|---|---|---|")
    with (
        TemporaryDirectory() as scratch,
        closing(Runtime(Config(data_dir=Path(scratch), embedding_model="native"))) as runtime,
    ):
        ctx = runtime.context("default")
        gc.freeze()
        for subject in subjects(ctx, Path(scratch)):
            if not subject.name.startswith(tuple(asked.names) or ""):
                continue
            found = measure(subject, asked.finalists, asked.bound)
            steep = max(found, key=lambda one: one.ratio)
            slow = max(found, key=lambda one: one.seconds)
            linear &= steep.ratio <= MOST_RATIO
            print(
                f"| {subject.name} | {subject.limit:,} | {steep.ratio:.1f} | {steep.shape} "
                f"| {slow.seconds:.2f} | {slow.shape} |",
                flush=True,
            )
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
