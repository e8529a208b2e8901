"""Tells a channel that vouched answers are kept, before any is."""

from datetime import UTC, datetime

from bot.events import KEPT_REACTION, UNDO_REACTION, VOUCH_REACTIONS, Place
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core.access import Channel
from memory_core.settings import Settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection

_ALWAYS = datetime.min.replace(tzinfo=UTC)


def wording(say: Translator) -> str:
    return say("kept.how", vouch=VOUCH_REACTIONS[0], kept=KEPT_REACTION, undo=UNDO_REACTION)


def note_told(connection: Connection, channel: Channel) -> None:
    directory.update_channel(connection, channel.id, answers_since=datetime.now(UTC))


def keeps_from(connection: Connection, channel_id: int) -> datetime | None:
    """None while the channel has only a greeting's word that people's talk is not kept."""
    cursor = directory.cursor_of(connection, channel_id)
    return cursor.answers_since or (None if cursor.greeted else _ALWAYS)


def tell_once(
    installation: Installation, connection: Connection, channel: Channel, settings: Settings
) -> None:
    """It waits until someone speaks, so that an upgrade wakes no quiet channel."""
    if not settings.auto_capture_answers or keeps_from(connection, channel.id):
        return
    note_told(connection, channel)
    say = installation.channel_translator(channel.id)
    reply = Reply(say("kept.news", how=wording(say)))
    target = Target(Place(installation.server, channel.external_id))
    outbox.post(installation, f"answers-notice:{channel.id}", reply, target, unasked=True)
