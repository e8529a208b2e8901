"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Comparing is quadratic, so a longer stretch counts as rewritten.
_MOST_LINES, _MOST_WORDS = 1000, 600
_CONTEXT = 240
_WORD = re.compile(r"\w+(?:[-.]\w+)*|\s+|.")


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    text: str


def compare(old: str, new: str) -> list[Piece]:
    """A long stretch that is the same has a `gap` for its middle."""
    pieces = []
    lines = (text.splitlines(keepends=True) for text in (old, new))
    for before, after in _stretches(*lines, most=_MOST_LINES):
        if before == after:
            pieces += _abridged(before)
            continue
        for gone, come in _stretches(_WORD.findall(before), _WORD.findall(after), most=_MOST_WORDS):
            changed = [Piece("removed", gone), Piece("added", come)]
            pieces += [Piece("same", gone)] if gone == come else changed
    return [piece for piece in pieces if piece.text]


def _stretches(old: Sequence[str], new: Sequence[str], *, most: int) -> Iterator[tuple[str, str]]:
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    spans = [(0, len(a), 0, len(b))]
    if max(len(a), len(b)) <= most:
        matcher = SequenceMatcher(str.isspace, a, b)
        spans = [codes[1:] for codes in matcher.get_opcodes()]
    yield ("".join(old[:head]),) * 2
    yield from (("".join(a[i:j]), "".join(b[k:m])) for i, j, k, m in spans)
    yield ("".join(old[len(old) - tail :]),) * 2


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    """How many they begin with alike."""
    unlike = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unlike, min(len(old), len(new)))


def _abridged(text: str) -> list[Piece]:
    if len(text) <= 3 * _CONTEXT:
        return [Piece("same", text)]
    return [Piece("same", text[:_CONTEXT]), Piece("gap", "⋯"), Piece("same", text[-_CONTEXT:])]
