"""Opt-out: a person's choice that nothing they say be kept, unless they save it themselves."""

from datetime import UTC, datetime

from memory_core import identities
from memory_core.admin import retraction_log
from memory_core.context import Context
from memory_core.store.admin import restrictions, settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection


def is_out(ctx: Context) -> bool:
    """Whether the viewer has opted out, or is the agent of someone who has."""
    if ctx.viewer is None:
        return False
    person = identities.holder(ctx.viewer.identity)
    with ctx.read() as connection:
        actor_id = directory.find_actor(connection, ctx.workspace_id, person)
        return actor_id is not None and restrictions.opted_out(connection, actor_id)


def opt_out(ctx: Context) -> bool:
    """False if the viewer had already."""
    with ctx.write() as connection:
        if is_out(ctx):
            return False
        actor_id = _actor(ctx, connection)
        restrictions.impose(connection, actor_id, "opted_out")
        settings.log(connection, ctx.workspace_id, actor_id, "opt_out", channel_id=0)
        retraction_log.record(
            ctx, connection, "opted_out", [directory.identity_of(connection, actor_id)]
        )
    return True


def opt_in(ctx: Context) -> bool:
    """False if the viewer was not out. What they said until now stays out."""
    with ctx.write() as connection:
        if not is_out(ctx):
            return False
        actor_id = _actor(ctx, connection)
        restrictions.lift(connection, actor_id, "opted_out")
        restrictions.mark_people(connection, [actor_id], datetime.now(UTC))
        settings.log(connection, ctx.workspace_id, actor_id, "opt_in", channel_id=0)
        retraction_log.record(
            ctx, connection, "opted_in", [directory.identity_of(connection, actor_id)]
        )
    return True


def _actor(ctx: Context, connection: Connection) -> int:
    """Without their name, which an erasure may just have removed."""
    assert ctx.viewer is not None
    return directory.ensure_actor(connection, ctx.workspace_id, ctx.viewer.identity)
