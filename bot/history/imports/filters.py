"""Decides what becomes of each message of an export. It writes nothing, so a dry run agrees."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from bot.capture import noise
from bot.capture.capture import is_older
from bot.capture.edits import text_of
from bot.events import Message
from bot.history.imports.exported import Room, Said
from memory_core.context import Context
from memory_core.memories import forget, insert
from memory_core.settings import Settings, lists
from memory_core.store.admin import restrictions
from memory_core.store.chat import threads
from memory_core.store.chat.threads import Conversation, Kept, Seen
from memory_core.store.database import Connection

Noise = noise.Noise | Literal["to_bot"]
# These leave no row and no name.
Withheld = Literal["gone", "erased", "expired", "opted_out", "blocked", "paused"]
Fate = Literal["added", "updated", "unchanged", "forgotten", "stale"] | Noise | Withheld

REASONS: Mapping[Fate, str] = {
    "to_bot": "addressed to Relembra",
    "ignored": "its author is in ignored_agents",
    "off": "auto_capture_comments or auto_capture_plugins is off for it",
    "short": "shorter than auto_capture_min_len, so kept only as context",
    "status": "an agent's status line",
    "routine": "an agent's routine post, which a later one took over from",
    "echo": "an agent's echo of what was kept already",
    "gone": "deleted or purged since the export",
    "erased": "its author or channel was erased",
    "expired": "its capture has expired",
    "opted_out": "its author has opted out",
    "blocked": "its author is blocked",
    "paused": "its author is paused",
    "forgotten": "its memory was forgotten",
    "stale": "edited since the export",
}
_WITHHELD = get_args(Withheld)


@dataclass(frozen=True, slots=True)
class Weighed:
    """A message, and what its own words and those before it say of its worth."""

    said: Said
    from_agent: bool
    shape: int | None
    noise: Noise | None


@dataclass(frozen=True, slots=True)
class Judged:
    weighed: Weighed
    fate: Fate
    row: Seen | None
    conversation: Conversation | None
    kept: Kept | None

    @property
    def message(self) -> Message:
        return self.weighed.said.message

    @property
    def withheld(self) -> bool:
        return self.fate in _WITHHELD

    @property
    def is_context(self) -> bool:
        """Too short to be a memory, it is kept to be read beside those around it."""
        return self.fate == "short" and not (self.row and is_older(self.message, self.row))


class Filter:
    """The live capture's filter, for one channel's messages in the order that they were sent."""

    def __init__(self, room: Room, settings: Settings) -> None:
        self._room, self._settings = room, settings
        self._routine = noise.RoutineCounter()
        # A search would find more to echo, but not in a dry run, which has stored nothing.
        self._findings: deque[str] = deque(maxlen=noise.ECHO_CANDIDATES)

    def weigh(self, said: Said) -> Weighed:
        message, settings = said.message, self._settings
        names = identities(self._room, message)
        is_listed = any(lists(settings.agents, name) for name in names)
        from_agent = message.author.kind != "person" or is_listed
        shape = noise.shape(message.text) if from_agent else None
        routine = shape is not None and self._routine.add(message, shape)
        found: Noise | None = "to_bot"
        if message.to_bot is None:
            found = noise.refusal(message, names, settings, from_agent=from_agent)
        if from_agent and not found:
            found = "routine" if routine else "echo" if self._echoes(text_of(message)) else None
        return Weighed(said, from_agent, shape, found)

    def _echoes(self, text: str) -> bool:
        """Held against the channel's latest agents' posts that were kept."""
        if text in self._findings or noise.is_echo(text, self._findings):
            return True
        self._findings.append(text)
        return False


def judge(
    ctx: Context, connection: Connection, room: Room, channel_id: int, batch: Sequence[Weighed]
) -> list[Judged]:
    """Hold a batch against what the workspace knows. Channel 0 is one that it does not."""
    ids = [one.said.message.id for one in batch]
    rows = threads.seen_among(connection, channel_id, ids)
    memories = threads.kept_among(connection, channel_id, list(rows))
    restricted = restrictions.in_force(connection, ctx.workspace_id)
    horizons = restrictions.horizons(connection, ctx.workspace_id)
    judged = []
    for one in batch:
        message = one.said.message
        names = identities(room, message)
        row, conversation = rows.get(message.id, (None, None))
        kept = memories.get(message.id)
        kinds = [kind for name in names for kind in restricted.get(name, ())]
        fate: Fate
        if any(horizons.covers(name, room.ref, message.sent_at) for name in names):
            fate = "erased"
        else:
            fate = min(kinds) if kinds else _fate(one, row, kept)
        judged.append(Judged(one, fate, row, conversation, kept))
    latest = {_series(one): n for n, one in enumerate(judged) if one.fate == "routine"}
    for number in latest.values():
        if judged[number].row is None:
            judged[number] = replace(judged[number], fate="updated")
    return judged


def _series(one: Judged) -> tuple[str, int | None, str | None]:
    return one.message.author.id, one.weighed.shape, noise.replied_thread(one.message)


def _fate(one: Weighed, row: Seen | None, kept: Kept | None) -> Fate:
    if row is None:
        return one.noise or "added"
    if row.gone:
        return "gone"
    message = one.said.message
    ours, theirs = row.edited_at or message.sent_at, message.edited_at or message.sent_at
    if kept:
        text = text_of(message)
        edited = text and theirs > ours and insert.digest(text) != kept.digest
        return "forgotten" if kept.forgotten else "updated" if edited else "unchanged"
    if row.outcome == forget.EXPIRED:
        return "expired"
    if row.to_bot:
        return "to_bot"
    if one.noise:
        return one.noise
    return "stale" if theirs < ours else "echo" if row.outcome == "echo" else "added"


def identities(room: Room, message: Message) -> list[str]:
    return [room.named(one) for one in (message.author.id, message.author.alias) if one]
