"""The sequence model: two layers of bidirectional GRUs. Training runs this same code under JAX."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Array = Any
Step = Callable[[Array, Any], tuple[Array, Array]]
Scan = Callable[[Step, Array, Any], tuple[Array, Array]]

LAYERS = 2


def _scan(step: Step, state: Array, inputs: tuple[Array, ...]) -> tuple[Array, Array]:
    states = []
    for given in zip(*inputs, strict=True):
        state, _ = step(state, given)
        states.append(state)
    return state, np.stack(states)


def forward(
    weights: Mapping[str, Array], inputs: Array, mask: Array, xp: Any = np, scan: Scan = _scan
) -> Array:
    """Logits for each message. The axes are message, thread and feature; `mask` is 0 on padding."""
    hidden = xp.tanh(inputs @ weights["in"] + weights["in_bias"])
    for layer in range(LAYERS):
        ahead = _gru(weights, f"ahead{layer}", hidden, mask, xp, scan)
        back = _gru(weights, f"back{layer}", hidden[::-1], mask[::-1], xp, scan)[::-1]
        hidden = hidden + xp.tanh(
            xp.concatenate([hidden, ahead, back], -1) @ weights[f"mix{layer}"]
        )
    return hidden @ weights["out"] + inputs @ weights["direct"] + weights["out_bias"]


def _gru(
    weights: Mapping[str, Array], name: str, inputs: Array, mask: Array, xp: Any, scan: Scan
) -> Array:
    size = inputs.shape[-1]

    def step(state: Array, given: tuple[Array, Array]) -> tuple[Array, Array]:
        new, is_real = given
        old = state @ weights[f"{name}_state"]
        gates = (1 + xp.tanh((new[..., size:] + old[..., size:]) / 2)) / 2
        candidate = xp.tanh(new[..., :size] + gates[..., :size] * old[..., :size])
        state = state + is_real * gates[..., size:] * (candidate - state)
        return state, state

    projected = inputs @ weights[f"{name}_input"] + weights[f"{name}_bias"]
    return scan(step, xp.zeros_like(inputs[0]), (projected, mask))[1]
