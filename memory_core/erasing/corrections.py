"""Takes a person's corrections out of the history of someone else's memory."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

from memory_core import drafts
from memory_core.store.editions import Edition
from memory_core.summaries.borrowing import telling_words

_FIELDS = ("key", "title", "category", "source_agent", "relevance_score")


@dataclass(slots=True)
class _Contribution:
    """The words and lines that an editor brought in."""

    words: set[str] = field(default_factory=set)
    parts: set[object] = field(default_factory=set)

    def add(self, edition: Edition, *, beyond: "_Contribution") -> None:
        values = [getattr(edition, name) for name in _FIELDS]
        parts = {*edition.content.splitlines(), *edition.tags, *values} - {"", None}
        self.parts |= parts - beyond.parts
        self.words |= {w for part in parts for w in telling_words(str(part))} - beyond.words

    def is_in(self, part: object) -> bool:
        return part in self.parts or not self.words.isdisjoint(telling_words(str(part or "")))


def without(history: Sequence[Edition], editors: Collection[int]) -> list[Edition]:
    """The history as if `editors` had never touched it; empty if they began it.

    In later versions, a line or field with a word that they brought in goes back to what it was.
    The memory's version never goes down, lest an edit of the erased one be taken for current.
    """
    if history[0].editor_id in editors:
        return []
    theirs, others, kept = _Contribution(), _Contribution(), list[Edition]()
    for edition in history:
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
            own = [line for line in new[new_start:new_end] if not theirs.is_in(line)]
            lines += own if len(own) == new_end - new_start else [*old[start:end], *own]
        content = "\n".join(lines).strip() or before.content
    values: dict[str, Any] = {
        name: getattr(before, name) for name in _FIELDS if theirs.is_in(getattr(edition, name))
    }
    if edition.title == drafts.title_from(edition.content):
        values["title"] = drafts.title_from(content)
    tags = [tag for tag in edition.tags if not theirs.is_in(tag)]
    return replace(edition, **values, content=content, tags=tags)
