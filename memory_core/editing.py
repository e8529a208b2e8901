"""An edit that was begun on a version that someone else may have changed since."""

from dataclasses import dataclass, fields, replace
from difflib import SequenceMatcher
from typing import Any, Self

from memory_core import drafts, saving
from memory_core.context import Context
from memory_core.drafts import Change
from memory_core.errors import RelembraError
from memory_core.model import Memory, Version
from memory_core.saving import Saved
from memory_core.store import memories

# Comparing is quadratic, so longer texts are not woven.
_MOST_LINES = 2000


@dataclass(frozen=True, slots=True)
class Fields:
    """What a form holds. A browser turns every line end into one kind, and tags into one line."""

    content: str
    title: str
    category: str
    tags: str

    @classmethod
    def of(cls, source: Memory | Version) -> Self:
        content = source.content.replace("\r\n", "\n").replace("\r", "\n")
        return cls(content, source.title, source.category, ", ".join(source.tags))


class ClashError(RelembraError):
    """Both changed the same field. `offered` is the viewer's edit, on top of `current`.

    It is `woven` if its text has the lines of both.
    """

    def __init__(self, base: Fields, current: Memory, offered: Fields, *, woven: bool) -> None:
        self.base, self.current, self.offered, self.woven = base, current, offered, woven
        super().__init__(f"Memory {current.id} was changed by someone else during this edit.")


def save(ctx: Context, memory_id: int, edited: Fields, *, seen: int) -> Saved:
    """Write the fields that differ from version `seen`, and leave the others as they now are."""
    with ctx.write() as connection:
        current = ctx.find(connection, memory_id).memory
        base = now = Fields.of(current)
        if seen != current.version:
            history = memories.history(connection, ctx.workspace_id, memory_id)
            # If that version has been erased, nothing can be taken for unchanged.
            base = next((Fields.of(v) for v in history if v.version == seen), Fields(*[""] * 4))
        mine, theirs = _changes(base, edited), _changes(base, now)
        if any(name in theirs and theirs[name] != value for name, value in mine.items()):
            both = "content" in mine.keys() & theirs
            text = _woven(base.content, edited.content, now.content) if both else None
            offered = replace(now, **(mine | ({"content": text} if text else {})))
            raise ClashError(base, current, offered, woven=bool(text))
        return saving.update(ctx, memory_id, _change(mine, edited))


def tags(typed: str) -> list[str]:
    return [tag for tag in map(str.strip, typed.split(",")) if tag]


def _changes(before: Fields, after: Fields) -> dict[str, Any]:
    pairs = ((f.name, getattr(before, f.name), getattr(after, f.name)) for f in fields(Fields))
    return {name: new for name, old, new in pairs if new != old}


def _change(mine: dict[str, Any], edited: Fields) -> Change:
    if "tags" in mine:
        mine["tags"] = tags(edited.tags)
    if "title" in mine and not edited.title.strip():
        mine["title"] = drafts.title_from(drafts.content(edited.content))
    return drafts.checked_change(Change(**mine))


def _woven(base: str, mine: str, theirs: str) -> str | None:
    """Both edits in one text; None if they touch the same lines."""
    lines, *sides = (text.split("\n") for text in (base, mine, theirs))
    if max(map(len, (lines, *sides))) > _MOST_LINES:
        return None
    edits = {
        (start, end, tuple(side[first:last]))
        for side in sides
        for kind, start, end, first, last in SequenceMatcher(None, lines, side).get_opcodes()
        if kind != "equal"
    }
    woven, at = list[str](), 0
    for start, end, new in sorted(edits):
        if start < at:
            return None
        woven += [*lines[at:start], *new]
        at = end
    return "\n".join([*woven, *lines[at:]])
