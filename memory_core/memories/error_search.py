"""Search for the memories that hold an error, whether or not they say what fixed it."""

import re
from itertools import islice, product

from memory_core.context import Context
from memory_core.extraction.error_blocks import Role
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import pastes_in, readings
from memory_core.extraction.signatures import Signature, signature
from memory_core.hebbian.inputs import MAX_ERROR
from memory_core.memories import read
from memory_core.model import Filters, Stored

_EXAMINED, _SHOWN = 20, 3
# Fewer words than this are found in sentences that are about something else.
_QUOTED_WORDS = 3


def holding(ctx: Context, text: str) -> list[Stored]:
    """The few that are nearest in wording."""
    [pastes] = pastes_in([text])
    error = signature(pastes[0].whole if pastes else text)
    words = " ".join([error.headline, *_details(error)])
    near = read.search_words(ctx, words, Filters(), limit=_EXAMINED)
    held = (stored for stored in near if _holds(stored.memory.content[:MAX_ERROR], error))
    return list(islice(held, _SHOWN))


def differ(text: str, other: str) -> bool:
    """Whether each pastes an error, and they share none. A search model confuses look-alikes."""
    text, other = text[:MAX_ERROR], other[:MAX_ERROR]
    if not all(any(pastes_in([one])) for one in (text, other)):
        return False
    return not any(similarity(a, b) for a, b in product(readings(text), readings(other)))


def _holds(content: str, error: Signature) -> bool:
    words = error.headline.removesuffix("…").split()
    stands_alone = len(words) >= _QUOTED_WORDS and not (_details(error) or error.frames)
    quotation = r"(?<!\w)" + r"\s+".join(map(re.escape, words)) + r"(?!\w)"
    if stands_alone and re.search(quotation, content, re.IGNORECASE):
        return True
    return any(similarity(one, error) for one in readings(content))


def _details(error: Signature) -> list[str]:
    return [word.text for word in error.words if word.role == Role.DETAIL]
