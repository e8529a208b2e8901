"""Mistypes a query, the same way on every run."""

import random
import re

_WORD = re.compile(r"\b[^\W\d_]{5,}\b")
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_BESIDE = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _ROWS
    for at, key in enumerate(row)
}
_ONE_IN = 3

DESCRIPTION = (
    "one in three words of five letters or more (at least one a query) has a letter dropped, "
    "doubled, swapped with the next or replaced by the key beside it"
)


def mistyped(text: str) -> str:
    rng = random.Random(text)
    starts = [word.start() for word in _WORD.finditer(text)]
    chosen = set(rng.sample(starts, max(round(len(starts) / _ONE_IN), 1) if starts else 0))
    return _WORD.sub(lambda word: _slip(word[0], rng) if word.start() in chosen else word[0], text)


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = (
        before + after,
        before + letter * 2 + after,
        before + after[0] + letter + after[1:],
        before + rng.choice(_BESIDE.get(letter.lower(), letter)) + after,
    )
    return rng.choice([slip for slip in slips if slip != word])
