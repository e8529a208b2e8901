"""Measures what search and saving cost as a store grows to 100,000 memories."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from searching import big_stores, chatter, probes
from searching.markdown import machine, milliseconds, section
from searching.options import explaining, positive, require
from searching.saving_cost import timed_save
from searching.scratch import scratch_workspace

ROWS = ("search", "save", "cold", "memory")
SIZES = (1_000, 10_000, 100_000)
_SAVED = 2_000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stores", type=Path, metavar="FOLDER", help="keep the scale stores here, and reuse them"
    )
    parser.add_argument(
        "--sizes",
        nargs=3,
        type=positive,
        default=SIZES,
        metavar=("SMALL", "MIDDLE", "LARGE"),
        help="memories in the scale stores (default: 1000 10000 100000)",
    )


def check(parser: argparse.ArgumentParser, sizes: Sequence[int], rows: Collection[str]) -> None:
    if not sizes[0] < sizes[1] < sizes[2]:
        parser.error("each of --sizes must be greater than the one before it")
    if "memory" in rows:
        require("psutil", "Measuring memory")


def report(stores: Path | None, sizes: Sequence[int], rows: Collection[str] = ROWS) -> str:
    small, middle, large = sizes
    with TemporaryDirectory() as scratch:
        folder = stores or Path(scratch)
        measures = {
            "cold": lambda: _cold(folder, small, large),
            "search": lambda: _search(folder, large),
            "memory": lambda: _memory(folder, middle, large),
            "save": lambda: _save(min(_SAVED, large)),
        }
        table = [measure() for name, measure in measures.items() if name in rows]
    header = ["Measure", "Relembra", "Against", "Result"]
    return section("At scale", big_stores.DESCRIPTION, header, table)


def _cold(folder: Path, small: int, large: int) -> list[str]:
    few, many = probes.cold_starts([big_stores.filled(folder, size) for size in (small, large)])
    return [
        f"Cold `relembra search` at {large:,} memories, median of {probes.COLD_STARTS}",
        f"{many.median:.2f} s (the start before those: {many.first:.2f} s)",
        f"{few.median:.2f} s at {small:,}",
        f"{many.median / few.median:.2f}×",
    ]


def _search(folder: Path, size: int) -> list[str]:
    times = probes.searching(big_stores.filled(folder, size))
    return [
        f"Search at {size:,} memories, median of {probes.SEARCHES}",
        milliseconds(times.search),
        f"{milliseconds(times.bare)} to embed a query and scan all {times.vectors:,} int8 vectors",
        f"{times.search / times.bare:.2f}×",
    ]


def _memory(folder: Path, middle: int, large: int) -> list[str]:
    less, more = (probes.resident_bytes(big_stores.filled(folder, n)) for n in (middle, large))
    return [
        f"Resident memory at {large:,} memories, after {probes.SEARCHES} searches",
        f"{more / 1e6:.0f} MB",
        f"{less / 1e6:.0f} MB at {middle:,}",
        f"{(more - less) / (large - middle) / 1000:.2f} KB more for each",
    ]


def _save(count: int) -> list[str]:
    with scratch_workspace("local") as workspace:
        _, cost = timed_save(workspace, list(chatter.messages(0, count)))
    return [
        f"`save_many` of {count:,} messages",
        f"{cost.saving:.1f} s ({cost.outside:.1f} s outside the model)",
        f"{cost.embedding:.1f} s to embed its {cost.texts:,} texts alone",
        f"{cost.saving / cost.embedding:.2f}×",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")
    arguments = parser.parse_args()
    with explaining():
        check(parser, arguments.sizes, arguments.rows)
        print(report(arguments.stores, arguments.sizes, arguments.rows) + f"Machine: {machine()}.")


if __name__ == "__main__":
    main()
