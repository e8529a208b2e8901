"""Times `save_many` against the local model's share of its work."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from operator import add
from time import perf_counter
from unittest.mock import patch

from memory_core import Draft, Memory, Workspace
from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.local import LocalEmbedder


@dataclass(frozen=True, slots=True)
class SavingCost:
    """Seconds to save the memories, and to embed alone the texts that saving them embedded.

    `outside` is the part of `saving` not spent in the model, which a busy machine distorts less.
    """

    memories: int = 0
    texts: int = 0
    saving: float = 0
    embedding: float = 0
    outside: float = 0

    def __add__(self, other: "SavingCost") -> "SavingCost":
        return SavingCost(*map(add, astuple(self), astuple(other)))


def timed_save(workspace: Workspace, drafts: Sequence[Draft]) -> tuple[list[Memory], SavingCost]:
    embedder, embed = LocalEmbedder(), LocalEmbedder.embed
    embedder.embed(["Loading the model is no part of either time."])
    calls: list[Sequence[str]] = []
    inside: list[float] = []

    def recording(self: LocalEmbedder, texts: Sequence[str]) -> Floats:
        start = perf_counter()
        vectors = embed(self, texts)
        inside.append(perf_counter() - start)
        calls.append(texts)
        return vectors

    with patch.object(LocalEmbedder, "embed", recording):
        start = perf_counter()
        saved = workspace.save_many(drafts)
        saving = perf_counter() - start
    start = perf_counter()
    for texts in calls:
        embedder.embed(texts)
    alone = perf_counter() - start
    return saved, SavingCost(len(drafts), sum(map(len, calls)), saving, alone, saving - sum(inside))
