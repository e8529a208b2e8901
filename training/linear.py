"""The inputs of a linear model of single messages: their n-grams, and their vectors."""

import shelve
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from memory_core import locations
from memory_core.conversation import model, ngrams
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.local import LocalEmbedder

MESSAGES_FOR_A_GRAM = 2

_LOCAL = LocalEmbedder()


def gram_matrix(messages: Sequence[list[str]]) -> tuple[ngrams.Codes, sparse.csr_array]:
    """The vocabulary, and a row of it for each message's tokens."""
    codes = [grams(one) for one in messages for grams in (ngrams.word_grams, ngrams.letter_grams)]
    distinct, counts = np.unique(np.concatenate(codes), return_counts=True)
    vocabulary = distinct[counts >= MESSAGES_FOR_A_GRAM]
    columns, values = zip(*(model.known_grams(vocabulary, one) for one in messages), strict=True)
    parts = (np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, columns)]))
    return vocabulary, sparse.csr_array(parts, shape=(len(messages), len(vocabulary)))


def vectors_of(texts: Sequence[str], encoder: Embedder = _LOCAL) -> Floats:
    """They are cached, since they take most of a first run."""
    locations.cache_dir().mkdir(parents=True, exist_ok=True)
    with shelve.open(locations.cache_dir() / "training-vectors") as known:
        keys = {text: f"{encoder.exact_name} {text}" for text in texts}
        for text, key in keys.items():
            if key not in known:
                known[key] = encoder.embed([text])[0]
        return np.stack([known[keys[text]] for text in texts])
