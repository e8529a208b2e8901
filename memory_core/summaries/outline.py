"""Reads a stored summary back into its sections and lines, whoever wrote or edited it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from memory_core.model import Language, Memory, Turn
from memory_core.summaries.layout import HEADINGS, SHORT_HEADINGS, Section
from memory_core.text import sentences, terms

# `notes` are those of whoever had it saved. `other` is under any other heading, or under none.
Part = Section | Literal["notes", "other"]

OUTCOME: tuple[Part, ...] = ("decision", "fix")

_OURS: dict[str, tuple[Part, Language]] = {
    heading: (section, language)
    for table in (HEADINGS, SHORT_HEADINGS)
    for section, headings in table.items()
    for language, heading in headings.items()
}
# With the headings of earlier releases, and those that people and language models write.
_PARTS: dict[str, Part] = {
    **{terms.fold(heading): part for heading, (part, _) in _OURS.items()},
    **dict.fromkeys(("last word", "como terminou"), "talk"),
    **dict.fromkeys(("decisions", "decisoes", "outcome", "desfecho", "conclusion"), "decision"),
    **dict.fromkeys(("conclusao", "final decision", "decisao final"), "decision"),
    **dict.fromkeys(("solution", "resolution", "resolucao", "correcao"), "fix"),
    **dict.fromkeys(("root cause", "causa raiz"), "cause"),
    **dict.fromkeys(("next steps", "action items", "open items", "open questions"), "open"),
    **dict.fromkeys(("still open", "proximos passos", "pendente", "pendentes"), "open"),
    **dict.fromkeys(("notes", "notas"), "notes"),
}
_UNIT = re.compile(r"```.*?```|(?:(?!```)[^\n])+|\n[ \t]*(?=\n)", re.DOTALL)
_HEADING = re.compile(r"#{1,6} +(.{1,80})|\*\*([^*]{1,60}?):?\*\*:?")
_LABEL = re.compile(r"(?:[-*] )?\**([^\W\d][\w ]{1,20})(?:\*\*:|:\*\*|:) +(.+)")
_SPEAKER = re.compile(r"- ([^:`\n]{1,80}):(?: |$)")


@dataclass(frozen=True, slots=True)
class Line:
    """One message, if it has an `author`, and otherwise a sentence or a block of code."""

    part: Part
    heading: str
    author: str
    text: str


@dataclass(frozen=True, slots=True)
class Outline:
    """`language` is that of the headings if `layout` set it out, and None for any other text."""

    lines: tuple[Line, ...]
    language: Language | None

    def under(self, *parts: Part) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.part in parts]

    @property
    def written_in(self) -> list[int]:
        """The lines that people added among the quoted ones."""
        added = (at for at, one in enumerate(self.lines) if not one.author and one.part != "notes")
        return list(added) if self.language else []

    @property
    def lacks_outcome(self) -> bool:
        """Only of quoted messages can that be told: prose may state one anywhere."""
        return bool(self.language) and not self.under(*OUTCOME) and not self.written_in


def is_summary(memory: Memory) -> bool:
    """A shared copy of one is too, though it was saved as any other memory."""
    return memory.origin == "summary" or memory.inferred or is_laid_out(memory.content)


def is_laid_out(content: str) -> bool:
    heading, _, rest = content.partition("**\n")
    return heading.removeprefix("**") in _OURS and bool(_SPEAKER.match(rest))


def outline_of(content: str) -> Outline:
    ours = (one for heading, one in _OURS.items() if f"**{heading}**\n- " in content)
    language = next((language for _, language in ours), None)
    lines = [*_lines(content, quotes=language is not None)]
    is_quoted = any(line.author for line in lines)
    return Outline(tuple(lines), language if is_quoted else None)


def conclusion(content: str) -> str:
    """What a summary gives as decided, fixed or found; all of it, if it sets none of that apart."""
    found = outline_of(content)
    return "\n".join(found.lines[at].text for at in found.under(*OUTCOME, "cause")) or content


def outcome_doubt(memory: Memory) -> Literal["inferred", "unknown"] | None:
    """What its reader must be told, until a member has said how the thread ended."""
    if not memory.inferred:
        return None
    return "unknown" if outline_of(memory.content).lacks_outcome else "inferred"


def _lines(content: str, *, quotes: bool) -> Iterator[Line]:
    under = Line("other", "", "", "")
    message: Line | None = None
    for unit in _UNIT.findall(content):
        text = unit.strip()
        named, spoken = _HEADING.fullmatch(text), _SPEAKER.match(unit)
        # A message goes on through its lists, its blocks of code, and the words after a block.
        follows = message and message.text.endswith("```") and not (named or spoken)
        if message and text and (follows or unit.startswith(("  ", "```"))):
            message = replace(message, text=f"{message.text}\n{text}".lstrip())
            continue
        yield from filter(None, [message])
        message = None
        if named:
            under = _headed((named[1] or named[2]).strip("*: "))
        elif spoken and quotes and under.part not in ("other", "notes"):
            message = replace(under, author=spoken[1], text=unit[spoken.end() :].strip())
        elif text:
            labelled = _LABEL.fullmatch(text)
            own = under
            if labelled and terms.fold(labelled[1]) in _PARTS:
                own, text = _headed(labelled[1]), labelled[2]
            said = sentences.split([Turn("", text.lstrip("> "))])
            yield from (replace(own, text=one.text) for one in said)
    yield from filter(None, [message])


def _headed(heading: str) -> Line:
    return Line(_PARTS.get(terms.fold(heading), "other"), heading, "", "")
