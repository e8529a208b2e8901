"""Tells a channel that vouched answers are kept, before any is.

The greeting does that. A channel whose greeting did not is told when someone next speaks there, and
one that had no greeting when its first answer is vouched for.
"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from bot.events import KEPT_REACTION, UNDO_REACTION, VOUCH_REACTIONS, Message, Place
from bot.installation import Installation
from bot.locales import Translator
from bot.platform import PlatformError
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.store.chat import directory
from memory_core.store.database import Connection

_ALWAYS = datetime.min.replace(tzinfo=UTC)


def wording(say: Translator) -> str:
    return say("kept.how", vouch=VOUCH_REACTIONS[0], kept=KEPT_REACTION, undo=UNDO_REACTION)


def note_told(connection: Connection, channel: Channel, since: datetime | None = None) -> None:
    directory.update_channel(connection, channel.id, answers_since=since or datetime.now(UTC))


def keeps_from(connection: Connection, channel_id: int) -> datetime | None:
    """None while the channel has only a greeting's word that people's talk is not kept."""
    cursor = directory.cursor_of(connection, channel_id)
    return cursor.answers_since or (None if cursor.greeted else _ALWAYS)


def is_news_owed(installation: Installation, connection: Connection, channel: Channel) -> bool:
    """Whether an earlier greeting has yet to be corrected."""
    is_untold = keeps_from(connection, channel.id) is None
    return is_untold and installation.ctx.settings(channel.id).auto_capture_answers


def place_for_news(installation: Installation, message: Message) -> Place | None:
    """Call it before writing."""
    with suppress(PlatformError):
        return _place(installation, message)
    return None


def tell_news(
    installation: Installation, connection: Connection, channel: Channel, place: Place
) -> None:
    """It waits until someone speaks, so that an upgrade wakes no quiet channel."""
    note_told(connection, channel)
    _post(installation, channel, place, f"answers-notice:{channel.id}", "kept.news")


def precede(
    installation: Installation, channel: Channel, question: Message
) -> Literal["told", "queued", "refused"]:
    """See that a channel is told before that question is kept. Call it before writing."""
    ctx, cause = installation.ctx, f"answers-notice:{channel.id}:{question.id}"
    with ctx.read() as connection:
        since = directory.cursor_of(connection, channel.id).answers_since
    if since or not installation.platform.greets:
        return "told"
    outbox.await_reply(installation, cause)
    if outbox.posted_as(installation, cause):
        with ctx.write() as connection:
            note_told(connection, channel, question.sent_at)
        return "told"
    place = _place(installation, question)
    is_queued = place and _post(installation, channel, place, cause, "kept.first")
    return "queued" if is_queued else "refused"


def _place(installation: Installation, message: Message) -> Place | None:
    """The channel or, as in a forum, only the message's thread may take a post."""
    whole = Place(installation.server, message.place.channel)
    return next(filter(installation.platform.can_prompt, (whole, message.place)), None)


def _post(installation: Installation, channel: Channel, place: Place, cause: str, key: str) -> bool:
    say = installation.channel_translator(channel.id)
    reply = Reply(f"{say(key)} {wording(say)} {say('kept.off')}")
    return outbox.post(installation, cause, reply, Target(place), unasked=True)
