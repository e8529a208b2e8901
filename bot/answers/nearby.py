"""The conversation around a message: its rows, which cost little, and its fetched text."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.capture import shares
from bot.events import Message, Unread
from bot.installation import Installation
from bot.threads import talk
from bot.threads.talk import Talk
from memory_core.conversation.link_features import REACH
from memory_core.store.chat import answers, threads
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection

# How far back unthreaded talk is read.
LOOK_BACK = timedelta(days=1)
# How many messages before its answer a question may be, if the thanks come in a thread under that.
_LEAD_UP = 10


def rows(connection: Connection, row: Seen, *, lead_up: bool = False) -> list[Seen]:
    """Its thread's, or those before it in the channel. See `_lead_up` for that."""
    if row.thread_id is None:
        return []
    thread = threads.by_id(connection, row.thread_id)
    if thread.kind == "run":
        return _unthreaded_until(connection, row, REACH)
    said = threads.messages_of(connection, thread.id)
    return [*(_lead_up(connection, thread, said, row) if lead_up else ()), *said]


def reaches_before(connection: Connection, row: Seen, moment: datetime) -> bool:
    """Whether someone else spoke before then in the conversation that a message may be part of."""
    earlier = (one for one in rows(connection, row) if one.sent_at < moment and not one.to_bot)
    return any(one.actor_id != row.actor_id for one in earlier)


def hear(installation: Installation, row: Seen, *, lead_up: bool) -> tuple[Talk, list[Seen]]:
    """With its rows, which include those of the messages that may not be read."""
    assert row.thread_id is not None
    with installation.ctx.read() as connection:
        thread = threads.by_id(connection, row.thread_id)
        near = rows(connection, row, lead_up=lead_up)
        if thread.kind == "run":
            near += threads.messages_of(connection, thread.id, after=row.sent_at)[:REACH]
    outside = [one for one in near if one.thread_id != thread.id]
    if thread.kind == "run":
        return _heard(installation, _span(thread, near or [row])), near
    heard = _heard(installation, thread)
    if not outside:
        return heard, near
    before = _heard(installation, _span(thread, outside))
    # To the linker, the thread is then more talk in the channel, in reply to its first message.
    said = (_as_reply(message, thread.external_id) for message in heard.messages)
    return replace(before, messages=(*before.messages, *said)), near


def _lead_up(connection: Connection, thread: Thread, said: Sequence[Seen], row: Seen) -> list[Seen]:
    """The talk before a thread, if that may be only thanks under an answer in the channel."""
    opening = next((one for one in said if one.external_id == thread.external_id), None)
    if opening is None or opening.actor_id == row.actor_id or opening.asks:
        return []
    if any(one.actor_id not in (opening.actor_id, row.actor_id) for one in said):
        return []
    before = [one for one in _unthreaded_until(connection, opening, _LEAD_UP) if one != opening]
    return before if any(one.actor_id == row.actor_id for one in before) else []


def _unthreaded_until(connection: Connection, row: Seen, limit: int) -> list[Seen]:
    return answers.unthreaded_until(
        connection, row.channel_id, since=row.sent_at - LOOK_BACK, until=row.sent_at, limit=limit
    )


def _span(thread: Thread, said: Sequence[Seen]) -> Thread:
    return replace(thread, kind="run", started_at=said[0].sent_at, last_at=said[-1].sent_at)


def _heard(installation: Installation, thread: Thread) -> Talk:
    heard = talk.hear(installation, thread)
    own: list[Message] = []
    # A shared message is no turn in this conversation, so it counts as unread by its sharer.
    for message in heard.messages:
        if not shares.is_shared(message.id):
            own.append(message)
        elif own:
            own[-1] = replace(own[-1], unread=(*own[-1].unread, Unread("share")))
    return replace(heard, messages=tuple(own))


def _as_reply(message: Message, opening_id: str) -> Message:
    return message if message.id == opening_id else replace(message, reply_to=opening_id)
