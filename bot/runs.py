"""Unthreaded talk is cut into runs, which stand in for threads."""

from datetime import timedelta

from bot.events import Message
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection

GAP = timedelta(minutes=30)
LENGTH = 100
_DISORDER = timedelta(seconds=5)


def run_for(connection: Connection, workspace_id: int, channel_id: int, message: Message) -> Thread:
    """Return the run that a message belongs to, starting one if the last has ended."""
    # Events can arrive out of order, so a run that starts just after the message will do too.
    run = threads.run_before(connection, channel_id, message.sent_at + _DISORDER)
    name = f"run:{message.id}"
    if run and message.sent_at - run.last_at <= GAP:
        within = message.sent_at <= run.last_at
        if within or threads.size_of(connection, run.id).messages < LENGTH:
            name = run.external_id
    return threads.ensure(connection, workspace_id, channel_id, name, message.sent_at, "run")
