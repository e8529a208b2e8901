"""Matches a query's word pieces with a text's by their meaning, as "oil" with "petróleo".

A text's one vector blurs its details. The model's own table of pieces keeps them, at no cost in
storage, and is cheap enough for the few rows that reach the last step of a ranking.
"""

import re
from collections.abc import Collection

import numpy as np

from memory_core.embeddings.embedder import Floats, Lexicon
from memory_core.search.ragged import Ragged, Rows, distinct, edges_of, ranges
from memory_core.text import stopwords, terms

# The cosines at which two pieces count as unrelated, and as the same.
_UNRELATED, _SAME = 0.2, 0.7
# A text is judged by its best stretch of so many blocks, of so many pieces each.
_BLOCKS, _BLOCK = 3, 16
_MAX_ASKED = 48


class Overlap:
    def __init__(self, lexicon: Lexicon, query: str, *, ignoring: Collection[str]) -> None:
        self.lexicon = lexicon
        words = {word: terms.fold(word) for word in re.findall(r"\w+", query)}
        kept = [
            w for w, plain in words.items() if plain not in stopwords.ALL and plain not in ignoring
        ]
        self._asked = lexicon.pieces(" ".join(kept or words))[:_MAX_ASKED]
        rarity = lexicon.rarity(self._asked)
        # Each piece's part of the query.
        self.parts: Floats = rarity / (rarity.sum() or 1)

    def matches(self, texts: Ragged) -> Floats:
        """From 0 to 1 for each piece of the query and each text, within the text's best stretch."""
        sizes = texts.sizes
        found = np.zeros((len(self._asked), len(sizes)), dtype=np.float32)
        if not (len(self._asked) and len(texts.values)):
            return found
        pieces = distinct(texts.values).astype(np.int32)
        places = np.empty(pieces[-1] + 1, dtype=np.int16 if len(pieces) < 2**15 else np.int32)
        places[pieces] = np.arange(len(pieces))
        alike, where = self.lexicon.cosines(self._asked, pieces), places[texts.values]

        counts = -(-sizes // _BLOCK)
        owners = np.arange(len(sizes)).repeat(counts)
        starts = texts.edges[owners] + _BLOCK * ranges(np.zeros_like(counts), counts)
        blocks = np.maximum.reduceat(alike.take(where, axis=1), starts, axis=1)
        blocks = ((blocks - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1)
        stretches = blocks.copy()
        for step in range(1, _BLOCKS):
            later = blocks[:, step:] * (owners[step:] == owners[:-step])
            np.maximum(stretches[:, :-step], later, out=stretches[:, :-step])

        best_last: Rows = np.lexsort((self.parts @ stretches, owners))
        found[:, counts > 0] = stretches[:, best_last[edges_of(counts)[1:][counts > 0] - 1]]
        return found
