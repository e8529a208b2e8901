"""Superseding: a newer memory replaces an older one, or a member marks one as outdated.

Either way it leaves search, listings and injected context, and still opens by id. Besides
`MemoryNotFoundError`, a front end has these refusals to word:

- `NotAllowedError("replace")`: a guest asked, or an agent would overrule a person.
- `PairError`, by its `reason`: `itself`, `channel`, `proposal`, and for a merge `differ`.
- `ReplacedError`: `memory_id` has given way to `successor` or, if that is None, is outdated.
  Editing or confirming a memory that has a successor raises it too.
- `ChangedError`: a button was pressed for a memory that is no longer as it was shown.
"""

from dataclasses import dataclass

from memory_core import access
from memory_core.context import Context, retried
from memory_core.errors import NotAllowedError, PairError, RelembraError, ReplacedError
from memory_core.memories import history, read, save
from memory_core.model import Filters, Stored
from memory_core.statements.changes import likelihoods, wording
from memory_core.store.database import Connection

_SUGGESTED = 3
_CANDIDATES = 30
_QUERY = 600


class ChangedError(RelembraError):
    """Nothing was done, since `stored` has changed since the viewer saw it."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        super().__init__(f"Memory {stored.memory.id} has changed since you saw it. Read it again.")


@dataclass(frozen=True, slots=True)
class Shown:
    """A memory as it stood beside a button. With no `version`, any will do."""

    version: int | None = None
    replaced_by: int | None = None

    def require(self, stored: Stored) -> None:
        memory = stored.memory
        if memory.replaced_by != self.replaced_by or self.version not in (None, memory.version):
            raise ChangedError(stored)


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


def is_replaceable(ctx: Context, stored: Stored) -> bool:
    """Say whether the viewer may let this memory give way to another."""
    with ctx.read() as connection:
        return save.may_overrule(ctx, connection, stored)


def replace(ctx: Context, old_id: int, new_id: int) -> Stored:
    """Let one memory give way to another, and return that one. A member's word confirms it."""
    with ctx.write() as connection:
        old, new = pair(ctx, connection, old_id, new_id)
        if old.memory.replaced_by == new_id:
            return new
        save.touch(ctx, connection, old_id, replaced_by=new_id)
        ctx.log(connection, "replace", old, other=new_id)
        return save.vouch(ctx, connection, new)


def replace_as_shown(ctx: Context, old_id: int, new_id: int, version: int) -> Stored:
    """Only while both are in force, and the older is at the `version` that was shown."""

    def attempt() -> Stored:
        with ctx.write() as connection:
            old, new = ctx.find(connection, old_id), ctx.find(connection, new_id)
            for stored, seen in ((old, Shown()), (new, Shown()), (old, Shown(version))):
                seen.require(stored)
            return replace(ctx, old_id, new_id)

    return ctx.db.retry_conflicts(attempt)


@retried
def keep_both(ctx: Context, new_id: int) -> None:
    """Note that a memory replaces none, so that the bot asks less. Only a member's word counts."""
    with ctx.write() as connection:
        stored = ctx.find(connection, new_id)
        if access.is_member(ctx.viewer):
            ctx.log(connection, "keep", stored)


def outdate(ctx: Context, memory_id: int, *, seen: Shown | None = None) -> Stored:
    """Take a member's word that a memory no longer holds. One that has a successor keeps it."""
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if seen:
            seen.require(stored)
        if not access.is_member(ctx.viewer):
            raise NotAllowedError("replace")
        if stored.memory.proposed:
            raise PairError("proposal", memory_id)
        if stored.memory.replaced_by is not None:
            return stored
        save.touch(ctx, connection, memory_id, replaced_by=memory_id)
        ctx.log(connection, "outdate", stored)
        return ctx.find(connection, memory_id)


def reinstate(ctx: Context, memory_id: int, *, seen: Shown | None = None) -> Stored:
    """Put a replaced or outdated memory back in force. Its successor stays in force too."""
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if seen:
            seen.require(stored)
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
