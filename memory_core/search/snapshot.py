"""A large index kept in a file that is mapped, not read, so that a new process starts at once.

The database stays the only truth: a file that is missing, damaged or of another history is
passed over. A file holds its memories' words, so it goes when any of them is erased.
"""

import json
import logging
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from memory_core.search.binary_vectors import Sketch
from memory_core.search.matrix import Matrix
from memory_core.search.postings import Terms
from memory_core.search.ragged import Ragged
from memory_core.search.segment import Labels, Layer, Segment
from memory_core.store.database import Connection
from memory_core.store.memory import index
from memory_core.text import terms

log = logging.getLogger(__name__)

# Raised by any change to what a segment holds, or to how it is derived.
_FORMAT = f"relembra-index-5.{terms.ANALYSER}"
_ALIGNMENT = 64
_SHAPES = {kind.__name__: kind for kind in (Segment, Terms, Labels, Layer, Matrix, Sketch, Ragged)}
_UNREADABLE = (OSError, ValueError, LookupError, TypeError)


class Snapshot:
    """A line of JSON on when it was taken, one on what it holds, the arrays, and a checksum."""

    def __init__(self, folder: Path, workspace_id: int) -> None:
        self._workspace_id = workspace_id
        self._file = folder / f"{workspace_id}.index"

    def open(self, connection: Connection) -> tuple[Segment, int] | None:
        """The segment and its revision, if it is a past state of this very database."""
        try:
            with self._file.open("rb") as file:
                stamp = _stamp(file)
                if not index.descends_from(connection, self._workspace_id, stamp):
                    return None
                layout, start = file.readline(), _aligned(file.tell())
                mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            if crc32(mapped[:-4]) != int.from_bytes(mapped[-4:]):
                return None
            return _unpack(json.loads(layout), mapped[start:]), stamp.revision
        except _UNREADABLE:
            return None

    def publish(self, segment: Segment, stamp: index.Stamp) -> None:
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            aside = {"dir": self._file.parent, "prefix": f"{self._file.name}."}
            with NamedTemporaryFile(delete=False, **aside) as file:  # type: ignore[call-overload]
                try:
                    checksum = 0
                    for chunk in _chunks(segment, stamp):
                        file.write(chunk)
                        checksum = crc32(chunk, checksum)
                    file.write(checksum.to_bytes(4))
                    file.close()
                    os.replace(file.name, self._file)  # noqa: PTH105
                finally:
                    Path(file.name).unlink(missing_ok=True)
        except OSError as error:
            log.info("No snapshot of the search index was written: %s", error)

    def sweep(self, connection: Connection) -> None:
        """Delete the file, and any that a writer left half done, if it may hold erased text."""
        for path in self._file.parent.glob(f"{self._file.name}*"):
            with suppress(*_UNREADABLE), path.open("rb") as file:
                stamp, workspace_id = _stamp(file), self._workspace_id
                if index.descends_from(connection, workspace_id, stamp) and not (
                    index.erased_since(connection, workspace_id, stamp)
                ):
                    continue
            with suppress(OSError):
                path.unlink()


def _stamp(file: BinaryIO) -> index.Stamp:
    found, *stamp = json.loads(file.readline(1000))
    if found != _FORMAT:
        raise ValueError(found)
    return index.Stamp(*stamp)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _chunks(segment: Segment, stamp: index.Stamp) -> Iterator[bytes | memoryview]:
    arrays: list[NDArray[Any]] = []
    layout = _pack(segment, arrays)
    head = f"{json.dumps([_FORMAT, *stamp])}\n{json.dumps(layout)}\n".encode()
    for data in (memoryview(head), *(array.ravel().view(np.uint8).data for array in arrays)):
        yield data
        yield bytes(_aligned(len(data)) - len(data))


def _pack(value: Any, arrays: list[NDArray[Any]]) -> list[Any]:
    """Describe a value in JSON, and set its arrays aside."""
    if isinstance(value, np.ndarray):
        offset = sum(_aligned(array.nbytes) for array in arrays)
        arrays.append(value)
        return ["array", [value.dtype.str, value.shape, offset]]
    if is_dataclass(value):
        parts = [_pack(getattr(value, field.name), arrays) for field in fields(value)]
        return [type(value).__name__, parts]
    if isinstance(value, dict):
        return ["dict", {name: _pack(one, arrays) for name, one in value.items()}]
    return ["plain", value]


def _unpack(layout: list[Any], data: memoryview) -> Any:
    kind, value = layout
    if kind == "array":
        dtype, shape, offset = value
        return np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
    if kind == "dict":
        return {name: _unpack(one, data) for name, one in value.items()}
    return value if kind == "plain" else _SHAPES[kind](*(_unpack(one, data) for one in value))
