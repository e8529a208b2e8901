"""A note's sections, and the title that they and its file's name give it."""

import re
from pathlib import PurePath
from typing import NamedTuple

from memory_core import validation
from memory_core.text.excerpts import plain, shorten
from memory_core.text.terms import fold
from memory_core.transfer.importers import obsidian, values

HEADING = re.compile(
    r"^(?P<marks>#{1,6})[^\S\n]++(?P<marked>.+)|^(?P<underlined>.++)\n={3,}+[^\S\n]*+$", re.M
)

_UNDERLINED = re.compile(r"^(\w[\w ]{0,60}+)\n-{3,}+[^\S\n]*+$", re.M)
_NAMELESS = re.compile(r"(?:readme|_?index|untitled|sem titulo)(?: \d+)?")
# Templates open every note with one of these, at whatever level.
_SECTIONS = frozenset(
    "about agenda background context links log meetings notes overview status summary tasks todo "
    "anotacoes contexto notas pauta resumo reunioes sobre tarefas".split()
)


class Section(NamedTuple):
    """What comes before the first heading has level 0."""

    level: int
    heading: str
    text: str


def sections(text: str) -> list[Section]:
    text = _UNDERLINED.sub(r"## \1", obsidian.prose(text))
    found, level, heading, done = [], 0, "", 0
    for match in HEADING.finditer(text):
        found.append(Section(level, heading, text[done : match.start()]))
        level, heading = len(match["marks"] or "#"), match["marked"] or match["underlined"]
        done = match.end()
    return [*found, Section(level, heading, text[done:])]


def words(text: str) -> list[str]:
    """Without case, accents, numbers or marks."""
    return re.findall(r"(?<![^\W_])[^\W\d_]++(?!\d)", fold(text))


def opening_heading(text: str) -> str | None:
    if found := HEADING.match(text.lstrip()[:1000]):
        heading = plain((found["marked"] or found["underlined"]).rstrip().removesuffix(" #"))
        return shorten(heading, validation.MAX_TITLE)
    return None


def title(text: str, file: PurePath) -> str | None:
    """The file's name, unless the note opens with a heading that is about all of it."""
    name, heading = file_name(file), opening_heading(text)
    if not heading or _NAMELESS.fullmatch(fold(name or "untitled")):
        return heading or name
    said, named = words(heading), set(words(name or ""))
    levels = [section.level for section in sections(text.lstrip())[1:]]
    is_alone = levels[:1] == [1] and levels.count(1) == 1 and " ".join(said) not in _SECTIONS
    return heading if is_alone or (named and named <= set(said)) else name


def file_name(file: PurePath) -> str | None:
    """An upload with no suffix was given no name."""
    return values.clean(file.stem).removesuffix(".excalidraw") if file.suffix else None


def unsaid_name(file: PurePath, written: str) -> str | None:
    """The file's name, if a person chose it and the note would not be found by it."""
    name = file_name(file) or ""
    is_chosen = (" " in name or name.istitle()) and not _NAMELESS.fullmatch(fold(name))
    wanted = {word for word in words(name) if len(word) > 2}
    return name if is_chosen and wanted and not wanted <= set(words(written)) else None
