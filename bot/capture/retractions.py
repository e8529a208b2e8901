"""When words are taken back, the bot refreshes summaries and tells whoever shared the words."""

from collections.abc import Iterable
from functools import partial

from bot.events import Place
from bot.installation import Installation
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core import identities
from memory_core.access import Channel
from memory_core.authorship import messages
from memory_core.authorship.retract import Retracted
from memory_core.context import Context
from memory_core.memories import forget
from memory_core.model import Stored
from memory_core.store.chat import directory
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import NewJob


def follow_up(
    installation: Installation, channel: Channel, done: Retracted, *, edited: bool
) -> None:
    """After a message was edited or deleted. The notice holds none of anyone's words."""
    refresh(installation.ctx, done.summaries, installation)
    say, target = (
        installation.channel_translator(channel.id),
        Target(Place(installation.server, channel.external_id)),
    )
    for copy in done.copies:
        memory = copy.memory
        with installation.ctx.read() as connection:
            sharer = directory.name_of(connection, copy.actor_id)
        cause = say("words.edited" if edited else "words.deleted", name=sharer, copy=memory.id)
        effect = say("words.copy_changed" if memory.id in done.left else "words.copy_gone")
        if not copy.forgotten_at and channel.state == "live":
            reply = Reply(f"{cause} {effect}")
            outbox.post(installation, f"retracted:{memory.id}:{memory.version}", reply, target)


def purge_as_shown(ctx: Context, memory_id: int, version: int, installation: Installation) -> bool:
    """Purge a memory, and remake the summaries that drew on it. False if it has left `version`."""
    with ctx.write():
        if forget.require_own(ctx, memory_id).memory.version != version:
            return False
        refresh(ctx, messages.purge(ctx, memory_id).summaries, installation)
    return True


def refresh(
    ctx: Context, summaries: Iterable[Stored], installation: Installation | None = None
) -> None:
    """Have summaries remade from their threads. `installation` is the chat that asked, if any."""
    with ctx.write() as connection:
        for stored in summaries:
            channel = directory.channel_by_id(connection, stored.channel_id)
            if channel is None or channel.state != "live":
                continue
            job = _job(ctx, channel, stored.memory.id)
            if installation and (job.route, channel.server) == (
                installation.platform.name,
                installation.server,
            ):
                job = installation.job(
                    job.kind, str(stored.memory.id), job.payload, channel_id=channel.id
                )
                ctx.db.after_commit(partial(installation.wake, [job]))
            jobs.enqueue(connection, ctx.workspace_id, job, again=True)


def _job(ctx: Context, channel: Channel, memory_id: int) -> NewJob:
    """For whichever process serves that platform. To REST, the workspace is the server."""
    platform = identities.platform_of(channel.ref)
    return NewJob(
        cause=f"{platform}:refresh:{memory_id}",
        kind="refresh",
        route=platform,
        payload={"memory_id": memory_id, "server": channel.server or str(ctx.workspace_id)},
        channel_id=channel.id,
    )
