"""Refits the linker, which finds exchanges in flat chat, and writes its weights in the package."""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import labelled_threads
import linked_chats
import numpy as np
from linked_chats import FOLDS, Sample
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from memory_core.conversation import link_features, linker, model, ngrams
from memory_core.conversation.link_features import ADDRESS, Chat, Wording

MESSAGES_FOR_A_GRAM = 10
# The reader was fitted on our threads, so it guesses better on them than it will on new ones.
NOISE = 0.7

wording = cache(link_features.wording)


def underrepresented() -> list[labelled_threads.Thread]:
    """Threads that ask nothing, or ask by the way. A channel has more than the labelled ones do."""
    folders = (Path(__file__).with_name(name) for name in ("small_talk", "indirect_questions"))
    threads = [thread for folder in folders for thread in labelled_threads.read(folder)]
    return [replace(one, batch=f"talk{n % FOLDS}") for n, one in enumerate(threads)] * 3


def fit_wording(samples: Sequence[Sample]) -> list[dict[str, np.ndarray]]:
    """For each fold, a linear guess at opening and at replying, fitted on the other folds."""
    said = {}
    for sample in samples:
        for line in sample.lines:
            start = ADDRESS.match(line.turn.text)
            text = line.turn.text[start.end() :] if start else line.turn.text
            if line.opens is not None:
                said[text] = (line.opens, bool(line.replies_to), sample.fold)
    tokens = [linker.unmarked(wording(text).tokens) for text in said]
    labels = np.array(list(said.values()))
    spread = Counter(
        code
        for words in tokens
        for code in (*ngrams.word_grams(words).tolist(), *ngrams.letter_grams(words).tolist())
    )
    common = sorted(code for code, count in spread.items() if count >= MESSAGES_FOR_A_GRAM)
    vocabulary = np.array(common, np.uint32)
    columns, values = zip(*(model.known_grams(vocabulary, words) for words in tokens), strict=True)
    parts = (np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, columns)]))
    grams = sparse.csr_array(parts, shape=(len(tokens), len(vocabulary)))
    fitted = []
    for fold in range(FOLDS):
        taught = labels[:, 2] != fold
        both = [
            LogisticRegression(C=2, tol=1e-3).fit(grams[taught], labels[taught, n]) for n in (0, 1)
        ]
        gram = np.vstack([one.coef_ for one in both]).T
        bias = np.hstack([one.intercept_ for one in both])
        fitted.append({"vocabulary": vocabulary, "gram": gram, "bias": bias})
    return fitted


def describer(linear: dict[str, np.ndarray]) -> Callable[[str], Wording]:
    @cache
    def describe(text: str) -> Wording:
        words = wording(text)
        guess = model.Model(linear, []).by_wording(linker.unmarked(words.tokens))
        return words._replace(logits=words.logits + guess.tolist())

    return describe


def chat_of(sample: Sample, describe: Callable[[str], Wording], random: Random) -> Chat:
    def blurred(text: str) -> Wording:
        words = describe(text)
        readers = [logit + random.gauss(0, NOISE) for logit in words.logits[:-2]]
        return words._replace(logits=readers + words.logits[-2:])

    is_ours = sample.lines[0].thread is not None
    turns, times = [line.turn for line in sample.lines], [line.time for line in sample.lines]
    return Chat(turns, times, blurred if is_ours else describe)


def fit_trees(
    name: str, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Rows whose label is not a number are left out."""
    known = ~np.isnan(labels)
    fitted = HistGradientBoostingClassifier(
        max_iter=150,
        learning_rate=0.08,
        max_depth=8,
        min_samples_leaf=30,
        l2_regularization=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(rows[known], labels[known], weights[known])
    # scikit-learn has no public way to these trees, so the export is checked below.
    trees = [one.nodes for (one,) in fitted._predictors]
    sizes = [len(tree) for tree in trees]
    roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    leaves = np.flatnonzero(nodes["is_leaf"])
    children[leaves] = leaves[:, None]
    value = nodes["value"] + fitted._baseline_prediction.item() / len(trees)
    arrays = {
        f"{name}_feature": nodes["feature_idx"].astype(np.int16),
        f"{name}_threshold": nodes["num_threshold"],
        f"{name}_children": children.astype(np.int32),
        f"{name}_value": value.astype(np.float32),
        f"{name}_roots": roots.astype(np.int32),
    }
    exported = linker.chances(arrays, name, rows[:500])
    np.testing.assert_allclose(exported, fitted.predict_proba(rows[:500])[:, 1], atol=1e-3)
    return arrays


def fit_opening(
    samples: Sequence[Sample], chats: Sequence[Chat]
) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """Return the trees, and each message's chance by trees that never saw its fold."""
    rows = np.vstack([chat.opening_rows() for chat in chats])
    labels = np.array([line.opens for sample in samples for line in sample.lines], float)
    sizes = [len(sample.lines) for sample in samples]
    folds, known = np.repeat([sample.fold for sample in samples], sizes), ~np.isnan(labels)
    weights = np.repeat([sample.weight for sample in samples], sizes)
    chances = np.zeros(len(rows))
    for fold in range(FOLDS):
        out = folds == fold
        trees = fit_trees(linker.OPENS, rows[~out], labels[~out], weights[~out])
        chances[out] = linker.chances(trees, linker.OPENS, rows[out])
    precision = average_precision_score(labels[known], chances[known])
    print(f"Opening, on folds left out: average precision {precision:.0%}", flush=True)
    trees = fit_trees(linker.OPENS, rows, labels, weights)
    return trees, np.split(chances, np.cumsum(sizes)[:-1])


def fit_following(
    samples: Sequence[Sample], chats: Sequence[Chat], opens: Sequence[np.ndarray]
) -> dict[str, np.ndarray]:
    each, replies, belongs, weights = [], [], [], []
    for sample, chat, chances in zip(samples, chats, opens, strict=True):
        for at, question in enumerate(sample.lines):
            if not question.opens or not chat.after(at):
                continue
            each.append(chat.following_rows(at, chances.tolist()))
            for line in (sample.lines[one] for one in chat.after(at)):
                is_askers = line.turn.author == question.turn.author
                replies.append(None if is_askers else question.key in line.replies_to)
                weights.append(sample.weight)
                # The public sets do not say which other messages are part of an exchange.
                belongs.append(None if line.thread is None else line.thread == question.thread)
    rows, arrays = np.vstack(each), {}
    for name, listed in ((linker.REPLIES, replies), (linker.BELONGS, belongs)):
        arrays |= fit_trees(name, rows, np.array(listed, float), np.array(weights))
    return arrays


def fit(public: Sequence[Sample]) -> dict[str, np.ndarray]:
    random = Random(0)
    samples = [*public, *linked_chats.own([*labelled_threads.read(), *underrepresented()], random)]
    linear = fit_wording(samples)
    logs = [sample for sample in public if len(sample.lines) > link_features.REACH]
    samples += [window for log in logs for window in linked_chats.windows(log, random)]
    describers = [describer(one) for one in linear]
    chats = [chat_of(sample, describers[sample.fold], random) for sample in samples]
    arrays, opens = fit_opening(samples, chats)
    for name in ("gram", "bias"):
        arrays[name] = np.mean([one[name] for one in linear], axis=0).astype(np.float16)
    return arrays | {"vocabulary": linear[0]["vocabulary"]} | fit_following(samples, chats, opens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ubuntu-train/ and molweni/")
    arrays = fit(list(linked_chats.public(parser.parse_args().folder)))
    np.savez_compressed(Path(model.__file__).with_name(f"{linker.NAME}.npz"), **arrays)


if __name__ == "__main__":
    main()
