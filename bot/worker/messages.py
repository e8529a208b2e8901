"""What happens to a message: it leaves a row, then answers, asks, is captured or just counts."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from bot import calls, channels
from bot.answers import notice, pairs, pins, vouches
from bot.capture import capture, edits, message_rows, noise, retractions
from bot.dispatch import unanswered
from bot.events import Message, MessagesDeleted, Place, ThreadDeleted
from bot.installation import Installation
from bot.platform import PlatformError
from bot.queue import codec
from bot.threads import endings, offers
from bot.worker import hints
from memory_core import memo
from memory_core.access import Channel
from memory_core.answering import gaps
from memory_core.authorship import messages
from memory_core.authorship.retract import Withdrawal, retract
from memory_core.settings import Settings
from memory_core.store.chat import directory, threads
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job
from memory_core.text.languages import leaning

# Two bots that answer each other would otherwise never stop.
MAX_AGENT_REPLIES = 5


def on_message(installation: Installation, message: Message) -> None:
    if len(message.text) > memo.LONG_TEXT:
        _analyse(installation, message)
    channel, is_news_owed = _channel(installation, message.place.channel)
    vouched = _is_vouched(installation, channel, message)
    news_at = notice.place_for_news(installation, message) if is_news_owed else None
    _store(installation, channel, message, vouched=vouched, news_at=news_at)


def prepare_batch(tasks: Iterable[tuple[Installation, Job]]) -> Iterator[Callable[[], None]]:
    """For the events of one channel, as long as they are new messages."""
    channel = None
    for installation, job in tasks:
        message = codec.load_event(job.payload)
        if not isinstance(message, Message) or message.edited_at:
            return
        if channel is None:
            channel, is_news_owed = _channel(installation, message.place.channel)
            if channel is None or is_news_owed:
                return
        yield partial(_store, installation, channel, message)


def _analyse(installation: Installation, message: Message) -> None:
    """Read a long message as `_store` is going to, so that the write lock is not held for that."""
    for read in (noise.asks, noise.shape, leaning, pairs.could_respond):
        read(message.text)
    hints.analyse(installation, message)
    if message.edited_at and not message.streaming:
        edits.analyse(installation, message)


def _store(
    installation: Installation,
    channel: Channel | None,
    message: Message,
    *,
    vouched: bool = False,
    news_at: Place | None = None,
) -> None:
    with installation.ctx.write() as connection:
        channel = channel or installation.channel(connection, message.place.channel)
        settings = installation.ctx.settings(channel.id)
        known = threads.seen(connection, channel.id, message.id)
        if known and known.gone:
            return
        was_gap = False
        if _is_edit(message, known) and not (known and capture.is_older(message, known)):
            edits.on_edit(installation, channel, message, vouched=vouched)
            was_gap = gaps.drop(installation.ctx, channel.id, message.id)
        if installation.erased(message):
            return
        if known and known.thread_id and capture.is_older(message, known):
            # An unfurl can overtake its message, whose command has then yet to run.
            if message.edited_at is None:
                _answer_mention(installation, connection, message, known, settings)
            return
        thread = message_rows.thread_for(installation, connection, channel, message, known)
        row = message_rows.note(installation, connection, message, thread, settings, known)
        if was_gap and hints.is_question(installation, message):
            unanswered.reword(installation, channel, message)
        if not known:
            _note_presence(connection, channel, message, row)
        is_new = not known and message.edited_at is None
        may_answer = is_new and installation.restriction(message.author) != "blocked"
        if may_answer and offers.take_answer(installation, connection, message, row, thread):
            return
        if may_answer and endings.take_typed(installation, connection, message, row, thread):
            return
        hints.consider(installation, connection, message, row, settings)
        if not row.to_bot:
            if is_new and news_at:
                notice.tell_news(installation, connection, channel, news_at)
            vouches.consider(installation, connection, message, row, settings)
            capture.consider(installation, connection, message, row, settings)
            offers.await_pause(installation, connection, thread, settings)
        elif is_new:
            _answer_mention(installation, connection, message, row, settings)


def on_deleted(installation: Installation, event: MessagesDeleted) -> None:
    with installation.ctx.write() as connection:
        channel = installation.channel(connection, event.place.channel)
        done = messages.delete(installation.ctx, channel.id, event.ids)
        retractions.follow_up(installation, channel, done, edited=False)
        pins.sync(installation)


def on_thread_deleted(installation: Installation, event: ThreadDeleted) -> None:
    channel, root = installation.known_channel(event.place.channel), event.place.thread
    if channel is None or root is None:
        return
    # On Discord, the message that a thread was made from outlives it.
    parent = Place(installation.server, event.place.channel)
    survives = root != parent.channel and installation.platform.message(parent, root) is not None
    ctx = installation.ctx
    with ctx.write() as connection:
        thread = threads.find(connection, ctx.workspace_id, channel.id, root)
        if thread is None:
            return
        ids = {row.external_id for row in threads.messages_of(connection, thread.id)}
        summaries = [one.memory.id for one in memories.of_thread(connection, thread.id, "summary")]
        for memory_id in summaries:
            ids.update(provenance.sources_of(connection, ctx.workspace_id, memory_id))
        if survives:
            retract(ctx, connection, summaries, Withdrawal(lambda _, by: bool(by.message_id)))
        gone = ids - {root} if survives else ids | {root}
        on_deleted(installation, MessagesDeleted(place=event.place, ids=tuple(gone)))


def _is_vouched(installation: Installation, channel: Channel | None, message: Message) -> bool:
    """Whether an edit of a message that is kept is a member's. It may ask the platform."""
    if channel is None or message.edited_at is None:
        return False
    with installation.ctx.read() as connection:
        is_kept = bool(provenance.drawing_on(connection, channel.id, [message.id]))
    return is_kept and calls.is_member(installation, message, installation.ctx.settings(channel.id))


