"""The row without text that a message leaves, in its thread or, if it has none, its run."""

from dataclasses import replace
from datetime import timedelta

from bot.calls import is_agent
from bot.capture import capture, noise
from bot.events import Message
from bot.installation import Installation
from memory_core.access import Channel
from memory_core.hebbian.learn import mentions
from memory_core.memories import save
from memory_core.settings import Settings
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Seen, Thread
from memory_core.store.database import Connection
from memory_core.text.languages import leaning

GAP = timedelta(minutes=30)
LENGTH = 100
_DISORDER = timedelta(seconds=5)


def thread_for(
    installation: Installation,
    connection: Connection,
    channel: Channel,
    message: Message,
    known: Seen | None,
) -> Thread:
    workspace_id, name = installation.ctx.workspace_id, message.place.thread
    if name is None:
        if known and known.thread_id:
            return threads.by_id(connection, known.thread_id)
        opened = threads.find(connection, workspace_id, channel.id, message.id)
        return opened or run_for(connection, workspace_id, channel.id, message)
    thread = threads.ensure(connection, workspace_id, channel.id, name, message.sent_at)
    root = threads.seen(connection, channel.id, name)
    if root and root.thread_id != thread.id and not root.gone:
        # It looked like unthreaded talk until this first reply.
        threads.amend(connection, channel.id, name, thread_id=thread.id)
        if own := capture.existing(installation.ctx, connection, channel.id, name):
            save.touch(installation.ctx, connection, own.memory.id, thread_id=thread.id, position=0)
            mentions.notice(
                installation.ctx,
                connection,
                replace(own, thread_id=thread.id, memory=replace(own.memory, thread=name)),
            )
    return thread


def note(
    installation: Installation,
    connection: Connection,
    message: Message,
    thread: Thread,
    settings: Settings,
    known: Seen | None,
) -> Seen:
    from_agent = is_agent(installation, message.author, settings)
    row = Seen(
        channel_id=thread.channel_id,
        external_id=message.id,
        thread_id=thread.id,
        actor_id=installation.actor(connection, message.author),
        sent_at=message.sent_at,
        edited_at=message.edited_at,
        length=len(message.text),
        from_agent=from_agent,
        asks=noise.asks(message.text),
        to_bot=known.to_bot if known else message.to_bot is not None,
        permalink=message.permalink,
        shape=noise.shape(message.text) if from_agent else None,
        leaning=leaning(message.text),
    )
    if known:
        changing = ("edited_at", "length", "asks", "shape", "leaning")
        values = {name: getattr(row, name) for name in changing}
        threads.amend(connection, row.channel_id, message.id, **values)
        return replace(row, outcome=known.outcome)
    threads.note(connection, row)
    return row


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
