"""A memory's history: its versions, what it replaced, and what replaced it."""

from dataclasses import replace

from memory_core.context import Context
from memory_core.model import Memory, Stored, Version
from memory_core.store.database import Connection
from memory_core.store.memory import memories, replacements


def is_outdated(memory: Memory) -> bool:
    """Say whether it no longer holds, with no successor named."""
    return memory.replaced_by == memory.id


def successor(memory: Memory) -> int | None:
    return None if is_outdated(memory) else memory.replaced_by


def by_key(ctx: Context, connection: Connection, channel_id: int, key: str) -> Stored | None:
    """The memory with this key or, if that was replaced, the last of its successors."""
    stored = memories.by_key(connection, ctx.workspace_id, channel_id, key)
    return newest(ctx, connection, stored) if stored else None


def newest(ctx: Context, connection: Connection, stored: Stored) -> Stored:
    """Follow a memory's successors to the last, which is in force or outdated."""
    while (following := successor(stored.memory)) is not None:
        stored = ctx.find(connection, following)
    return stored


def last_successor(ctx: Context, stored: Stored) -> Stored:
    with ctx.read() as connection:
        return newest(ctx, connection, stored)


def replaced(ctx: Context, memory_id: int) -> list[int]:
    """The memories that gave way to this one directly."""
    with ctx.read() as connection:
        ctx.find(connection, memory_id, forgotten=True)
        ids = replacements.predecessors(connection, ctx.workspace_id).get(memory_id, [])
        return [n for n in ids if _is_kept(ctx, connection, n)]


def history(ctx: Context, memory_id: int) -> list[Version]:
    """The versions of the memories that this one replaced, then its own; oldest first.

    An inherited version has the `memory_id` that it belongs to, and `version` 0: it is none of
    this memory's, so `revert` does not take it. The last is `replaced` too, unless it is in force.
    """
    with ctx.read() as connection:
        ctx.find(connection, memory_id)
        earlier = replacements.predecessors(connection, ctx.workspace_id)
        line = [memory_id]
        for one in line:
            line += reversed(earlier.get(one, ()))
        inherited = [
            replace(version, version=0, replaced=True)
            for one in line[:0:-1]
            if _is_kept(ctx, connection, one)
            for version in memories.history(connection, ctx.workspace_id, one)
        ]
        own = memories.history(connection, ctx.workspace_id, memory_id)
    return [*inherited, *own]


def _is_kept(ctx: Context, connection: Connection, memory_id: int) -> bool:
    """Who sees a memory sees those that it replaced: they share a channel, and are no proposals."""
    stored = ctx.find_unchecked(connection, memory_id)
    return stored is not None and stored.forgotten_at is None
