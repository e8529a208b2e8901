"""Two pastes side by side: which words of one stand for which of the other."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from memory_core.extraction.error_blocks import EXIT
from memory_core.extraction.signatures import (
    Break,
    Signature,
    Word,
    cause_of,
    faults,
    text_of,
    weight,
)

# How many words may part two aligned runs that are neighbours.
NEAR = 2


class Side:
    """One paste, and the place in the other of each word that is aligned."""

    def __init__(self, error: Signature) -> None:
        self.words = error.words
        self.vocabulary = Counter(word.text for word in self.words)
        self.statement, self.cause = cause_of(self.words)
        self.is_fault = faults(self.at(self.statement))
        self.is_exit = bool(EXIT.search(text_of(self.at(self.cause))))
        self.aligned: dict[int, int] = {}

    def at(self, places: Iterable[int]) -> list[Word]:
        return [self.words[n] for n in places]

    def shared(self, places: Iterable[int]) -> list[Word]:
        return self.at(n for n in places if n in self.aligned)

    def opens(self, n: int) -> Break:
        return self.words[n].opens if n < len(self.words) else Break.LINE

    def around(self, n: int, size: Break) -> range:
        """The clause or line that holds a word."""
        start = next((k for k in range(n, 0, -1) if self.opens(k) >= size), 0)
        ends = (k for k in range(n + 1, len(self.words) + 1) if self.opens(k) >= size)
        return range(start, next(ends))


def align(a: Signature, b: Signature) -> tuple[Side, Side]:
    # An alignment breaks ties by order, which must not be the caller's.
    x, y = map(Side, sorted((a, b), key=lambda one: one.words))
    ours, theirs = ([word.text for word in one.words] for one in (x, y))
    whole = SequenceMatcher(None, ours, theirs, autojunk=False)
    i, j, size = whole.find_longest_match(
        x.statement[0], x.statement.stop, y.statement[0], y.statement.stop
    )
    runs: list[tuple[int, int, int]] = [(0, 0, 0)]
    # Where one statement holds the other, that is its place, though other lines repeat it.
    anchor = (i, j, size) if size == min(len(x.statement), len(y.statement)) else None
    if anchor:
        runs += [*_runs(ours[:i], theirs[:j])[:-1], anchor]
        i, j = i + size, j + size
        runs += [(i + k, j + m, n) for k, m, n in _runs(ours[i:], theirs[j:])]
    else:
        runs += whole.get_matching_blocks()
    near = [max(k - i, m - j) - size <= NEAR for (i, j, size), (k, m, _) in pairwise(runs)]
    for (i, j, size), neighbours in zip(runs[1:], pairwise(near), strict=False):
        # A plain word that stands far from any other is shared by chance.
        if any(neighbours) or (i, j, size) == anchor or weight(x.words[i : i + size]) > 1:
            x.aligned.update((i + n, j + n) for n in range(size))
    y.aligned = {there: here for here, there in x.aligned.items()}
    return x, y


def _runs(ours: Sequence[str], theirs: Sequence[str]) -> Sequence[tuple[int, int, int]]:
    return SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()


def gaps(x: Side, y: Side) -> Iterator[tuple[range, range]]:
    """What each has between two aligned words, or before or after them all."""
    for (i, j), (k, m) in pairwise([(-1, -1), *x.aligned.items(), (len(x.words), len(y.words))]):
        if k > i + 1 or m > j + 1:
            yield range(i + 1, k), range(j + 1, m)
