"""When words are taken back, the bot refreshes summaries and tells whoever shared the words."""

from collections.abc import Iterable

from bot.events import Place
from bot.installation import Desk
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.authorship.retract import Retracted
from memory_core.context import Context
from memory_core.model import Stored
from memory_core.store.chat import directory
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import NewJob


def follow_up(desk: Desk, channel: Channel, done: Retracted, *, edited: bool) -> None:
    """After a message was edited or deleted. The notice holds none of anyone's words."""
    refresh(desk.ctx, done.summaries, desk)
    say, target = desk.channel_voice(channel.id), Target(Place(desk.server, channel.external_id))
    for copy in done.copies:
        memory = copy.memory
        with desk.ctx.read() as connection:
            sharer = directory.name_of(connection, copy.actor_id)
        cause = say("words.edited" if edited else "words.deleted", name=sharer, copy=memory.id)
        effect = say("words.copy_changed" if memory.id in done.left else "words.copy_gone")
        if not copy.forgotten_at and channel.state == "live":
            reply = Reply(f"{cause} {effect}")
            outbox.post(desk, f"retracted:{memory.id}:{memory.version}", reply, target)


def refresh(ctx: Context, summaries: Iterable[Stored], desk: Desk | None = None) -> None:
    """Have summaries made anew from their threads. `desk` is where it was asked, if in a chat."""
    with ctx.write() as connection:
        for stored in summaries:
            channel = directory.channel_by_id(connection, stored.channel_id)
            if channel is None or channel.state != "live":
                continue
            job = _job(ctx, channel, stored.memory.id)
            if desk and (job.route, channel.server) == (desk.platform.name, desk.server):
                job = desk.job(job.kind, str(stored.memory.id), job.payload, channel_id=channel.id)
                ctx.db.after_commit(desk.wake)
            jobs.enqueue(connection, ctx.workspace_id, job, again=True)


def _job(ctx: Context, channel: Channel, memory_id: int) -> NewJob:
    """For whichever process serves that platform. To REST, the workspace is the server."""
    platform = channel.ref.partition(":")[0]
    return NewJob(
        cause=f"{platform}:refresh:{memory_id}",
        kind="refresh",
        route=platform,
        payload={"memory_id": memory_id, "server": channel.server or str(ctx.workspace_id)},
        channel_id=channel.id,
    )
