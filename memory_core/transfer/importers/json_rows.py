"""Finds the rows in a JSON or JSON Lines file, whatever list, page or table wraps them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memory_core.phrases import phrase
from memory_core.transfer import json_stream
from memory_core.transfer.importers import values
from memory_core.transfer.json_stream import NESTING, Event

_HOLDS_ROWS = re.compile(r"results|data|rows|records|items|entities|relations|.*memories.*")
_ROWS_OWN = ("content", "memory", "observations", "memory_key")
_UNREAD = frozenset(["embedding_json", "embedding", "vector"])
_READ_WHOLE = ("observations", "metadata")
# Enough for a few rows with their vectors, and little of a large file in another format.
_GLANCE_EVENTS, _GLANCE_ROWS = 30_000, 5


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]
    # Why it can't be used, if it can't.
    fault: str = ""


class _EndOfGlanceError(Exception):
    pass


Wrapper = Callable[[dict[str, Any]], object]


def read(path: Path, on_wrapper: Wrapper = bool) -> Iterator[Record]:
    """`on_wrapper` is given the other fields of each object that held rows."""
    rows = _Walk(json_stream.events(path, several=True), on_wrapper).rows()
    for number, row in enumerate(rows, 1):
        place = phrase("{name}, entry {number}", name=path.name, number=number)
        yield Record(place, row) if isinstance(row, dict) else Record(place, {}, "not an object")


def glance(path: Path) -> Iterator[dict[str, Any]]:
    """The first few rows, to tell the format by."""

    def few() -> Iterator[Event]:
        yield from islice(json_stream.events(path, several=True), _GLANCE_EVENTS)
        raise _EndOfGlanceError

    if json_stream.is_json(path):
        with suppress(_EndOfGlanceError):
            rows = islice(_Walk(few(), bool).rows(), _GLANCE_ROWS)
            yield from (row for row in rows if isinstance(row, dict))


class _Walk:
    def __init__(self, events: Iterator[Event], on_wrapper: Wrapper) -> None:
        self._events, self._on_wrapper = events, on_wrapper

    def rows(self) -> Iterator[object]:
        """Those up to the end of the list that is open, or of the file."""
        for event, value in self._events:
            if event == "end_array":
                return
            yield from self._within(event, value)

    def _within(self, event: str, value: object) -> Iterator[object]:
        if event == "start_array":
            yield from self.rows()
        elif event == "start_map":
            yield from self._object()
        else:
            yield value

    def _object(self) -> Iterator[object]:
        fields: dict[str, Any] = {}
        wraps = False
        for name, event, value in self._members():
            holds = event in NESTING and _HOLDS_ROWS.fullmatch(name)
            if holds and not any(own in fields for own in _ROWS_OWN):
                wraps = True
                if _is_another_table(fields):
                    self._pass_over(event)
                else:
                    yield from self._within(event, value)
            elif name in _UNREAD:
                self._pass_over(event)
                fields[name] = None
            else:
                fields[name] = self._value(event, value, whole=name in _READ_WHOLE)
        if wraps:
            self._on_wrapper(fields)
        elif not _is_a_heading(fields):
            yield fields

    def _members(self) -> Iterator[tuple[str, str, Any]]:
        for event, name in self._events:
            if event == "end_map":
                return
            yield values.field_name(name), *next(self._events)

    def _value(self, event: str, value: object, *, whole: bool) -> Any:
        if event == "start_map":
            return {name: self._value(e, v, whole=whole) for name, e, v in self._members()}
        if event != "start_array":
            return value
        listed: list[object] = []
        for inner, item in self._events:
            if inner == "end_array":
                break
            if whole or inner not in NESTING:
                listed.append(self._value(inner, item, whole=whole))
                continue
            # Another program's list of objects may be most of a file.
            self._pass_over(inner)
            if listed[-1:] != [{}]:
                listed.append({})
        return listed

    def _pass_over(self, event: str) -> None:
        depth = NESTING.get(event, 0)
        while depth:
            depth += NESTING.get(next(self._events)[0], 0)


def _is_a_heading(fields: dict[str, Any]) -> bool:
    """phpMyAdmin's JSON begins with two entries about itself."""
    return fields.get("type") in ("header", "database") and len(fields) <= 3 and "id" not in fields


def _is_another_table(fields: dict[str, Any]) -> bool:
    """A dump of the whole database holds tables whose `content` is no memory."""
    return fields.get("type") == "table" and "memories" not in str(fields.get("name", "memories"))
