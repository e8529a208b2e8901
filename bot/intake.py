"""Writes events down, already redacted, so that they can be acknowledged and worked on later."""

import uuid
from collections.abc import Iterable
from zlib import crc32

from bot import codec
from bot.desk import Desk
from bot.events import AccessChanged, Connected, Event, Message, Request
from memory_core.store import jobs, threads
from memory_core.store.jobs import NewJob


def queue(desk: Desk, *events: Event) -> None:
    """It may be called again for the same events: none is worked on twice to any effect."""
    with desk.ctx.write() as connection:
        named = (e.place.channel for e in events if not isinstance(e, AccessChanged | Connected))
        ids = {name: desk.channel(connection, name).id for name in dict.fromkeys(named)}
        gone = {
            name: threads.gone_among(connection, channel_id, _said_in(name, events))
            for name, channel_id in ids.items()
        }
        live = (e for e in events if not (isinstance(e, Message) and e.id in gone[e.place.channel]))
        desk.enqueue_all([_job(desk, event, ids) for event in live])


def _said_in(channel: str, events: Iterable[Event]) -> list[str]:
    return [one.id for one in events if isinstance(one, Message) and one.place.channel == channel]


def _job(desk: Desk, event: Event, ids: dict[str, int]) -> NewJob:
    payload = codec.dump_event(event)
    if isinstance(event, AccessChanged | Connected):
        return desk.job("event", uuid.uuid4().hex, payload, lane=f"access:{desk.server}")
    place = event.place
    channel_id = ids[place.channel]
    if isinstance(event, Request):
        return desk.request("request", event.id, payload, place, channel_id=channel_id)
    # The other events do no harm when they come twice.
    cause, holds = uuid.uuid4().hex, []
    if isinstance(event, Message):
        # Discord gives no edit time when a "thinking" placeholder is filled in.
        state = crc32(f"{event.streaming}{event.text}".encode())
        cause = f"{place.channel}:{event.id}:{event.edited_at}:{state}"
        holds = [jobs.message_token(channel_id, event.id)]
    lane = f"events:{place.channel}"
    return desk.job("event", cause, payload, channel_id=channel_id, lane=lane, holds=holds)
