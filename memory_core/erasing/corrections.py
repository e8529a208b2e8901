"""Takes a person's corrections out of the history of someone else's memory."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, Self

from memory_core import drafts
from memory_core.search.terms import fold
from memory_core.store.editions import Edition
from memory_core.summaries.borrowing import Wording, telling_words

_FIELDS = ("key", "title", "category", "source_agent", "relevance_score")
_WORD = re.compile(r"\w+")
_BLANKS = re.compile(r"…(?:[ -]…)+")


class _Contribution:
    """The lines, fields and tags that some editors brought in, and the words new in them."""

    def __init__(self) -> None:
        self.parts: set[object] = set()
        self.words: set[str] = set()
        self.wording = Wording(())

    def add(self, edition: Edition, *, beyond: Self) -> None:
        values = [getattr(edition, name) for name in _FIELDS]
        parts = {*edition.content.splitlines(), *edition.tags, *values} - {"", None}
        new = parts - beyond.parts - self.parts
        self.parts |= new
        self.words |= {word for part in new for word in telling_words(str(part))} - beyond.words
        self.wording.add(map(str, new), beyond=beyond.wording)

    def is_in(self, part: object) -> bool:
        return part in self.parts or self.wording.is_in(str(part or ""))

    def blanked(self, line: str) -> str:
        """Another editor's line, less the words of these that it carries on."""
        if not self.is_in(line):
            return line
        marked = _WORD.sub(lambda word: "…" if fold(word[0]) in self.words else word[0], line)
        return _BLANKS.sub("…", marked)


def without(history: Sequence[Edition], editors: Collection[int]) -> list[Edition]:
    """The history as if `editors` had never corrected it.

    In later versions, a line or field of theirs goes back to what it was, and one that someone
    else has reworded has blanks for their words.
    The memory's version never goes down, lest an edit of the erased one be taken for current.
    """
    theirs, others, kept = _Contribution(), _Contribution(), [history[0]]
    others.add(history[0], beyond=theirs)
    for edition in history[1:]:
        if edition.editor_id in editors:
            theirs.add(edition, beyond=others)
        else:
            kept.append(_cleaned(edition, kept[-1], theirs) if theirs.parts else edition)
            others.add(kept[-1], beyond=theirs)
    last = history[-1]
    if kept[-1] == last:
        return kept
    earlier = kept[:-1] if kept[-1].version == last.version else kept
    return [*earlier, replace(kept[-1], version=last.version + 1)]


def _cleaned(edition: Edition, before: Edition, theirs: _Contribution) -> Edition:
    old, new = before.content.splitlines(), edition.content.splitlines()
    content = edition.content
    if any(map(theirs.is_in, new)):
        lines = []
        for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            own = [theirs.blanked(one) for one in new[new_start:new_end] if one not in theirs.parts]
            lines += own if len(own) == new_end - new_start else [*old[start:end], *own]
        content = "\n".join(lines).strip() or before.content
    values: dict[str, Any] = {
        name: getattr(before, name) for name in _FIELDS if theirs.is_in(getattr(edition, name))
    }
    if edition.title == drafts.title_from(edition.content):
        values["title"] = drafts.title_from(content)
    tags = [tag for tag in edition.tags if not theirs.is_in(tag)]
    return replace(edition, **values, content=content, tags=tags)
