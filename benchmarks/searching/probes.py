"""Measures a filled store, each time in a process that has done nothing else."""

import sqlite3
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple, TypeVar

import numpy as np
import simsimd

from memory_core import Hub
from memory_core.embeddings.embedder import quantise
from memory_core.embeddings.local import LocalEmbedder

from . import chatter
from .beir import BenchmarkError
from .scratch import shipped_defaults

T = TypeVar("T")

SEARCHES = 200
COLD_STARTS = 7
_WARM_UP = 10


class Searching(NamedTuple):
    """Median seconds: of a search, and of embedding a query and scanning `vectors` vectors."""

    search: float
    bare: float
    vectors: int


class Cold(NamedTuple):
    """Seconds. The first start may have to write what the later ones read."""

    first: float
    median: float


def searching(data: Path) -> Searching:
    return _apart(_searching, data)


def resident_bytes(data: Path) -> int:
    """What a process holds after `SEARCHES` searches, with the pages of files that it maps."""
    return _apart(_resident_bytes, data)


def cold_starts(stores: Sequence[Path]) -> list[Cold]:
    """The stores take turns, so that a busy spell of the machine slows them alike."""
    rounds = [[_cold(data, q) for data in stores] for q in chatter.questions(1 + COLD_STARTS)]
    return [Cold(first, median(later)) for first, *later in zip(*rounds, strict=True)]


def _apart(work: Callable[[Path], T], data: Path) -> T:
    with shipped_defaults(data), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, data).result()


def _searching(data: Path) -> Searching:
    embedder, stored = LocalEmbedder(), _stored_vectors(data)

    def bare(text: str) -> None:
        query, _ = quantise(embedder.embed([text]))
        simsimd.cdist(query, stored, metric="dot", out_dtype="float32")

    asked = chatter.questions(2 * (_WARM_UP + SEARCHES))
    with Hub.open() as hub:
        search = hub.workspace().search
        pairs = [
            (_seconds(search, one), _seconds(bare, other))
            for one, other in zip(asked[::2], asked[1::2], strict=True)
        ]
    searches, scans = zip(*pairs[_WARM_UP:], strict=True)
    return Searching(median(searches), median(scans), len(stored))


def _resident_bytes(_data: Path) -> int:
    import psutil

    with Hub.open() as hub:
        for question in chatter.questions(SEARCHES):
            hub.workspace().search(question)
        return psutil.Process().memory_info().rss


def _cold(data: Path, question: str) -> float:
    command = [sys.executable, Path(sysconfig.get_path("scripts"), "relembra"), "search", question]
    with shipped_defaults(data):
        start = perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = perf_counter() - start
    if done.returncode:
        raise BenchmarkError(f"`relembra search` failed on {data}: {done.stderr.strip()[-500:]}")
    return seconds


def _stored_vectors(data: Path) -> np.ndarray:
    """Read from the table, since the public API gives out no vectors."""
    with closing(sqlite3.connect(data / "relembra.db")) as db:
        query = "SELECT vector FROM vectors WHERE model = ?"
        rows = [vector for (vector,) in db.execute(query, [LocalEmbedder.exact_name])]
    # Copied into an array of numpy's own, which starts on a boundary that suits the scan.
    return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1).copy()


def _seconds(work: Callable[[str], object], text: str) -> float:
    start = perf_counter()
    work(text)
    return perf_counter() - start
