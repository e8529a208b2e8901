"""The one way in for a save or a correction: Python, REST, MCP, chat, console and command line.

Each verb validates, applies the author rule, and retries if it loses a conflict.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from memory_core import access, memo, validation
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.errors import DatabaseError, InvalidInputError
from memory_core.memories import insert, read, supersede, vectors
from memory_core.memories import save as memory_save
from memory_core.memories.save import Saved
from memory_core.model import Draft, Memory, Stored
from memory_core.store.chat import directory
from memory_core.validation import Change

_Signed = TypeVar("_Signed", Draft, Change)

# Between batches, other writers get their turn.
_BATCH = 500


@dataclass(frozen=True, slots=True)
class Written(Saved):
    # The channel whose readers alone see it; None if the whole team does.
    private_to: Channel | None
    # The memory whose place it took.
    replaced: int | None = None


def save(ctx: Context, draft: Draft, replaces: int | None = None) -> Written:
    """Save a draft and, if it `replaces` a memory, let that one give way: both, or neither."""
    ready = checked(ctx, draft)
    old_id = None if replaces is None else validation.whole("replaces", replaces)
    with memo.scope():
        insert.analyse(ctx, ready)
        return _commit(ctx, lambda: _save(ctx, ready, old_id))


def save_many(ctx: Context, drafts: Iterable[Draft]) -> list[Memory]:
    """Save drafts in order. If one of them is not valid, none is saved."""
    ready = [checked(ctx, draft) for draft in drafts]
    memory_save.require_writable(ctx, ready)
    stored = [
        saved.memory
        for start in range(0, len(ready), _BATCH)
        for saved in _save_batch(ctx, ready[start : start + _BATCH])
    ]
    vectors.warm(ctx, len(stored))
    return stored


def update(ctx: Context, memory_id: int, change: Change, if_version: int | None = None) -> Written:
    """`if_version` is the one that the editor read, so that an edit made meanwhile is not lost."""
    number = validation.whole("id", memory_id)
    seen = None if if_version is None else validation.whole("if_version", if_version)
    ready = _signed(ctx, validation.checked_change(change))
    if ready == Change():
        raise InvalidInputError("content", "empty", "Give the new text, or a field to change.")
    with memo.scope():
        if len(ready.content or "") > memo.LONG_TEXT:
            memory_save.analyse_change(ctx, read.peek(ctx, number).memory, ready)
        return _commit(ctx, lambda: written(ctx, memory_save.update(ctx, number, ready, seen=seen)))


def revert(
    ctx: Context, memory_id: int, version: int, *, seen: supersede.Shown | None = None
) -> Written:
    """Make an earlier version the newest; with `seen`, only if nothing has changed since."""
    number, earlier = validation.whole("id", memory_id), validation.whole("version", version)

    def work() -> Written:
        if seen:
            seen.require(read.peek(ctx, number))
        return written(ctx, memory_save.revert(ctx, number, earlier))

    return _commit(ctx, work)


def may_replace(ctx: Context, new: Written) -> list[Stored]:
    """The older memories to ask about. The save has committed, so no failure here may hide it."""
    if new.outcome == "created" and new.replaced is None:
        with suppress(DatabaseError):
            return supersede.changed_by(ctx, new.stored)
    return []


def checked(ctx: Context, draft: Draft) -> Draft:
    """The draft as `save` would store it."""
    return _signed(ctx, validation.checked(draft))


def written(ctx: Context, saved: Saved, replaced: int | None = None) -> Written:
    return Written(saved.stored, saved.outcome, private_to(ctx, saved.stored), replaced)


def private_to(ctx: Context, stored: Stored) -> Channel | None:
    if not stored.channel_id:
        return None
    with ctx.read() as connection:
        channel = directory.channel_by_id(connection, stored.channel_id)
    return channel if channel and channel.audience else None


def _signed(ctx: Context, given: _Signed) -> _Signed:
    return given if access.may_sign_for_others(ctx.viewer) else replace(given, source_agent=None)


def _commit(ctx: Context, work: Callable[[], Written]) -> Written:
    def attempt() -> Written:
        with ctx.write():
            return work()

    return ctx.db.retry_conflicts(attempt)


def _save_batch(ctx: Context, ready: list[Draft]) -> list[Saved]:
    with memo.scope():
        for draft in ready:
            insert.analyse(ctx, draft)
        return ctx.db.retry_conflicts(memory_save.save_all, ctx, ready)


def _save(ctx: Context, draft: Draft, old_id: int | None) -> Written:
    home = draft.channel if old_id is None else read.peek(ctx, old_id).memory.channel
    if home != draft.channel:
        where = f"is in {home}" if home else "has no channel"
        message = f"Memory {old_id} {where}, and the same must go for what replaces it."
        raise InvalidInputError("channel", "range", f"{message} Nothing was saved.")
    (saved,) = memory_save.save_all(ctx, [draft])
    if old_id is None or old_id in (saved.memory.id, saved.memory.amends):
        return written(ctx, saved)
    successor = supersede.replace(ctx, old_id, saved.memory.id)
    return written(ctx, Saved(successor, saved.outcome), old_id)
