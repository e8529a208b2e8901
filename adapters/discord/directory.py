"""Discord's channels and threads, and who may read what."""

from collections.abc import Collection

import discord

from adapters.cache import Cache
from bot.events import Place
from bot.platform import Access, ChannelInfo, PlatformError
from memory_core.model import Role

Room = discord.abc.GuildChannel | discord.Thread

_VOICE = (discord.VoiceChannel, discord.StageChannel)


class Directory:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # Each interaction and message brings its author's roles, which spares the members intent.
        self._members: Cache[discord.Member] = Cache(15)
        # Too many 403 and 404 answers get this address blocked, so refusals are remembered.
        self._refused: Cache[bool] = Cache(30)
        self._archived: Cache[discord.Thread] = Cache(300)
        self._direct: Cache[discord.DMChannel] = Cache(86_400)

    def saw(self, user: discord.User | discord.Member) -> None:
        if isinstance(user, discord.Member):
            self._members.put((user.guild.id, user.id), user)

    def forget(self) -> None:
        self._refused.clear()
        self._archived.clear()

    def guild(self, server: str | int) -> discord.Guild:
        guild = self._client.get_guild(int(server))
        if guild is None or guild.unavailable:
            raise PlatformError(f"The Discord server {server} is not available to the bot.")
        return guild

    async def room_at(self, place: Place) -> Room | None:
        return await self.room(place.server, place.thread or place.channel)

    async def room(self, server: str | int, room_id: str | int) -> Room | None:
        """A channel or thread of this server, archived ones too; None if we can't see it."""
        guild = self.guild(server)
        if not str(room_id).isdecimal():
            return None
        key = int(room_id)
        room: Room | None = guild.get_channel_or_thread(key) or self._archived.peek(key)
        if room is None and isinstance(fetched := await self._fetch(key), Room):
            room = fetched
        return (
            room
            if room and room.guild.id == guild.id and _permissions(room, guild.me).view_channel
            else None
        )

    async def direct(self, channel: str) -> discord.DMChannel | None:
        """Our direct messages with someone, if that is what `channel` is."""
        if not channel.isdecimal():
            return None
        key = int(channel)
        found = self._archived.peek(key) or self._client.get_channel(key) or await self._fetch(key)
        return found if isinstance(found, discord.DMChannel) else None

    async def member(self, guild: discord.Guild, user: int) -> discord.Member | None:
        if member := self._members.peek((guild.id, user)):
            return member
        try:
            return await guild.fetch_member(user)
        except discord.NotFound:
            return None

    async def channels(self, server: str) -> list[ChannelInfo]:
        guild = self.guild(server)
        private = (thread for thread in guild.threads if thread.is_private())
        rooms: list[Room] = [*guild.text_channels, *guild.forums, *private]
        rooms += [*guild.voice_channels, *guild.stage_channels]
        return [describe(room) for room in rooms if _permissions(room, guild.me).view_channel]

    async def access(self, user: str, place: Place, among: Collection[str]) -> Access:
        guild = self.guild(place.server)
        if (member := await self.member(guild, int(user))) is None:
            return Access(role="guest", channels=frozenset(), left=True)
        direct = await self.direct(place.channel)
        readable = {place.channel} if direct and member in direct.recipients else set()
        for channel in {*among, place.channel}:
            room = await self.room(guild.id, channel)
            if room and await self._reads(member, room, is_here=channel == place.channel):
                readable.add(channel)
        powers = member.guild_permissions
        role: Role = (
            "admin" if powers.manage_guild else "member" if powers.manage_messages else "guest"
        )
        return Access(role=role, channels=frozenset(readable))

    async def _fetch(self, key: int) -> object:
        if (found := self._direct.peek(key)) or self._refused.peek(key):
            return found
        try:
            fetched = await self._client.fetch_channel(key)
        except (discord.NotFound, discord.Forbidden, discord.InvalidData):
            fetched = None
        if isinstance(fetched, discord.Thread):
            self._archived.put(key, fetched)
        elif isinstance(fetched, discord.DMChannel):
            self._direct.put(key, fetched)
        else:
            # Or it is a channel that the gateway has yet to tell of, or another server's.
            self._refused.put(key, True)
        return fetched

    async def _reads(self, member: discord.Member, room: Room, *, is_here: bool) -> bool:
        allowed = _permissions(room, member)
        if not allowed.is_superset(_to_read(room)):
            return False
        # For a thread, the library looks only at its parent.
        if not (isinstance(room, discord.Thread) and room.is_private()) or allowed.manage_threads:
            return True
        if not is_here and self._refused.peek((room.id, member.id)):
            return False
        try:
            await room.fetch_member(member.id)
        except (discord.NotFound, discord.Forbidden):
            self._refused.put((room.id, member.id), True)
            return False
        self._refused.put((room.id, member.id), False)
        return True


def place_of(room: Room) -> Place:
    server = str(room.guild.id)
    if not isinstance(room, discord.Thread):
        return Place(server, str(room.id))
    return Place(server, str(room.id if room.is_private() else room.parent_id), str(room.id))


def describe(room: Room) -> ChannelInfo:
    hears = can_read_history(room)
    dormant = isinstance(room, discord.Thread) and room.archived
    return ChannelInfo(
        id=str(room.id), name=room.name, public=_is_public(room), listening=hears and not dormant
    )


def can_read_history(room: Room) -> bool:
    return _permissions(room, room.guild.me).is_superset(_to_read(room))


def can_post(room: Room) -> bool:
    """A forum takes posts only in its threads, and a post would wake an archived thread."""
    allowed = _permissions(room, room.guild.me)
    if isinstance(room, discord.Thread):
        return allowed.send_messages_in_threads and not (room.archived or room.locked)
    if isinstance(room, _VOICE) and not allowed.connect:
        return False
    return allowed.send_messages and not isinstance(room, discord.ForumChannel)


def can_react(room: Room) -> bool:
    is_closed = isinstance(room, discord.Thread) and room.archived
    return (
        can_read_history(room) and _permissions(room, room.guild.me).add_reactions and not is_closed
    )


def _to_read(room: Room) -> discord.Permissions:
    """A voice channel's chat also takes Connect, which the library does not account for."""
    is_voice = isinstance(room, _VOICE)
    return discord.Permissions(view_channel=True, read_message_history=True, connect=is_voice)


def _is_public(room: Room) -> bool:
    if isinstance(room, discord.Thread):
        return False
    needed, denials = _to_read(room), (one.pair()[1] for one in room.overwrites.values())
    taken_away = any(denied.value & needed.value for denied in denials)
    return room.permissions_for(room.guild.default_role).is_superset(needed) and not taken_away


def _permissions(room: Room, member: discord.Member) -> discord.Permissions:
    if isinstance(room, discord.Thread) and room.parent is None:
        return discord.Permissions.none()
    return room.permissions_for(member)
