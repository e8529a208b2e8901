"""Reads a table of text as spreadsheets, phpMyAdmin and MySQL's own tools write one."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from memory_core.phrases import phrase
from memory_core.transfer import json_stream
from memory_core.transfer.formats import BrokenFileError, Tally
from memory_core.transfer.importers import values
from memory_core.transfer.importers.json_rows import Record

_SEPARATORS = ",;\t|"
_LINES_ABOVE, _HEADER_LENGTH = 30, 10_000
_NULLS = ("NULL", "\\N")
_SQL = re.compile(r"-- (phpMyAdmin SQL|MySQL|MariaDB) dump|(INSERT INTO|CREATE TABLE) ", re.I)
_DOUBLED_QUOTE = re.compile(r'""\w')
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# As the csv module wants them, which knows no escape but "take the next character as it is".
_MYSQL_ESCAPES = {"N": "NULL", "n": "\\\n", "t": "\\\t", "r": "", "0": ""}


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    # The number of the header's line.
    start: int
    separator: str
    columns: tuple[str, ...]
    quoted: bool = True
    escaped: bool = False


def find(path: Path, is_header: Callable[[set[str]], bool]) -> Sheet | None:
    """A title, or Excel's `sep=` line, may stand above the header."""
    with json_stream.text(path, path.name) as file:
        lines = iter(partial(file.readline, _HEADER_LENGTH), "")
        for number, line in enumerate(islice(lines, _LINES_ABOVE), 1):
            if _SQL.match(line):
                cause = "it is an SQL dump. Export the table as CSV or JSON instead"
                raise BrokenFileError(path.name, cause)
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                columns = [values.field_name(cell) for cell in _trimmed(cells)]
                if is_header(set(columns)):
                    if twice := {name for name in columns if name and columns.count(name) > 1}:
                        place = phrase("{name}, line {number}", name=path.name, number=number)
                        raise BrokenFileError(
                            place, phrase("two columns are named {name}", name=min(twice))
                        )
                    return Sheet(path, number, separator, tuple(columns))
    return None


def settled(sheet: Sheet, tally: Tally) -> Sheet:
    """The way of quoting under which all of the file's rows fit its header."""
    ways = [sheet, replace(sheet, escaped=True)]
    if sheet.separator == "\t":
        ways += [replace(sheet, quoted=False), replace(sheet, quoted=False, escaped=True)]
    misfits: dict[Sheet, int] = {}
    for way in dict.fromkeys([*_as_mysqls(sheet), *ways]):
        try:
            misfits[way] = sum(bool(record.fault) for record in read(way))
        except BrokenFileError:
            continue
        if not misfits[way]:
            break
    best = min(misfits, key=misfits.__getitem__, default=sheet)
    if best.escaped:
        tally.warn("Backslashes were read as MySQL's escapes, so \\n became a line break.")
    return best


def read(sheet: Sheet) -> Iterator[Record]:
    csv.field_size_limit(json_stream.MAX_VALUE)
    name, width, line = sheet.path.name, len(sheet.columns), sheet.start + 1
    with json_stream.text(sheet.path, name) as file:
        lines = _Lines(file, sheet)
        rows = csv.reader(
            lines,
            delimiter=sheet.separator,
            quoting=csv.QUOTE_MINIMAL if sheet.quoted else csv.QUOTE_NONE,
            escapechar="\\" if sheet.escaped else None,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in rows:
                place = phrase("{name}, line {line}", name=name, line=line)
                line = sheet.start + rows.line_num + 1
                if not (filled := len(_trimmed(cells))) or _is_header(cells, sheet):
                    continue
                if len(cells) < width and not lines.ended:
                    raise BrokenFileError(place, "the file is cut short in this row")
                if len(cells) < width or filled > width:
                    yield Record(
                        place,
                        {},
                        phrase(
                            "the header has {width} cells, and it has {cells}",
                            width=width,
                            cells=len(cells),
                        ),
                    )
                else:
                    given = (None if cell.strip() in _NULLS else cell for cell in cells)
                    yield Record(place, dict(zip(sheet.columns, given, strict=False)))
        except csv.Error as error:
            cause = phrase(
                "a quote in this row is out of place or never closed ({detail})", detail=str(error)
            )
            raise BrokenFileError(
                phrase("{name}, line {line}", name=name, line=line), cause
            ) from None


class _Lines:
    """The lines below the header. `ended` says whether the last one read had its line end."""

    def __init__(self, file: TextIO, sheet: Sheet) -> None:
        self._lines = islice(json_stream.lines(file, sheet.path.name), sheet.start, None)
        self._escaped, self.ended = sheet.escaped, True

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self.ended = line.endswith("\n")
            if self._escaped:
                line = _ESCAPE.sub(lambda found: _MYSQL_ESCAPES.get(found[1], found[0]), line)
            yield line if self.ended else f"{line}\n"


def _as_mysqls(sheet: Sheet) -> list[Sheet]:
    """How to read it, if its backslashes are just those that one of MySQL's tools would write."""
    seen: set[str] = set()
    with json_stream.text(sheet.path, sheet.path.name) as file:
        for line in json_stream.lines(file, sheet.path.name):
            if _DOUBLED_QUOTE.search(line):
                return []
            seen.update(_ESCAPE.findall(line))
    tabs = sheet.separator == "\t"
    outfile = ("N" in seen or (tabs and "\n" in seen)) and seen <= {*'N0"\\\n', sheet.separator}
    batch = tabs and seen <= set("Nnt0\\")
    if not (seen - {"N"} and (outfile or batch)):
        return []
    return [replace(sheet, escaped=True, quoted=not tabs)]


def _is_header(cells: list[str], sheet: Sheet) -> bool:
    """Files that were joined repeat it."""
    pairs = zip(cells, sheet.columns, strict=False)
    return all(len(cell) < 100 and values.field_name(cell) == name for cell, name in pairs)


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
