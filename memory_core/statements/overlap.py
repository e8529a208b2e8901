"""Finds, among very many texts, those that share most of their words, in near-linear time.

Texts are sorted by a few of their MinHash values, many times over, and only neighbours in each
order are compared. Two that share two thirds of their words meet with a chance above 99%.
"""

from array import array
from collections import defaultdict
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from memory_core.statements.parsing import tokens
from memory_core.statements.sameness import root

_ORDERS, _HASHES_AN_ORDER = 16, 3
_NEIGHBOURS = 4
_LEAST_SHARED = 0.45
# Enough to tell long texts apart. Whoever takes a pair still has to judge the whole of both.
_READ = 2000

Hashes = NDArray[np.uint64]


class Sketches:
    """Keeps a few bytes for each word of each text, and none of the text."""

    def __init__(self) -> None:
        self._words, self._starts, self._groups = array("Q"), array("q"), array("Q")
        self._exclusive = array("b")

    def add(self, text: str, *, group: int, exclusive: bool) -> int:
        """Return how much it says. Texts pair only within a group, two `exclusive` never."""
        roots = {root(token) for token in tokens(text[:_READ])} - {""} or {text[:_READ].strip()}
        numbers = sorted(word for word in roots if not word.isalpha())
        self._starts.append(len(self._words))
        self._words.extend(map(_code, roots))
        self._groups.append(group << 32 | crc32(" ".join(numbers).encode()))
        self._exclusive.append(exclusive)
        return len(roots) + len(text[_READ:].split())

    def alike(self) -> dict[int, set[int]]:
        """Map the place of each text that has any to those of its likely repeats."""
        found: dict[int, set[int]] = defaultdict(set)
        if not self._starts:
            return found
        words, starts = np.asarray(self._words), np.asarray(self._starts)
        exclusive = np.asarray(self._exclusive).astype(np.bool_)
        seeds = range(_ORDERS * _HASHES_AN_ORDER)
        least = np.empty((len(starts), len(seeds)), dtype=np.uint32)
        for seed in seeds:
            least[:, seed] = np.minimum.reduceat(_mixed(words, seed), starts)
        bits = np.bitwise_or.reduceat(np.uint64(1) << (_mixed(words, 0) >> np.uint64(58)), starts)
        for columns in np.split(least, _ORDERS, axis=1):
            key = np.asarray(self._groups)
            for column in columns.T:
                key = _mixed(key, 0) ^ column
            order = np.lexsort((exclusive, bits, key))
            for step in range(1, _NEIGHBOURS + 1):
                a, b = order[:-step], order[step:]
                both = bits[a] | bits[b]
                contained = (both == bits[a]) | (both == bits[b])
                near = (key[a] == key[b]) & contained & ~(exclusive[a] & exclusive[b])
                a, b = a[near], b[near]
                near = (least[a] == least[b]).mean(axis=1) >= _LEAST_SHARED
                for one, other in zip(a[near].tolist(), b[near].tolist(), strict=True):
                    found[one].add(other)
                    found[other].add(one)
        return found


@lru_cache(maxsize=30_000)
def _code(word: str) -> int:
    return crc32(word.encode())


def _mixed(values: Hashes, seed: int) -> Hashes:
    """SplitMix64, whose every seed orders the same values in another way."""
    mixed: Hashes = values + np.uint64(0x9E3779B97F4A7C15 * (seed + 1) % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed
