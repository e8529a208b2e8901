"""Reads the earlier messages of a channel, a thread or a direct conversation."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import discord

from adapters.discord import backfill, directory, messages
from adapters.discord.client import Onlooker
from adapters.discord.directory import Room
from bot.events import Message, Place
from bot.platform import (
    Page,
    PlatformError,
)


async def between(
    client: Onlooker,
    place: Place,
    after: datetime | None,
    before: datetime | None,
    limit: int | None,
) -> list[Message]:
    if ours := await client.directory.direct(place.channel):
        guild = client.directory.guild(place.server)
        turns = ours.history(limit=limit, after=after, before=before, oldest_first=limit is None)
        theirs = [messages.read_direct(raw, guild) async for raw in turns]
        return sorted(filter(None, theirs), key=lambda one: int(one.id))
    room, found = await _readable(client, place), []
    if isinstance(room, discord.abc.Messageable):
        said = room.history(limit=limit, after=after, before=before, oldest_first=limit is None)
        async for raw in said:
            found.append(await messages.read(client, raw, room))
    # A thread made from a message leaves that message in the parent channel.
    if place.thread and all(one is None or one.id != place.thread for one in found):
        found.append(await message(client, place, int(place.thread)))
    return sorted(filter(None, found), key=lambda one: int(one.id))


async def past(
    client: Onlooker, place: Place, since: datetime, until: datetime, cursor: str | None
) -> Page:
    if (room := await _readable(client, place)) is None:
        return Page()
    if place.thread is None:
        return await backfill.of_channel(client, room, since, until, cursor)
    page = await backfill.of_room(client, room, since, until, cursor)
    if cursor or any(one.id == place.thread for one in page.messages):
        return page
    opening = await message(client, place, int(place.thread))
    return replace(page, messages=[*filter(None, [opening]), *page.messages])


async def threads(client: Onlooker, place: Place, since: datetime) -> list[str]:
    room = await _readable(client, place)
    if not isinstance(room, discord.TextChannel | discord.ForumChannel):
        return []
    threads = [thread for thread in room.threads if not thread.is_private()]
    with suppress(discord.NotFound, discord.Forbidden):
        async for archived in room.archived_threads(limit=None):
            if archived.archive_timestamp < since:
                break
            threads.append(archived)
    latest = {
        t.id: discord.utils.snowflake_time(t.last_message_id) for t in threads if t.last_message_id
    }
    return [str(thread.id) for thread in threads if latest.get(thread.id, since) >= since]


async def message(client: Onlooker, place: Place, message_id: int) -> Message | None:
    if ours := await client.directory.direct(place.channel):
        with suppress(discord.NotFound):
            raw = await ours.fetch_message(message_id)
            return messages.read_direct(raw, client.directory.guild(place.server))
        return None
    rooms = [await _readable(client, place)]
    if place.thread == str(message_id):
        rooms.append(await client.directory.room(place.server, place.channel))
        rooms.reverse()
    for room in rooms:
        if isinstance(room, discord.abc.Messageable):
            with suppress(discord.NotFound):
                return await messages.read(client, await room.fetch_message(message_id), room)
    return None


async def _readable(client: Onlooker, place: Place) -> Room | None:
    """Without the permission, Discord's history is empty rather than an error."""
    parent = await client.directory.room(place.server, place.channel)
    if parent is None or not directory.can_read_history(parent):
        raise PlatformError("The bot may not read that channel's history.", permanent=True)
    return await client.directory.room_at(place)
