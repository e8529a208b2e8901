"""Keeps each channel's name and privacy as its platform tells them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.events import AccessChanged, ChannelDeleted, ChannelMoved, Joined, Place
from bot.installation import Installation
from bot.platform import Access, ChannelInfo
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.access import Channel, ChannelState
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.memory import memories
from memory_core.store.queue.jobs import Job
from memory_core.transfer import new_channels

# An export can bring hundreds of channels, so these are asked about hourly, not for each command.
_FROM_EXPORT = ("imported", "unheard")
# Slack allows some 50 such requests a minute, and commands need their share.
_BETWEEN_CHECKS, _ALL_CHECKS = timedelta(seconds=3), timedelta(minutes=55)


def sync(installation: Installation, *, also: str | None = None) -> list[Channel]:
    """Return this server's known channels, and one more, as they are now. Writes only changes."""
    told: dict[str, ChannelInfo | None] = {
        i.id: i for i in installation.platform.channels(installation.server)
    }
    named = [*told, *([also] if also else [])]
    known = {channel.external_id: channel for channel in _known(installation, named)}
    # Each of the rest costs a request, so only those whose privacy can change and guards something.
    changing = (one for one in known.values() if one.state not in ("fixed", *_FROM_EXPORT))
    with installation.ctx.read() as connection:
        rest = {
            one.external_id
            for one in changing
            if one.external_id not in told
            if memories.any_in_channel(connection, installation.ctx.workspace_id, one.id)
        }
    for name in (rest | ({also} if also else set())) - told.keys():
        told[name] = installation.platform.channel(installation.server, name)
    # A channel that nobody has spoken in yet can be named in a command all the same.
    heard = [name for name, info in told.items() if info and info.listening and installation.hears]
    for name in dict.fromkeys([*known, *heard, *([also] if also else [])]):
        if name in told:
            known[name] = record(installation, name, told[name], known.get(name))
    return list(known.values())


def record(
    installation: Installation, channel_id: str, info: ChannelInfo | None, known: Channel | None
) -> Channel:
    if known and known == _as_told(installation, known, info):
        return known
    with installation.ctx.write() as connection:
        before = installation.channel(connection, channel_id)
        channel = _as_told(installation, before, info)
        if new_channels.is_provisional(before) and info:
            new_channels.reset_access(connection, before)
            channel = replace(channel, opened=False)
        elif before.state == "imported" and channel.state == "live":
            # Or those who have left since the export would be back once it is archived.
            directory.clear_readers(connection, channel.id)
        directory.update_channel(
            connection,
            channel.id,
            server=channel.server,
            name=channel.name,
            public=channel.public,
            state=channel.state,
        )
    return channel


def to_ask_about(channels: list[Channel]) -> frozenset[str]:
    """Those for which the platform, not an export, says who may read."""
    return frozenset(one.external_id for one in channels if one.state not in _FROM_EXPORT)


def schedule_checks(installation: Installation) -> None:
    """Have each imported public channel that the bot is not in asked about, lest it go private."""
    due = [one for one in _known(installation) if one.public and one.state in _FROM_EXPORT]
    for turn, channel in enumerate(due):
        installation.enqueue(
            "check_channel",
            f"{installation.server}:{channel.external_id}",
            {"channel": channel.external_id},
            channel_id=channel.id,
            delay=turn * min(_BETWEEN_CHECKS, _ALL_CHECKS / len(due)),
            max_attempts=5,
            again=True,
        )


def check(installation: Installation, job: Job) -> None:
    """One that the platform has never known, such as a deleted one, stays as it was imported."""
    channel_id = job.payload["channel"]
    info = installation.platform.channel(installation.server, channel_id)
    with installation.ctx.write() as connection:
        known = installation.known_channel(channel_id)
        if known and known.state in _FROM_EXPORT:
            record(installation, channel_id, info, known)
            if info and info.public and not info.listening:
                directory.update_channel(connection, known.id, state="unheard")


