"""Writes an event down, already redacted, so that it can be acknowledged and worked on later."""

import uuid
from zlib import crc32

from bot import codec
from bot.desk import Desk
from bot.events import AccessChanged, Connected, Event, Message, Request
from memory_core.store import jobs, threads


def queue(desk: Desk, event: Event) -> None:
    payload = codec.dump_event(event)
    if isinstance(event, AccessChanged | Connected):
        desk.enqueue("event", uuid.uuid4().hex, payload, lane=f"access:{desk.server}")
        return
    place = event.place
    with desk.ctx.write() as connection:
        channel_id = desk.channel(connection, place.channel).id
        if isinstance(event, Request):
            desk.enqueue_request(
                "request",
                event.id,
                payload,
                place,
                channel_id=channel_id,
            )
            return
        # The other events do no harm when they come twice.
        cause, holds = uuid.uuid4().hex, []
        if isinstance(event, Message):
            known = threads.seen(connection, channel_id, event.id)
            if known and known.gone:
                return
            # Discord gives no edit time when a "thinking" placeholder is filled in.
            state = crc32(f"{event.streaming}{event.text}".encode())
            cause = f"{place.channel}:{event.id}:{event.edited_at}:{state}"
            holds = [jobs.message_token(channel_id, event.id)]
        lane = f"events:{place.channel}"
        desk.enqueue("event", cause, payload, channel_id=channel_id, lane=lane, holds=holds)
