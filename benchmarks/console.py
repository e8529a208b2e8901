"""Times each page of the console at 100,000 memories, or the Brain as its graph grows."""

import argparse
import random
import re
import shutil
import statistics
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from searching import big_stores
from searching.scratch import shipped_defaults

from adapters.web.app import create_app
from memory_core import Workspace
from memory_core.admin import sign_in
from memory_core.config import Config
from memory_core.runtime import Runtime

SMALL, RUNS = 500, 15
PAGES = (
    *("/", "/?state=all", "/?state=unconfirmed", "/?state=forgotten", "/?q=checkout+cache"),
    *("/?q=tag:infra", "/?q=agent:ana", "/?q=zzq", "/memories/5000?q=checkout"),
    *("/memories/5000/edit", "/decisions?kind=all", "/review", "/gaps", "/save", "/statistics"),
    *("/brain", "/settings", "/settings/tokens", "/settings/data", "/settings/audit"),
    "/review/duplicates",
)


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


def signed_in(runtime: Runtime) -> TestClient:
    browser = TestClient(create_app(runtime, {}))
    link = sign_in.link(runtime.context("default"))
    browser.post("/sign-in", data={"link": link.partition("=")[2]}, follow_redirects=False)
    return browser


def time_pages(store: Path, runs: int) -> None:
    """A write comes before each request, so nothing that is kept between them can flatter it."""
    with TemporaryDirectory() as scratch:
        data = shutil.copytree(store, Path(scratch, "data"))
        with shipped_defaults(data), closing(Runtime(Config.load())) as runtime:
            browser, workspace = signed_in(runtime), Workspace(runtime.context("default"))
            print("| Page | Processor ms | Elapsed ms |\n|---|---|---|")
            for path in PAGES:
                spent = []
                for number in range(runs):
                    workspace.save(f"Note {number} before {path}")
                    workspace.search("checkout")
                    before = time.process_time(), time.perf_counter()
                    browser.get(path).raise_for_status()
                    spent.append((time.process_time() - before[0], time.perf_counter() - before[1]))
                own, all_told = (1000 * statistics.median(one) for one in zip(*spent, strict=True))
                print(f"| `{path}` | {own:.0f} | {all_told:.0f} |", flush=True)


def measure(folder: Path, files: int) -> tuple[int, list[float]]:
    """The neurons, and the median milliseconds of each kind of request."""
    with closing(Runtime(Config(data_dir=folder, embedding_model="native"))) as runtime:
        ctx = runtime.context("default")
        grow(Workspace(ctx), files)
        browser = signed_in(runtime)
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
    parser.add_argument("--stores", type=Path, help="time each page, on a store that is kept here")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5, help="of each page")
    options = parser.parse_args()
    if options.stores:
        time_pages(big_stores.filled(options.stores, options.memories, "native"), options.runs)
        return 0
    sizes = (SMALL, options.files)
    with TemporaryDirectory() as scratch:
        (few, small), (many, large) = (measure(Path(scratch, str(n)), n) for n in sizes)
    print(f"| Drawn around | {few:,} neurons, ms | {many:,} neurons, ms | × |\n|---|---|---|---|")
    names = ("The greatest hub", "A file that was clicked", "A name that was typed")
    for name, a, b in zip(names, small, large, strict=True):
        print(f"| {name} | {a:.0f} | {b:.0f} | {b / a:.1f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