def note_readable(
    installation: Installation, user: str, access: Access, channels: list[Channel]
) -> None:
    """Keep the last known audience of each channel, for when it is archived or deleted."""
    identity = installation.ref(user)
    with installation.ctx.read() as connection:
        actor_id = directory.find_actor(connection, installation.ctx.workspace_id, identity)
        listed = directory.listed_in(connection, actor_id)
    readable = {channel.id for channel in channels if channel.external_id in access.channels}
    wanted = {c.id for c in channels if not c.public or access.role == "guest"} & readable
    # A process that hears no events could put back someone who has just left.
    wanted = wanted if installation.hears else set()
    dropped = {channel.id for channel in channels if channel.state == "live"} & listed - readable
    if dropped or wanted - listed:
        with installation.ctx.write() as connection:
            actor_id = directory.ensure_actor(connection, installation.ctx.workspace_id, identity)
            directory.list_reader(connection, actor_id, add=wanted, drop=dropped)


def on_access_changed(installation: Installation, event: AccessChanged) -> None:
    with installation.ctx.read() as connection:
        known = event.user and directory.find_actor(
            connection, installation.ctx.workspace_id, installation.ref(event.user)
        )
    if event.user is None:
        sync(installation)
    elif known:
        channels = _known(installation)
        among = to_ask_about(channels)
        access = installation.platform.access(
            event.user, Place(installation.server, ""), among=among
        )
        note_readable(installation, event.user, access, channels)


def on_joined(installation: Installation, event: Joined) -> None:
    info = installation.platform.channel(installation.server, event.place.channel)
    with installation.ctx.write() as connection:
        channel = record(installation, event.place.channel, info, None)
        # What was said while the bot was out of the channel is not for a catch-up to fetch.
        directory.update_channel(connection, channel.id, listening_since=datetime.now(UTC))
        if directory.cursor_of(connection, channel.id).greeted:
            return
        directory.update_channel(connection, channel.id, greeted=True)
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


def _known(installation: Installation, named: Iterable[str] = ()) -> list[Channel]:
    """Of an export's private channels, only the `named`."""
    refs = [installation.ref(name) for name in named]
    with installation.ctx.read() as connection:
        channels = directory.channels_at_hand(connection, installation.ctx.workspace_id, named=refs)
    return [
        c
        for c in channels
        if c.ref.startswith(installation.ref("")) and c.server in ("", installation.server)
    ]


def _as_told(installation: Installation, channel: Channel, info: ChannelInfo | None) -> Channel:
    if info is None:
        return replace(channel, state="lost") if channel.state in ("live", "unheard") else channel
    state: ChannelState = "fixed" if info.direct else "closed" if info.archived else "live"
    if channel.server and not installation.hears:
        # What it was told may be older than another process's word, so it only takes away.
        state = channel.state if channel.state in ("closed", "lost") else state
        return replace(channel, public=info.public and channel.public, state=state)
    name = info.name[:200]
    return replace(channel, server=installation.server, name=name, public=info.public, state=state)


def _greeting(installation: Installation, channel: Channel) -> Reply:
    settings, config = installation.ctx.settings(channel.id), installation.ctx.config
    say = installation.translator(settings.language)
    outside = [
        name for name in installation.ctx.language_models.names if not name.startswith("local")
    ]
    if config.openai_api_key and settings.embedding_model not in ("local", "native"):
        outside.append(f"OpenAI ({settings.embedding_model})")
    captures = settings.auto_capture_comments or settings.auto_capture_plugins
    lines = (
        say("greeting.hello", name=settings.proactive_persona_name),
        say("greeting.captures" if captures else "greeting.asked_only"),
        say("greeting.outside", models=", ".join(outside)) if outside else say("greeting.inside"),
        say("greeting.help"),
    )
    return Reply(" ".join(lines))
