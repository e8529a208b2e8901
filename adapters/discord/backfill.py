"""A channel's past, a page at a time: its own messages, its open threads, then archived ones."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

import discord
from discord.utils import DISCORD_EPOCH, time_snowflake

from adapters.discord import messages
from adapters.discord.directory import Room
from bot.platform import Page

_PAGE = 100
# A cursor is a message's id, or this and the time before which threads were archived.
_THREADS = "threads:"


async def of_channel(
    client: discord.Client, room: Room, since: datetime, until: datetime, cursor: str | None
) -> Page:
    if isinstance(room, discord.Thread):
        return Page(threads=[str(room.id)])
    if not (cursor or "").startswith(_THREADS):
        page = await of_room(client, room, since, until, cursor)
        return replace(page, cursor=page.cursor or _THREADS)
    if not isinstance(room, discord.TextChannel | discord.ForumChannel):
        return Page()

    def opened_then(threads: Iterable[discord.Thread]) -> list[str]:
        ids = sorted(thread.id for thread in threads if not thread.is_private())
        return [str(one) for one in ids if _snowflake(since) <= one < _snowflake(until)]

    moment = (cursor or "").removeprefix(_THREADS)
    before = datetime.fromisoformat(moment) if moment else None
    # Taken first, so that a thread which is archived meanwhile is in one list or the other.
    active = [] if before else list(room.threads)
    archived = [one async for one in room.archived_threads(limit=_PAGE, before=before)]
    last = archived[-1].archive_timestamp if archived else None
    following = _THREADS + last.isoformat() if last and last >= since and last != before else None
    return Page(threads=opened_then({*active, *archived}), cursor=following)


async def of_room(
    client: discord.Client, room: Room, since: datetime, until: datetime, cursor: str | None
) -> Page:
    if not isinstance(room, discord.abc.Messageable):
        return Page()
    after = discord.Object(int(cursor) if cursor else max(_snowflake(since) - 1, 0))
    raw = [one async for one in room.history(limit=_PAGE, after=after, oldest_first=True)]
    wanted = [one for one in raw if one.created_at < until]
    said = [await messages.read(client, one, room) for one in wanted]
    following = str(wanted[-1].id) if len(wanted) == _PAGE else None
    return Page(messages=[message for message in said if message], cursor=following)


def _snowflake(moment: datetime) -> int:
    return time_snowflake(moment) if moment.timestamp() * 1000 > DISCORD_EPOCH else 0
