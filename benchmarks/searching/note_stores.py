"""Reads stores of short team notes, with the questions that are put to them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .beir import BenchmarkError, Document

KINDS = {
    "P": "in other words",
    "S": "in the same words",
    "M": "near misses",
    "W": "other subjects at work",
    "O": "outside work",
}
ANSWERED, OFF_TOPIC = "PS", "WO"


class Question(NamedTuple):
    """`notes` are the ids of those that answer it, or that a near miss is near to."""

    kind: str
    notes: frozenset[str]
    text: str


@dataclass(frozen=True, slots=True)
class NoteStore:
    name: str
    notes: list[Document]
    questions: list[Question]


def read(folder: Path) -> list[NoteStore]:
    if not (files := sorted(folder.glob("*.txt"))):
        raise BenchmarkError(f"{folder} has no .txt file.")
    return [_store(file) for file in files]


def _store(file: Path) -> NoteStore:
    """A line is `N | id | text`, `N | id | title | text`, or `KIND | ids | question`."""
    store = NoteStore(file.stem, [], [])
    for number, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
        match [field.strip() for field in line.split(" | ")]:
            case [""]:
                pass
            case ["N", name, *title, text]:
                store.notes.append(Document(name, " ".join(title), text))
            case [kind, names, text] if kind in KINDS:
                notes = frozenset(name.strip() for name in names.split(","))
                store.questions.append(Question(kind, notes, text))
            case _:
                raise BenchmarkError(f"{file}, line {number}: neither a note nor a question.")
    return store
