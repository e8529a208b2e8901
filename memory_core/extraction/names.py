"""What finding files and finding tools in a message have in common."""

from collections.abc import Iterable

MAX_NAMES = 25

# How far back on its line a name's context is read.
_CONTEXT = 200


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def first(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        found[name] = None
        if len(found) == MAX_NAMES:
            break
    return list(found)


def line_before(text: str, position: int) -> str:
    return text[max(0, position - _CONTEXT) : position].rpartition("\n")[2]
