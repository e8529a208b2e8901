"""Posts each channel's scheduled recap."""

from dataclasses import replace
from datetime import UTC, datetime

from bot import calls, channels
from bot.bot import Bot
from bot.events import Place
from bot.installation import Installation
from bot.queue import outbox
from bot.render import recaps
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.model import Filters, Viewer
from memory_core.recaps import scheduled
from memory_core.recaps.scan import Query
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job


def queue_due(bot: Bot, ctx: Context, now: datetime | None = None) -> None:
    """Every server may call it at any time: a channel gets one job for each of its times."""
    for channel, at in scheduled.due(ctx, now or datetime.now(UTC)):
        is_ours = channel.ref == f"{bot.platform.name}:{channel.external_id}"
        installation = bot.installation(channel.server) if is_ours else None
        if installation is None or installation.ctx.workspace_id != ctx.workspace_id:
            continue
        cause = f"{channel.id}:{at.isoformat()}"
        with ctx.read() as connection:
            if jobs.payload_of(connection, ctx.workspace_id, installation.cause("digest", cause)):
                continue
        payload = {"channel": channel.external_id, "at": at.isoformat()}
        installation.enqueue("digest", cause, payload, channel_id=channel.id, again=True)


def post(installation: Installation, job: Job) -> None:
    ctx, channel = installation.ctx, installation.known_channel(job.payload["channel"])
    # The server that queued it may have a clock that is ahead of ours.
    now = max(datetime.now(UTC), datetime.fromisoformat(job.payload["at"]))
    with ctx.read() as connection:
        owed = scheduled.owed(ctx, connection, channel.id, now) if channel else None
    if channel is None or owed is None:
        return
    place = Place(installation.server, channel.external_id)
    reply = _recap(installation, channel, place, owed) if owed.since < owed.before else None
    with ctx.write() as connection:
        if scheduled.claim(ctx, connection, channel.id, owed, now) and reply and reply.cards:
            cause = f"digest:{channel.id}:{owed.before.isoformat()}"
            outbox.post(installation, cause, reply, Target(place, silent=True))


def _recap(
    installation: Installation, channel: Channel, place: Place, owed: scheduled.Owed
) -> Reply | None:
    info = installation.platform.channel(place.server, place.channel)
    if not (info and info.listening and installation.platform.can_prompt(place)):
        return None
    channels.sync_at_once(installation, also=place.channel)
    audience = calls.audience_of(installation, place, installation.ctx.settings(channel.id))
    reader = Viewer("relembra:bot", "agent", audience.channels, audience=audience)
    within = None if owed.everywhere else frozenset([channel.id])
    period = Filters(channel_ids=within, since=owed.since, before=owed.before)
    query = Query(filters=period, with_late=True)
    say = installation.channel_translator(channel.id)
    reply = recaps.digest(installation.ctx.seen_by(reader), say, recaps.Wanted(query))
    return replace(reply, note=f"{reply.note} {say('digest.schedule.posted')}".strip())
