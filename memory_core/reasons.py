"""Why a memory or a file ranked: as data, and its one wording in English.

The bot's English texts `reason.<kind>` are this wording, and other languages translate them.
"""

from collections.abc import Iterable
from typing import NamedTuple

# A kind, which is a key of `WORDING`, and its detail or "".
Reason = tuple[str, str]

WORDING = {
    # Of a search hit.
    "nearly": "{detail} (nearly)",
    "exact": "exact identifier",
    "author": "by the author named",
    "date": "from the time named",
    "outside": "from outside the time named",
    "reply": "replies to a close question",
    "cue": "opened after a similar search",
    # Of a suggested file.
    "words": "used for “{detail}”",
    "path": "its path has “{detail}”",
    "together": "used with {detail}",
    "via": "reached through {detail}",
    "name": "has a similar name",
    "folder": "in the same folder",
    "meaning": "close in meaning",
    "fix": "fixed this error before",
    "superhighway": "used all the time",
    "often": "used of late",
    "ignored": "suggested lately and not opened",
    # Of a predicted tool.
    "after": "has followed {detail}",
    "usual": "often used",
}
# The kinds whose detail is a file's name.
NAMING_A_FILE = frozenset({"together", "via"})


class HitReasons(NamedTuple):
    """`words` are those shared with the query, each with whether it was guessed from a typo."""

    words: tuple[tuple[str, bool], ...]
    similarity: float
    notes: tuple[str, ...]


def explain(reasons: Iterable[Reason]) -> str:
    """The `why` of a suggestion."""
    return "; ".join(WORDING[kind].format(detail=detail) for kind, detail in reasons)


def explain_hit(reasons: HitReasons) -> str:
    """The `why` of a search hit."""
    words = [explain([("nearly", word)]) if guessed else word for word, guessed in reasons.words]
    shared = [f"words: {', '.join(words)}"] if words else []
    notes = (WORDING[kind] for kind in reasons.notes)
    return "; ".join([*shared, f"similarity {reasons.similarity:.2f}", *notes])
