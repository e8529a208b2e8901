"""Cuts text into terms. No language is detected: each word stands under both of its stems."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from zlib import crc32

import numpy as np

from memory_core.memo import memoised
from memory_core.text import stopwords

try:
    from Stemmer import Stemmer

    # With no cache of its own, since `stems` has one.
    _stemmer = partial(Stemmer, maxCacheSize=0)
except ImportError:
    from snowballstemmer import stemmer

    _stemmer = partial(stemmer)

# Stored beside the counts. A change to how text becomes terms raises it, with a migration.
ANALYSER = 1

COUNT = np.dtype([("term", "<u4"), ("count", "<u2"), ("in_heading", "?")])

_MAX_WORD = 64
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|[^\W{_UNSPACED}]+(?:[-.][^\W{_UNSPACED}]+)*")
_PART = re.compile(r"[-._]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
# The Portuguese stemmer knows these endings only with their accents.
_ENDINGS = ((re.compile(r"c(?:ao|oes)\b"), "ção"), (re.compile(r"oes\b"), "ao"))

# A stemmer keeps state between calls, so each thread has its own.
_local = threading.local()


def strip_accents(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def fold(text: str) -> str:
    return strip_accents(text).casefold()


def words(text: str) -> Iterator[str]:
    """Yield folded words. A compound such as `db-c` or `getToken` comes whole and in parts."""
    for match in _TOKEN.finditer(strip_accents(text)):
        token = match.group()
        if match.group(1):
            yield from (token[at : at + 2] for at in range(max(1, len(token) - 1)))
            continue
        yield token[:_MAX_WORD].casefold()
        if token.isalnum() and token.islower():
            continue
        parts = _PART.split(token)
        if len(parts) > 1:
            yield from (part[:_MAX_WORD].casefold() for part in parts if part)


def keywords(text: str) -> list[str]:
    """The words that carry meaning or, if there are none, all of them."""
    every = list(words(text))
    return [word for word in every if word not in stopwords.ALL] or every


@lru_cache(maxsize=100_000)
def stems(word: str) -> tuple[str, str]:
    """A folded word's Portuguese and English stems."""
    if not word.isalpha():
        return word, word
    portuguese, english = _stem_all([word])
    return portuguese, english


def _stem_all(plain: Sequence[str]) -> list[str]:
    """Every word's Portuguese stem, and then every word's English one."""
    if not hasattr(_local, "stemmers"):
        _local.stemmers = (_stemmer("portuguese"), _stemmer("english"))
    portuguese, english = _local.stemmers
    accented = " ".join(plain)
    for ending, restored in _ENDINGS:
        accented = ending.sub(restored, accented)
    stemmed = fold(" ".join(portuguese.stemWords(accented.split(" "))))
    return [*stemmed.split(" "), *english.stemWords(plain)]


def stem(word: str) -> str:
    """The shorter of a word's stems, for comparing texts outside the index."""
    return min(stems(word), key=len)


@lru_cache(maxsize=20_000)
def codes(word: str) -> frozenset[int]:
    return frozenset(crc32(one.encode()) for one in stems(word))


def codes_of_many(plain: Sequence[str]) -> frozenset[int]:
    """For words of letters alone, which are not worth remembering."""
    return frozenset(map(crc32, map(str.encode, set(_stem_all(plain)))))


@memoised
def count_terms(heading: str, body: str) -> bytes:
    """Pack a memory's term counts, after a first record that holds its length in words."""
    found = Counter(keywords(body))
    named = set(keywords(heading))
    found.update(named - found.keys())
    counts: Counter[int] = Counter()
    for word, count in found.items():
        counts.update(dict.fromkeys(codes(word), count))
    in_heading = {code for word in named for code in codes(word)}
    records = [(code, min(count, 0xFFFF), code in in_heading) for code, count in counts.items()]
    return np.array([(found.total(), 0, False), *records], dtype=COUNT).tobytes()
