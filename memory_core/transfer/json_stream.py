"""Streaming JSON reader, so that a file of any size fits in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import ijson

from memory_core.phrases import phrase
from memory_core.transfer.formats import BrokenFileError

NOT_UTF8 = "it is not UTF-8 text. Save it again as UTF-8"
# A value's prefix grows with its depth, so a small file of brackets could fill the memory.
MAX_DEPTH = 100
# Characters in one value or line, which has to be held whole.
MAX_VALUE = 20_000_000

Event = tuple[str, Any]

# What each event adds to the depth.
NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_CHUNK = 2**16


class NotJsonError(BrokenFileError):
    pass


def is_json(path: Path) -> bool:
    """Whether its name or its first character says that it is meant to be."""
    if not path.is_file():
        return False
    with text(path, path.name) as file:
        named = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
        return named or file.read(1000).lstrip().startswith(("{", "["))


def items(path: Path, prefix: str, *, place: str | None = None) -> Iterator[Any]:
    """The values under an ijson prefix: `item` for a list's, `messages.item` for one inside."""
    yield from ijson.items(ijson.parse(events(path, place=place)), prefix)


def keys(path: Path, prefix: str = "") -> Iterator[str]:
    """The keys of the objects under `prefix`, in the file's order, without building a value."""
    for at, event, value in ijson.parse(events(path)):
        if event == "map_key" and at == prefix:
            yield value


def events(path: Path, *, place: str | None = None, several: bool = False) -> Iterator[Event]:
    """ijson's basic events. With `several`, one value may follow another, as in JSON Lines."""
    place, depth = place or path.name, 0
    with text(path, place) as file:
        source = _Bytes(file, place)
        try:
            for event in ijson.basic_parse(source, use_float=True, multiple_values=several):
                source.pending = 0
                depth += NESTING.get(event[0], 0)
                if depth > MAX_DEPTH:
                    raise BrokenFileError(
                        place, phrase("its JSON is nested over {limit} deep", limit=MAX_DEPTH)
                    )
                yield event
        except ijson.JSONError as error:
            raise _located(error, file, place, several) from None


@contextmanager
def text(path: Path, place: str) -> Iterator[TextIO]:
    """The file as text whose lines end in `\\n`."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise BrokenFileError(place, NOT_UTF8) from None
    except OSError as error:
        raise BrokenFileError(
            place, phrase("it can't be read: {cause}", cause=error.strerror)
        ) from None


def lines(file: TextIO, place: str) -> Iterator[str]:
    while line := file.readline(MAX_VALUE + 1):
        if len(line) > MAX_VALUE:
            raise BrokenFileError(
                place, phrase("a line is over the limit of {limit:,} characters", limit=MAX_VALUE)
            )
        yield line


class _Bytes:
    """`pending` is how many characters the parser has taken since it last gave a value."""

    def __init__(self, file: TextIO, place: str) -> None:
        self._file, self._place, self.pending = file, place, 0

    def read(self, size: int) -> bytes:
        if self.pending > MAX_VALUE:
            cause = phrase("a value is over the limit of {limit:,} characters", limit=MAX_VALUE)
            raise BrokenFileError(self._place, cause)
        # The parser scans an unfinished value anew with each piece, so the pieces have to grow.
        piece = self._file.read(size and max(size, self.pending // 8))
        self.pending += len(piece)
        return piece.encode()


def _located(error: Exception, file: TextIO, place: str, several: bool) -> BrokenFileError:
    """The parser tells no position, so it is fed again, a line at a time."""
    said = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
    # Its later lines quote the file, secrets and all.
    cause = str(said).partition("\n")[0].rpartition("error: ")[2].rstrip(".")
    found, line = ijson.sendable_list(), 1
    parser = ijson.basic_parse_coro(found, use_float=True, multiple_values=several)
    file.seek(0)
    try:
        while piece := file.readline(_CHUNK):
            parser.send(piece.encode())
            found.clear()
            line += piece.endswith("\n")
        parser.close()
    except ijson.JSONError:
        if piece:
            return NotJsonError(
                phrase("{place}, line {line}", place=place, line=line),
                phrase("not readable as JSON ({detail})", detail=cause),
            )
    return NotJsonError(place, "not readable as JSON (it is empty or cut short)")
