"""Tells a file's format by what it holds."""

from collections.abc import Sequence
from pathlib import Path

from memory_core.errors import InvalidInputError
from memory_core.transfer import streams
from memory_core.transfer.formats import BrokenFileError, Format

_TEXT = ("", ".csv", ".json", ".jsonl", ".md", ".ndjson", ".tsv", ".txt")
# Those of Microsoft Office and LibreOffice are ZIPs, and have been unpacked.
_OFFICE_PARTS = ("[Content_Types].xml", "META-INF/manifest.xml")


def named(name: str, formats: Sequence[Format]) -> Format:
    for one in formats:
        if one.name.casefold() == name.strip().casefold():
            return one
    message = f"There is no format {name!r:.40}. The formats are {_names(formats)}."
    raise InvalidInputError("format", "range", message)


def recognised(path: Path, formats: Sequence[Format]) -> Format:
    fitting: list[Format] = []
    faults: list[BrokenFileError] = []
    for one in formats:
        try:
            if one.recognises(path):
                fitting.append(one)
        except BrokenFileError as error:
            faults.append(error)
    fitting = [one for one in fitting if not one.last_resort] or fitting
    if len(fitting) > 1:
        cause = f"it fits several formats: {_names(fitting)}. Choose one with --format"
        raise BrokenFileError(path.name, cause)
    if not fitting:
        telling = (fault for fault in faults if _tells(fault, path))
        raise next(telling, BrokenFileError(path.name, _unknown(path, formats)))
    return fitting[0]


def _tells(fault: BrokenFileError, path: Path) -> bool:
    """It is no news that a table is not JSON, or that a PDF is not UTF-8."""
    if path.is_dir():
        return True
    if isinstance(fault, streams.NotJsonError):
        return streams.is_json(path)
    return fault.cause != streams.NOT_UTF8 or path.suffix.lower() in _TEXT


def _unknown(path: Path, formats: Sequence[Format]) -> str:
    if path.is_dir() and not any(path.iterdir()):
        return "the folder is empty"
    if any((path / part).exists() for part in _OFFICE_PARTS):
        return "it is an office document. Save a spreadsheet as CSV, and a text as Markdown"
    what = "nothing in it is" if path.is_dir() else "it is not"
    return f"{what} in a format that can be imported ({_names(formats)})"


def _names(formats: Sequence[Format]) -> str:
    return ", ".join(one.name for one in formats)
