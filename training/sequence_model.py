"""Trains the reader's network with JAX."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
import optax

from memory_core.conversation import network
from memory_core.conversation.labels import Label
from memory_core.embeddings.embedder import Floats

SIZE = 40
STEPS, THREADS_A_STEP = 2600, 32
RATE, DECAY, DROPOUT = 7e-3, 0.2, 0.12
# The weight of each label in the loss, and that of choosing a thread's outcome among its messages.
LABEL_WEIGHTS = np.array([2.0 if n in (Label.OUTCOME, Label.REJECTED) else 1.0 for n in Label])
CHOICE_WEIGHT = 0.4

Weights = dict[str, Floats]

_optimiser = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.adamw(optax.warmup_cosine_decay_schedule(0, RATE, 50, STEPS), weight_decay=DECAY),
)


def train(threads: Sequence[tuple[Floats, Floats]], *, seed: int) -> Weights:
    """Each thread is its inputs and its labels."""
    random = np.random.default_rng(seed)
    (inputs, mask), (labels, _) = (_padded(part) for part in zip(*threads, strict=True))
    weights = _initial(inputs.shape[-1], random)
    state = _optimiser.init(weights)
    # Threads of like length go together, so that little time is spent on padding.
    lengths = np.minimum((mask.sum(axis=(0, 2)) + 7) // 8 * 8, len(inputs)).astype(int)
    # A long thread has more to teach.
    often = lengths / lengths.sum()
    for _ in range(STEPS):
        length = random.choice(lengths, p=often)
        chosen = random.choice(np.flatnonzero(lengths == length), THREADS_A_STEP)
        given, real, wanted = (part[:length, chosen] for part in (inputs, mask, labels))
        kept = random.random(given.shape, dtype=np.float32) > DROPOUT
        weights, state = _step(weights, state, given * kept / (1 - DROPOUT), real, wanted)
    return {name: np.asarray(value) for name, value in weights.items()}


def predict(weights: Weights, threads: Sequence[Floats]) -> Floats:
    """The logits of every message, one thread after another."""
    inputs, mask = _padded(threads)
    return network.forward(weights, inputs, mask).swapaxes(0, 1)[mask[..., 0].T > 0]


@jax.jit
def _step(weights, state, inputs, mask, labels):
    updates, state = _optimiser.update(
        jax.grad(_loss)(weights, inputs, mask, labels), state, weights
    )
    return optax.apply_updates(weights, updates), state


def _loss(weights, inputs, mask, labels):
    logits = network.forward(weights, inputs, mask, jnp, jax.lax.scan)
    each = optax.sigmoid_binary_cross_entropy(logits, labels) * mask * LABEL_WEIGHTS
    odds = jnp.exp(logits[..., Label.OUTCOME].clip(-20, 20)) * mask[..., 0]
    right = labels[..., Label.OUTCOME]
    chosen = (odds * right).sum(axis=0) + (right.sum(axis=0) == 0)
    choice = -jnp.log(chosen / (odds.sum(axis=0) + 1))
    return each.sum() / (10 * THREADS_A_STEP) + CHOICE_WEIGHT * choice.mean()


def _padded(threads: Sequence[Floats]) -> tuple[Floats, Floats]:
    shape = (max(map(len, threads)), len(threads))
    values = np.zeros((*shape, threads[0].shape[1]), np.float32)
    mask = np.zeros((*shape, 1), np.float32)
    for at, thread in enumerate(threads):
        values[: len(thread), at], mask[: len(thread), at] = thread, 1
    return values, mask


def _initial(features: int, random: np.random.Generator) -> Weights:
    shapes = {"in": (features, SIZE), "out": (SIZE, len(Label))}
    zeros = {"in_bias": (SIZE,), "out_bias": (len(Label),), "direct": (features, len(Label))}
    for layer in range(network.LAYERS):
        shapes[f"mix{layer}"] = (3 * SIZE, SIZE)
        for name in (f"ahead{layer}", f"back{layer}"):
            shapes[f"{name}_input"] = shapes[f"{name}_state"] = (SIZE, 3 * SIZE)
            zeros[f"{name}_bias"] = (3 * SIZE,)
    return {
        name: (random.normal(size=shape) / np.sqrt(shape[0])).astype(np.float32)
        for name, shape in shapes.items()
    } | {name: np.zeros(shape, np.float32) for name, shape in zeros.items()}
