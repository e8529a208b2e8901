"""Finds what must match letter for letter: error codes, tickets, paths, versions and hashes."""

import errno
import re
from collections.abc import Iterator
from functools import lru_cache
from zlib import crc32

import numpy as np

from memory_core.text.terms import COUNT

_LONGEST = 300
_RUN = re.compile(rf"[\w./#\\-]{{3,{_LONGEST}}}")
_KINDS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        # ERR_CONN_RESET, pool_size
        r"\b_*[^\W_]+_+[^\W_]\w*",
        # PROJ-1234, CVE-2021-44228
        r"\b[A-Za-z][A-Za-z0-9]+(?:-\d+)+(?![^\W_]|\.\d)",
        # TS2345, 0x80070005, #1234
        r"\b(?:[A-Za-z]{1,5}\d{3,}|0x[\dA-Fa-f]{2,})\b|#\d{2,}\b",
        # ECONNRESET
        rf"\b(?:{'|'.join(errno.errorcode.values())}|ENOTFOUND)\b",
        # A commit, 4f2a9c1
        r"\b(?=[\da-f]*\d)(?=[\da-f]*[a-f])[\da-f]{7,}\b",
        # getToken, NullPointerException, KeyError
        r"\b(?:[a-z]{2,}(?:[A-Z][a-z\d]+)+|(?:[A-Z][a-z\d]+){3,}|[A-Z]\w+(?:Error|Exception))\b",
    )
)
# v2.3.1 and 2.3.1 are one version; 2.3.1-rc1 and 2.3.10 are others.
_VERSION = re.compile(
    r"(?<![\w.])(?:v(?=\d+\.\d)|(?=\d+\.\d+\.\d))(\d+(?:\.\d+)+(?:-?(?:rc|alpha|beta)\.?\d*)?)(?!\w|\.\d)",
    re.IGNORECASE,
)
_FILE = re.compile(r"[\w-]{2,}\.[A-Za-z][A-Za-z\d]{0,9}$|^\.[a-z]{3}")
_LINES = re.compile(r"#L\d+(?:-L?\d+)?$")
_COMMIT = re.compile(r"[\da-f]{40}")
_SHORT_COMMITS = range(7, 13)


def asked(query: str) -> list[str]:
    """The identifiers in a query, each once. A path stands whole."""
    return list(dict.fromkeys(name for run in _runs(query) for name in _whole(run)))


def code(identifier: str) -> int:
    return crc32(f"={identifier}".encode())


def count(text: str) -> bytes:
    """Term records for a text's identifiers.

    A path also stands under each of its endings, and a commit under its short forms.
    """
    codes = {one for run in _runs(text) for one in _codes(run)}
    return np.array([(one, 1, False) for one in codes], dtype=COUNT).tobytes() if codes else b""


def _runs(text: str) -> Iterator[str]:
    for word in text.split():
        if not word.rstrip(".,!?:").isalpha() or not word[1:].islower():
            yield from map(_bare, _RUN.findall(word))


def _bare(run: str) -> str:
    """Without the punctuation after it, the underscores of italics, or a link's line numbers."""
    run = run.replace("\\", "/").rstrip("./-")
    if run.endswith("_"):
        run = run.strip("_").rstrip("./-")
    return _LINES.sub("", run) if "#" in run else run


def _whole(run: str) -> list[str]:
    path = run.lstrip("./") if "/" in run else run
    is_path = _FILE.search(path.rpartition("/")[2]) or ("/" in path and run[0] in "./")
    return [path.casefold()] if is_path else _names(run)


@lru_cache(maxsize=10_000)
def _codes(run: str) -> tuple[int, ...]:
    steps = [step for step in run.casefold().split("/") if step.strip(".")]
    is_path = len(steps) > 1 or _FILE.search(run.rpartition("/")[2])
    paths = ["/".join(steps[start:]) for start in range(len(steps))] if is_path else []
    # `.ci/run` is asked for as `ci/run`, and `os.path.join` as `path.join`.
    paths += [path.lstrip(".") for path in paths if path.startswith(".")]
    dotted = paths[-1].split(".") if paths else []
    paths += [".".join(dotted[start:]) for start in range(1, len(dotted) - 1)]
    names = _names(run)
    short = [name[:size] for name in names if _COMMIT.fullmatch(name) for size in _SHORT_COMMITS]
    return tuple(code(name) for name in (*paths, *names, *short))


def _names(run: str) -> list[str]:
    found = [name for kind in (*_KINDS, _VERSION) for name in kind.findall(run)]
    return [name.casefold().strip("_") for name in found]
