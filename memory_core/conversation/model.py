"""The trained model: a linear guess from each message's wording, corrected by what surrounds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import as_file, files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_core.conversation import network, ngrams
from memory_core.conversation.features import Conversation
from memory_core.conversation.ngrams import Codes
from memory_core.embeddings.embedder import Floats
from memory_core.memo import memoised

# One model reads with the local encoder's vectors, and one without.
ENCODER, WORDS = "encoder", "words"


@dataclass(frozen=True, slots=True)
class Model:
    """`arrays` are the linear stage and the calibration. `networks` are averaged."""

    arrays: Mapping[str, Any]
    networks: Sequence[Mapping[str, Floats]]

    def chances(self, conversation: Conversation, vectors: Floats | None) -> Floats:
        """A row for each message, and a column for each `Label`."""
        logits = np.stack([self.by_wording(words) for words in conversation.tokens])
        if vectors is not None:
            logits += vectors @ self.arrays["vector"]
        inputs = conversation.inputs(logits, vectors)[:, None]
        mask = np.ones((len(inputs), 1, 1), dtype=np.float32)
        read = np.mean([network.forward(one, inputs, mask)[:, 0] for one in self.networks], axis=0)
        calibrated = read * self.arrays["slope"] + self.arrays["offset"]
        return sigmoid(calibrated)

    def by_wording(self, words: list[str]) -> Floats:
        rows, values = known_grams(self.arrays["vocabulary"], words)
        return np.asarray(values @ self.arrays["gram"][rows] + self.arrays["bias"], np.float32)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2, dtype=np.float32)


def known_grams(vocabulary: Codes, words: list[str]) -> tuple[NDArray[np.intp], Floats]:
    """The places of a message's n-grams in the sorted vocabulary, and the value of each."""
    rows, values = [], []
    for codes in _grams(*words):
        at = np.searchsorted(vocabulary, codes).clip(max=len(vocabulary) - 1)
        rows.append(at[vocabulary[at] == codes])
        values.append(np.full(len(rows[-1]), max(len(codes), 1) ** -0.5, dtype=np.float32))
    return np.concatenate(rows), np.concatenate(values)


@memoised
def _grams(*words: str) -> tuple[Codes, Codes]:
    """Several models read each message, and hashing its n-grams is most of their work."""
    return ngrams.word_grams([*words]), ngrams.letter_grams([*words])


@cache
def load(name: str) -> Model:
    with as_file(files(__package__) / f"{name}.npz") as path, np.load(path) as stored:
        return unpack(stored)


def unpack(stored: Mapping[str, Any]) -> Model:
    """A name with a slash is a network's, and its first axis counts the networks."""
    arrays = {
        name: array.astype(np.float32) if array.dtype == np.float16 else array
        for name, array in stored.items()
    }
    stacked = {name[1:]: arrays.pop(name) for name in list(arrays) if name.startswith("/")}
    each = zip(*stacked.values(), strict=True)
    return Model(arrays, [dict(zip(stacked, one, strict=True)) for one in each])
