"""Loads `relembra serve` with a burst, or with one flooding agent."""

import argparse
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.faults.audit import Figures, show
from benchmarks.faults.corrections import Corrections
from benchmarks.faults.crowd import Crowd
from benchmarks.faults.stage import Stage, staged
from benchmarks.faults.traffic import finding
from benchmarks.searching.big_stores import filled
from tests.support.loopback import eventually

_SEARCH_EVERY_SECONDS = 10
_MESSAGES_TO_A_CHANGE = 50
# Another checkout gets the same traffic from the same stand-ins, and starts its server its own way.
_SHARED = """benchmarks/load.py benchmarks/faults/changes.py benchmarks/faults/corrections.py
    benchmarks/faults/crowd.py benchmarks/faults/forms.py benchmarks/faults/traffic.py
    tests/support/slack_*.py tests/support/discord_*.py tests/support/loopback.py
    tests/support/reference.py""".split()


def burst(stage: Stage, crowd: Crowd, count: int) -> Figures:
    """Searches go on from before the burst until the last of it is a memory."""
    idle = [crowd.waits([crowd.search()])[0] for _ in range(max(count // 10, 10))][5:]
    corrections = Corrections(stage, crowd, count // _MESSAGES_TO_A_CHANGE)
    with crowd.searching(_SEARCH_EVERY_SECONDS) as searches:
        time.sleep(1)
        began = time.monotonic()
        texts = crowd.burst(count, crowd.agents, crowd.channels)
        eventually(stage.backlog, "the burst to arrive")
        corrections.make()
        stage.settle(1800)
        took = time.monotonic() - began
    loaded, kept = crowd.waits(searches), set(stage.contents())
    return {
        "slowest acknowledgement, s": max(crowd.platform.acks.values()),
        "never acknowledged": crowd.platform.unacknowledged,
        "acknowledged as not done yet": len(crowd.platform.notices),
        "searches that failed": crowd.failures(searches),
        "dropped": sum(text not in kept for text in texts),
        "edits, deletions and forms that went wrong": len(corrections.faults()),
        "until all were memories, s": took,
        "searches": len(loaded),
        "idle search, median, ms": 1000 * median(idle),
        "idle search, 95th percentile, ms": 1000 * quantiles(idle, n=20)[-1],
        "loaded search, median, ms": 1000 * median(loaded),
        "loaded search, 95th percentile, ms": 1000 * quantiles(loaded, n=20)[-1],
        "that, over the idle median": quantiles(loaded, n=20)[-1] / median(idle),
    }


def flood(stage: Stage, crowd: Crowd, count: int, rounds: int = 3) -> Figures:
    """One agent fills a channel. The others save there, and post in the next."""
    flooder, other = crowd.agents[:2]

    def the_others() -> tuple[float, float]:
        began, text = time.monotonic(), finding(crowd.dice)
        crowd.platform.post(other, crowd.channels[1], text)
        (save,) = crowd.waits([crowd.command("save", finding(crowd.dice), crowd.channels[0])])
        eventually(lambda: stage.has_lately(text), "the other agent's capture", 600)
        return save, time.monotonic() - began

    idle, began = [the_others() for _ in range(rounds)], time.monotonic()
    texts = crowd.burst(count, [flooder], crowd.channels[:1])
    flooded, overtaken = [the_others()], stage.backlog()
    while rounds > 1 and stage.backlog() > count // 20:
        flooded.append(the_others())
    stage.settle(1800)
    return {
        "until the flood was dealt with, s": time.monotonic() - began,
        "of its posts, kept before it was paused": len({*texts} & {*stage.contents()}),
        "jobs that the others overtook": overtaken,
        "idle save, median, s": median(save for save, _ in idle),
        "flooded save, slowest, s": max(save for save, _ in flooded),
        "idle capture, median, s": median(capture for _, capture in idle),
        "flooded capture, slowest, s": max(capture for _, capture in flooded),
    }


@contextmanager
def crowded(
    folder: Path, platform: str, model: str, url: str | None = None
) -> Iterator[tuple[Stage, Crowd]]:
    with staged(folder, url, RELEMBRA_EMBEDDING_MODEL=model) as stage:
        # Slack's rate limits have an experiment of their own, and would hold an older server back.
        stage.slack.platform.minute = 0
        crowd = Crowd(getattr(stage, platform), people=50, agents=20)
        stage.serve()
        yield stage, crowd


def elsewhere(checkout: Path, options: argparse.Namespace) -> Figures:
    """The same experiment by another checkout, whose server opens only stores of its own format."""
    command = [checkout / ".venv/bin/python", "-B", "-m", "benchmarks.load", options.experiment]
    command += [
        f"--{name}={getattr(options, name)}" for name in ("memories", "messages", "platform")
    ]
    if options.stores:
        command.append(f"--stores={options.stores.resolve() / checkout.name}")
    with TemporaryDirectory() as scratch:
        for package in ("benchmarks", "tests"):
            shutil.copytree(checkout / package, Path(scratch, package))
        here = Path(__file__).parents[1]
        for file in (file for pattern in _SHARED for file in here.glob(pattern)):
            shutil.copy(file, scratch / file.relative_to(here))
        shown = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True, check=True)
    lines = (line.split(maxsplit=1) for line in shown.stdout.splitlines())
    return {name: float(figure.replace(",", "")) for figure, name in lines}


def main() -> None:
    experiments = {one.__name__: one for one in (burst, flood)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--stores", type=Path, help="Where filled stores are kept. None: empty.")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--platform", choices=["slack", "discord"], default="slack")
    parser.add_argument("--against", type=Path, help="Another checkout, with its own .venv.")
    options = parser.parse_args()
    theirs = elsewhere(options.against.resolve(), options) if options.against else {}
    with TemporaryDirectory() as scratch:
        folder, url = Path(scratch), None
        if options.stores:
            shutil.copytree(filled(options.stores, options.memories), folder / "store")
            url = f"sqlite:///{folder}/store/relembra.db"
        with crowded(folder, options.platform, "local", url) as (stage, crowd):
            ours = experiments[options.experiment](stage, crowd, options.messages)
    show(ours)
    if theirs:
        print(f"\n{options.against}:")
        show(theirs)
        print("\nIts times, over those of this checkout:")
        times = (name for name in ours if name.endswith((", s", ", ms")) and name in theirs)
        show({name: theirs[name] / ours[name] for name in times})


if __name__ == "__main__":
    main()
