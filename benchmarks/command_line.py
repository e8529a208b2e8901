"""Times `relembra` commands as whole processes, in this checkout and in another, turn by turn."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from searching import chatter
from searching.markdown import machine, section
from searching.options import positive
from searching.scratch import shipped_defaults

_FILL = """
import json, sys
from memory_core import Draft, Hub
with Hub.open() as hub:
    hub.workspace().save_many([Draft(text) for text in json.load(sys.stdin)])
"""


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float


class Checkout:
    """With a `.venv`. It gets a database of its own, since the two formats may differ."""

    def __init__(self, root: Path, folder: Path, texts: list[str]) -> None:
        self._programs, self._folder = root.absolute() / ".venv" / "bin", folder
        folder.mkdir()
        # An installed program has its bytecode, so both get theirs, outside the checkouts.
        own = {"RELEMBRA_DATA_DIR": str(folder), "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        dropped = ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
        self._environment = {k: v for k, v in os.environ.items() if k not in dropped} | own
        subprocess.run(
            [self._programs / "python", "-c", _FILL],
            input=json.dumps(texts).encode(),
            env=self._environment,
            cwd=folder,
            check=True,
        )

    def run(self, *words: str) -> Cost:
        began = time.perf_counter()
        with subprocess.Popen(
            [self._programs / "relembra", *words],
            env=self._environment,
            cwd=self._folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            said = process.stdout.read() if process.stdout else ""
            _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        # A search that went without its model would be quick too.
        if status or "keywords" in said or (words[0] == "search" and "(score " not in said):
            sys.exit(f"{self._programs / 'relembra'} {' '.join(words)} said:\n{said}")
        peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(seconds, used.ru_utime + used.ru_stime, peak)


def _row(name: str, commands: list[list[str]], checkouts: list[Checkout]) -> list[str]:
    costs: list[list[Cost]] = [[], []]
    for turn, words in enumerate(commands):
        for side in (turn % 2, 1 - turn % 2):
            costs[side].append(checkouts[side].run(*words))
    # The first of each writes the bytecode and the index's snapshot.
    ours, theirs = (Cost(*map(median, zip(*side[1:], strict=True))) for side in costs)
    cells = (
        f"{c.seconds:.2f} s, {c.processor:.2f} s, {c.megabytes:.0f} MB" for c in (ours, theirs)
    )
    faster = f"{theirs.seconds / ours.seconds:.1f}×, {theirs.processor / ours.processor:.1f}×"
    return [f"`relembra {name}`", *cells, faster]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, metavar="CHECKOUT", help="one with its own .venv")
    parser.add_argument("--memories", type=positive, default=1000)
    parser.add_argument("--runs", type=positive, default=9)
    options = parser.parse_args()
    if not (options.other / ".venv" / "bin" / "relembra").exists():
        parser.error(f"{options.other} has no .venv/bin/relembra")
    turns = options.runs + 1
    texts = [draft.content for draft in chatter.messages(0, options.memories + turns)]
    commands = {
        "search": [["search", "--threshold=0", asked] for asked in chatter.questions(turns)],
        "save": [["save", "--", text] for text in texts[:turns]],
        "list": [["list"]] * turns,
    }
    with TemporaryDirectory() as scratch, shipped_defaults(Path(scratch)):
        roots = {"this": Path(__file__).parents[1], "other": options.other}
        checkouts = [Checkout(root, Path(scratch, n), texts[turns:]) for n, root in roots.items()]
        table = [_row(name, words, checkouts) for name, words in commands.items()]
    about = (
        f"Medians of {options.runs} runs on {options.memories:,} memories, with the default model "
        "and no server: time, processor time and peak memory."
    )
    header = ["Command", "This checkout", "The other", "Faster by"]
    print(section("The command line", about, header, table) + f"Machine: {machine()}.")


if __name__ == "__main__":
    main()
