"""The number of each neuron, trigger and session, which follows from what it is.

So a row is found without a look-up, a rebuilt graph has the same numbers, and no trigger's word is
stored as text.
"""

from functools import lru_cache
from hashlib import blake2b

from memory_core.extraction.signatures import signature, text_of

KINDS = ("file", "tool", "error", "memory")
FILE, TOOL, ERROR, MEMORY = range(4)


@lru_cache(maxsize=10_000)
def neuron(kind: str, name: str) -> int:
    """Its lowest two bits are its kind. Spellings of one error share a number."""
    if kind == "error":
        error = signature(name)
        name = text_of(error.words) or error.headline
    return _number(name) & ~3 | KINDS.index(kind)


def kind_of(neuron_id: int) -> int:
    return neuron_id & 3


@lru_cache(maxsize=50_000)
def trigger(sort: str, *parts: str) -> int:
    return _number("\0".join([sort, *parts]))


def session(name: str, actor_id: int) -> int:
    """Two actors who both call their session `s1` do not share it."""
    return _number(f"{actor_id}\0{name}")


def _number(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
