"""The memories that share the most words with a text, as written: no typos, meaning or context."""

import numpy as np

from memory_core.access import Scope
from memory_core.search.view import Table
from memory_core.text import terms


def most_shared(table: Table, scope: Scope, text: str, limit: int) -> list[int]:
    """Their ids. It reads only the rows that hold one of the words, and counts only those in scope.

    As in BM25, a rare word counts for more, and so does one in a short memory.
    """
    words = [*map(terms.codes, dict.fromkeys(terms.keywords(text)))]
    held = [
        (word, first + found.rows[standing[found.rows]])
        for first, segment, standing in zip(
            table.firsts, table.segments, table.standing, strict=False
        )
        for word, found in enumerate(segment.terms.find(words))
        if len(found.rows)
    ]
    if not held:
        return []
    rows = np.concatenate([some for _, some in held])
    word_of = np.repeat([word for word, _ in held], [len(some) for _, some in held])
    proposers = table.facts["proposer"][rows]
    seen = (proposers == 0) | (proposers == (scope.proposer or 0))
    if not scope.everything:
        seen &= np.isin(table.facts["channel"][rows], scope.places, kind="table")
    rows, word_of = rows[seen], word_of[seen]
    if not len(rows):
        return []
    holders, lengths = np.bincount(word_of)[word_of], table.lengths[rows]
    worth = np.log1p(holders.max() / holders) / (1.5 + lengths / max(lengths.mean(), 1))
    scores = np.bincount(rows, worth)
    best = np.flatnonzero(scores)
    if len(best) > limit:
        best = best[np.argpartition(-scores[best], limit)[:limit]]
    ids: list[int] = table.facts["id"][best].tolist()
    return ids
