"""The gateway connection: converts Discord's events and hands them over, in order."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import discord

from adapters.discord import api, commands, direct, hidden_channels, messages, render
from adapters.discord.directory import Directory, Room, place_of
from adapters.discord.interactions import Interactions
from bot import errors, events
from bot.events import Event, Place
from bot.locales import Translator
from bot.platform import Listener
from bot.replies import Reply
from memory_core.config import Config

log = logging.getLogger(__name__)

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Onlooker(discord.Client):
    """Keeps up with a server's channels and roles. Discord sends every session the same events."""

    def __init__(self, **intents: bool) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, **intents),
            allowed_mentions=discord.AllowedMentions.none(),
            # Only raw events are used, so no message's text needs to stay in memory.
            max_messages=None,
            guild_ready_timeout=0.5,
            connector=api.Connector(),
        )
        hidden_channels.complete_for(self)
        self.directory = Directory(self)
        # The library stays ready while it is cut off, though what it knows goes out of date.
        self.in_touch = False

    async def on_ready(self) -> None:
        self._note(in_touch=True)

    async def on_resumed(self) -> None:
        self._note(in_touch=True)

    async def on_disconnect(self) -> None:
        self._note(in_touch=False)

    def _note(self, *, in_touch: bool) -> None:
        self.in_touch = in_touch

    async def acknowledged(self, token: str) -> None:
        """Wait until that interaction has had its first response, if this client owes one."""

    async def finish(self) -> None:
        """Wait for what is being handed over."""


