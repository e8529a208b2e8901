"""Times `save_many` against the local model's share of its work."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from operator import add
from time import perf_counter
from unittest.mock import patch

from memory_core import Draft, Memory, Workspace
from memory_core.embeddings.embedder import Floats
from memory_core.embeddings.registry import EmbedderRegistry, readers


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
    embed = EmbedderRegistry.embed
    for model in readers("local"):
        workspace._ctx.engine.embedders.embed(model, ["Loading is no part of either time."])
    calls: list[tuple[EmbedderRegistry, str, Sequence[str]]] = []
    inside: list[float] = []

    def recording(self: EmbedderRegistry, model: str, texts: Sequence[str], **how: bool) -> Floats:
        start = perf_counter()
        vectors = embed(self, model, texts, **how)
        inside.append(perf_counter() - start)
        calls.append((self, model, texts))
        return vectors

    with patch.object(EmbedderRegistry, "embed", recording):
        start = perf_counter()
        saved = workspace.save_many(drafts)
        saving = perf_counter() - start
    start = perf_counter()
    for call in calls:
        embed(*call)
    alone = perf_counter() - start
    count = sum(len(texts) for _, model, texts in calls if model == "local")
    return saved, SavingCost(len(drafts), count, saving, alone, saving - sum(inside))
