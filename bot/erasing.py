"""Erases, and has the summaries that were redone from their quotes refreshed from their threads."""

from bot import summing
from bot.desk import Desk
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.erasing import verbs
from memory_core.erasing.inventory import Counts
from memory_core.store import directory, jobs
from memory_core.store.jobs import NewJob
from memory_core.store.traces import Subject


def erase(ctx: Context, subject: Subject, *, anonymise: bool, desk: Desk | None = None) -> Counts:
    """`desk` is where it was asked, if in a chat."""
    with ctx.write() as connection:
        done = verbs.erase(ctx, subject, anonymise=anonymise)
        known = {one.id: one for one in directory.all_channels(connection, ctx.workspace_id)}
        for stored in done.redone:
            channel = known.get(stored.channel_id)
            if channel is None or channel.state != "live":
                continue
            if desk and (desk.ref(channel.external_id), desk.server) == (
                channel.ref,
                channel.server,
            ):
                summing.refresh_soon(desk, stored)
            else:
                job = _refresh(ctx, channel, stored.memory.id)
                jobs.enqueue(connection, ctx.workspace_id, job, again=True)
    return done.counts


def _refresh(ctx: Context, channel: Channel, memory_id: int) -> NewJob:
    """For whichever process serves that platform. To REST, the workspace is the server."""
    platform = channel.ref.partition(":")[0]
    return NewJob(
        cause=f"{platform}:refresh:{memory_id}",
        kind="refresh",
        route=platform,
        payload={"memory_id": memory_id, "server": channel.server or str(ctx.workspace_id)},
        channel_id=channel.id,
    )
