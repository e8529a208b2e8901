"""Reads JSON a value at a time, so that a file of any size fits in memory."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import ijson

from memory_core.transfer.formats import BrokenFileError


def items(path: Path, prefix: str, *, place: str | None = None) -> Iterator[Any]:
    """The values under an ijson prefix: `item` for a list's, `messages.item` for one inside."""
    with _opened(path, place or path.name) as file:
        yield from ijson.items(file, prefix, use_float=True)


def keys(path: Path, prefix: str = "") -> Iterator[str]:
    """The keys of the objects under `prefix`, in the file's order, without building a value."""
    with _opened(path, path.name) as file:
        for at, event, value in ijson.parse(file):
            if event == "map_key" and at == prefix:
                yield value


@contextmanager
def _opened(path: Path, place: str) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield codecs.EncodedFile(file, "utf-8", "utf-8-sig")
    except (ijson.JSONError, UnicodeError, OSError) as error:
        raise BrokenFileError(place, f"not readable as JSON ({error})") from None
