"""Reads an export onto the disk, in whatever order and layout it was saved, and checks each row."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import ijson
from pydantic import ValidationError

from memory_core.phrases import phrase
from memory_core.store.transfer.scratch import Fields, Stage
from memory_core.transfer import json_stream
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.checksum import Seal
from memory_core.transfer.formats import BrokenFileError
from memory_core.transfer.json_stream import NESTING, Event

R = TypeVar("R", bound=s.Row)

_PARENTS = {"memories": "id", "verdicts": "fix", "hints": "fix"} | dict.fromkeys(
    s.PARTS, "memory_id"
)


@dataclass(slots=True)
class Export:
    name: str
    stage: Stage
    sizes: Counter[str] = field(default_factory=Counter)
    whole: bool = False
    # The highest id that its workspace had given out.
    last_id: int = 0
    # Tells it from any export with other memories.
    digest: str = ""
    # Its graphs are as they were written, so they need not be made anew.
    sealed: bool = False
    masked: bool = False

    def place(self, section: str, number: int) -> str:
        return phrase(
            "{name}, {section}, row {number}", name=self.name, section=section, number=number
        )

    def rows(self, section: str) -> Iterator[Fields]:
        return (row for _, row in self.stage.rows(section))


def recognises(path: Path) -> bool:
    """A tool may have sorted its keys, but another program's file is given up on early."""
    if not json_stream.is_json(path):
        return False
    ours = {*s.Header.model_fields, *s.SECTIONS}
    if next(json_stream.events(path), None) != ("start_map", None):
        return False
    names = takewhile(ours.__contains__, json_stream.keys(path))
    return "format" in names and _first(path, "format") == s.NAME


@contextmanager
def staged(path: Path) -> Iterator[Export]:
    _require_readable_version(path)
    with closing(Stage()) as stage:
        export = Export(path.name, stage)
        _read(path, export)
        yield export


def _first(path: Path, name: str) -> object:
    return next(json_stream.items(path, name), None)


def _require_readable_version(path: Path) -> None:
    """Before any row, which a later version may lay out in another way."""
    if not (path.is_file() and _first(path, "format") == s.NAME):
        raise BrokenFileError(path.name, "it is not a file that `relembra export` wrote")
    version = _first(path, "version")
    if isinstance(version, int) and version > s.VERSION:
        raise BrokenFileError(
            path.name,
            phrase(
                "it is in version {version} of the export format, and this Relembra reads "
                "version {known}. Upgrade Relembra, and import it again",
                version=version,
                known=s.VERSION,
            ),
        )


def _read(path: Path, export: Export) -> None:
    head: Fields = {}
    found: Fields = {}
    seal, digest, names = Seal(), hashlib.sha256(), set()
    events = json_stream.events(path)
    next(events)
    for event, name in events:
        if event == "end_map":
            continue
        if name in names:
            raise BrokenFileError(export.name, phrase("it has {name!r:.40} twice", name=name))
        names.add(name)
        if name in s.Header.model_fields:
            head[name] = _value(next(events), events, export.name)
            continue
        for number, given in enumerate(_rows(export, name, events), 1):
            row = vars(_checked(s.SECTIONS[name], given, export.place(name, number), found))
            export.stage.add(name, number, row.get(_PARENTS.get(name, "")), row)
            export.sizes[name] = number
            seal.add(name, row)
            if name in ("memories", "tombstones"):
                memory_id = row.get("id") or row["memory_id"]
                export.last_id = max(export.last_id, memory_id)
                digest.update(f"{memory_id} {row['uid']}".encode())
    header = _checked(s.Header, head, export.name, found)
    for section in s.SECTIONS if header.whole else s.LIMITED:
        if section not in names and section not in s.OPTIONAL:
            raise BrokenFileError(export.name, phrase("it has no {section}", section=section))
    export.whole, export.last_id = header.whole, max(export.last_id, header.last_memory_id)
    export.digest, export.sealed = digest.hexdigest(), header.seal == seal.value()
    export.masked = "masked" in found


def _rows(export: Export, section: str, events: Iterator[Event]) -> Iterator[object]:
    if section not in s.SECTIONS:
        raise BrokenFileError(
            export.name, phrase("an export has no section {section!r:.40}", section=section)
        )
    if next(events)[0] != "start_array":
        raise BrokenFileError(f"{export.name}, {section}", "it must be a list of rows")
    for number, first in enumerate(takewhile(lambda event: event[0] != "end_array", events), 1):
        yield _value(first, events, export.place(section, number))


def _value(first: Event, events: Iterator[Event], place: str) -> Any:
    builder = ijson.ObjectBuilder()
    builder.event(*first)
    depth = NESTING.get(first[0], 0)
    while depth:
        event, value = next(events)
        if event == "map_key" and depth == 1 and value in builder.value:
            raise BrokenFileError(place, phrase("it has {value!r:.40} twice", value=value))
        builder.event(event, value)
        depth += NESTING.get(event, 0)
    return builder.value


def _checked(shape: type[R], given: object, place: str, found: Fields) -> R:
    try:
        return shape.model_validate(given, context=found)
    except ValidationError as error:
        # A misspelt field is also a missing one, and the misspelling says more.
        faults = error.errors(include_input=False)
        fault = min(faults, key=lambda one: one["type"] != "extra_forbidden")
    name = ".".join(map(str, fault["loc"]))[:80]
    cause = {
        "missing": phrase("it has no {name}", name=name),
        "extra_forbidden": phrase("there is no field {name!r}", name=name),
        "model_type": phrase("{name} must be an object", name=name)
        if name
        else "a row must be an object",
    }.get(fault["type"])
    said = fault["msg"].removeprefix("Value error, ").rstrip(".")
    raise BrokenFileError(
        place,
        cause or (phrase("{place}: {cause}", place=name, cause=phrase(said)) if name else said),
    )
