"""Changes what a memory says and once said, in place, so that no earlier wording is left."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from memory_core.authorship import history
from memory_core.authorship.history import Attributed, History
from memory_core.context import Context
from memory_core.hebbian.learn import fixes, mentions
from memory_core.memories import insert, save
from memory_core.model import Stored
from memory_core.store.database import Connection
from memory_core.store.memory import index, memories, versions
from memory_core.store.queue import jobs


def rewrite(
    ctx: Context, connection: Connection, old: History, new: Sequence[Attributed], **values: object
) -> Stored:
    """Put `new` in the place of a memory's versions, and `values` in its other columns.

    The version goes up, lest an edit that was begun on the old words be taken for current.
    """
    memory, here = old.stored.memory, ctx.workspace_id
    past = {one.edition.version: one.edition for one in old.versions[:-1]}
    for one in new[:-1]:
        if past.pop(one.edition.version) != one.edition:
            versions.overwrite(connection, here, memory.id, one.edition)
    versions.drop(connection, here, memory.id, [*past, memory.version])
    now = replace(new[-1].edition, version=memory.version + 1)
    columns = asdict(now) | {"digest": insert.digest(now.content, now.question)} | values
    if now.key != memory.key:
        columns |= _rekeyed(ctx, connection, old.stored, now.key)
    save.touch(ctx, connection, memory.id, **columns)
    history.store(ctx, connection, memory.id, [*new[:-1], replace(new[-1], edition=now)])
    stored = memories.unchecked(connection, here, [memory.id])[memory.id]
    index.drop(connection, here, memory.id)
    insert.make_findable(ctx, connection, [stored])
    if stored.memory.origin == "captured":
        mentions.notice(ctx, connection, stored)
    elif stored.memory.origin != memory.origin:
        mentions.unlearn(ctx, connection, stored)
    if memory.question:
        fixes.follow_answer(ctx, connection, stored)
    return stored


def announce(ctx: Context, connection: Connection, rewritten: Sequence[int]) -> None:
    """Cancel the replies that show what these memories said, and give them vectors anew."""
    if rewritten:
        tokens = [jobs.memory_token(memory_id) for memory_id in rewritten]
        jobs.cancel_holding(connection, ctx.workspace_id, tokens, spare=ctx.job_id)
        save.embed_later(ctx, rewritten)


def _rekeyed(
    ctx: Context, connection: Connection, stored: Stored, key: str | None
) -> dict[str, str | None]:
    """The memory goes without a key that another has taken meanwhile."""
    if stored.forgotten_at or stored.memory.proposed:
        return {"key": key}
    if key and memories.by_key(connection, ctx.workspace_id, stored.channel_id, key):
        key = None
    return {"key": key, "live_key": key}
