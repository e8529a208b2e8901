"""Fetches what was said, edited and deleted while the bot was not listening."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot import channels
from bot.answers.past import markers_of
from bot.events import VOUCH_REACTIONS, Author, Message, MessagesDeleted, Place, Reacted
from bot.installation import Installation
from bot.queue import codec, inbox
from memory_core.store.chat import directory, threads
from memory_core.store.chat.threads import Seen
from memory_core.store.queue.jobs import Job

# How far behind the cursor edits and deletions are looked for.
_RECHECK = timedelta(days=1)
# After this long, whoever mentioned the bot is no longer waiting for it.
_STALE_MENTION = timedelta(days=1)
_TICK = timedelta(milliseconds=1)
# So many channels are read at once. The rest leave room in the rate limit for people's requests,
# and yet have their turn before the next hour's catch-up.
_AT_ONCE, _ALL_WITHIN = 15, timedelta(minutes=55)
_PAGES_A_CHANNEL = 2


def survey(installation: Installation, job: Job) -> None:
    """Nothing is fetched from before the bot first heard a channel: nobody there expected it."""
    heard = [info for info in installation.platform.channels(installation.server) if info.listening]
    channels.sync_at_once(installation)
    pause = min(
        _PAGES_A_CHANNEL * installation.platform.page_pause, _ALL_WITHIN / max(len(heard), 1)
    )
    with installation.ctx.write() as connection:
        for turn, info in enumerate(heard):
            channel = channels.record(
                installation, info.id, info, installation.known_channel(info.id)
            )
            if directory.cursor_of(connection, channel.id).listening_since is None:
                since = datetime.fromisoformat(job.payload["at"])
                directory.update_channel(connection, channel.id, listening_since=since)
            # One lane for all of them: the platforms ration these requests by app.
            installation.enqueue(
                "catch_up",
                info.id,
                {"channel": info.id},
                channel_id=channel.id,
                lane=f"catch-up:{installation.server}",
                delay=turn * pause if turn >= _AT_ONCE else timedelta(),
                again=True,
            )
    channels.schedule_checks(installation)


def catch_up(installation: Installation, job: Job) -> None:
    place = Place(installation.server, job.payload["channel"])
    channel = installation.known_channel(place.channel)
    if channel is None:
        return
    with installation.ctx.read() as connection:
        cursor = directory.cursor_of(connection, channel.id)
        assert cursor.listening_since is not None
        start = max(
            cursor.listening_since, (cursor.caught_up_to or cursor.listening_since) - _RECHECK
        )
        # Before the rows, so that a message which is read meanwhile is among the one or the other.
        queued = inbox.waiting(installation, connection, place.channel)
        rows = {
            row.external_id: row for row in threads.messages_since(connection, channel.id, start)
        }
        active = threads.active_since(connection, channel.id, start)
    real = {t.id: t.external_id for t in active if t.kind == "thread"}

    found = {
        message.id: message for message in installation.platform.history(place, after=start - _TICK)
    }
    for name in {*installation.platform.threads(place, since=start), *real.values()}:
        found |= {m.id: m for m in installation.platform.history(replace(place, thread=name))}
    recent = sorted((m for m in found.values() if m.sent_at >= start), key=lambda m: m.sent_at)
    news = [codec.redacted(m) for m in recent if _is_news(m, rows.get(m.id))]
    # A message can be missing from a page for other reasons, so each is asked about by itself.
    heard = {one.id: one.place for one in queued if one.sent_at >= start} | {
        name: replace(place, thread=real.get(row.thread_id or 0)) for name, row in rows.items()
    }
    deleted = tuple(
        name
        for name, where in heard.items()
        if name not in found and not installation.platform.message(where, name)
    )

    with installation.ctx.write() as connection:
        inbox.queue(installation, *map(_as_heard_late, news))
        marks = [
            Reacted(message.place, message.id, Author(user, ""), VOUCH_REACTIONS[0])
            for message in news
            if message.id not in rows
            for user in markers_of(message)
        ]
        if marks:
            inbox.queue(installation, *marks)
        if deleted:
            inbox.queue(installation, MessagesDeleted(place=place, ids=deleted))
        if recent:
            directory.update_channel(connection, channel.id, caught_up_to=recent[-1].sent_at)


def _is_news(message: Message, row: Seen | None) -> bool:
    if row is None or row.outcome == "streaming":
        return True
    return message.edited_at is not None and message.edited_at > (row.edited_at or row.sent_at)


def _as_heard_late(message: Message) -> Message:
    """Marked as edited, a stale mention is counted but not answered."""
    stale = message.to_bot is not None and datetime.now(UTC) - message.sent_at > _STALE_MENTION
    return replace(message, edited_at=message.edited_at or message.sent_at) if stale else message
