"""Refits the guess at what a message to the bot asks for, and writes it in the package."""

import re
import sys
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from linear import gram_matrix, vectors_of
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memory_core.conversation import intents, model, ngrams
from memory_core.conversation.intents import Intent
from memory_core.text import stopwords, terms

FOLDER = Path(__file__).with_name("intents")
SLOTS = tomllib.loads((FOLDER / "slots.toml").read_text(encoding="utf-8"))
PENALTY_INVERSE, VECTOR_SCALE = 12, 5
# How often a wording is filled in, by whether it has choices, or else a slot.
COPIES, WITH_SLOT, MOST_COPIES = 3, 5, 40
WORDINGS_FOR_A_FRAME_WORD = 2
_SLOT = re.compile(r"\{(\w)\}")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SHORTHAND = {
    "en": {"you": "u", "are": "r", "about": "abt", "please": "pls", "with": "w/", "what's": "whats"}
    | {"that's": "thats", "it's": "its", "who's": "whos", "before": "b4", "what": "wat"},
    "pt": {"por que": "pq", "o que": "oq", "que": "q", "quem": "qm", "quando": "qdo", "não": "n"}
    | {"você": "vc", "também": "tb", "está": "tá", "para": "pra", "é": "eh", "hoje": "hj"},
}
_TOLD = (Intent.CORRECTION, Intent.THANKS, Intent.CHAT)
_OPENERS = {
    "en": ("hey ", "ok ", "hmm ", "so ", "oh ", "bot, ", "um ", "btw "),
    "pt": ("ei ", "ah ", "hmm ", "então ", "ô ", "bot, ", "cara, ", "mano "),
}


class Wording(NamedTuple):
    batch: str
    language: str
    intent: Intent
    text: str


class Example(NamedTuple):
    wording: Wording
    text: str
    weight: float


def wordings() -> Iterator[Wording]:
    for file in sorted(FOLDER.glob("*.txt")):
        for block in f"\n{file.read_text(encoding='utf-8')}".split("\n# ")[1:]:
            header, *texts = block.strip().split("\n")
            language, intent = header.split()
            yield from (Wording(file.stem, language, Intent(intent), text) for text in texts)


def examples_of(wording: Wording) -> Iterator[Example]:
    """Every other one has typos or other noise."""
    random, slots = Random(wording.text), SLOTS[wording.language]
    choices = wording.text.count("|")
    copies = min(2 * choices, MOST_COPIES) or (WITH_SLOT if "{" in wording.text else COPIES)
    weight = 1 / (2 if choices else copies)
    for copy in range(copies):
        text = _CHOICE.sub(lambda some: random.choice(some[1].split("|")), wording.text)
        text = _SLOT.sub(lambda slot: random.choice(slots[slot[1]]), text)
        yield Example(wording, noisy(text, wording, random) if copy % 2 else text, weight)


def noisy(text: str, wording: Wording, random: Random) -> str:
    # A question mark is all that tells "remember that we moved?" from an order.
    if random.random() < 0.8 and "{f}" not in wording.text:
        is_asked = wording.intent not in (*intents.SAVES, *_TOLD)
        bare = text.rstrip("?.!")
        text = bare if bare != text else text + ("?" if is_asked else "!")
    if random.random() < 0.4:
        for whole, short in _SHORTHAND[wording.language].items():
            text = re.sub(rf"(?i)\b{whole}\b", short, text)
    if random.random() < 0.5:
        text = terms.strip_accents(text).lower()
    else:
        text = text[:1].upper() + text[1:]
    if random.random() < 0.4 and (long := [*re.finditer(r"[^\W\d]{4,}", text)]):
        word = random.choice(long)
        at = random.randrange(word.start() + 1, word.end() - 1)
        slip = random.choice([text[at + 1], text[at + 1] + text[at], text[at] + text[at : at + 2]])
        text = text[:at] + slip + text[at + 2 :]
    if random.random() < 0.2:
        text = random.choice(_OPENERS[wording.language]) + text
    return text or wording.text


