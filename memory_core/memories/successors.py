"""Keeps a replaced memory from staying hidden behind a successor that is gone."""

from collections.abc import Iterable

from memory_core.context import Context
from memory_core.memories import history, save
from memory_core.model import Stored
from memory_core.store.database import Connection
from memory_core.store.memory import replacements


def step_aside(
    ctx: Context, connection: Connection, leaving: Stored, earlier: dict[int, list[int]]
) -> None:
    """Give a memory's place to those that it replaced: in force, outdated, or behind its successor.

    `earlier` is `replacements.predecessors`, which this keeps true for the next of a batch.
    """
    heirs = _fetch(ctx, connection, earlier.pop(leaving.memory.id, ()))
    if not heirs:
        return
    # A purge's lines may follow another memory's `forget`, and must not be read as that one's.
    now = ctx.find_unchecked(connection, leaving.memory.id)
    action = replacements.UNCOVER if now and now.forgotten_at else "release"
    for heir in heirs:
        _point(ctx, connection, heir, _place_of(leaving, heir))
        ctx.log(connection, action, heir)
    if (following := history.successor(leaving.memory)) is not None:
        earlier.setdefault(following, []).extend(heir.memory.id for heir in heirs)
    save.embed_later(ctx, [heir.memory.id for heir in heirs])


def step_back(ctx: Context, connection: Connection, forgotten: Stored) -> None:
    """Before a memory is restored: those that took its place give way to it again."""
    for heir in _heirs(ctx, connection, forgotten):
        _point(ctx, connection, heir, forgotten.memory.id)
        ctx.log(connection, "replace", heir, other=forgotten.memory.id)


def _point(ctx: Context, connection: Connection, stored: Stored, successor: int | None) -> None:
    """Those that stand in for a forgotten memory go where it goes."""
    moving = [stored]
    for one in moving:
        if one.forgotten_at:
            moving += _heirs(ctx, connection, one)
    for one in moving:
        memory_id = one.memory.id
        place = memory_id if successor == stored.memory.id else successor
        save.touch(ctx, connection, memory_id, replaced_by=place)


def _heirs(ctx: Context, connection: Connection, forgotten: Stored) -> list[Stored]:
    """One that was edited, confirmed, replaced or reinstated meanwhile has gone its own way."""
    assert forgotten.forgotten_at is not None
    uncovered = replacements.uncovered_by(connection, ctx.workspace_id, forgotten.memory.id)
    return [
        heir
        for heir in _fetch(ctx, connection, uncovered)
        if heir.channel_id == forgotten.channel_id
        if heir.memory.replaced_by == _place_of(forgotten, heir)
        if forgotten.memory.confirmed or not heir.memory.confirmed
        if heir.memory.version == 1 or heir.memory.updated_at <= forgotten.forgotten_at
    ]


def _place_of(leaving: Stored, heir: Stored) -> int | None:
    return heir.memory.id if history.is_outdated(leaving.memory) else leaving.memory.replaced_by


def _fetch(ctx: Context, connection: Connection, ids: Iterable[int]) -> list[Stored]:
    return [stored for one in ids if (stored := ctx.find_unchecked(connection, one))]
