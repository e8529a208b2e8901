"""Fills a store with the seeded chat, in minutes where the model would take far longer."""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np

from memory_core import Hub
from memory_core.embeddings.embedder import Embedder, Floats, unit_rows
from memory_core.embeddings.english import EnglishEmbedder
from memory_core.embeddings.local import LocalEmbedder

from . import chatter
from .beir import BenchmarkError
from .scratch import shipped_defaults

_POOL = 500
_NOISE = 0.01
_STEP = 10_000
_REAL_EMBED = {kind: kind.embed for kind in (LocalEmbedder, EnglishEmbedder)}

DESCRIPTION = (
    "The stores hold seeded chat messages with authors, channels, threads and times. A stand-in "
    f"embedder filled them: each text got the real vector of one of {_POOL} messages, plus noise. "
    "Queries and the `save_many` row use the real model."
)


def filled(folder: Path, size: int, model: str = "local") -> Path:
    """Return the data folder of a store of `size` memories, adding what an earlier run did not."""
    data = folder.resolve() / (f"chat-{size}" if model == "local" else f"chat-{size}-{model}")
    data.mkdir(parents=True, exist_ok=True)
    with (
        shipped_defaults(data),
        Hub.open() as hub,
        patch.object(LocalEmbedder, "embed", _stand_in),
        patch.object(EnglishEmbedder, "embed", _stand_in),
    ):
        workspace = hub.workspace()
        workspace.configure("embedding_model", model)
        for start in range(workspace.stats().memories, size, _STEP):
            print(f"Filling {data}: {start:,} of {size:,}", file=sys.stderr)
            workspace.save_many(chatter.messages(start, min(start + _STEP, size)))
        workspace.embed()
        if (held := workspace.stats().memories) != size:
            raise BenchmarkError(f"{data} holds {held:,} memories, not {size:,}. Delete it.")
    return data


def _stand_in(embedder: Embedder, texts: Sequence[str]) -> Floats:
    """Random vectors would be near no query, and a search could discard them too cheaply."""
    pool, noise = _pool(type(embedder))
    codes = np.array([crc32(text.encode()) for text in texts])
    return unit_rows(pool[codes % _POOL] + noise[codes // _POOL % _POOL])


@cache
def _pool(kind: type[Embedder]) -> tuple[Floats, Floats]:
    texts = [f"{draft.source_agent}: {draft.content}" for draft in chatter.messages(0, _POOL)]
    pool = _REAL_EMBED[kind](kind(), texts)
    return pool, np.random.default_rng(0).normal(0, _NOISE, pool.shape).astype(np.float32)
