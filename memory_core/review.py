"""A member's word on a proposal or a raw capture."""

from dataclasses import replace
from datetime import UTC, datetime

from memory_core import access, drafts, forgetting, lineage, saving
from memory_core.access import Scope
from memory_core.context import Context
from memory_core.errors import MemoryNotFoundError, NotAllowedError, ReplacedError
from memory_core.store import memories
from memory_core.store.database import Connection
from memory_core.store.memories import Stored


def waiting(ctx: Context) -> list[int]:
    """The proposals that this viewer could review."""
    if not access.is_member(ctx.viewer):
        return []
    with ctx.read() as connection:
        return memories.proposals(connection, ctx.workspace_id, _scope(ctx, connection))


def inspect(ctx: Context, memory_id: int) -> Stored:
    with ctx.read() as connection:
        stored = memories.fetch(connection, ctx.workspace_id, _scope(ctx, connection), memory_id)
    if stored is None or stored.forgotten_at:
        raise MemoryNotFoundError(memory_id)
    return stored


def confirm(ctx: Context, memory_id: int) -> Stored:
    """Return the memory that now stands: for a proposed correction, the one it corrects."""
    with ctx.write() as connection:
        stored = inspect(ctx, memory_id)
        memory = stored.memory
        if not memory.proposed:
            if memory.replaced_by is not None:
                raise ReplacedError(memory_id, lineage.successor(memory))
            return saving.vouch(ctx, connection, stored)
        target = ctx.find(connection, memory.amends) if memory.amends else None
        if target is None and memory.key:
            target = lineage.by_key(ctx, connection, stored.channel_id, memory.key)
        if target is None:
            standing = {"proposed": False, "confirmed": True, "live_key": memory.key}
            saving.touch(ctx, connection, memory_id, **standing)
            ctx.log(connection, "confirm", stored)
            return ctx.find(connection, memory_id)
        change = replace(drafts.change_of(memory), source_agent=None)
        if not memory.amends:
            # Its key led here, perhaps by way of a replaced memory that still holds it.
            change = replace(change, key=None)
        corrected = saving.update(ctx, target.memory.id, change).stored
        forgetting.erase(ctx, connection, [memory_id])
        return corrected


def reject(ctx: Context, memory_id: int) -> None:
    """Forget a proposal. Its author can restore it for 30 days, like anything forgotten."""
    with ctx.write() as connection:
        stored = inspect(ctx, memory_id)
        if not stored.memory.proposed:
            raise MemoryNotFoundError(memory_id)
        saving.touch(ctx, connection, memory_id, forgotten_at=datetime.now(UTC))
        ctx.log(connection, "reject", stored)


def _scope(ctx: Context, connection: Connection) -> Scope:
    if not access.is_member(ctx.viewer):
        raise NotAllowedError("review")
    return replace(ctx.scope(connection), reviewing=True)
