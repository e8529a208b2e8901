"""Keeps a decision record's memory in force, or out of it, as the record's status says."""

from collections.abc import Sequence

from memory_core import access
from memory_core.context import Context
from memory_core.memories import history, save
from memory_core.model import Stored
from memory_core.store.database import Connection
from memory_core.store.memory import replacements
from memory_core.store.transfer import imports
from memory_core.transfer.importers import decision_status
from memory_core.transfer.importers.decision_status import OUT_OF_FORCE, State
from memory_core.transfer.importers.rows import Entry


def is_held_back_here(stored: Stored) -> bool:
    """Whether someone here took it out of force, which no import undoes."""
    by_status = decision_status.tagged(stored.memory.tags) in OUT_OF_FORCE
    return bool(stored.forgotten_at or (stored.memory.replaced_by and not by_status))


def follow(
    ctx: Context, connection: Connection, stored: Stored, entry: Entry, before: State | None
) -> None:
    """Only a change of status acts, so what a member restored or confirmed stays so."""
    memory, after = stored.memory, entry.state
    if memory.proposed:
        return
    if after in OUT_OF_FORCE:
        # `link` then gives it the successor that the record names now.
        relink = entry.successor is not None and history.successor(memory) is not None
        if relink or (after != before and memory.replaced_by is None):
            save.touch(ctx, connection, memory.id, replaced_by=memory.id)
            ctx.log(connection, "outdate", stored)
    elif before in OUT_OF_FORCE and memory.replaced_by is not None:
        save.touch(ctx, connection, memory.id, replaced_by=None)
        ctx.log(connection, "reinstate", stored)
    if after != before and "proposed" in (before, after):
        confirmed = entry.past.confirmed and access.is_member(ctx.viewer)
        if confirmed != memory.confirmed:
            save.touch(ctx, connection, memory.id, confirmed=confirmed)


def link(ctx: Context, connection: Connection, pairs: Sequence[tuple[str, str]]) -> None:
    """Each pair has the identities of a superseded record and of its successor."""
    arrived = imports.find_arrivals(
        connection, ctx.workspace_id, [one for pair in pairs for one in pair]
    )
    earlier = replacements.predecessors(connection, ctx.workspace_id)
    following = {old: new for new, olds in earlier.items() for old in olds}
    for pair in pairs:
        ids = (arrived[one].memory_id if one in arrived else 0 for one in pair)
        old, new = (ctx.find_unchecked(connection, memory_id) for memory_id in ids)
        if not (old and new and _may_give_way(old, new)):
            continue
        last = new.memory.id
        while last in following:
            last = following[last]
        # Two records may each name the other.
        if last != old.memory.id:
            following[old.memory.id] = new.memory.id
            save.touch(ctx, connection, old.memory.id, replaced_by=new.memory.id)
            ctx.log(connection, "replace", old)


def _may_give_way(old: Stored, new: Stored) -> bool:
    is_waiting = history.is_outdated(old.memory) and not is_held_back_here(old)
    is_there = not (new.forgotten_at or new.memory.proposed)
    return is_waiting and is_there and old.channel_id == new.channel_id
