"""The history of places with no platform to fetch it from, kept redacted for 30 days."""

from bot import codec
from bot.events import Message
from memory_core.context import Context
from memory_core.store import transcripts


def keep(ctx: Context, channel_id: int, message: Message) -> None:
    text = codec.dump(codec.redacted(message))
    with ctx.write() as connection:
        thread = message.place.thread
        transcripts.keep(connection, channel_id, message.id, thread, message.sent_at, text)


def read(ctx: Context, channel_id: int, thread: str | None) -> list[Message]:
    with ctx.read() as connection:
        return [
            codec.load(Message, one) for one in transcripts.read(connection, channel_id, thread)
        ]


def find(ctx: Context, channel_id: int, message_id: str) -> Message | None:
    with ctx.read() as connection:
        found = transcripts.one(connection, channel_id, message_id)
    return codec.load(Message, found) if found else None
