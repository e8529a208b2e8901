"""Messages that another message forwards or shows: which may be read, and what becomes of them.

One that is read counts as a message of the place that it was shared in, by its real author. Its id
names the original and the message that shared it, so that it can follow both.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from bot.capture import retractions
from bot.events import Message, Place, Share, Unread
from bot.installation import Installation
from bot.platform import Readers, unless_refused
from bot.queue import codec
from memory_core.access import Channel
from memory_core.authorship import messages
from memory_core.model import Turn
from memory_core.store.chat import directory, threads
from memory_core.store.database import Connection
from memory_core.store.memory import provenance

_PREFIX = "shared/"
# Each may cost a request, every time that its thread is summed up.
_MOST = 20


class _Origin(NamedTuple):
    channel: str
    message: str
    shared_by: str

    @property
    def id(self) -> str:
        return _PREFIX + "/".join(self)


def _origin(message_id: str) -> _Origin | None:
    parts = message_id.removeprefix(_PREFIX).split("/")
    return _Origin(*parts) if message_id.startswith(_PREFIX) and len(parts) == 3 else None


def is_shared(message_id: str) -> bool:
    return _origin(message_id) is not None


def expand(installation: Installation, said: Sequence[Message]) -> list[Message]:
    """Put after each message those that it shares. One that may not be read joins its `unread`.

    It asks the platform, so call it before writing.
    """
    if not any(message.shares for message in said):
        return list(said)
    reader = _Reader(installation, said[0].place, {message.id for message in said})
    return [one for message in said for one in reader.expand(message)]


def stands(installation: Installation, connection: Connection, message: Message) -> bool:
    """False for a shared message whose original, or the message that shared it, is deleted."""
    if (origin := _origin(message.id)) is None:
        return True
    ends = ((origin.channel, origin.message), (message.place.channel, origin.shared_by))
    return not any(
        threads.gone_among(connection, channel.id, [message_id])
        for name, message_id in ends
        if (channel := installation.known_channel(name))
    )


def on_deleted(installation: Installation, place: Place) -> None:
    """Call it once the messages that were deleted there are marked as gone."""
    here, ends = installation.known_channel(place.channel), []
    if here is None:
        return
    for channel, origin in _kept(installation):
        ends += [(origin.message, channel, origin)] * (origin.channel == place.channel)
        ends += [(origin.shared_by, channel, origin)] * (channel.id == here.id)
    with installation.ctx.read() as connection:
        gone = threads.gone_among(connection, here.id, [end[0] for end in ends])
    for _, channel, origin in (end for end in ends if end[0] in gone):
        with installation.ctx.write():
            done = messages.delete(installation.ctx, channel.id, [origin.id])
            retractions.follow_up(installation, channel, done, edited=False)


def on_message(installation: Installation, message: Message) -> None:
    """If it is an edit, what the original no longer says goes. It may ask the platform.

    Its new words come in only where they could be shared now.
    """
    if message.edited_at is None or message.streaming:
        return
    now, here = (
        Turn(message.author.name, message.text),
        installation.known_channel(message.place.channel),
    )
    for channel, origin in _kept(installation, f"{message.place.channel}/{message.id}/"):
        with installation.ctx.read() as connection:
            row = threads.seen(connection, here.id, message.id) if here else None
        if row and row.edited_at and row.edited_at >= message.edited_at:
            return
        reader = _Reader(installation, Place(installation.server, channel.external_id), set())
        follow = not installation.withholds(message) and reader.is_open(message.place)
        with installation.ctx.db.outside_unit(), installation.ctx.write():
            done = messages.edit(installation.ctx, channel.id, origin.id, now, follow=follow)
            retractions.follow_up(installation, channel, done, edited=True)


def _kept(installation: Installation, start: str = "") -> list[tuple[Channel, _Origin]]:
    """The shared messages that memories hold, each with the channel that it was shared in."""
    with installation.ctx.read() as connection:
        rows = provenance.sources_under(connection, installation.ctx.workspace_id, _PREFIX + start)
        channels = {n: directory.channel_by_id(connection, n) for n in {row[0] for row in rows}}
    found = ((channels[channel_id], _origin(name)) for channel_id, name in rows)
    return [(channel, origin) for channel, origin in found if channel and origin]


class _Reader:
    def __init__(self, installation: Installation, place: Place, at_hand: set[str]) -> None:
        self._installation, self._place, self._left = installation, place, _MOST
        self._known = {(place.channel, message_id) for message_id in at_hand}

    @cached_property
    def _readers(self) -> Readers:
        return self._installation.platform.readers(self._place)

    def expand(self, message: Message) -> list[Message]:
        installation, read, unread = self._installation, [], [*message.unread]
        for share in message.shares:
            place, name = installation.platform.parse_link(installation.server, share.link) or (
                None,
                None,
            )
            if place and (place.channel, name) in self._known:
                continue
            if not (place and name and (original := self._original(share, place, name))):
                unread.append(Unread("share"))
                continue
            self._known.add((place.channel, name))
            shared = Message(
                place=message.place,
                id=_Origin(place.channel, name, message.id).id,
                author=original.author,
                text=original.text,
                sent_at=message.sent_at,
                permalink=message.permalink,
                unread=(*original.unread, *(Unread("share") for _ in original.shares)),
            )
            read.append(codec.redacted(shared))
        return [replace(message, shares=(), unread=tuple(unread)), *read]

    def _original(self, share: Share, place: Place, message_id: str) -> Message | None:
        if not (self._left and place.channel):
            return None
        self._left -= 1
        found = None
        with unless_refused():
            found = self._fetch(share, place, message_id) if self.is_open(place) else None
        return None if found is None or self._installation.withholds(found) else found

    def is_open(self, source: Place) -> bool:
        """Whether it is public, and so to everyone who can read where it was shared."""
        with unless_refused():
            info = self._installation.platform.channel(self._installation.server, source.channel)
            if info and info.public:
                everyones = self._readers.channels | {self._place.channel}
                return self._readers.members_only or source.channel in everyones
        return False

    def _fetch(self, share: Share, place: Place, message_id: str) -> Message | None:
        """The platform's copy will do unless the original has changed: we may not be in there."""
        channel = self._installation.known_channel(place.channel)
        with self._installation.ctx.read() as connection:
            row = threads.seen(connection, channel.id, message_id) if channel else None
        if row and row.gone:
            return None
        if share.copy and not (row and row.edited_at):
            return share.copy
        return self._installation.platform.message(place, message_id)
