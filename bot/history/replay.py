"""Replays old messages for a backfill: what the bot would have done then, without posting."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache

from bot import calls
from bot.answers import nearby
from bot.answers.past import Past, may_respond
from bot.capture import capture, message_rows
from bot.events import Author, Message, Place
from bot.installation import Installation
from bot.queue import codec
from bot.threads import offers, summary
from bot.threads.talk import is_talk
from memory_core.access import Channel
from memory_core.admin import quota
from memory_core.conversation.link_features import REACH
from memory_core.model import Role
from memory_core.settings import Settings
from memory_core.store.chat import directory, threads
from memory_core.store.chat import offers as stored_offers
from memory_core.store.chat.threads import Seen, Thread

# A setting or a pause decided these, and that may have changed since. Any other outcome stands.
_BY_SETTING = ("off", "ignored", "short", "paused")
# What was said this lately, since the bot has listened, may yet come as an event or by catch-up.
_LIVE = timedelta(days=1)


def take(installation: Installation, channel: Channel, page: Sequence[Message]) -> int:
    """Note a page of messages and capture what is worth it; return how many memories that made.

    Each capture commits by itself, since the next one's filter searches. Doing it twice is safe.
    """
    settings, said = installation.ctx.settings(channel.id), [codec.redacted(one) for one in page]
    in_hand = {message.id: message for message in said}

    @cache
    def opening(place: Place) -> Message | None:
        assert place.thread is not None
        found = in_hand.get(place.thread) or installation.platform.message(place, place.thread)
        return codec.redacted(found) if found else None

    kept = 0
    with installation.ctx.db.outside_unit():
        for message, row in installation.ctx.db.retry_conflicts(
            _note, installation, channel, said, settings
        ):
            if not _is_candidate(installation, message, row, settings):
                continue
            verdict = capture.verdict_on(installation, channel, message, row)
            wanted = not verdict and capture.wants_opening(installation, channel, message)
            task = opening(message.place) if wanted else None
            if task and (
                _has_expired(task, settings) or not capture.fit_to_open(installation, channel, task)
            ):
                task = None
            kept += installation.ctx.db.retry_conflicts(
                _keep, installation, channel, message, task, verdict
            )
    return kept


def keep_answers(
    installation: Installation,
    channel: Channel,
    place: Place,
    page: Sequence[Message],
    *,
    first: bool,
) -> int:
    """Call it after `take`. Return how many vouched answers it kept."""
    ctx, settings = installation.ctx, installation.ctx.settings(channel.id)

    @cache
    def role_of(user: str) -> Role:
        return calls.role_of(installation, Author(user, ""), place, settings)

    def readable(said: Sequence[Message]) -> list[Message]:
        talk = (m for m in said if is_talk(m, installation.identities(m.author), settings))
        return [message for message in talk if not installation.withholds(message)]

    if not settings.auto_capture_answers:
        return 0
    before = [] if first else _lead_up(installation, channel, place, page)
    said = {message.id: codec.redacted(message) for message in (*before, *page)}
    with ctx.db.outside_unit():
        stretch = sorted(said.values(), key=lambda message: message.sent_at)
        return Past(ctx, channel, role_of, readable).keep(stretch, threaded=bool(place.thread))


def _lead_up(
    installation: Installation, channel: Channel, place: Place, page: Sequence[Message]
) -> Sequence[Message]:
    """The end of the pages before, if an exchange may straddle them. That costs a request."""
    opening = [message for message in page[:REACH] if message.id != place.thread]
    with installation.ctx.read() as connection:
        rows = (threads.seen(connection, channel.id, m.id) for m in opening if may_respond(m))
        if not any(
            row and nearby.reaches_before(connection, row, opening[0].sent_at) for row in rows
        ):
            return []
    if place.thread:
        return installation.platform.history(place)
    start = opening[0].sent_at
    return installation.platform.history(
        place, after=start - nearby.LOOK_BACK, before=start, limit=REACH
    )


def sum_up(installation: Installation, thread: Thread) -> bool:
    """Give a thread the summary that a yes to its offer would have. False if none was made."""
    talk = summary.fetch(installation, thread)
    ctx = installation.as_itself(talk.channel)
    with ctx.write() as connection:
        settings = ctx.settings(thread.channel_id)
        if not (talk.draft and offers.sums_up_past(connection, thread, settings, talk.draft)):
            return False
        stored_offers.forgo(connection, ctx.workspace_id, thread.id)
        if (stored := summary.store(ctx, installation, talk)) is None:
            return False
        summary.backdate(ctx, connection, stored, thread)
        if quota.may_ask(ctx):
            # In one lane, so that a worker stays free for people's questions.
            installation.enqueue(
                "improve",
                str(stored.memory.id),
                {"memory_id": stored.memory.id, "edit": None},
                channel_id=thread.channel_id,
                lane=f"backfill-summaries:{installation.server}",
                slow=True,
                again=True,
            )
    return True


def _note(
    installation: Installation, channel: Channel, said: Sequence[Message], settings: Settings
) -> list[tuple[Message, Seen]]:
    """Leave a row for each message that has none, and return those that are yet to be judged.

    Unlike a live one, it moves no cursor, and says nothing of who reads the channel today.
    """
    unjudged = []
    with installation.ctx.write() as connection:
        listening = directory.cursor_of(connection, channel.id).listening_since
        live_from = listening and max(listening, datetime.now(UTC) - _LIVE)
        for message in said:
            row = threads.seen(connection, channel.id, message.id)
            is_old = live_from is None or message.sent_at < live_from
            if row is None and is_old and not installation.erased(message):
                thread = message_rows.thread_for(installation, connection, channel, message, None)
                row = message_rows.note(installation, connection, message, thread, settings, None)
            if row and (row.outcome in _BY_SETTING or (is_old and row.outcome is None)):
                unjudged.append((message, row))
    return unjudged


def _is_candidate(
    installation: Installation, message: Message, row: Seen, settings: Settings
) -> bool:
    opens_post = message.post_title is not None and settings.auto_capture_tasks
    if row.gone or row.to_bot or not (row.from_agent or opens_post):
        return False
    with installation.ctx.read() as connection:
        known = capture.existing(installation.ctx, connection, row.channel_id, message.id)
    return not (known or _has_expired(message, settings))


def _has_expired(message: Message, settings: Settings) -> bool:
    days = settings.capture_retention_days
    return days is not None and message.sent_at < datetime.now(UTC) - timedelta(days)


def _keep(
    installation: Installation,
    channel: Channel,
    message: Message,
    task: Message | None,
    verdict: capture.Outcome | None,
) -> int:
    with installation.ctx.write() as connection:

        def keep(one: Message, *, is_task: bool) -> capture.Outcome | None:
            row = threads.seen(connection, channel.id, one.id)
            taken = capture.existing(installation.ctx, connection, channel.id, one.id)
            if taken or (row and row.outcome == "captured") or installation.withholds(one):
                return None
            return capture.keep(installation, connection, channel, one, is_task=is_task)

        if installation.withholds(message):
            return 0
        opened = keep(task, is_task=True) if task else None
        outcome = verdict or keep(message, is_task=message.post_title is not None)
        if outcome:
            threads.amend(connection, channel.id, message.id, outcome=outcome)
    return [opened, outcome].count("captured")
