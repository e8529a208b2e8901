"""The history of places with no platform to fetch it from, kept redacted for 30 days."""

from datetime import datetime

from bot.events import Message, Place
from bot.queue import codec
from memory_core.admin import opt_out
from memory_core.context import Context
from memory_core.model import Viewer
from memory_core.store.chat import directory, transcripts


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
