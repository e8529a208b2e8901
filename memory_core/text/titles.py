"""The title of a memory that was given none."""

from memory_core.memo import memoised
from memory_core.model import Memory
from memory_core.text.excerpts import plain, shorten

_DEFAULT_TITLE = 80
_QUESTION = 150


@memoised
def title_from(text: str) -> str:
    lines = (plain(one) for one in text.lstrip()[:2000].splitlines())
    return shorten(next(filter(None, lines), text.strip()[:_DEFAULT_TITLE]), _DEFAULT_TITLE)


def headline(memory: Memory) -> str:
    """What to list it by. An answer that was given no title goes by its question."""
    if memory.question and is_title_from(memory.title, memory.content):
        return shorten(" ".join(memory.question.split()), _QUESTION)
    return memory.title


def is_title_from(title: str, text: str) -> bool:
    """Whether it was taken from the text. Stored titles differ in the markup that they keep."""
    ours = title_from(text)
    a, b = ("".join(filter(str.isalnum, one)) for one in (title, ours))
    is_cut = title.endswith("…") and ours.endswith("…")
    return title == ours or bool(a and (a == b or (is_cut and (a in b or b in a))))
