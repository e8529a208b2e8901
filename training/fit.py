"""Refits the conversation reader on the labelled threads, and writes its weights in the package."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from random import Random

import labelled_threads
import numpy as np
import recombine
import report
import sequence_model
import variants
from labelled_threads import Thread
from linear import vectors_of
from scipy import sparse
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from variants import Said

from memory_core.conversation import model, ngrams
from memory_core.conversation.features import Conversation
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats

FOLDS = 5
# An n-gram counts only if so many batches have it, so that no one writer's subject is learned.
BATCHES_FOR_A_GRAM = 3
PENALTY_INVERSE, VECTOR_SCALE, SMOOTHING = 0.4, 2.3, 10


def vocabulary_of(threads: Sequence[Thread], conversations: Sequence[Conversation]) -> np.ndarray:
    seen = {
        (code, thread.batch)
        for thread, conversation in zip(threads, conversations, strict=True)
        for words in conversation.tokens
        for code in (*ngrams.word_grams(words).tolist(), *ngrams.letter_grams(words).tolist())
    }
    spread = Counter(code for code, _ in seen)
    return np.array(sorted(c for c, n in spread.items() if n >= BATCHES_FOR_A_GRAM), np.uint32)


def gram_matrix(vocabulary: np.ndarray, conversations: Sequence[Conversation]) -> sparse.csr_array:
    each = [model.known_grams(vocabulary, words) for one in conversations for words in one.tokens]
    columns, values = zip(*each, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    parts = (np.concatenate(values), np.concatenate(columns), starts)
    return sparse.csr_array(parts, shape=(len(each), len(vocabulary)))


def clues_in(thread: Thread) -> Floats:
    """More that a message's wording may give away, beyond its own labels."""
    stands, fell = thread.labels[:, Label.OUTCOME], thread.labels[:, Label.REJECTED]
    place = np.arange(len(stands))
    follows = [np.append(0, column[:-1]) for column in (stands, fell)]
    is_after = np.cumsum(stands) > stands
    ends_open = (place >= len(place) / 2) & ~stands.any()
    return np.column_stack([*follows, is_after, ends_open]).astype(np.float32)


