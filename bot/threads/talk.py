"""What was said in a thread, as far as the platform still has it and it may be read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from bot.capture import noise, shares
from bot.events import Message, Unread
from bot.installation import Installation
from bot.queue import codec
from memory_core.access import Channel
from memory_core.model import Turn
from memory_core.settings import Settings, lists
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory.provenance import Generated

_TICK = timedelta(milliseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

T = TypeVar("T", bound="Talk")


@dataclass(frozen=True, slots=True)
class Talk:
    thread: Thread
    channel: Channel
    messages: tuple[Message, ...]
    # The ids of those whose authors have opted out. What was quoted of them stands in no longer.
    opted_out: frozenset[str] = frozenset()
    unread: tuple[Unread, ...] = ()

    @property
    def title(self) -> str | None:
        return next((message.post_title for message in self.messages if message.post_title), None)

    def may_stand_in(self, message_id: str) -> bool:
        """Whether its quote may take a missing message's place. A share may have been refused."""
        return message_id not in self.opted_out and not shares.is_shared(message_id)

    def turns(self, before: Generated | None = None) -> dict[str, Turn]:
        """By message id. What was quoted stands in for messages too old to be fetched."""
        fetched = {
            m.id: Turn(m.author.name, m.text, m.author.kind != "person", m.reactions)
            for m in self.messages
        }
        if before is None:
            return fetched
        lost = {n: t for n, t in before.quotes.items() if n not in fetched and self.may_stand_in(n)}
        told, turns = before.ending.told, lost | fetched
        names = [name for name in turns if name not in told]
        for name in (name for name in told if name in turns):
            names.insert(names.index(told[name]) + 1 if told[name] in names else len(names), name)
        return {name: turns[name] for name in names}


def hear(installation: Installation, thread: Thread) -> Talk:
    place, channel = installation.place_of(thread), installation.channel_of(thread)
    if thread.kind == "thread":
        fetched = installation.platform.history(place)
    else:
        around = installation.platform.history(
            place, after=thread.started_at - _TICK, before=thread.last_at + _TICK
        )
        fetched = [message for message in around if message.sent_at <= thread.last_at]
    ignored = installation.ctx.settings(channel.id).ignored_agents
    with installation.ctx.read() as connection:
        to_bot = {r.external_id for r in threads.messages_of(connection, thread.id) if r.to_bot}
    heard = (
        # Nothing is read on behalf of someone whose own words may not be.
        replace(message, shares=())
        if message.shares and installation.withholds(message)
        else message
        for message in fetched
        if message.to_bot is None and message.id not in to_bot
        if not installation.is_listed(message.author, ignored)
    )
    whole = [
        m
        for m in shares.expand(installation, [*heard])
        if not installation.is_listed(m.author, ignored)
    ]
    said = (codec.redacted(message) for message in whole if has_substance(message))
    missed = tuple(
        part for m in whole if m.unread and not installation.withholds(m) for part in m.unread
    )
    with installation.ctx.read() as connection:
        return permitted(
            installation, connection, Talk(thread, channel, tuple(said), unread=missed)
        )


def is_talk(message: Message, identities: Iterable[str], settings: Settings) -> bool:
    """Whether `hear` would read it, for messages that came by another way."""
    is_ignored = any(lists(settings.ignored_agents, one) for one in identities)
    return message.to_bot is None and not is_ignored and has_substance(message)


def has_substance(message: Message) -> bool:
    is_status = message.author.kind != "person" and noise.is_status(message.text)
    return bool(message.text.strip()) and not is_status


def permitted(installation: Installation, connection: Connection, talk: T) -> T:
    """Less what is deleted or withheld, which may change after the platform was asked."""
    since = min((message.sent_at for message in talk.messages), default=_EPOCH)
    gone = threads.gone_since(connection, talk.channel.id, since)
    edited = threads.edited_since(connection, talk.channel.id, since)
    # One that was edited after it was fetched comes in with the refresh that follows the edit.
    gone |= {m.id for m in talk.messages if edited.get(m.id, _EPOCH) > (m.edited_at or _EPOCH)}
    standing = [
        m for m in talk.messages if m.id not in gone and shares.stands(installation, connection, m)
    ]
    held = {message.id: message.author for message in standing if installation.withholds(message)}
    out = {name for name, author in held.items() if installation.restriction(author) == "opted_out"}
    left = tuple(message for message in standing if message.id not in held)
    return replace(talk, messages=left, opted_out=talk.opted_out | out)
