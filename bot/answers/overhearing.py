"""Tells a question that is put to the room from one that is someone else's to answer."""

from datetime import timedelta

from bot.events import Message
from bot.installation import Installation
from memory_core.conversation import asking
from memory_core.store.chat import questions, threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.text import stopwords, terms

# Whoever has spoken in a channel so lately may be called by name there.
_PRESENT = timedelta(days=7)


def is_open_question(
    installation: Installation, connection: Connection, message: Message, row: Seen
) -> bool:
    """It is asked of every message, so it neither searches nor embeds."""
    if row.from_agent or row.to_bot or message.mentions_others or message.edited_at:
        return False
    return (
        asking.asks(message.text, message.post_title)
        and not _replies_to_another(connection, message, row)
        and not _calls_by_name(connection, message, row)
        and installation.restriction(message.author) != "blocked"
    )


def has_reply(connection: Connection, channel_id: int, message_id: str) -> bool:
    """Whether another person has spoken since, in its thread or in the talk that it is part of."""
    row = threads.seen(connection, channel_id, message_id)
    if row is None or row.gone or row.thread_id is None:
        return True
    later = threads.messages_of(connection, row.thread_id, after=row.sent_at)
    return any(not one.from_agent and one.actor_id != row.actor_id for one in later)


def _replies_to_another(connection: Connection, message: Message, row: Seen) -> bool:
    if message.reply_to is None:
        return False
    earlier = threads.seen(connection, row.channel_id, message.reply_to)
    return earlier is None or earlier.actor_id != row.actor_id


def _calls_by_name(connection: Connection, message: Message, row: Seen) -> bool:
    """As in "Bruno, where is the runbook?": the name stands alone, first or last."""
    said = [*filter(None, asking.clauses(message.text))]
    called = {one for one in (*said[:2], *said[-1:]) if len(said) > 1 and one.count(" ") < 3}
    if not (called := called - stopwords.ALL):
        return False
    present = questions.speakers(connection, row.channel_id, row.sent_at - _PRESENT)
    names = ([*terms.words(name)] for actor_id, name in present.items() if actor_id != row.actor_id)
    return any(words and not called.isdisjoint([words[0], " ".join(words)]) for words in names)
