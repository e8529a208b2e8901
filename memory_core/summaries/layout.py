"""Fits chosen sentences into a budget of words, and sets them out as Markdown."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from memory_core.model import Language
from memory_core.summaries.sentences import Sentence

Section = Literal[
    "topics",
    "problem",
    "cause",
    "decision",
    "fix",
    "after",
    "talk",
    "end",
    "open",
    "path",
    "earlier",
]

# In the order in which they are shown.
_HEADINGS: dict[Section, dict[Language, str]] = {
    "topics": {"en": "Topics", "pt-BR": "Assuntos"},
    "problem": {"en": "Problem", "pt-BR": "Problema"},
    "cause": {"en": "Cause", "pt-BR": "Causa"},
    "decision": {"en": "Decision", "pt-BR": "Decisão"},
    "fix": {"en": "Fix", "pt-BR": "Solução"},
    "after": {"en": "Afterwards", "pt-BR": "Depois disso"},
    "talk": {"en": "Discussion", "pt-BR": "Discussão"},
    "end": {"en": "Last word", "pt-BR": "Como terminou"},
    "open": {"en": "Open", "pt-BR": "Em aberto"},
    "path": {"en": "How it got there", "pt-BR": "Como chegamos lá"},
    "earlier": {"en": "Earlier (may no longer hold)", "pt-BR": "Antes (pode não valer mais)"},
}
_OUTCOME: tuple[Section, ...] = ("decision", "fix", "cause")
_REVISED: dict[Language, str] = {"en": "(revised later)", "pt-BR": "(revisto depois)"}
_WHOLE = re.compile(r"(?:`[^`]*`|\S)+")
_LONGEST_SENTENCE = 80
_LONGEST_CODE = 2000


class Layout:
    """Headings and authors' names count against the budget too."""

    def __init__(self, budget: int, language: Language, *, count_code: bool) -> None:
        self.room = budget
        self._language, self._count_code = language, count_code
        self._sections: dict[Section, list[Sentence]] = {}
        self._placed: dict[int, Sentence] = {}

    @property
    def placed(self) -> list[Sentence]:
        return [self._placed[order] for order in sorted(self._placed)]

    def add(
        self, section: Section, sentence: Sentence, *, cut_to: int = 0, revised: bool = False
    ) -> bool:
        """Place a sentence if it fits; with `cut_to`, shorten it to at most so many words."""
        if sentence.order in self._placed:
            return False
        mark = f" {_REVISED[self._language]}" if revised else ""
        overhead = len(mark.split())
        if section not in self._sections:
            overhead += len(_HEADINGS[section][self._language].split())
        if not any(one.turn == sentence.turn for one in self._sections.get(section, ())):
            overhead += 1 + len(sentence.author.split())
        text: str | None = sentence.text
        if sentence.is_code:
            text = text if len(sentence.text) <= _LONGEST_CODE else None
        elif cut_to:
            text = cut(sentence.text, min(cut_to, _LONGEST_SENTENCE, self.room - overhead))
        elif sentence.words > _LONGEST_SENTENCE or len(sentence.text) > _LONGEST_CODE:
            text = None
        if not text:
            return False
        free = sentence.is_code and not self._count_code
        cost = overhead + (min(len(text.split()), 15) if free else len(text.split()))
        if cost > self.room:
            return False
        self.room -= cost
        self._placed[sentence.order] = replace(sentence, text=text)
        self._sections.setdefault(section, []).append(replace(sentence, text=text + mark))
        return True

    def markdown(self) -> str:
        return "\n\n".join(
            "\n".join([f"**{heading[self._language]}**", *_bullets(self._sections[section])])
            for section, heading in _HEADINGS.items()
            if section in self._sections
        )


def gist(markdown: str) -> str:
    """The outcome sections of a summary laid out here, without the rest; empty if it has none."""
    wanted = [f"**{h}**" for name in _OUTCOME for h in _HEADINGS[name].values()]
    blocks = markdown.split("\n\n")
    if not any(
        markdown.startswith(f"**{h}**") for each in _HEADINGS.values() for h in each.values()
    ):
        return ""
    return "\n".join(block for heading in wanted for block in blocks if block.startswith(heading))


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


def _bullets(sentences: Iterable[Sentence]) -> list[str]:
    lines: list[str] = []
    last: Sentence | None = None
    for sentence in sorted(sentences, key=lambda one: one.order):
        if last is None or last.turn != sentence.turn:
            lines.append(f"- {sentence.author}:" if sentence.author else "-")
        if sentence.is_code or lines[-1].endswith("```"):
            lines.append(sentence.text)
        else:
            lines[-1] += f" {sentence.text}"
        last = sentence
    return lines