def frame_of(some: Collection[Wording]) -> list[str]:
    """The words that ask, as opposed to those that name a subject."""
    counts = Counter(
        word
        for one in some
        if one.intent != Intent.QUESTION
        for word in set(ngrams.tokens(_SLOT.sub(" ", one.text), ()))
    )
    periods = " , ".join(period for slots in SLOTS.values() for period in slots["p"])
    common = {word for word, count in counts.items() if count >= WORDINGS_FOR_A_FRAME_WORD}
    small = {mark + word for word in stopwords.ALL for mark in ("", ngrams.NEGATED)}
    return sorted(common | small | set(ngrams.tokens(periods, ())))


def fitted(examples: Sequence[Example], vectors: np.ndarray | None) -> dict[str, Any]:
    frame = frame_of({one.wording for one in examples})
    views = [intents.views(ngrams.excerpt(one.text), set(frame)) for one in examples]
    vocabulary, rows = gram_matrix([view for each in views for view in each])
    count = len(views[0])
    inputs = sum(rows[at::count] for at in range(count))
    if vectors is not None:
        mean = vectors.mean(axis=0)
        inputs = sparse.hstack([inputs, sparse.csr_array((vectors - mean) * VECTOR_SCALE)], "csr")
    labels = [[*Intent].index(one.wording.intent) for one in examples]
    weights = [one.weight for one in examples]
    found = LogisticRegression(C=PENALTY_INVERSE, max_iter=200).fit(inputs, labels, weights)
    arrays = {"gram": found.coef_.T[: len(vocabulary)], "bias": found.intercept_}
    if vectors is not None:
        arrays["vector"] = found.coef_.T[len(vocabulary) :] * VECTOR_SCALE
        arrays["bias"] = found.intercept_ - mean @ arrays["vector"]
    # Each view adds the bias once.
    arrays["bias"] = arrays["bias"] / count
    packed = {name: array.astype(np.float16) for name, array in arrays.items()}
    return packed | {"vocabulary": vocabulary, "frame": np.array(frame)}


def asking_words(intent: Intent) -> np.ndarray:
    """The words of an intent's wordings, outside their slots."""
    texts = [_SLOT.sub(" ", one.text) for one in wordings() if one.intent == intent]
    if intent in (Intent.RECAP, Intent.OPEN):
        texts += [period for slots in SLOTS.values() for period in slots["p"]]
    found = {word for text in texts for word in intents.plain_tokens(text) if word.isalpha()}
    return np.array(sorted(found))


def report(examples: Sequence[Example], vectors: np.ndarray | None, batch: str) -> None:
    """Print what a model that was not fitted on a batch gets wrong in it."""
    kept = np.array([one.wording.batch != batch for one in examples])
    others = [one for one in examples if one.wording.batch != batch]
    linear = model.unpack(fitted(others, None if vectors is None else vectors[kept]))
    tried = {examples[at].wording: at for at in np.flatnonzero(~kept)[::-1]}.values()
    right = 0
    for at in tried:
        text, meant = examples[at].text, examples[at].wording.intent
        views = intents.views(ngrams.excerpt(text), linear.arrays["frame"])
        logits = sum(map(linear.by_wording, views))
        if vectors is not None:
            logits += vectors[at] @ linear.arrays["vector"]
        guess = intents.decide(logits, in_thread=True, after_answer=True)
        right += guess.intent == meant
        if guess.intent != meant:
            print(f"  {meant} taken for {guess.intent} at {guess.chance:.2f}: {text}")
    print(f"{batch}, {'without' if vectors is None else 'with'} vectors: {right / len(tried):.1%}")


def main(left_out: Sequence[str]) -> None:
    examples = [example for one in wordings() for example in examples_of(one)]
    encoded = vectors_of([ngrams.excerpt(one.text) for one in examples])
    for vectors in (None, encoded):
        for batch in left_out:
            report(examples, vectors, batch)
        if not left_out:
            arrays = fitted(examples, vectors)
            if vectors is None:
                arrays |= {intent.value: asking_words(intent) for intent in Intent}
            name = intents.weights_name(has_vectors=vectors is not None)
            np.savez_compressed(Path(model.__file__).with_name(name), **arrays)


if __name__ == "__main__":
    main(sys.argv[1:])
