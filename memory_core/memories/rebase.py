"""Lays a proposal over a memory that may have changed since it was made."""

import re
from dataclasses import replace
from typing import NamedTuple

from memory_core.context import Context
from memory_core.memories import edit_conflicts
from memory_core.memories.edit_conflicts import Fields
from memory_core.model import Memory
from memory_core.store.database import Connection
from memory_core.store.memory import versions
from memory_core.text import line_merge
from memory_core.validation import Change

_WORD = re.compile(r"\s*+\S+")
# Stands for a line break while each word is a line.
_BREAK = "\ufdd0"


class Rebased(NamedTuple):
    """What a proposal changes, and no more. It `clashes` if that would undo a later edit."""

    change: Change
    clashes: bool


def rebase(ctx: Context, connection: Connection, proposal: Memory, target: Memory) -> Rebased:
    every = versions.of(connection, ctx.workspace_id, [target.id])[target.id]
    then = [one for one in every if one.updated_at <= proposal.created_at]
    theirs, mine = Fields.of(target), Fields.of(proposal)
    if not then:
        return Rebased(edit_conflicts.merge(None, theirs, mine).change, theirs != mine)
    old = then[-1]
    as_it_was = replace(target, content=old.content, title=old.title, category=old.category)
    base = replace(Fields.of(as_it_was), tags=tuple(old.tags), question=old.question or "")
    merged = edit_conflicts.merge(base, theirs, mine)
    change, clashing = merged.change, {clash.field for clash in merged.clashes}
    if clashing == {"content"}:
        by_word = ("\n".join(_words(one.content)) for one in (base, theirs, mine))
        text, clashes = line_merge.merge(*by_word)
        if not clashes:
            change = replace(change, content=text.replace("\n", "").replace(_BREAK, "\n"))
            clashing = set()
    # A new memory's key only led here.
    for name in ("relevance_score", *["key"] * bool(proposal.amends)):
        was, their, my = (getattr(one, name) for one in (old, target, proposal))
        if my not in (was, their):
            change = replace(change, **{name: my})
            clashing |= {name} if their != was else set()
    return Rebased(change, bool(clashing))


def _words(text: str) -> list[str]:
    return [word.replace("\n", _BREAK) for word in _WORD.findall(text.rstrip())]
