"""Keeps each channel's name and privacy as its platform tells them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from bot.events import Place
from bot.installation import Installation
from bot.platform import Access, ChannelInfo
from memory_core.access import Channel, ChannelState
from memory_core.store.chat import directory
from memory_core.store.memory import memories
from memory_core.transfer import new_channels

# An export can bring hundreds of channels, so these are asked about hourly, not for each command.
FROM_EXPORT = ("imported", "unheard")
# Slack allows some 50 such requests a minute, and commands need their share.
_BETWEEN_CHECKS, _ALL_CHECKS = timedelta(seconds=3), timedelta(minutes=55)


def sync(installation: Installation, *, also: str | None = None) -> list[Channel]:
    """Return this server's known channels, and one more, as they are now. Writes only changes."""
    told: dict[str, ChannelInfo | None] = {
        i.id: i for i in installation.platform.channels(installation.server)
    }
    named = [*told, *([also] if also else [])]
    known = {channel.external_id: channel for channel in of_server(installation, named)}
    # Each of the rest costs a request, so only those whose privacy can change and guards something.
    changing = (one for one in known.values() if one.state not in ("fixed", *FROM_EXPORT))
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


def sync_at_once(installation: Installation, *, also: str | None = None) -> list[Channel]:
    """As `sync`, but it commits by itself, so a job can go on to ask its platform."""
    with installation.ctx.db.outside_unit():
        return sync(installation, also=also)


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
    """Those for which the platform, not a list of ours, says who may read."""
    listed = ("fixed", *FROM_EXPORT)
    return frozenset(one.external_id for one in channels if one.state not in listed)


def schedule_checks(installation: Installation) -> None:
    """Have each imported public channel that the bot is not in asked about, lest it go private."""
    due = [one for one in of_server(installation) if one.public and one.state in FROM_EXPORT]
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


def ask_access(installation: Installation, user: str, place: Place, known: list[Channel]) -> Access:
    """Ask the platform what someone may read. The note of it commits by itself."""
    told = installation.platform.access(user, place, among=to_ask_about(known))
    with installation.ctx.db.outside_unit():
        note_readable(installation, user, told, known)
    return told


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


def of_server(installation: Installation, named: Iterable[str] = ()) -> list[Channel]:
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
