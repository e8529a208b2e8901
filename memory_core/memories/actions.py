"""What the buttons beside one memory do, if it is still as it was shown."""

from typing import Literal

from memory_core.context import Context, retried
from memory_core.errors import MemoryNotFoundError
from memory_core.memories import forget, review, supersede, write
from memory_core.model import Stored

Action = Literal["confirm", "forget", "restore", "revert"]


def find(ctx: Context, memory_id: int) -> Stored:
    """A forgotten one too, if the viewer may restore it."""
    with ctx.read() as connection:
        stored = ctx.find(connection, memory_id, forgotten=True)
    if stored.forgotten_at and not forget.may_forget(ctx, stored):
        raise MemoryNotFoundError(memory_id)
    return stored


def stamp(stored: Stored) -> str:
    """It changes whenever the memory is edited, replaced, forgotten or restored."""
    return f"{stored.memory.version}:{stored.memory.replaced_by or 0}:{bool(stored.forgotten_at):d}"


@retried
def apply(ctx: Context, action: Action, memory_id: int, *, seen: str, version: int) -> int | None:
    """Return the memory's id, or the proposal's that a revert to `version` became.

    None, with nothing done, if a `seen` stamp is given and no longer holds.
    """
    with ctx.write():
        if seen and seen != stamp(find(ctx, memory_id)):
            return None
        match action:
            case "confirm":
                review.vouch(ctx, memory_id)
            case "forget":
                forget.forget(ctx, memory_id)
            case "restore":
                restore(ctx, memory_id)
            case "revert":
                return write.revert(ctx, memory_id, version).memory.id
    return memory_id


@retried
def restore(ctx: Context, memory_id: int) -> Stored:
    """Undo a `forget`; of a memory that is not forgotten, a `replace`, `merge` or `outdate`."""
    with ctx.read() as connection:
        stored = ctx.find(connection, memory_id, forgotten=True)
    gave_way = stored.memory.replaced_by is not None and not stored.forgotten_at
    return supersede.reinstate(ctx, memory_id) if gave_way else forget.restore(ctx, memory_id)
