"""What a decision record says of itself, in front matter, lines, a table or a Status section."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath
from typing import Any
from urllib.parse import parse_qs, unquote

from memory_core.text.terms import fold
from memory_core.transfer.importers import decision_status, outline, values
from memory_core.transfer.importers.decision_status import Status
from memory_core.transfer.importers.outline import Section

_LABELS = {
    "status": r"(?:adr |decision |rfc |current )?status(?: da decisao| atual)?"
    r"|state|estado|situacao",
    "date": r"(?:decision |start )?date|created|data(?: da decisao)?",
    "author": r"authors?(?: s)?|autor(?:a|es| es)?",
    "deciders": r"deciders?|decision makers?|decided by|decisor(?:es| es)?|decidido por",
    "tags": r"tags",
    "superseded_by": rf"(?:{decision_status.SUPERSEDED}) (?:by|por|pel[oa])",
    "supersedes": r"super[sc]ee?des|replaces|obsoletes|substitui",
}
_LABEL = re.compile("|".join(f"(?P<{name}>{label})" for name, label in _LABELS.items()))
_CURRENT_STATUS = re.compile(r"(?:current|latest) status|status atual")
_NEXT_FIELD = re.compile(
    r" [·•|] (?=\**\w[\w ]{0,20}\**:)|<br ?/?>"
    rf"|(?:[,;.]| [-–—/]| ) (?=\**(?:{'|'.join(_LABELS.values())}|situação)\**:)",
    re.IGNORECASE,
)
_WITHOUT_COLON = re.compile(r"(\W*+\w[\w ]{0,20}?)(?:\*\* | [-–—=] )(.+)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|:\s-]+")
_BADGE = re.compile(
    r"""(?:\[?!\[[^\[\]\n]{0,100}+\]\(|<img [^<>\n]{0,200}?src=["'])https?://img\.shields\.io/"""
    r"""(?:badge/(?P<path>[^\s()"'?]++)|static/v1\?(?P<query>[^\s()"']++))[^)>\n]{0,200}+[)>]"""
)
_TITLE_MARK = re.compile(r"[(\[]([^()\[\]]++)[)\]]|^(\w++):| [-–—] ([^–—]++)$")
_SUCCESSOR = re.compile(
    rf"(?:{_LABELS['superseded_by']}|in favou?r of|em favor d[eoa])\b(.*)", re.IGNORECASE
)
_PREDECESSOR = re.compile(rf"(?:^\W*|[.,;(] ?)(?:{_LABELS['supersedes']})\b(.*)", re.IGNORECASE)
_KIND = re.compile(
    r"\b(?:adrs?|madr|rf[cd]s?|keps?|decisions?|decis(?:ao|oes)|propos(?:al|ta)s?)\b"
)
_PARTS = re.compile(
    r"decision(?: outcome| drivers)?|decisao|consequenc\w+|proposal|proposta|drawbacks"
    r"|considered options|alternatives considered|(?:opcoes|alternativas) consideradas"
)
_AS_A_DECISION = re.compile(r"(?:use|adopt|migrate|switch|replace|usar|adotar|migrar|trocar) ")
_NUMBERED = re.compile(r"0\d{2,4}[-_ ]")
_MOST_LINES = 60


@dataclass(frozen=True, slots=True)
class Header:
    """`successors` and `predecessors` are the stretches of text that name other records."""

    fields: Mapping[str, Any]
    status: Status | None
    # A status in words of the team's own, like "Trialling".
    other_status: str
    # An application or an order can be rejected too, and that is then a fact.
    is_record: bool
    successors: Sequence[str]
    predecessors: Sequence[str]


def read(front: Mapping[str, Any], text: str, file: PurePath) -> Header:
    """`file` has the folders that the note is in, whose names may say what it is."""
    sections = outline.sections(text)
    given = {label: value for name, value in front.items() if value and (label := _label(name))}
    written, lines = _written(sections)
    fields = written | given
    if "status" in fields:
        said = "\n".join(values.flattened(fields["status"]))
        lines = [*_lines(said), *lines][:_MOST_LINES]
    if _is_record(front, sections, file, None):
        tags = (one for name in ("tags", "tag") for one in values.flattened(front.get(name)))
        lines += [found[1] for one in tags if (found := re.search(r"\bstatus/([\w-]+)", one))]
        titles = [*values.flattened(front.get("title"))[:1], *(s.heading for s in sections[1:2])]
        lines += [mark for one in titles for mark in _title_marks(one, has_status=bool(lines))]
    successors = [found[1] for line in reversed(lines) if (found := _SUCCESSOR.search(line))]
    status = decision_status.read(lines)
    for one in values.flattened(fields.get("superseded_by"))[:_MOST_LINES]:
        if decision_status.PLACEHOLDER.match(one[:1000]):
            continue
        if re.search(r"^\W*(?:[a-z]{3}\W?)?\d|\]\(|\[\[|\.md\b", one, re.IGNORECASE):
            successors.append(one)
            status = decision_status.read([*lines, f"Superseded by {one}"])
    predecessors = [found[1] for line in lines if (found := _PREDECESSOR.search(line))]
    predecessors += values.flattened(fields.get("supersedes"))[:_MOST_LINES]
    is_record = (
        bool(successors) or "deciders" in fields or _is_record(front, sections, file, status)
    )
    first = next(filter(None, (line.strip("-*_ ") for line in lines)), "")
    other = first.capitalize() if re.fullmatch(r"[^\W\d_][\w ]{2,30}", first) else ""
    return Header(fields, status, "" if status else other, is_record, successors, predecessors)


def _is_record(
    front: Mapping[str, Any], sections: list[Section], file: PurePath, status: Status | None
) -> bool:
    titles = [file.stem, *values.flattened(front.get("title")), *(s.heading for s in sections[1:2])]
    kinds = (front.get(name) for name in ("id", "type", "tipo", "tags", "category", "categories"))
    names = [*file.parts, *titles, *(one for kind in kinds for one in values.flattened(kind))]
    headings = [_words(section.heading) for section in sections]
    if _NUMBERED.match(file.name) or _KIND.search(re.sub(r"[\d_]", " ", fold(" ".join(names)))):
        return True
    if any(map(_PARTS.fullmatch, headings)):
        return True
    if status is None or not status.is_formal:
        return False
    return (
        status.state in ("proposed", "superseded")
        or "status" in headings
        or any(_AS_A_DECISION.match(_words(title)) for title in titles)
    )


def _written(sections: list[Section]) -> tuple[dict[str, str], list[str]]:
    """The fields at the top of the text, and the lines of its Status section."""
    current = [one for one in sections if _CURRENT_STATUS.fullmatch(_words(one.heading))]
    on_status = [
        one
        for one in sections
        if _label(one.heading.partition(":")[0]) == "status"
        and not _CURRENT_STATUS.fullmatch(_words(one.heading))
    ]
    top, later = sections[:2], sections[2:]
    peers = (one for one in later if one.level <= top[-1].level and one not in on_status[:1])
    # A log of several decisions has no one status.
    others = [said for one in peers if (said := dict(_fields(one.text)).get("status"))]
    # Beside a Status section, "Status: not started" is that of a task.
    if len(on_status) > 1 or any(not on_status or _is_formal(said) for said in others):
        return {}, []
    top += [one for one in later[:1] if _words(one.heading) in ("metadata", "metadados")]
    fields = {name: value for one in (*on_status, *top) for name, value in _fields(one.text)}
    for one in later:
        if (label := _label(one.heading)) in ("date", "deciders", "author"):
            fields.setdefault(label, ", ".join(line.lstrip("-* ") for line in _lines(one.text)))
    lines = [line for one in top for line in _lines(one.text) if _says_superseded(line)]
    for one in on_status:
        lines += [one.heading.partition(":")[2], *_lines(one.text)]
    now = _lines(current[0].text) if len(current) == 1 else []
    # Such a section may describe the system, and not the record.
    return fields, lines + (now if now and decision_status.stated(now[0]) else [])


def _title_marks(title: str, *, has_status: bool) -> Iterator[str]:
    """In "Drop Python 2 (deprecated)", a stated status says better what became of the record."""
    for found in _TITLE_MARK.finditer(re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", title[:300])):
        mark = found[1] or found[2] or found[3]
        status = decision_status.stated(mark)
        if not status or status.state not in decision_status.OUT_OF_FORCE or ":" in mark:
            continue
        if _SUCCESSOR.search(mark):
            if _says_superseded(mark):
                yield mark
        elif found.start() == 0 or not has_status:
            yield mark.capitalize()


def _is_formal(said: str) -> bool:
    status = decision_status.stated(said)
    return status is not None and status.is_formal


def _says_superseded(line: str) -> bool:
    """As a banner under the title does."""
    named = _SUCCESSOR.search(line)
    if not (named and (decision_status.LINK.search(named[1]) or _KIND.search(fold(named[1])))):
        return False
    return decision_status.read([line[: named.start(1)]]) is not None


def _fields(text: str) -> Iterator[tuple[str, str]]:
    lines, table = _lines(text), _table(text)
    rows = [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
        for line in table
        if line.strip("|:- ")
    ]
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    # With more rows under its heading, it is an index of other records.
    if len(rows) == 2 and not (_label(rows[1][0]) or decision_status.read(rows[0][1:2])):
        pairs = list(zip(*rows, strict=False))
    for number, line in enumerate(lines):
        for part in () if line in table else _NEXT_FIELD.split(line):
            name, _, value = part.partition(":")
            if _label(name) == "status" and not value.strip(":*_\\ "):
                value = _status_below(lines[number + 1 :])
            elif (loose := _WITHOUT_COLON.match(part)) and decision_status.stated(loose[2]):
                pairs.append((loose[1], loose[2]))
            pairs.append((name, value))
    for name, value in pairs:
        if (label := _label(name)) and (said := value.lstrip(":*_ ").rstrip("*\\ ")):
            yield label, said


def _table(text: str) -> list[str]:
    """The lines of tables. Without outer pipes, only the rule under its heading tells one."""
    lines = _lines(text)
    found, is_table = [], False
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        is_table = "|" in line and (is_table or bool(_TABLE_RULE.fullmatch(below)))
        if is_table or line.startswith("|"):
            found.append(line)
    return found


def _status_below(lines: list[str]) -> str:
    """The line or the list under a label that stands alone."""
    items = list(takewhile(lambda line: line.startswith(("- ", "* ", "+ ")), lines)) or lines[:1]
    said = list(takewhile(lambda line: not _label(line.partition(":")[0]), items))
    return "\n".join(said) if any(map(decision_status.stated, said)) else ""


def _lines(text: str) -> list[str]:
    top = (line[:1000] for line in text.split("\n", 2 * _MOST_LINES)[: 2 * _MOST_LINES])
    lines = (part.strip() for line in top for part in _BADGE.sub(_badge_words, line).split("\n"))
    return list(filter(None, lines))[: 2 * _MOST_LINES]


def _badge_words(badge: re.Match[str]) -> str:
    """A shields.io address is `label-message-colour`, with `--` for a dash and `_` for a space."""
    if badge["query"]:
        query = parse_qs(badge["query"])
        words = query.get("label", []) + query.get("message", [])
    else:
        words = re.split(r"(?<!-)-(?!-)", unquote(badge["path"]))[:-1]
    said = ": ".join(words).replace("--", "-").replace("_", " ")
    return f"\n{said}\n" if len(words) > 1 else said


def _label(name: str) -> str | None:
    found = _LABEL.fullmatch(_words(name)) if len(name) < 60 else None
    return found.lastgroup if found else None


def _words(text: str) -> str:
    return " ".join(outline.words(text[:200]))
