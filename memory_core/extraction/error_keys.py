"""The keys by which a stored error is found: short hashes of its most telling pairs of words."""

from base64 import b32hexencode
from collections.abc import Sequence
from hashlib import blake2b
from itertools import cycle, islice, pairwise

from memory_core.extraction.error_blocks import Role
from memory_core.extraction.error_tokens import Kind
from memory_core.extraction.signatures import Signature, Word, cause_of, text_of, weight

# Opens every guard. Raise it whenever an error would be read otherwise: those that were stored
# under an earlier one are then read anew. It must sort after them, and after bare hexadecimal.
VERSION = "v05"
KEYS, KEY_LENGTH = 7, 4
# Where each key starts in a guard. The step is its length.
PLACES = range(len(VERSION), len(VERSION) + KEYS * KEY_LENGTH, KEY_LENGTH)
# The others are from its other lines, since someone may paste only those.
_OF_CAUSE = 4


def guard_of(error: Signature) -> str:
    """Its version and its keys, each at a fixed place. A recurrence has at least one of them."""
    _, cause = cause_of(error.words)
    stated = error.words[cause.start : cause.stop]
    others = [word for word in error.words if word.role != Role.ASIDE and word not in stated]
    keys = _most_telling(stated)[:_OF_CAUSE] + _most_telling(others)
    keys = keys if _has_wording(error) and keys else [_key(error.headline)]
    return VERSION + "".join(islice(cycle(keys), KEYS))


def keys_of(guard: str) -> list[str]:
    return [guard[start : start + KEY_LENGTH] for start in PLACES]


def keys_in(error: Signature) -> set[str]:
    """Every key that a stored occurrence of it may have."""
    stated = (error.words[n].text for n in cause_of(error.words)[0])
    return {*map(_key, (error.headline, *stated, *map(text_of, pairwise(error.words))))}


def _has_wording(error: Signature) -> bool:
    return any(word.kind >= Kind.WORD for word in error.words)


def _most_telling(words: Sequence[Word]) -> list[str]:
    """One or two words count singly too, since what stands between them may change."""
    parts: list[Sequence[Word]] = [*pairwise(words)]
    if sum(word.kind >= Kind.WORD for word in words) < 3:
        parts += [[word] for word in words if word.kind >= Kind.WORD]
    parts.sort(key=lambda part: (weight(part), len(text_of(part))), reverse=True)
    return [*dict.fromkeys(_key(text_of(part)) for part in parts)]


def _key(text: str) -> str:
    digest = blake2b(text.encode(), digest_size=KEY_LENGTH).digest()
    return b32hexencode(digest).decode().lower()[:KEY_LENGTH]
