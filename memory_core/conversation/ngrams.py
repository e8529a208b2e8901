"""A message's wording as hashed n-grams, and the excerpt of it that the encoder reads."""

import re
from collections.abc import Collection, Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from memory_core.memo import memoised
from memory_core.text.terms import fold

Codes = NDArray[np.uint32]

# What a message does shows at its two ends, and the time to read it must be bounded.
_HEAD, _TAIL = 150, 80
_LONGEST = 20_000
_BLOCK = re.compile(r"```(.*?)```", re.DOTALL)
_BLOCK_SHOWN = 60
_QUOTED = re.compile(r"^>.*", re.MULTILINE)
_LINK = re.compile(r"https?://\S+")
_CODE = re.compile(r"`[^`]*`")
_TOKEN = re.compile(r"[^\W\d]+(?:'\w+)?|\d+|\S")
_NEGATIONS = frozenset("not never cannot didnt doesnt dont isnt cant wont nao n nem nunca".split())
NEGATED, _NEGATED_WORDS = "¬", 3
_STRETCHED = re.compile(r"(.)\1{2,}")


def excerpt(text: str) -> str:
    """A message's own words, with little of its pasted blocks and nothing of its middle."""
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} {text[-_LONGEST // 2 :]}"
    text = _BLOCK.sub(lambda block: f" `{block[1].strip()[:_BLOCK_SHOWN]}` ", text)
    text = " ".join(_LINK.sub("link", _QUOTED.sub("", text)).split())
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]} … {text[-_TAIL:]}"


def tokens(text: str, names: Collection[str]) -> list[str]:
    """Code, numbers and the names of those present each become one token.

    The few words after a negation are marked, since a bag of n-grams can't tell what it reverses.
    """
    folded = _STRETCHED.sub(r"\1\1", _CODE.sub(" ` ", fold(text).replace("’", "'")))
    found, negated = [], 0
    for token in _TOKEN.findall(folded):
        word = "0" if token.isdigit() else "@" if token in names else token
        is_word = word[0].isalpha()
        if word in _NEGATIONS or word.endswith("n't"):
            found.append("not")
            negated = _NEGATED_WORDS
        else:
            found.append(f"{NEGATED}{word}" if negated and is_word else word)
            negated = max(negated - 1, 0) if is_word else 0
    return found


@memoised
def tokens_alone(text: str) -> list[str]:
    """Of a message that is read apart from its conversation, so that no name is known."""
    return tokens(excerpt(text), ())


def word_grams(words: list[str]) -> Codes:
    padded = ["^", *words, "$"]
    return _codes(" ".join(padded[at : at + n]) for n in (1, 2) for at in range(len(padded)))


def letter_grams(words: list[str]) -> Codes:
    padded = [(word.startswith(NEGATED), f"<{word}>") for word in words if len(word) > 2]
    return _codes(
        f"{is_negated:d}{word[at : at + n]}"
        for is_negated, word in padded
        for n in (3, 5)
        for at in range(len(word) - 2)
    )


def _codes(grams: Iterable[str]) -> Codes:
    return np.array(sorted({crc32(gram.encode(errors="replace")) for gram in grams}), np.uint32)
