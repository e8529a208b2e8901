"""Superseding: a newer memory replaces an older one, or a member marks one as outdated.

Either way it leaves search, listings and injected context, and still opens by id. Besides
`MemoryNotFoundError`, a front end has these refusals to word:

- `NotAllowedError("replace")`: a guest asked, or an agent would overrule a person.
- `PairError`, by its `reason`: `itself`, `channel`, `proposal`, and for a merge `differ`.
- `ReplacedError`: `memory_id` has given way to `successor` or, if that is None, is outdated.
  Editing or confirming a memory that has a successor raises it too.
"""

from contextlib import suppress

from memory_core import access
from memory_core.context import Context
from memory_core.errors import (
    DatabaseError,
    InvalidInputError,
    NotAllowedError,
    PairError,
    ReplacedError,
)
from memory_core.memories import history, read, save
from memory_core.memories.history import is_outdated
from memory_core.memories.save import Saved
from memory_core.model import Draft, Filters, Stored
from memory_core.statements.changes import likelihoods, wording
from memory_core.store.database import Connection

__all__ = [
    "changed_by",
    "is_outdated",
    "outdate",
    "pair",
    "reinstate",
    "replace",
    "save_over",
    "to_ask",
]

_SUGGESTED = 3
_CANDIDATES = 30
_QUERY = 600


def changed_by(ctx: Context, stored: Stored) -> list[Stored]:
    """The older memories that this one looks like a change to, likeliest first.

    It decides nothing. It searches, so it is not for use within a write.
    """
    new = stored.memory
    if new.proposed or new.replaced_by is not None:
        return []
    here = Filters(channel_ids=frozenset([stored.channel_id]))
    query = new.content.strip()[:_QUERY]
    matches = read.search(ctx, query, here, limit=_CANDIDATES, threshold=0).matches
    older = [
        old
        for old in read.load(ctx, [match.entry.id for match in matches])
        if (old.memory.created_at, old.memory.id) < (new.updated_at, new.id)
        if old.memory.id != new.id and not old.memory.proposed
    ]
    chances = likelihoods([wording(old.memory) for old in older], wording(new))
    judged = [(chance, old) for chance, old in zip(chances, older, strict=True) if chance]
    judged.sort(key=lambda one: (one[0], one[1].memory.updated_at), reverse=True)
    return [old for _, old in judged[:_SUGGESTED]]


def to_ask(ctx: Context, saved: Saved) -> list[Stored]:
    """What to ask about after a save. That has committed, so no failure here may hide it."""
    if saved.outcome == "created":
        with suppress(DatabaseError):
            return changed_by(ctx, saved.stored)
    return []


def save_over(ctx: Context, checked: Draft, old_id: int | None) -> Saved:
    """Save a draft and, if `old_id` is given, let it replace that memory: both, or neither."""
    with ctx.write() as connection:
        home = checked.channel if old_id is None else ctx.find(connection, old_id).memory.channel
        if home != checked.channel:
            where = f"is in {home}" if home else "has no channel"
            message = f"Memory {old_id} {where}, and the same must go for what replaces it."
            raise InvalidInputError("channel", "range", f"{message} Nothing was saved.")
        saved = save.save_all(ctx, [checked])[0]
        if old_id is None or old_id in (saved.memory.id, saved.memory.amends):
            return saved
        return Saved(replace(ctx, old_id, saved.memory.id), saved.outcome)


def replace(ctx: Context, old_id: int, new_id: int) -> Stored:
    """Let one memory give way to another, and return that one. A member's word confirms it."""
    with ctx.write() as connection:
        old, new = pair(ctx, connection, old_id, new_id)
        if old.memory.replaced_by == new_id:
            return new
        save.touch(ctx, connection, old_id, replaced_by=new_id)
        ctx.log(connection, "replace", old)
        return save.vouch(ctx, connection, new)


def outdate(ctx: Context, memory_id: int) -> Stored:
    """Take a member's word that a memory no longer holds. One that has a successor keeps it."""
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if not access.is_member(ctx.viewer):
            raise NotAllowedError("replace")
        if stored.memory.proposed:
            raise PairError("proposal", memory_id)
        if stored.memory.replaced_by is not None:
            return stored
        save.touch(ctx, connection, memory_id, replaced_by=memory_id)
        ctx.log(connection, "outdate", stored)
        return ctx.find(connection, memory_id)


def reinstate(ctx: Context, memory_id: int) -> Stored:
    """Put a replaced or outdated memory back in force. Its successor stays in force too."""
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if stored.memory.replaced_by is None:
            return stored
        successor = ctx.find(connection, stored.memory.replaced_by)
        if not all(save.may_overrule(ctx, connection, one) for one in (stored, successor)):
            raise NotAllowedError("replace")
        save.touch(ctx, connection, memory_id, replaced_by=None)
        ctx.log(connection, "reinstate", stored)
        save.embed_later(ctx, [memory_id])
        return ctx.find(connection, memory_id)


def pair(ctx: Context, connection: Connection, old_id: int, new_id: int) -> tuple[Stored, Stored]:
    """Return two memories of which the viewer may let the first give way to the second.

    Only a memory in force can be a successor, so no chain of them leads back to its start.
    """
    old, new = ctx.find(connection, old_id), ctx.find(connection, new_id)
    if not save.may_overrule(ctx, connection, old):
        raise NotAllowedError("replace")
    if old_id == new_id:
        raise PairError("itself", old_id)
    if old.channel_id != new.channel_id:
        raise PairError("channel", old_id, new_id)
    for one in (old.memory, new.memory):
        if one.proposed:
            raise PairError("proposal", one.id)
    if old.memory.replaced_by != new_id:
        if new.memory.replaced_by is not None:
            raise ReplacedError(new_id, history.successor(new.memory))
        if (taken := history.successor(old.memory)) is not None:
            raise ReplacedError(old_id, taken)
    return old, new
