"""Keeps a summary's title from stating an outcome that someone has corrected."""

import re

from memory_core.summaries.outline import conclusion
from memory_core.text.excerpts import plain

_ARROW = " → "
# Not one that the title cut short.
_WORD = re.compile(r"\w++(?!…)")


def title_after(title: str, content: str, corrected: str) -> str:
    """Only its subject, if the rest quotes an outcome of `content` that reads otherwise now."""
    subject, _, ending = title.partition(_ARROW)
    if not ending or (was := conclusion(content)) == conclusion(corrected):
        return title
    return subject if _words(ending) <= _words(f"{was} {plain(was)}".replace("…", "")) else title


def is_generated(title: str, generated: str) -> bool:
    return title in (generated, generated.partition(_ARROW)[0])


def _words(text: str) -> set[str]:
    return {*_WORD.findall(text.casefold())}
