"""Reads the model-labelled threads, whose format is in README.md beside this file."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats
from memory_core.model import Turn

FOLDER = Path(__file__).with_name("threads")

_LETTERS = "APSYOWFCT*x"
_LINE = re.compile(
    r"(?P<author>[^\[\]]+?) ?(?P<bot>\(bot\))? \[(?P<labels>[APSYOWFCT*x ]*)\]: (?P<text>.+?)"
    r"(?: \{(?P<reactions>(?:[^\x00-\xff]| )+)\})?"
)


@dataclass(frozen=True, slots=True)
class Thread:
    batch: str
    language: str
    turns: list[Turn]
    # A row for each message, and a column for each `Label`.
    labels: Floats
    is_recombined: bool = False

    def marked(self, label: Label) -> set[int]:
        return set(np.flatnonzero(self.labels[:, label]).tolist())


def read(folder: Path = FOLDER) -> list[Thread]:
    return [
        _thread(file, block)
        for file in sorted(folder.glob("*.txt"))
        for block in re.split(r"\n\s*\n", file.read_text(encoding="utf-8").strip())
    ]


def _thread(file: Path, block: str) -> Thread:
    header, *lines = block.strip().split("\n")
    turns, labels = [], []
    for line in lines:
        if not (found := _LINE.fullmatch(line.rstrip())):
            raise SystemExit(f"{file.name}: this line is not `author [labels]: text`: {line}")
        text, reactions = found["text"].replace("\\n", "\n"), (found["reactions"] or "").split()
        turns.append(Turn(found["author"], text, bool(found["bot"]), tuple(reactions)))
        labels.append([letter in found["labels"] for letter in _LETTERS])
    return Thread(file.stem, header.removeprefix("#").strip(), turns, np.array(labels, np.float32))
