"""Counts and lists what is kept of a subject, as far as the viewer can read it."""

from collections import Counter
from dataclasses import astuple, dataclass, replace
from typing import Literal

from memory_core import access
from memory_core.context import Context
from memory_core.model import Stored
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.privacy import find
from memory_core.store.privacy.find import Holding, Said, Subject

Loose = Literal["messages", "questions", "fixes"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    # Saved, captured, imported or proposed; forgotten and replaced ones too.
    memories: int = 0
    # Those that quote them or drew on them, or that they asked for or corrected.
    summaries: int = 0
    # Other people's memories that they corrected.
    corrections: int = 0
    copies: int = 0
    # Those whose text is kept in a transcript.
    messages: int = 0
    questions: int = 0
    fixes: int = 0

    @property
    def total(self) -> int:
        return sum(astuple(self))


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Holding | Loose
    kept: Stored | Said


def count(ctx: Context, subject: Subject) -> Counts:
    with ctx.read() as connection:
        held, loose = _find(ctx, connection, subject)
    return Counts(**Counter[str]([*held.values(), *(entry.kind for entry in loose)]))


def page(ctx: Context, subject: Subject, *, offset: int, limit: int) -> list[Entry]:
    """Memories, then the rest, each newest first."""
    with ctx.read() as connection:
        held, loose = _find(ctx, connection, subject)
        ids = sorted(held, reverse=True)[offset : offset + limit]
        found = memories.unchecked(connection, ctx.workspace_id, ids)
    entries = [Entry(held[memory_id], found[memory_id]) for memory_id in ids]
    return entries + loose[max(offset - len(held), 0) :][: limit - len(entries)]


def _find(
    ctx: Context, connection: Connection, subject: Subject
) -> tuple[dict[int, Holding], list[Entry]]:
    scope = replace(ctx.scope(connection), reviewing=access.is_member(ctx.viewer))
    held = find.holding(connection, subject, scope)
    if not access.is_admin(ctx.viewer):
        for memory_id in find.forgotten_of_others(connection, subject):
            held.pop(memory_id, None)
    lines = [
        Said(line.message["text"], line.sent_at)
        for line in find.transcript(connection, subject)
        if scope.admits(line.channel_id) and subject.includes(line.author)
    ]
    loose: dict[Loose, list[Said]] = {
        "questions": find.questions(connection, subject, scope),
        "fixes": find.reported_fixes(connection, subject, scope),
        "messages": lines,
    }
    return held, [
        Entry(kind, said)
        for kind, some in loose.items()
        for said in sorted(some, key=lambda one: one.at, reverse=True)
    ]