class Client(Onlooker):
    def __init__(self, config: Config, listener: Listener, on_state: Callable[[str], None]) -> None:
        super().__init__(
            guild_messages=True, guild_reactions=True, dm_messages=True, message_content=True
        )
        self._prefix, self._listener, self._on_state = config.command_prefix, listener, on_state
        self._servers = direct.Servers(config, self, self.directory)
        self._interactions = Interactions(config, self.directory, self._servers, listener)
        self._say = Translator(config.language, config.command_prefix)
        self._in_order, self._in_hand = asyncio.Lock(), 0

    async def acknowledged(self, token: str) -> None:
        await self._interactions.acknowledged(token)

    async def finish(self) -> None:
        while self._in_hand or self._in_order.locked():
            await asyncio.sleep(0.05)

    async def setup_hook(self) -> None:
        assert self.application_id is not None
        declared: Any = commands.declarations(self._prefix)
        await self.http.bulk_upsert_global_commands(self.application_id, declared)

    async def on_error(self, event_method: str, /, *args: object, **kwargs: object) -> None:
        error = sys.exception()
        assert error is not None
        errors.log_failure(log, f"Discord's {event_method}", api.translated(error))

    def _note(self, *, in_touch: bool) -> None:
        super()._note(in_touch=in_touch)
        self._on_state("connected" if in_touch else "connecting")

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await self._holding(self._interactions.take(interaction))

    async def on_message(self, message: discord.Message) -> None:
        self.directory.saw(message.author)
        if message.guild:
            await self._hand_over_message(message)
        elif not (message.author.bot or message.is_system()):
            await self._holding(self._take_direct(message))

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        await self._hand_over_message(edit.message)

    async def on_raw_message_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(deletion.guild_id, deletion.channel_id, {deletion.message_id})

    async def on_raw_bulk_message_delete(self, deletion: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(deletion.guild_id, deletion.channel_id, deletion.message_ids)

    async def on_raw_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        private = deletion.thread_type == discord.ChannelType.private_thread
        channel = deletion.thread_id if private else deletion.parent_id
        place = Place(str(deletion.guild_id), str(channel), str(deletion.thread_id))
        self.directory.forget()
        await self._hand_over(events.ThreadDeleted(place=place))
        if private:
            await self._hand_over(events.ChannelDeleted(place=place))

    async def on_raw_reaction_add(self, reaction: discord.RawReactionActionEvent) -> None:
        if reaction.member:
            self.directory.saw(reaction.member)
            await self._reacted(reaction, reaction.member)

    async def on_raw_reaction_remove(self, reaction: discord.RawReactionActionEvent) -> None:
        """Discord gives only the id of who took it off."""
        await self._reacted(reaction, self.get_user(reaction.user_id))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._hand_over(events.Connected(server=str(guild.id)))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Joining a server is joining all of its channels, so the greeting goes to just one."""
        await self.on_guild_available(guild)
        for channel in filter(None, [guild.system_channel, *guild.text_channels]):
            if channel.permissions_for(guild.me).send_messages:
                await self._hand_over(events.Joined(place=place_of(channel)))
                return

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._hand_over(events.ChannelDeleted(place=place_of(channel)))

    async def on_guild_channel_update(self, _: object, channel: discord.abc.GuildChannel) -> None:
        await self._access_changed(channel.guild)

    async def on_guild_role_update(self, _: object, role: discord.Role) -> None:
        await self._access_changed(role.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        await self._access_changed(role.guild)

    async def _access_changed(self, guild: discord.Guild) -> None:
        self.directory.forget()
        await self._hand_over(events.AccessChanged(server=str(guild.id)))

    async def _reacted(
        self, reaction: discord.RawReactionActionEvent, user: discord.abc.User | None
    ) -> None:
        emoji = events.plain_emoji(reaction.emoji.name)
        removed = reaction.event_type == "REACTION_REMOVE"
        saves = emoji == events.SAVE_REACTION and not removed
        if (user and user.bot) or not (saves or emoji in events.HEARD_REACTIONS):
            return
        author = events.Author(str(reaction.user_id), user.display_name if user else "")
        message_id = str(reaction.message_id)

        async def convert(room: Room) -> Event:
            if not saves:
                return events.Reacted(place_of(room), message_id, author, emoji, removed)
            name = f"reaction:{message_id}:{author.id}"
            return events.SaveRequested(
                id=name, place=place_of(room), author=author, message_id=message_id
            )

        await self._hand_over_from(reaction.guild_id, reaction.channel_id, convert)

    async def _deleted(self, guild_id: int | None, room_id: int, ids: set[int]) -> None:
        async def convert(room: Room) -> Event:
            return events.MessagesDeleted(place=place_of(room), ids=tuple(map(str, sorted(ids))))

        await self._hand_over_from(guild_id, room_id, convert)

    async def _take_direct(self, message: discord.Message) -> None:
        user = message.author.id
        is_choosing = message.content.strip().lower() in direct.CHOOSING_WORDS
        found = await (self._servers.ask if is_choosing else self._servers.find)(user, self._say)
        if isinstance(found, Reply):
            self._servers.waiting.put(user, message if found.buttons and not is_choosing else None)
            (page,) = render.pages(found, most=1)
            await message.channel.send(page.content, view=page.view or discord.utils.MISSING)
        elif asked := messages.read_direct(message, found):
            await self._hand_over(asked)

    async def _hand_over_message(self, message: discord.Message) -> None:
        guild_id = message.guild.id if message.guild else None
        await self._hand_over_from(
            guild_id, message.channel.id, lambda room: messages.read(self, message, room)
        )

    async def _hand_over_from(
        self, guild_id: int | None, room_id: int, convert: Callable[[Room], Awaitable[Event | None]]
    ) -> None:
        async with self._in_order:
            room = await self.directory.room(guild_id, room_id) if guild_id else None
            event = await convert(room) if room else None
        # The next in line can't run before this one is with the bot, and needn't await its commit.
        if event:
            await self._hand_over(event)

    async def _hand_over(self, event: Event) -> None:
        await self._holding(asyncio.wrap_future(self._listener.hear(event)))

    async def _holding(self, work: Awaitable[None]) -> None:
        self._in_hand += 1
        try:
            await work
        finally:
            self._in_hand -= 1
