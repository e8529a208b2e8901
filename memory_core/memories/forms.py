"""Saves what a form sent, without losing what someone else has written since it opened."""

from collections.abc import Mapping, Sequence

from memory_core import validation
from memory_core.context import Context
from memory_core.errors import RelembraError
from memory_core.memories import history, write
from memory_core.memories.edit_conflicts import Clash, Fields, Merge, Seen, differences, merge
from memory_core.memories.save import Saved, require_writable
from memory_core.memories.write import Written
from memory_core.model import Draft, Memory
from memory_core.store.chat import directory
from memory_core.store.memory import memories
from memory_core.validation import Change


class ClashError(RelembraError):
    """The edit was not saved. `base` is the version that it began from, unless that is erased."""

    def __init__(self, base: Fields | None, current: Memory, merged: Merge) -> None:
        self.base, self.current, self.merged = base, current, merged
        super().__init__(f"Memory {current.id} was changed by someone else during this edit.")


class OverwriteError(RelembraError):
    """The draft was not saved, since `holder` has its key."""

    def __init__(self, holder: Memory, clashes: Sequence[Clash]) -> None:
        self.holder, self.clashes = holder, clashes
        super().__init__(f"Saving under that key would overwrite memory {holder.id}.")


def save(
    ctx: Context, memory_id: int, form: Mapping[str, str], *, seen: Seen, combine: bool
) -> Written:
    """Write what the form changed in the version `seen`, and leave the rest as it now is.

    Unless it may `combine` two people's changes to one field, those are refused like a clash.
    """
    return ctx.db.retry_conflicts(_save, ctx, memory_id, form, seen, combine=combine)


def save_new(ctx: Context, draft: Draft, *, over: tuple[int, ...]) -> Written:
    """Under a key that is in use, it is saved only `over` the id and version that were shown."""
    return ctx.db.retry_conflicts(_save_new, ctx, draft, over)


def _save(
    ctx: Context, memory_id: int, form: Mapping[str, str], seen: Seen, *, combine: bool
) -> Written:
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        current, is_stale = stored.memory, Seen.of(stored.memory) != seen
        base: Fields | None = Fields.of(current)
        if is_stale:
            history = memories.history(connection, ctx.workspace_id, memory_id)
            base = next((Fields.of(one) for one in history if Seen.of(one) == seen), None)
        theirs = Fields.of(current)
        merged = merge(base, theirs, (base or theirs).edited(form))
        change = validation.checked_change(merged.change)
        if merged.clashes or (merged.combined and not combine):
            raise ClashError(base, current, merged)
        if change != Change():
            return write.update(ctx, memory_id, merged.change)
        if is_stale:
            # Saving it unchanged would confirm words that the editor has not read.
            return write.written(ctx, Saved(stored, "matched"))
        # A form sent back as it was restates the memory, which is a member's word for it.
        return write.update(ctx, memory_id, Change(category=current.category))


def _save_new(ctx: Context, draft: Draft, over: tuple[int, ...]) -> Written:
    checked = write.checked(ctx, draft)
    require_writable(ctx, [checked])
    with ctx.write() as connection:
        ref = checked.channel
        channel_id = directory.ensure_channel(connection, ctx.workspace_id, ref).id if ref else 0
        if checked.key and (keyed := history.by_key(ctx, connection, channel_id, checked.key)):
            holder = ctx.find(connection, keyed.memory.id).memory
            clashes = differences(_spelt(holder), _spelt(checked))
            if clashes and over != (holder.id, holder.version):
                raise OverwriteError(holder, clashes)
        return write.save(ctx, draft)


def _spelt(source: Draft | Memory) -> dict[str, str]:
    """The fields that it sets, but for the key."""
    return {
        name: ", ".join(value) if name == "tags" else str(value)
        for name, value in validation.changeable(source).items()
        if value is not None and name != "key"
    }