def _is_edit(message: Message, known: Seen | None) -> bool:
    """Not a redelivery, nor an agent's answer that only grows as it is written."""
    if message.edited_at is None or (known and known.edited_at == message.edited_at):
        return False
    return not message.streaming


def _channel(installation: Installation, channel_id: str) -> tuple[Channel | None, bool]:
    """With whether it is owed the news that answers are kept.

    A platform that can't be asked just now delays nothing: an unknown channel is private.
    """
    with installation.ctx.db.shared_read() as connection:
        channel = installation.known_channel(channel_id)
        is_owed = channel is not None and notice.is_news_owed(installation, connection, channel)
    with suppress(PlatformError):
        told = installation.platform.channel(installation.server, channel_id)
        channel = channels.record(installation, channel_id, told, channel)
    return channel, is_owed


def _note_presence(connection: Connection, channel: Channel, message: Message, row: Seen) -> None:
    """Its author can read the channel, and the bot was listening."""
    assert row.actor_id is not None
    if not row.from_agent and not channel.public:
        directory.list_reader(connection, row.actor_id, add=[row.channel_id])
    since = directory.cursor_of(connection, row.channel_id).listening_since
    if message.edited_at is None and (since is None or message.sent_at < since):
        directory.update_channel(connection, row.channel_id, listening_since=message.sent_at)


def _answer_mention(
    installation: Installation,
    connection: Connection,
    message: Message,
    row: Seen,
    settings: Settings,
) -> None:
    if message.to_bot is None or installation.is_listed(message.author, settings.ignored_agents):
        return
    if row.from_agent and row.thread_id:
        asked = 0
        for earlier in threads.messages_of(connection, row.thread_id):
            asked = asked + earlier.to_bot if earlier.from_agent else 0
        if asked > MAX_AGENT_REPLIES:
            return
    asking = installation.request(
        "mention",
        f"{message.place.channel}:{message.id}",
        codec.dump_event(message),
        message.place,
        channel_id=row.channel_id,
        holds=[jobs.message_token(row.channel_id, message.id)],
    )
    installation.enqueue_all([asking])
