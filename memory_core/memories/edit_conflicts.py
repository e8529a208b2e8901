"""Edit conflicts: merges a form's text with what someone else has changed since it opened."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from memory_core.model import Memory, Version
from memory_core.text import line_merge, titles
from memory_core.validation import Change


@dataclass(frozen=True, slots=True)
class Fields:
    """What an edit may change. A form turns every line end into one kind."""

    content: str
    title: str
    category: str
    tags: tuple[str, ...]
    question: str = ""

    @classmethod
    def of(cls, source: Memory | Version) -> Self:
        content, question = _unix_lines(source.content), _unix_lines(source.question or "")
        return cls(content, source.title, source.category, source.tags, question)

    def as_form(self) -> dict[str, str]:
        texts = {"content": self.content, "title": self.title, "category": self.category}
        return texts | {"tags": ", ".join(self.tags), "question": self.question}

    def edited(self, form: Mapping[str, str]) -> Self:
        """A field that the form left out stays as it is, and so does a blank category."""
        typed = self.as_form() | dict(form)
        return replace(
            self,
            content=_unix_lines(typed["content"]),
            title=" ".join(typed["title"].split()),
            category=" ".join(typed["category"].lower().split()) or self.category,
            tags=tuple(tags(typed["tags"], known=self.tags)),
            question=_unix_lines(typed["question"]).strip(),
        )


class Seen(NamedTuple):
    """The version that a form was filled from. An erasure rewrites one, which `checksum` tells."""

    version: int
    checksum: int

    @classmethod
    def of(cls, source: Memory | Version) -> Self:
        return cls(source.version, zlib.crc32(repr(Fields.of(source)).encode()))


class Clash(NamedTuple):
    """Two values for one field or, in the content, for one passage."""

    field: str
    theirs: str
    mine: str


@dataclass(frozen=True, slots=True)
class Merge:
    """`fields` is their version with my changes, mine prevailing in each clash.

    `change` turns their version into that. It is `combined` if one field has changes of both.
    """

    fields: Fields
    change: Change
    clashes: tuple[Clash, ...]
    combined: bool


def merge(base: Fields | None, theirs: Fields, mine: Fields) -> Merge:
    """A three-way merge. With no base, nothing is known to be unchanged: all differences clash."""
    if base is None:
        differing = differences(theirs.as_form(), mine.as_form())
        return Merge(mine, _change(theirs, mine), differing, combined=False)
    content, passages = line_merge.merge(base.content, theirs.content, mine.content)
    clashes = [Clash("content", *passage) for passage in passages]

    def pick(field: str, was: str, their: str, my: str) -> str:
        if my in (was, their):
            return their
        if their != was:
            clashes.append(Clash(field, theirs.as_form()[field], mine.as_form()[field]))
        return my

    was = _chosen_title(base)
    my_title = was if mine.title == base.title else _chosen_title(mine)
    title = pick("title", was, _chosen_title(theirs), my_title)
    merged = Fields(
        content,
        theirs.title if title == _chosen_title(theirs) else title,
        pick("category", base.category, theirs.category, mine.category),
        _merged_tags(base.tags, theirs.tags, mine.tags),
        pick("question", base.question, theirs.question, mine.question),
    )
    combined = content not in (theirs.content, mine.content)
    combined |= merged.tags not in (theirs.tags, mine.tags)
    return Merge(merged, _change(theirs, merged), tuple(clashes), combined)


def tags(typed: str, known: Sequence[str] = ()) -> list[str]:
    """Commas part them, except within one that is `known`."""
    parts = _parts(typed)
    for tag in known:
        own = _parts(tag)
        starts = (at for at in range(len(parts)) if parts[at : at + len(own)] == own)
        if "," in tag and (at := next(starts, None)) is not None:
            parts[at : at + len(own)] = [tag]
    return parts


def _parts(typed: str) -> list[str]:
    return [part for part in map(str.strip, typed.split(",")) if part]


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def differences(theirs: Mapping[str, str], mine: Mapping[str, str]) -> tuple[Clash, ...]:
    return tuple(Clash(name, theirs[name], my) for name, my in mine.items() if my != theirs[name])


def _chosen_title(fields: Fields) -> str:
    """Empty for one that was taken from the text, and so follows it."""
    return "" if titles.is_title_from(fields.title, fields.content) else fields.title


def _merged_tags(
    base: tuple[str, ...], theirs: tuple[str, ...], mine: tuple[str, ...]
) -> tuple[str, ...]:
    if theirs == base:
        return mine
    kept = (tag for tag in theirs if tag in mine or tag not in base)
    return tuple(dict.fromkeys([*kept, *(tag for tag in mine if tag not in base)]))


def _change(before: Fields, after: Fields) -> Change:
    title = after.title or titles.title_from(after.content)
    return Change(
        content=None if after.content == before.content else after.content,
        title=None if title == before.title else title,
        category=None if after.category == before.category else after.category,
        tags=None if after.tags == before.tags else after.tags,
        question=None if after.question == before.question else after.question,
    )
