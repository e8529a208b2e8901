"""The history of places with no platform to fetch it from, kept redacted for 30 days."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from bot.events import Message, Place
from bot.queue import codec
from memory_core import identities, memo
from memory_core.access import Channel
from memory_core.admin import opt_out
from memory_core.context import Context
from memory_core.model import Viewer
from memory_core.store.chat import directory, threads, transcripts


def keep(ctx: Context, channel_id: int, message: Message) -> None:
    text = codec.dump(codec.redacted(message))
    with ctx.write() as connection:
        channel = directory.channel_by_id(connection, channel_id)
        assert channel is not None
        author = f"{channel.ref.partition(':')[0]}:{message.author.id}"
        if opt_out.is_out(ctx.seen_by(Viewer(author))):
            # If it is an edit, what it used to say must not stay.
            transcripts.erase(connection, channel_id, [message.id])
            return
        thread = message.place.thread
        transcripts.keep(connection, channel_id, message.id, thread, message.sent_at, text)


def post(ctx: Context, channel_id: int, message: Message, hear: Callable[[Message], None]) -> None:
    """Keep a message and have the bot `hear` it: both, or neither.

    What is said to the bot is in no summary, and no purge would know to look for it here.
    """
    with ctx.db.unit_of_work(), memo.scope():
        if message.to_bot is None:
            keep(ctx, channel_id, message)
        hear(message)


def note(ctx: Context, channel: Channel, message: Message) -> Message | None:
    """Put a message in the transcript. Under a known id it is an edit, or None if it is no news."""
    with memo.scope():
        return _note(ctx, channel, codec.redacted(message))


def _note(ctx: Context, channel: Channel, message: Message) -> Message | None:
    with ctx.write() as connection:
        if known := threads.seen(connection, channel.id, message.id):
            kept = find(ctx, identities.platform_of(channel.ref), message.place, message.id)
            if known.gone or kept is None:
                return None
            if (kept.text, kept.post_title) == (message.text, message.post_title):
                return None
            message = replace(message, sent_at=known.sent_at, edited_at=message.sent_at)
        if message.to_bot is None:
            keep(ctx, channel.id, message)
    return message


def read(
    ctx: Context, platform: str, place: Place, *, after: datetime | None, limit: int | None
) -> list[Message]:
    with ctx.read() as connection:
        known = directory.find_channel(connection, ctx.workspace_id, f"{platform}:{place.channel}")
        rows = transcripts.read(connection, known.id, place.thread) if known else []
    said = [codec.load(Message, row) for row in rows]
    return [one for one in said if after is None or one.sent_at > after][-(limit or 0) :]


def find(ctx: Context, platform: str, place: Place, message_id: str) -> Message | None:
    with ctx.read() as connection:
        known = directory.find_channel(connection, ctx.workspace_id, f"{platform}:{place.channel}")
        found = known and transcripts.one(connection, known.id, message_id)
    return codec.load(Message, found) if found else None


def was_heard(ctx: Context, channel_id: int, message_id: str) -> bool:
    """Even if it has been deleted or has expired since."""
    with ctx.read() as connection:
        return threads.seen(connection, channel_id, message_id) is not None


def threads_opened(ctx: Context, channel_id: int, since: datetime) -> list[str]:
    with ctx.read() as connection:
        active = threads.active_since(connection, channel_id, since)
    return [one.external_id for one in active if one.kind == "thread" and one.started_at >= since]
