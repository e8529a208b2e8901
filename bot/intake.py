"""Writes events down, already redacted, so that they can be acknowledged and worked on later."""

import re
import uuid
from collections.abc import Iterable
from dataclasses import replace
from zlib import crc32

from bot import codec
from bot.desk import Desk
from bot.events import AccessChanged, Connected, Event, Message, Request
from memory_core.authorship import messages
from memory_core.store.admin import restrictions
from memory_core.store.chat import threads
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import NewJob

# No more than an answer to an offer.
_ANSWER = re.compile(r"(?:[\W_12]|sim|n[aã]o|yes|no){1,40}", re.IGNORECASE)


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
        withheld = _Withheld(desk, connection)
        desk.enqueue_all([_job(desk, withheld.blanked(event), ids) for event in live])


class _Withheld:
    """The words of who has opted out, and those that were erased, are not even queued."""

    def __init__(self, desk: Desk, connection: Connection) -> None:
        in_force = restrictions.in_force(connection, desk.ctx.workspace_id)
        self._out = {identity for identity, kinds in in_force.items() if "opted_out" in kinds}
        self._connection = connection
        self._desk, self._horizons = desk, restrictions.horizons(connection, desk.ctx.workspace_id)

    def blanked(self, event: Event) -> Event:
        """What someone says to the bot, an offer's answer included, is theirs to have heard."""
        if not isinstance(event, Message):
            return event
        channel, names = self._desk.ref(event.place.channel), self._desk.identities(event.author)
        erased = any(self._horizons.covers(name, channel, event.sent_at) for name in names)
        is_heard = event.to_bot is not None or _ANSWER.fullmatch(event.text)
        if not erased and (is_heard or self._out.isdisjoint(names)):
            return event
        text = ""
        if event.edited_at and not erased:
            # So that what the edit leaves as it was is not taken for withdrawn.
            ids = (self._desk.channel(self._connection, event.place.channel).id, event.id)
            text = messages.known_part(self._desk.ctx, self._connection, *ids, event.text)
        return replace(event, text=text, post_title=None, to_bot=event.to_bot and "")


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
