"""Turns Discord's messages, live or fetched, into the bot's."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import aiohttp
import discord

from adapters.discord import content, parts
from adapters.discord.directory import Room, place_of
from bot.events import Author, Message, Place, Share, Unread, reaction_kinds

_SPOKEN = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)
_THINKING = 1 << 7
_MAX_FILE_BYTES = 200_000
_MAX_FILES = 3


async def read(client: discord.Client, raw: discord.Message, room: Room) -> Message | None:
    """None for our own posts and for the system's."""
    me, author = room.guild.me, raw.author
    ours = author.id == me.id or (raw.webhook_id and raw.webhook_id == client.application_id)
    if ours or raw.type not in _SPOKEN:
        return None
    place = place_of(room)
    if place.thread is None and raw.flags.has_thread:
        place = replace(place, thread=str(raw.id))
    # A bot's answers to interactions come through a webhook too, whose id is its application's.
    # Any other is free to take a new name for each post, even if an application owns it.
    is_plugin = raw.webhook_id not in (None, raw.application_id)
    is_agent = author.bot or raw.webhook_id is not None
    said = list(parts.of_message(raw))
    words = content.joined(part for part in said if isinstance(part, str))
    attached = list(filter(_is_text, raw.attachments)) if is_agent else []
    whole = {one.id: await _download(one) for one in attached[:_MAX_FILES]}
    # So that a reader knows to look for the rest in the message.
    files = [whole.get(one.id) or f"{one.filename}\n[…]" for one in attached]
    unread = [part for part in said if isinstance(part, Unread)] + [
        Unread.file(one.filename, one.content_type or "")
        for one in raw.attachments
        if not whole.get(one.id)
    ]

    # Typing the bot's name often picks the role of the same name.
    role = room.guild.self_role
    mention = re.compile(rf"<@!?{me.id}>" + (f"|<@&{role.id}>" if role else ""))
    addressed = mention.sub("", raw.content, count=1) if mention.search(raw.content) else None
    opens_post = raw.id == room.id and isinstance(room, discord.Thread)
    is_reply = raw.type == discord.MessageType.reply and raw.reference
    return Message(
        place=place,
        id=str(raw.id),
        author=Author(
            str(raw.webhook_id if is_plugin else author.id),
            author.display_name,
            "plugin" if is_plugin else "agent" if is_agent else "person",
        ),
        text="\n\n".join(filter(None, [decode(words, room.guild, raw.mentions), *files])),
        sent_at=raw.created_at,
        edited_at=raw.edited_at,
        permalink=content.permalink(room.guild.id, room.id, raw.id),
        to_bot=addressed and decode(addressed, room.guild, raw.mentions, keep_ids=True).strip(),
        reply_to=str(raw.reference.message_id) if is_reply and raw.reference else None,
        mentions_others=any(user != me.id for user in raw.raw_mentions),
        streaming=bool(raw.flags.value & _THINKING),
        post_title=room.name if opens_post else None,
        shares=_forwarded(raw),
        unread=tuple(unread),
        # A server's own emoji have no character.
        reactions=reaction_kinds(
            one.emoji for one in raw.reactions if isinstance(one.emoji, str) and one.count > one.me
        ),
    )


def read_direct(raw: discord.Message, guild: discord.Guild) -> Message | None:
    """A person's direct message, as one that is about `guild`."""
    if raw.author.bot or raw.type not in _SPOKEN:
        return None
    asked = re.sub(rf"<@!?{guild.me.id}>", "", raw.content, count=1)
    return Message(
        place=Place(str(guild.id), str(raw.channel.id)),
        id=str(raw.id),
        author=Author(str(raw.author.id), raw.author.display_name),
        text=decode(raw.content, guild, raw.mentions),
        sent_at=raw.created_at,
        edited_at=raw.edited_at,
        to_bot=decode(asked, guild, raw.mentions, keep_ids=True).strip(),
        direct=True,
        shares=_forwarded(raw),
        unread=tuple(Unread.file(one.filename, one.content_type or "") for one in raw.attachments),
    )


def decode(
    text: str,
    guild: discord.Guild,
    people: Iterable[discord.abc.User] = (),
    *,
    keep_ids: bool = False,
) -> str:
    """With `keep_ids`, people and channels stay as `<@id|name>` and `<#id|name>`."""
    names = {person.id: person.display_name for person in people}

    def name_of(key: int) -> str:
        found = guild.get_member(key) or guild.get_role(key)
        # A channel that not everyone sees keeps its name from those who don't; so it goes by id.
        return names.get(key) or (found.name if found else _open_channel_name(guild, key))

    return content.decode(text, name_of, keep_ids=keep_ids)


def _open_channel_name(guild: discord.Guild, channel_id: int) -> str:
    channel = guild.get_channel(channel_id)
    return (
        channel.name if channel and channel.permissions_for(guild.default_role).view_channel else ""
    )


def _forwarded(raw: discord.Message) -> tuple[Share, ...]:
    """Discord's copy of a forwarded message does not say who wrote it."""
    to = raw.reference
    if to is None or to.type != discord.MessageReferenceType.forward:
        return (Share(""),) * len(raw.message_snapshots)
    return (Share(content.permalink(to.guild_id or "@me", to.channel_id, to.message_id or "")),)


def _is_text(attachment: discord.Attachment) -> bool:
    kind = attachment.content_type or ""
    return kind.startswith("text/") and "html" not in kind


async def _download(attachment: discord.Attachment) -> str | None:
    """An agent's long answer often comes as a text file, whose address expires."""
    if attachment.size <= _MAX_FILE_BYTES:
        with suppress(discord.HTTPException, aiohttp.ClientError, OSError):
            return (await attachment.read()).decode(errors="replace")
    return None
