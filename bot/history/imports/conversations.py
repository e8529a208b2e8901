"""Gives each imported message its thread or, as the live bot would, its run."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.capture import message_rows
from bot.events import Message
from bot.history.imports.filters import Judged
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Conversation
from memory_core.store.database import Connection


@dataclass(slots=True)
class Cutter:
    """Takes a channel's messages in order, known ones too, so a resumed import cuts alike."""

    _run: Conversation | None = None
    _length: int = 0
    _last_at: datetime | None = None

    def cut(
        self, connection: Connection, workspace_id: int, channel_id: int, batch: Sequence[Judged]
    ) -> dict[str, Conversation]:
        """By message id."""
        answered = [one.message.reply_to for one in batch if one.message.reply_to]
        earlier = threads.seen_among(connection, channel_id, answered)
        # A thread may have been heard, or imported, before its opening message.
        ids = [one.message.id for one in batch]
        opening = threads.threads_among(connection, workspace_id, channel_id, ids)
        placed: dict[str, Conversation] = {}
        for one in batch:
            message, parent = one.message, one.message.reply_to or ""
            if thread := message.place.thread or (message.id in opening and message.id):
                placed[message.id] = Conversation(thread, "thread")
            else:
                parents = placed.get(parent) or earlier.get(parent, (None, None))[1]
                joins = parents if parents and parents.kind == "run" else None
                placed[message.id] = self._run_for(message, one.conversation, joins)
        return placed

    def _run_for(
        self, message: Message, known: Conversation | None, joins: Conversation | None
    ) -> Conversation:
        """A reply stays with what it answers, however long after it comes."""
        recent = self._last_at is not None and message.sent_at - self._last_at <= message_rows.GAP
        current = self._run if recent and self._length < message_rows.LENGTH else None
        run = known or joins or current or Conversation(f"run:{message.id}", "run")
        # An aside to an earlier run does not end the one that is going on.
        aside = run == joins and recent and run != self._run
        if run.kind == "run" and not aside:
            self._length = self._length + 1 if run == self._run else 1
            self._run, self._last_at = run, message.sent_at
        return run
