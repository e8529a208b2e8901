"""Decides what each row of a batch comes to. It only reads, so a dry run decides alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_core import validation
from memory_core.context import Context
from memory_core.memories import insert
from memory_core.model import Draft, Stored
from memory_core.store.admin import restrictions
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.transfer import imports, load
from memory_core.store.transfer.scratch import Seen
from memory_core.transfer.formats import Outcome
from memory_core.transfer.importers import decision_validity, values
from memory_core.transfer.importers.channels import Places
from memory_core.transfer.importers.rows import Entry, Exported, Reading, checksum

_GONE = "it has changed, but its memory was forgotten, replaced or marked as outdated here"
_STALE = "its memory was changed, forgotten or replaced here after this note was exported"
_ERASED = "it was purged or erased here after this note was exported"
_KEY_TAKEN = "Rows whose key belongs to another row or memory came in without it."


@dataclass(frozen=True, slots=True)
class Fate:
    """With no `outcome` the row is skipped, and `note` is why. Otherwise `note` is a warning."""

    entry: Entry
    outcome: Outcome | None
    memory_id: int = 0
    # The memory to be updated.
    stored: Stored | None = None
    note: str = ""
    # It arrived just so before, so there is nothing to write down.
    known: bool = False
    # It was known by its literal reading.
    was_literal: bool = False


class Matcher:
    """No two rows share a memory, or a key. `seen` holds what earlier batches took."""

    def __init__(
        self,
        ctx: Context,
        connection: Connection,
        batch: Sequence[Entry],
        places: Places,
        seen: Seen,
        *,
        up_to: int,
    ) -> None:
        self._ctx, self._connection, self._seen = ctx, connection, seen
        self.taken: set[str | int] = set()
        here, written = ctx.workspace_id, [entry.draft for entry in batch]
        self._scope = ctx.scope(connection)
        names = [name for entry in batch for name in (entry.identity, entry.wording)]
        names += [entry.literal.wording for entry in batch if entry.literal]
        self._arrived = imports.find_arrivals(connection, here, names)
        refs = {draft.channel for draft in written}
        self._channels = {ref: places.find(connection, ref) for ref in refs}
        channel_ids = [number for number in self._channels.values() if number is not None]
        keys = [draft.key for draft in written if draft.key]
        self._keys = memories.keys_in_use(connection, here, channel_ids, keys)
        digests = list({insert.digest(draft.content, draft.question) for draft in written})
        self._twins = imports.twins(connection, here, self._scope, digests, up_to=up_to)
        uids = [entry.exported.uid for entry in batch if entry.exported and entry.exported.uid]
        self._ids = {one.uid: one.id for one in load.held(connection, here, "uid", uids)}
        self._purged = load.purged(connection, here, uids)
        self._erased = restrictions.horizons(connection, here).channels

    def fate_of(self, entry: Entry) -> Fate:
        fate = self._met_before(entry) or self._come_home(entry) or self._was_erased(entry)
        fate = fate or self._met_here(entry) or self._new(entry)
        if fate.memory_id:
            self.taken.add(fate.memory_id)
        if fate.outcome and fate.entry.draft.key:
            self.taken.add(_key_of(entry.draft))
        return fate

    def _met_before(self, entry: Entry) -> Fate | None:
        arrival, literal = self._arrived.get(entry.identity), entry.literal
        if arrival and arrival.digest == entry.digest:
            return Fate(entry, "unchanged", arrival.memory_id, known=True)
        moved = None if arrival else self._arrived.get(entry.wording)
        if moved and moved.digest == entry.digest and self._is_free(moved.memory_id):
            return Fate(entry, "unchanged", moved.memory_id)
        same = arrival or (literal and self._arrived.get(literal.wording))
        if literal and same and same.digest == literal.digest and self._is_free(same.memory_id):
            return replace(self._read_anew(entry, literal, same.memory_id), was_literal=True)
        if arrival and self._is_free(arrival.memory_id):
            stored = self._changeable(arrival.memory_id)
            return self._over(entry, stored) if stored else Fate(entry, None, note=_GONE)
        return None

    def _read_anew(self, entry: Entry, literal: Reading, memory_id: int) -> Fate:
        """The row has not changed, so a field that was corrected here stays as it is."""
        if (stored := self._changeable(memory_id)) is None:
            return Fate(entry, "unchanged", memory_id)
        held = validation.changeable(stored.memory)
        corrected = {
            name: held[name]
            for name, value in validation.changeable(literal.draft).items()
            if value is not None and _read(value) != _read(held[name])
        }
        return self._over(replace(entry, draft=replace(entry.draft, **corrected)), stored)

    def _changeable(self, memory_id: int) -> Stored | None:
        stored = memories.fetch(self._connection, self._ctx.workspace_id, self._scope, memory_id)
        return None if stored is None or decision_validity.is_held_back_here(stored) else stored

    def _come_home(self, entry: Entry) -> Fate | None:
        """An exported note finds its own memory, and never undoes what was done to that since."""
        if (was := entry.exported) is None or (stored := self._original(entry, was)) is None:
            return None
        memory = stored.memory
        # An erasure rewrites a text or a name, and makes no new version.
        rewritten = was.uid and checksum(memory) != was.checksum
        if rewritten or memory.version != was.version or stored.forgotten_at or memory.replaced_by:
            return Fate(entry, None, note=_STALE)
        if memory.channel != entry.draft.channel:
            return None
        fate = self._over(entry, stored)
        return replace(fate, known=fate.outcome == "unchanged")

    def _original(self, entry: Entry, was: Exported) -> Stored | None:
        """A note with no uid has its text's checksum, and an id that any workspace may have."""
        here, memory_id = (
            self._ctx.workspace_id,
            self._ids.get(was.uid) if was.uid else was.memory_id,
        )
        if memory_id is None or not self._is_free(memory_id):
            return None
        stored = memories.fetch(self._connection, here, self._scope, memory_id)
        if was.uid or stored is None:
            return stored
        history = memories.history(self._connection, here, memory_id)
        editions = ((one.version, insert.digest(one.content)[:12]) for one in history)
        is_same = stored.memory.created_at == entry.draft.created_at
        return stored if is_same and (was.version, was.checksum) in editions else None

    def _was_erased(self, entry: Entry) -> Fate | None:
        draft, mark = entry.draft, self._erased.get(entry.draft.channel or "")
        with_channel = mark and draft.created_at and draft.created_at <= mark
        if entry.exported and (entry.exported.uid in self._purged or with_channel):
            return Fate(entry, None, note=_ERASED)
        return None

    def _met_here(self, entry: Entry) -> Fate | None:
        """The very text finds its memory. A key alone does not: the row may be the older fact."""
        draft = entry.draft
        if (channel_id := self._channels[draft.channel]) is None:
            return None
        if draft.key and (holder := self._holder(draft)):
            if self._is_free(holder.memory.id) and _read(holder.memory.content) == _read(
                draft.content
            ):
                return Fate(entry, "unchanged", holder.memory.id)
        elif not draft.key and entry.state in (None, "accepted"):
            for twin in self._twins.get(
                (channel_id, insert.digest(draft.content, draft.question)), ()
            ):
                if draft.source_agent in (None, twin.source_agent) and self._is_free(twin.id):
                    return Fate(entry, "unchanged", twin.id)
        return None

    def _new(self, entry: Entry) -> Fate:
        if entry.draft.key and not self._may_take_key(entry.draft):
            return Fate(_keyless(entry), "added", note=_KEY_TAKEN)
        return Fate(entry, "added")

    def _over(self, entry: Entry, stored: Stored) -> Fate:
        memory = stored.memory
        if entry.draft.key not in (None, memory.key) and not self._may_take_key(entry.draft):
            entry = _keyless(entry)
        wanted = validation.changeable(entry.draft).items()
        if all(one is None or _read(one) == _read(getattr(memory, name)) for name, one in wanted):
            return Fate(entry, "unchanged", memory.id)
        return Fate(entry, "updated", memory.id, stored)

    def _holder(self, draft: Draft) -> Stored | None:
        channel_id = self._channels[draft.channel]
        if channel_id is None or not draft.key or (channel_id, draft.key) not in self._keys:
            return None
        return memories.by_key(self._connection, self._ctx.workspace_id, channel_id, draft.key)

    def _may_take_key(self, draft: Draft) -> bool:
        in_use = (self._channels[draft.channel], draft.key) in self._keys
        return not in_use and self._is_free(_key_of(draft))

    def _is_free(self, what: str | int) -> bool:
        return what not in self.taken and what not in self._seen


def _read(value: object) -> object:
    """A field as it is once it has been through a file."""
    if isinstance(value, tuple):
        return tuple(map(_read, value))
    return values.clean(value).strip() if isinstance(value, str) else value


def _key_of(draft: Draft) -> str:
    return f"key {draft.channel} {draft.key}"


def _keyless(entry: Entry) -> Entry:
    return replace(entry, draft=replace(entry.draft, key=None))
