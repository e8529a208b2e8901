"""Detection of reused text: where one text repeats others, so that they can be taken out."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Self

from memory_core.text import stopwords
from memory_core.text.terms import fold

_WORD = re.compile(r"\w+")
_QUOTATION = re.compile(r"^[ \t]*>.*\n?", re.MULTILINE)
# A word this long, or one with a digit, is seldom arrived at twice by chance.
_RARE_LENGTH = 10
_OPENING_WORDS = 3


def telling_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in stopwords.ALL]


class Wording:
    """What some texts say and the `shared` ones do not: pairs of words, and rare words."""

    def __init__(self, texts: Iterable[str], *, shared: Iterable[str] = ()) -> None:
        self._marks = {mark for text in texts for mark in _marks(text)}
        self._marks.difference_update(*map(_marks, shared))

    def add(self, texts: Iterable[str], *, beyond: Self) -> None:
        self._marks |= {mark for text in texts for mark in _marks(text)} - beyond._marks

    def is_in(self, text: str) -> bool:
        return not self._marks.isdisjoint(_marks(text))

    def unquoted(self, text: str) -> str:
        """`text` without its lines of quotation (`> …`) that repeat this wording."""
        left = _QUOTATION.sub(lambda line: "" if self._is_quoted(line[0]) else line[0], text)
        return text if left == text else left.strip()

    def _is_quoted(self, line: str) -> bool:
        """Most of it is ours, or its opening is, where a reply goes on in the same line."""
        opening = " ".join(telling_words(line)[:_OPENING_WORDS])
        return any(
            2 * len(marks & self._marks) > len(marks) for marks in (_marks(line), _marks(opening))
        )


def own_wording(texts: Iterable[str]) -> Wording:
    """That of some messages, bar what they quote themselves."""
    return Wording(_QUOTATION.sub("", text) for text in texts)


def _marks(text: str) -> set[tuple[str, ...]]:
    marks: set[tuple[str, ...]] = set()
    for words in map(telling_words, text.splitlines()):
        marks.update(pairwise(words))
        marks.update((word,) for word in words if len(words) == 1 or _is_rare(word))
    return marks


def _is_rare(word: str) -> bool:
    return len(word) >= _RARE_LENGTH or (len(word) > 3 and not word.isalpha())
