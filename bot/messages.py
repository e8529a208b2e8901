"""What happens to a message: it leaves a row, then answers, asks, is captured or just counts."""

from contextlib import suppress
from datetime import UTC, datetime

from bot import capture, channels, codec, hints, noting, offers, summing
from bot.desk import Desk
from bot.events import Message, MessagesDeleted, Place, ThreadDeleted
from bot.platform import PlatformError
from memory_core import forgetting, thread_summaries
from memory_core.access import Channel
from memory_core.settings import Settings
from memory_core.store import directory, jobs, memories, provenance, threads, transcripts
from memory_core.store.database import Connection
from memory_core.store.threads import Seen

# Two bots that answer each other would otherwise never stop.
MAX_AGENT_REPLIES = 5


def on_message(desk: Desk, message: Message) -> None:
    channel = _channel(desk, message.place.channel)
    with desk.ctx.write() as connection:
        channel = channel or desk.channel(connection, message.place.channel)
        settings = desk.ctx.settings(channel.id)
        known = threads.seen(connection, channel.id, message.id)
        if (known and known.gone) or desk.erased(message):
            return
        if known and known.thread_id and _is_older(message, known):
            # An unfurl can overtake its message, whose command has then yet to run.
            if message.edited_at is None:
                _answer_mention(desk, connection, message, known, settings)
            return
        thread = noting.thread_for(desk, connection, channel, message, known)
        row = noting.note(desk, connection, message, thread, settings, known)
        if not known:
            _note_presence(connection, channel, message, row)
        is_new = not known and message.edited_at is None
        may_answer = is_new and desk.restriction(message.author) != "blocked"
        if may_answer and offers.take_answer(desk, connection, message, row, thread):
            return
        hints.consider(desk, connection, message, row, settings)
        if not row.to_bot:
            capture.consider(desk, connection, message, row, settings)
            offers.await_pause(desk, connection, thread, settings)
        elif is_new:
            _answer_mention(desk, connection, message, row, settings)


def on_deleted(desk: Desk, event: MessagesDeleted) -> None:
    ctx = desk.ctx
    with ctx.write() as connection:
        channel = desk.channel(connection, event.place.channel)
        threads.mark_gone(connection, channel.id, event.ids, datetime.now(UTC))
        transcripts.erase(connection, channel.id, event.ids)
        tokens = [jobs.message_token(channel.id, message_id) for message_id in event.ids]
        jobs.cancel_holding(connection, ctx.workspace_id, tokens, spare=ctx.job_id)
        for memory_id in provenance.drawing_on(connection, channel.id, event.ids):
            stored = ctx.find_unchecked(connection, memory_id)
            if stored is None or stored.memory.origin != "summary":
                forgetting.erase(ctx, connection, [memory_id])
            elif thread_summaries.redo_without(desk.as_itself(channel), stored, event.ids):
                summing.refresh_soon(desk, stored)
        provenance.drop_sources(connection, channel.id, event.ids)
        ctx.db.after_commit(ctx.db.scrub)


def on_thread_deleted(desk: Desk, event: ThreadDeleted) -> None:
    channel, root = desk.known_channel(event.place.channel), event.place.thread
    if channel is None or root is None:
        return
    # On Discord, the message that a thread was made from outlives it.
    parent = Place(desk.server, event.place.channel)
    survives = root != parent.channel and desk.platform.message(parent, root) is not None
    with desk.ctx.write() as connection:
        thread = threads.find(connection, desk.ctx.workspace_id, channel.id, root)
        if thread is None:
            return
        ids = {row.external_id for row in threads.messages_of(connection, thread.id)}
        for stored in memories.of_thread(connection, thread.id, "summary"):
            forgetting.erase(desk.ctx, connection, [stored.memory.id])
        gone = ids - {root} if survives else ids | {root}
        on_deleted(desk, MessagesDeleted(place=event.place, ids=tuple(gone)))


def _channel(desk: Desk, channel_id: str) -> Channel | None:
    """A platform that can't be asked just now delays nothing: an unknown channel is private."""
    known = desk.known_channel(channel_id)
    with suppress(PlatformError):
        return channels.record(
            desk, channel_id, desk.platform.channel(desk.server, channel_id), known
        )
    return known


def _is_older(message: Message, known: Seen) -> bool:
    return known.edited_at is not None and (message.edited_at or message.sent_at) < known.edited_at


def _note_presence(connection: Connection, channel: Channel, message: Message, row: Seen) -> None:
    """Its author can read the channel, and the bot was listening."""
    assert row.actor_id is not None
    if not row.from_agent and not channel.public:
        directory.list_reader(connection, row.actor_id, add=[row.channel_id])
    since = directory.cursor_of(connection, row.channel_id).listening_since
    if message.edited_at is None and (since is None or message.sent_at < since):
        directory.update_channel(connection, row.channel_id, listening_since=message.sent_at)


def _answer_mention(
    desk: Desk, connection: Connection, message: Message, row: Seen, settings: Settings
) -> None:
    if message.to_bot is None or desk.is_listed(message.author, settings.ignored_agents):
        return
    if row.from_agent and row.thread_id:
        asked = 0
        for earlier in threads.messages_of(connection, row.thread_id):
            asked = asked + earlier.to_bot if earlier.from_agent else 0
        if asked > MAX_AGENT_REPLIES:
            return
    asking = desk.request(
        "mention",
        f"{message.place.channel}:{message.id}",
        codec.dump_event(message),
        message.place,
        channel_id=row.channel_id,
        holds=[jobs.message_token(row.channel_id, message.id)],
    )
    desk.enqueue_all([asking])
