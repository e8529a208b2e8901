"""The trained linker: which messages open an exchange, and which later ones are part of each.

Its weights are fitted in part on public data, which NOTICE beside this file credits.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from memory_core.conversation import link_features
from memory_core.conversation.link_features import Wording
from memory_core.conversation.model import Model, sigmoid
from memory_core.embeddings.embedder import Floats

NAME = "links"
# Each is a set of boosted trees. The last two judge a message that follows a question.
OPENS, REPLIES, BELONGS = "opens", "replies", "belongs"


def unmarked(tokens: list[str]) -> list[str]:
    """The linker's own guess must not lean on a question mark, which people often leave out."""
    return [token for token in tokens if token != "?"]


def describe(linker: Model, text: str) -> Wording:
    words = link_features.wording(text)
    return words._replace(logits=words.logits + linker.by_wording(unmarked(words.tokens)).tolist())


def chances(arrays: Mapping[str, Any], trees: str, rows: Floats) -> Floats:
    """Walks all trees at once. A leaf is its own child, so the walk ends when nothing moves."""
    feature, threshold, children, value, roots = (
        arrays[f"{trees}_{part}"] for part in ("feature", "threshold", "children", "value", "roots")
    )
    each = np.arange(len(rows))[:, None]
    nodes = np.tile(roots, (len(rows), 1))
    while True:
        goes_right = rows[each, feature[nodes]] > threshold[nodes]
        moved = children[nodes, goes_right.astype(np.intp)]
        if np.array_equal(moved, nodes):
            return sigmoid(value[nodes].sum(axis=1))
        nodes = moved
