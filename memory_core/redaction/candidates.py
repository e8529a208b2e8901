"""Puts each value that has a name, a place or a column to the table of rules."""

from collections.abc import Iterable, Iterator

from memory_core.redaction import tables, ties
from memory_core.redaction.names import Kind, Name
from memory_core.redaction.patterns import MASK, Span
from memory_core.redaction.places import Place
from memory_core.redaction.rules import Candidate, Tie, is_secret
from memory_core.redaction.values import Value, whole_end


def in_places(text: str, places: list[Place]) -> Iterator[Span]:
    for kind, tie, (start, end) in places:
        quoted = text[start] in "'\""
        value = Value(text, start + quoted, end - quoted, end, quoted=quoted)
        if is_secret(found := Candidate(Kind[kind], Tie[tie], value)):
            yield found.span


def named(text: str, names: Iterable[Name]) -> Iterator[Span]:
    position = 0
    for name in names:
        if name.start < position:
            continue
        for tie, value in ties.values_of(name, text):
            if value.text == MASK:
                break
            if is_secret(Candidate(name.kind, tie, value)):
                position = whole_end(text, value)
                yield value.start, position
                break
    yield from (found.span for found in tables.candidates(text) if is_secret(found))
