"""The jobs for a channel that is joined, moved, deleted, or has changed who may read it."""

from datetime import UTC, datetime

from bot import channels, presence
from bot.answers import notice
from bot.events import AccessChanged, ChannelDeleted, ChannelMoved, Joined, Place
from bot.installation import Installation
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.queue.jobs import Job


def on_access_changed(installation: Installation, event: AccessChanged) -> None:
    with installation.ctx.read() as connection:
        known = event.user and directory.find_actor(
            connection, installation.ctx.workspace_id, installation.ref(event.user)
        )
    if event.user is None:
        channels.sync(installation)
    elif known:
        every = channels.of_server(installation)
        among = channels.to_ask_about(every)
        access = installation.platform.access(
            event.user, Place(installation.server, ""), among=among
        )
        channels.note_readable(installation, event.user, access, every)
        presence.note(installation.ctx, known, has_left=access.left)


def on_joined(installation: Installation, event: Joined) -> None:
    info = installation.platform.channel(installation.server, event.place.channel)
    with installation.ctx.write() as connection:
        channel = channels.record(installation, event.place.channel, info, None)
        # What was said while the bot was out of the channel is not for a catch-up to fetch.
        directory.update_channel(connection, channel.id, listening_since=datetime.now(UTC))
        if directory.cursor_of(connection, channel.id).greeted:
            return
        directory.update_channel(connection, channel.id, greeted=True)
        if installation.ctx.settings(channel.id).auto_capture_answers:
            notice.note_told(connection, channel)
        greeting = _greeting(installation, channel)
        outbox.post(
            installation, f"greeting:{channel.id}", greeting, Target(event.place), unasked=True
        )


def on_deleted(installation: Installation, event: ChannelDeleted) -> None:
    if channel := installation.known_channel(event.place.channel):
        with installation.ctx.write() as connection:
            directory.update_channel(connection, channel.id, state="closed")


def on_moved(installation: Installation, event: ChannelMoved) -> None:
    with installation.ctx.write() as connection:
        old, new = (
            installation.known_channel(event.place.channel),
            installation.known_channel(event.new_id),
        )
        if old and new:
            # Events under the new id came first; what they left keeps its last known readers.
            directory.update_channel(
                connection, new.id, external_id=f"{event.new_id}~{new.id}", state="closed"
            )
        if old:
            directory.update_channel(connection, old.id, external_id=event.new_id)
            if installation.ctx.settings().admin_channel == old.ref:
                ref = installation.ref(event.new_id)
                settings.set_setting(
                    connection, installation.ctx.workspace_id, 0, "admin_channel", ref
                )


def check(installation: Installation, job: Job) -> None:
    """One that the platform has never known, such as a deleted one, stays as it was imported."""
    channel_id = job.payload["channel"]
    info = installation.platform.channel(installation.server, channel_id)
    with installation.ctx.write() as connection:
        known = installation.known_channel(channel_id)
        if known and known.state in channels.FROM_EXPORT:
            channels.record(installation, channel_id, info, known)
            if info and info.public and not info.listening:
                directory.update_channel(connection, known.id, state="unheard")


def _greeting(installation: Installation, channel: Channel) -> Reply:
    settings, config = installation.ctx.settings(channel.id), installation.ctx.config
    say = installation.channel_translator(channel.id)
    outside = [
        name for name in installation.ctx.language_models.names if not name.startswith("local")
    ]
    if config.openai_api_key and settings.embedding_model not in ("local", "native"):
        outside.append(f"OpenAI ({settings.embedding_model})")
    captures = settings.auto_capture_comments or settings.auto_capture_plugins
    keeps_any = captures or settings.auto_capture_answers or settings.keep_gaps
    lines = (
        say("greeting.hello", name=settings.proactive_persona_name),
        *([say("greeting.captures")] if captures else []),
        *([notice.wording(say)] if settings.auto_capture_answers else []),
        *([say("greeting.gaps")] if settings.keep_gaps else []),
        say("greeting.rest" if keeps_any else "greeting.asked_only"),
        say("greeting.outside", models=", ".join(outside)) if outside else say("greeting.inside"),
        say("greeting.help"),
    )
    return Reply(" ".join(lines))
