"""Refits the maps that bring a question near its note, and writes them in the package."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from linear import vectors_of

from memory_core.embeddings import english, local
from memory_core.embeddings.embedder import Embedder, Floats
from memory_core.embeddings.projection import Projection
from memory_core.text import languages

FOLDER = Path(__file__).with_name("note_pairs")
BATCH, EPOCHS = 512, 8


class Recipe(NamedTuple):
    # A faster one does a little better on notes, and worse on other kinds of text.
    rate: float
    # Cosines are multiplied by this before the softmax.
    sharpness: float


def pairs() -> list[tuple[str, str]]:
    """Each question, with its note."""
    files = sorted(FOLDER.glob("*.txt"))
    lines = (line.split(" | ") for file in files for line in file.read_text("utf-8").splitlines())
    return [(question, note) for note, *questions in lines for question in questions]


def fitted(asked: Floats, notes: Floats, recipe: Recipe) -> dict[str, Floats]:
    """Each question must pick its note among a batch's, and each note its question."""
    start = {
        "centre": jnp.array(np.vstack([asked, notes]).mean(axis=0)),
        "matrix": jnp.eye(asked.shape[1]),
    }

    def loss(weights: dict[str, jax.Array], *sides: jax.Array) -> jax.Array:
        mapped = [(side - weights["centre"]) @ weights["matrix"] for side in sides]
        these, those = (one / jnp.linalg.norm(one, axis=1, keepdims=True) for one in mapped)
        own = jnp.arange(BATCH)
        # A note's other question may be in the batch, and is no rival.
        twins = (sides[1] @ sides[1].T > 0.999) & (own[:, None] != own)
        odds = jnp.where(twins, -jnp.inf, recipe.sharpness * these @ those.T)
        entropy = optax.softmax_cross_entropy_with_integer_labels
        return jnp.mean(entropy(odds, own) + entropy(odds.T, own))

    rng, each = np.random.default_rng(0), len(asked) // BATCH
    steps = EPOCHS * each
    optimiser = optax.adam(optax.warmup_cosine_decay_schedule(0, recipe.rate, steps // 10, steps))
    weights, state, slope = start, optimiser.init(start), jax.jit(jax.grad(loss))
    for _ in range(EPOCHS):
        for batch in rng.permutation(len(asked))[: each * BATCH].reshape(each, BATCH):
            change, state = optimiser.update(slope(weights, asked[batch], notes[batch]), state)
            weights = optax.apply_updates(weights, change)
    return {name: np.asarray(value) for name, value in weights.items()}


def refit(
    model: Embedder, projection: Projection, known: Sequence[tuple[str, str]], recipe: Recipe
) -> None:
    asked, notes = (vectors_of(side, model) for side in zip(*known, strict=True))
    weights = fitted(asked, notes, recipe)
    np.savez(projection.file, **{name: one.astype(np.float16) for name, one in weights.items()})
    print(f"{projection.file.name}: {len(known):,} questions")


def main() -> None:
    known = pairs()
    refit(local.LocalEmbedder(), local.PROJECTION, known, Recipe(4e-4, 30))
    in_english = [
        pair
        for pair in known
        if all(map(english.can_read, pair)) and min(map(languages.leaning, pair)) >= 0
    ]
    refit(english.EnglishEmbedder(), english.PROJECTION, in_english, Recipe(8e-4, 20))


if __name__ == "__main__":
    main()
