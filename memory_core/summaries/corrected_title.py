"""Keeps a summary's title from stating an outcome that someone has corrected."""

import re
from typing import get_args

from memory_core.model import Language
from memory_core.summaries.outline import conclusion, outline_of
from memory_core.summaries.title import unsettled
from memory_core.text.excerpts import plain

_ARROW = " → "
# Not one that the title cut short.
_WORD = re.compile(r"\w++(?!…)")


def title_after(title: str, content: str, corrected: str) -> str:
    """Only its subject, if the rest says how `content` ended, and that reads otherwise now."""
    subject, _, ending = title.partition(_ARROW)
    if not ending or (was := conclusion(content)) == conclusion(corrected):
        return title
    if any(title == unsettled(subject, language) for language in get_args(Language)):
        return title if outline_of(corrected).lacks_outcome else subject
    return subject if _words(ending) <= _words(f"{was} {plain(was)}".replace("…", "")) else title


def is_generated(title: str, generated: str) -> bool:
    return title in (generated, generated.partition(_ARROW)[0])


def _words(text: str) -> set[str]:
    return {*_WORD.findall(text.casefold())}
