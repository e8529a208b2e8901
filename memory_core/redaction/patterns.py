"""What the package's modules share: the mask, and patterns that compile on first use."""

import re
from functools import cache

from memory_core import lazy_re

MASK = "[redacted]"
# Every name of a secret holds one of these.
NAME_STEMS = """pass pw psw psk senha secret segredo token cred key chave auth salt pepper _pat seed
    mnemonic dockerconfig"""

Span = tuple[int, int]


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A verbose pattern. Compiling them all would take a hook longer than starting Python does."""
    return lazy_re.compile(pattern, flags | re.VERBOSE)


def has_cue(text: str, cues: str) -> bool:
    """Whether a pattern is worth compiling and running. In a cue, `+` stands for a space."""
    return any(map(text.__contains__, _cues(cues)))


@cache
def _cues(cues: str) -> list[str]:
    return [cue.replace("+", " ") for cue in cues.split()]