def fit_linear(grams: sparse.csr_array, vectors: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Weights for the n-grams and then the vectors, and biases: a column for each target."""
    has = (grams > 0).astype(np.float32)
    seen = has.sum(axis=0)
    rarity = np.log(len(targets) / np.maximum(seen, 1)) / 4
    weights, biases = [], []
    for target in targets.T:
        # An n-gram is penalised less if it is rare, or if its counts alone already tell the label.
        rate = (has.T @ target + SMOOTHING * target.mean()) / (seen + SMOOTHING)
        scale = rarity * (0.5 + np.abs(logit(rate) - logit(target.mean())))
        scales = np.append(scale, np.full(vectors.shape[1], VECTOR_SCALE))
        inputs = sparse.hstack([grams, sparse.csr_array(vectors)], format="csr") * scales
        inputs = sparse.csr_matrix(inputs)
        inputs.indices, inputs.indptr = inputs.indices.astype("i4"), inputs.indptr.astype("i4")
        regression = LogisticRegression(
            C=PENALTY_INVERSE, solver="liblinear", dual=True, tol=0.05, random_state=0
        )
        regression.fit(inputs, target)
        weights.append(regression.coef_[0] * scales)
        biases.append(regression.intercept_[0])
    return np.column_stack(weights), np.array(biases)


def examples_of(
    threads: Sequence[Thread], guesses: Floats, vectors: Floats | None
) -> Iterator[list[tuple[Floats, Floats]]]:
    """For each thread, the inputs and labels of its variants. The first is the thread itself."""
    rows, random = count(), Random(0)
    labels = np.vstack([thread.labels for thread in threads])
    every = [[Said(next(rows), turn) for turn in thread.turns] for thread in threads]
    chatter = defaultdict(list)
    for thread, said in zip(threads, every, strict=True):
        chatter[thread.batch, thread.language] += variants.chatter_in(thread, said)
    for thread, said in zip(threads, every, strict=True):
        examples = []
        for variant in variants.of(thread, said, chatter[thread.batch, thread.language], random):
            chosen = [one.row for one in variant.said]
            conversation = Conversation([one.turn for one in variant.said])
            wanted = labels[chosen]
            wanted[:, Label.OUTCOME] *= variant.has_outcome
            given = None if vectors is None else vectors[chosen]
            examples.append((conversation.inputs(guesses[chosen], given), wanted))
        yield examples


def fit(
    threads: Sequence[Thread], conversations: Sequence[Conversation], vectors: list[Floats] | None
) -> tuple[dict[str, np.ndarray], list[Floats]]:
    """Return the weights, and each thread's chances by models that never saw its batch."""
    batches = sorted({thread.batch for thread in threads})
    folds = np.array([batches.index(thread.batch) % FOLDS for thread in threads])
    sizes = [len(thread.turns) for thread in threads]
    fold_of_row, ends = np.repeat(folds, sizes), np.cumsum(sizes)[:-1]
    labels = np.vstack([thread.labels for thread in threads])

    vocabulary = vocabulary_of(threads, conversations)
    grams = gram_matrix(vocabulary, conversations)
    stacked = np.vstack(vectors) if vectors else np.zeros((len(labels), 0), np.float32)
    mean = stacked.mean(axis=0)
    centred = stacked - mean
    wording = sparse.hstack([grams, sparse.csr_array(centred)], format="csr")
    # The networks must learn from guesses as poor as those that new threads will get.
    targets = np.hstack([labels, np.vstack([*map(clues_in, threads)])])
    guesses = np.zeros_like(targets)
    linear = []
    for fold in range(FOLDS):
        out = fold_of_row == fold
        linear.append(fit_linear(grams[~out], centred[~out], targets[~out]))
        guesses[out] = wording[out] @ linear[-1][0] + linear[-1][1]
    weights, bias = (np.mean(part, axis=0) for part in zip(*linear, strict=True))
    arrays = {"gram": weights[: len(vocabulary)], "bias": bias}
    if vectors:
        arrays["vector"] = weights[len(vocabulary) :]
        arrays["bias"] = bias - mean @ arrays["vector"]

    examples = list(examples_of(threads, guesses, stacked if vectors else None))
    networks, logits = [], np.zeros_like(labels)
    for fold in range(FOLDS):
        taught = [one for at in np.flatnonzero(folds != fold) for one in examples[at]]
        networks.append(sequence_model.train(taught, seed=fold))
        left_out = [examples[at][0][0] for at in np.flatnonzero(folds == fold)]
        logits[fold_of_row == fold] = sequence_model.predict(networks[-1], left_out)
    arrays |= {f"/{name}": np.stack([one[name] for one in networks]) for name in networks[0]}

    # Every batch shares the everyday replies, so only written threads show how sure to be.
    written = np.repeat([not thread.is_recombined for thread in threads], sizes)
    curves = [LogisticRegression().fit(logits[written][:, [n]], labels[written, n]) for n in Label]
    arrays["slope"] = np.array([curve.coef_[0, 0] for curve in curves])
    arrays["offset"] = np.array([curve.intercept_[0] for curve in curves])
    chances = 1 / (1 + np.exp(-(logits * arrays["slope"] + arrays["offset"])))
    packed = {name: array.astype(np.float16) for name, array in arrays.items()}
    return packed | {"vocabulary": vocabulary}, np.split(chances, ends)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = (model.ENCODER, model.WORDS)
    parser.add_argument("--only", choices=names, help="refit one of the two models")
    only = parser.parse_args().only
    threads = labelled_threads.read()
    print(*report.shallow_rules(threads), sep="\n", flush=True)
    every = [*threads, *recombine.more(threads)]
    conversations = [Conversation(thread.turns) for thread in every]
    for name in [only] if only else names:
        encoded = name == model.ENCODER
        vectors = [vectors_of(one.excerpts) for one in conversations] if encoded else None
        arrays, chances = fit(every, conversations, vectors)
        np.savez_compressed(Path(model.__file__).with_name(f"{name}.npz"), **arrays)
        print(
            f"\nThe {name} model, on batches left out",
            *report.of(threads, chances[: len(threads)]),
            sep="\n",
        )


if __name__ == "__main__":
    main()
