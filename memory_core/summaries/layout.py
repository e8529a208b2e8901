"""Fits chosen sentences into a budget of words, and sets them out as Markdown."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Literal

from memory_core.model import Language
from memory_core.text.sentences import Sentence

Section = Literal[
    "topics",
    "problem",
    "cause",
    "decision",
    "fix",
    "after",
    "talk",
    "open",
    "path",
    "earlier",
]

# In the order in which they are shown.
HEADINGS: dict[Section, dict[Language, str]] = {
    "topics": {"en": "Topics", "pt-BR": "Assuntos"},
    "problem": {"en": "Problem", "pt-BR": "Problema"},
    "cause": {"en": "Cause", "pt-BR": "Causa"},
    "decision": {"en": "Decision", "pt-BR": "Decisão"},
    "fix": {"en": "Fix", "pt-BR": "Solução"},
    "after": {"en": "Afterwards", "pt-BR": "Depois disso"},
    "talk": {"en": "Discussion", "pt-BR": "Discussão"},
    "open": {"en": "Open", "pt-BR": "Em aberto"},
    "path": {"en": "How it got there", "pt-BR": "Como chegamos lá"},
    "earlier": {"en": "Earlier (may no longer hold)", "pt-BR": "Antes (pode não valer mais)"},
}
# Under a limit of words, every heading is one word, and the lesser sections are merged.
_MERGED: dict[Section, Section] = {"path": "talk"}
SHORT_HEADINGS: dict[Section, dict[Language, str]] = {
    "after": {"en": "Afterwards", "pt-BR": "Depois"},
    "open": {"en": "Open", "pt-BR": "Pendências"},
    "earlier": {"en": "Earlier", "pt-BR": "Antes"},
}
_WHOLE = re.compile(r"(?:`[^`]*`|\S)+")
_LONGEST_SENTENCE = 80
_LONGEST_CODE = 2000


class Layout:
    """Headings and authors' names count against the budget too.

    A `strict` budget is one that the caller set, and it goes on sentences first. They get their
    authors' names only if room is left for all; so too their headings, unless the thread is
    `settled` and its outcome must be told from the talk.
    """

    def __init__(self, budget: int, language: Language, *, strict: bool, settled: bool) -> None:
        self.room, self.strict = budget, strict
        self._language, self._headed = language, settled or not strict
        self._headings = HEADINGS | SHORT_HEADINGS if strict else HEADINGS
        self._sections: dict[Section, list[Sentence]] = {}
        self._placed: dict[int, Sentence] = {}
        self._named: set[tuple[Section, int]] = set()

    @property
    def placed(self) -> list[Sentence]:
        return [self._placed[order] for order in sorted(self._placed)]

    def holds(self, sentence: Sentence) -> bool:
        return sentence.order in self._placed

    def quotes(self, turn: int) -> bool:
        return any((section, turn) in self._named for section in self._sections)

    def add(
        self, section: Section, sentence: Sentence, *, cut_to: int = 0, extra: bool = False
    ) -> bool:
        """Place a sentence if it fits; with `cut_to`, shorten it to at most so many words.

        An `extra` one is outside the budget.
        """
        if self.holds(sentence):
            return False
        section = _MERGED.get(section, section) if self.strict else section
        bullet = sentence.bullet if self.strict else ""
        overhead = self._labels(section, sentence) + bool(bullet)
        text: str | None = sentence.text
        if sentence.is_code:
            text = text if len(sentence.text) <= _LONGEST_CODE else None
        elif cut_to:
            room = cut_to if extra else self.room - overhead
            text = cut(sentence.text, min(cut_to, _LONGEST_SENTENCE, room))
        elif sentence.words > _LONGEST_SENTENCE or len(sentence.text) > _LONGEST_CODE:
            text = None
        if not text:
            return False
        free = sentence.is_code and not self.strict
        cost = overhead + (min(len(text.split()), 15) if free else len(text.split()))
        cost *= not extra
        if cost > self.room:
            return False
        self.room -= cost
        self._named.add((section, sentence.turn))
        self._placed[sentence.order] = replace(sentence, text=text)
        shown = replace(sentence, text=text, bullet=bullet)
        self._sections.setdefault(section, []).append(shown)
        return True

    def markdown(self) -> str:
        full = self._in_sections(named=True)
        if not self.strict:
            return full
        if self._headed:
            bare = self._in_sections(named=False)
        else:
            bare = "\n".join(_lines(chain(*self._sections.values()), named=False))
        return full if len(full.split()) - len(bare.split()) <= self.room else bare

    def _labels(self, section: Section, sentence: Sentence) -> int:
        """The words of the heading and the name that placing this sentence would add."""
        words = 0
        if self._headed and section not in self._sections:
            words += len(self._headings[section][self._language].split())
        if not self.strict and (section, sentence.turn) not in self._named:
            words += 1 + len(sentence.author.split())
        return words

    def _in_sections(self, *, named: bool) -> str:
        return "\n\n".join(
            "\n".join([f"**{heading[self._language]}**", *_lines(sentences, named=named)])
            for section, heading in self._headings.items()
            if (sentences := self._sections.get(section))
        )


def cut(text: str, words: int) -> str:
    """Shorten text to so many words, never inside inline code."""
    if len(text.split()) <= words and len(text) <= _LONGEST_CODE:
        return text
    kept: list[str] = []
    for piece in _WHOLE.findall(text[:_LONGEST_CODE]):
        words -= len(piece.split())
        if words < 0:
            break
        kept.append(piece)
    return " ".join(kept) + "…" if kept else ""


def _lines(sentences: Iterable[Sentence], *, named: bool) -> list[str]:
    """A line for each message, and one for each block of code or item of a list."""
    lines: list[str] = []
    last: Sentence | None = None
    for sentence in sorted(sentences, key=lambda one: one.order):
        if last is None or last.turn != sentence.turn:
            lines.append("" if not named else f"- {sentence.author}:" if sentence.author else "-")
        if sentence.bullet:
            lines.append(f"{'  ' if named else ''}{sentence.bullet} {sentence.text}")
        elif sentence.is_code or lines[-1].endswith("```"):
            lines.append(sentence.text)
        else:
            lines[-1] += f" {sentence.text}" if lines[-1] else sentence.text
        last = sentence
    return [line for line in lines if line]
