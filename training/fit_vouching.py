"""Refits the guesses at whether a message vouches, answers, or asks what others will ask too."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import labelled_threads
import numpy as np
from linear import gram_matrix, vectors_of
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memory_core.conversation import model, ngrams, vouching
from memory_core.conversation.features import Conversation
from memory_core.conversation.labels import Label

RESPONSES = Path(__file__).with_name("responses.txt")
# Those were written for this, and the threads' labels only imply it.
RESPONSE_WEIGHT = 4
PENALTY_INVERSE, VECTOR_SCALE = 5, 2.5
VOUCHES, ANSWERS, LASTS = OUTPUTS = range(3)
_KINDS = {
    "vouches": (VOUCHES, True),
    "withholds": (VOUCHES, False),
    "answers": (ANSWERS, True),
    "deflects": (ANSWERS, False),
    "lasts": (LASTS, True),
    "passes": (LASTS, False),
}


class Example(NamedTuple):
    text: str
    tokens: list[str]
    output: int
    label: bool
    weight: float = 1


def responses() -> Iterator[Example]:
    for block in RESPONSES.read_text(encoding="utf-8").strip().split("\n\n"):
        header, *texts = block.split("\n")
        for text in texts:
            tokens = ngrams.tokens_alone(text)
            yield Example(text, tokens, *_KINDS[header.split()[1]], RESPONSE_WEIGHT)


def from_threads() -> Iterator[Example]:
    """Leaves out the messages of which the labels don't tell."""
    folders = (RESPONSES.with_name(name) for name in ("threads", "indirect_questions"))
    for thread in (one for folder in folders for one in labelled_threads.read(folder)):
        asker, tokens = thread.turns[0].author, Conversation(thread.turns).tokens
        accepted = [at for at in thread.marked(Label.OUTCOME) if thread.turns[at].author != asker]
        if thread.labels[0, Label.ASKS] and accepted:
            yield Example(thread.turns[0].text, tokens[0], LASTS, True)
        elif not thread.labels[0].any():
            yield Example(thread.turns[0].text, tokens[0], LASTS, False)
        for at, turn in [*enumerate(thread.turns)][1:]:
            has = {label for label in Label if thread.labels[at, label]}
            if turn.author != asker:
                if has & {Label.PROPOSES, Label.OUTCOME}:
                    yield Example(turn.text, tokens[at], ANSWERS, True)
                elif has and has <= {Label.ASKS, Label.AGREES, Label.LEAVES_OPEN}:
                    yield Example(turn.text, tokens[at], ANSWERS, False, 0.3)
            elif has & {Label.FAILS, Label.OBJECTS} or not has & {Label.AGREES, Label.SUCCEEDS}:
                yield Example(turn.text, tokens[at], VOUCHES, False, 1 if has else 0.3)
            elif any(one < at for one in accepted):
                yield Example(turn.text, tokens[at], VOUCHES, True)


def main() -> None:
    examples = [*responses(), *from_threads()]
    vocabulary, grams = gram_matrix([one.tokens for one in examples])
    vectors = vectors_of([ngrams.excerpt(one.text) for one in examples])
    mean = vectors.mean(axis=0)
    both = sparse.hstack([grams, sparse.csr_array((vectors - mean) * VECTOR_SCALE)], format="csr")
    outputs, labels, weights = np.array([one[2:] for one in examples]).T
    for has_vectors, inputs in ((False, grams), (True, both)):
        fitted = [
            LogisticRegression(C=PENALTY_INVERSE, max_iter=300).fit(
                inputs[chosen], labels[chosen], weights[chosen]
            )
            for chosen in (outputs == one for one in OUTPUTS)
        ]
        found = np.vstack([one.coef_ for one in fitted]).T
        bias = np.hstack([one.intercept_ for one in fitted])
        arrays = {"gram": found[: len(vocabulary)], "bias": bias}
        if has_vectors:
            arrays["vector"] = found[len(vocabulary) :] * VECTOR_SCALE
            arrays["bias"] = bias - mean @ arrays["vector"]
        packed = {name: array.astype(np.float16) for name, array in arrays.items()}
        file = Path(model.__file__).with_name(vouching.weights_name(has_vectors=has_vectors))
        np.savez_compressed(file, vocabulary=vocabulary, **packed)


if __name__ == "__main__":
    main()
