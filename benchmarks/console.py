"""Times each page of the console at 100,000 memories, or the Brain as its graph grows."""

import argparse
import random
import re
import statistics
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from adapters.web.app import create_app
from memory_core import Workspace
from memory_core.admin import sign_in
from memory_core.config import Config
from memory_core.runtime import Runtime

SMALL, RUNS = 500, 15


def grow(workspace: Workspace, files: int) -> None:
    """Two years of sessions. Each has a folder's files, and some of the few that everyone uses."""
    dice, now = random.Random(0), datetime.now(UTC)
    paths = [f"src/area{n // 200}/part{n // 20}/file{n}.py" for n in range(files)]
    folders = [paths[start : start + 5] for start in range(0, files, 5)]
    dice.shuffle(folders)
    for number, folder in enumerate(folders):
        common = [
            paths[min(int(dice.paretovariate(0.7)) - 1, files - 1) * 7 % files] for _ in "abc"
        ]
        at = now - timedelta(days=730) * (1 - number / len(folders)) ** 2
        workspace.brain.record([*folder, *common], session=str(number), project="shop", at=at)


def measure(folder: Path, files: int) -> tuple[int, list[float]]:
    """The neurons, and the median milliseconds of each kind of request."""
    with closing(Runtime(Config(data_dir=folder, embedding_model="native"))) as runtime:
        ctx = runtime.context("default")
        grow(Workspace(ctx), files)
        browser = TestClient(create_app(runtime, {}))
        browser.post("/sign-in", data={"link": sign_in.link(ctx).partition("=")[2]})
        neighbour = re.findall(r'data-neuron="(\d+)"', browser.get("/brain").text)[-1]
        medians = []
        for path in ("/brain", f"/brain?at={neighbour}", "/brain?q=file49"):
            seconds = []
            for _ in range(RUNS):
                start = time.perf_counter()
                browser.get(path).raise_for_status()
                seconds.append(time.perf_counter() - start)
            medians.append(1000 * statistics.median(seconds))
        return Workspace(ctx).stats().neurons, medians


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000, help="in the larger graph")
    sizes = (SMALL, parser.parse_args().files)
    with TemporaryDirectory() as scratch:
        (few, small), (many, large) = (measure(Path(scratch, str(n)), n) for n in sizes)
    print(f"| Drawn around | {few:,} neurons, ms | {many:,} neurons, ms | × |\n|---|---|---|---|")
    names = ("The greatest hub", "A file that was clicked", "A name that was typed")
    for name, a, b in zip(names, small, large, strict=True):
        print(f"| {name} | {a:.0f} | {b:.0f} | {b / a:.1f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
