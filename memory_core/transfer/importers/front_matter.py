"""Parts a note's front matter, in YAML or TOML, from its text."""

import re
import tomllib
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import yaml

from memory_core.phrases import phrase
from memory_core.transfer.importers import values

SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")

_BLOCK = re.compile(
    r"\s*(?P<fence>---|\+\+\+)[^\S\n]*\n(?P<fields>.*?)^(?:(?P=fence)|\.\.\.)[^\S\n]*$",
    re.DOTALL | re.MULTILINE,
)
_OPENING = re.compile(r"\s*(?:---|\+\+\+)[^\S\n]*\n\s*[\w -]{1,40}[:=]")
_ON_PRIVACY = re.compile(r"^[^\S\n]*(?:channel|private|public)[^\S\n]*[:=]", re.I | re.MULTILINE)
_LONGEST = 100_000
# The time to read a TOML key grows with the square of its parts.
_MOST_DOTS = 200


class Note(NamedTuple):
    fields: dict[str, Any]
    text: str
    # What is wrong with front matter that was therefore left in the text.
    fault: str = ""


class _AsWritten(yaml.BaseLoader):
    """Leaves values as text, since YAML would read `1.10` as 1.1 and `no` as false."""


_AsWritten.add_implicit_resolver("!null", re.compile(r"(?:~|null|Null|NULL)$"), list("~nN"))
_AsWritten.add_constructor("!null", lambda _loader, _node: None)


def split(written: str) -> Note:
    block = _BLOCK.match(written[:_LONGEST])
    if block is None:
        return _as_text(written, written[:_LONGEST], "is never closed")
    toml = block["fence"] == "+++"
    if toml and any(line.count(".") > _MOST_DOTS for line in block["fields"].split("\n")):
        return _as_text(
            written, block["fields"], phrase("has a line with over {limit} dots", limit=_MOST_DOTS)
        )
    try:
        fields = tomllib.loads(block["fields"]) if toml else yaml.load(block["fields"], _AsWritten)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        above = written.count("\n", 0, block.start("fields"))
        line = above + mark.line + 1 if mark else None
        fault = phrase("can't be read at line {line}", line=line) if line else "can't be read"
        return _as_text(written, block["fields"], fault)
    if not isinstance(fields, dict) and block["fields"].strip():
        return _as_text(written, block["fields"], "is not a list of `name: value` lines")
    named = {values.field_name(str(name)): value for name, value in (fields or {}).items()}
    return Note(named, written[block.end() :])


def as_lines(fields: dict[str, Any]) -> str:
    """A line like `status: draft` for each field that has a value."""
    pieces, size = [], 0
    for name, value in fields.items():
        if value not in (None, "", [], {}):
            for piece in chain([f"\n{name}: "], _pieces(value)):
                # YAML's aliases let a few lines stand for gigabytes.
                if (size := size + len(piece) + 1) > 4 * _LONGEST:
                    raise values.RowError(
                        "its other fields are too long, or one repeats itself too often"
                    )
                pieces.append(piece)
    return "".join(pieces).lstrip()


def _pieces(value: object) -> Iterator[str]:
    if not isinstance(value, list | dict):
        yield "" if value is None else str(value)
        return
    named = value.items() if isinstance(value, dict) else ((None, one) for one in value)
    for number, (name, one) in enumerate(named):
        yield (", " if number else "") + (f"{name}: " if name else "")
        yield from _pieces(one)


def _as_text(written: str, head: str, fault: str) -> Note:
    """A note may also just begin with a rule."""
    if not _OPENING.match(written):
        return Note({}, written)
    fault = phrase(fault)
    if _ON_PRIVACY.search(head):
        raise values.RowError(
            phrase("its front matter {fault}, and may say that it is private", fault=fault)
        )
    return Note({}, written, fault)
