"""Decides what each memory of an export comes to. It only reads, so a dry run decides alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memory_core.memories import insert
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.transfer import load
from memory_core.store.transfer.load import Held
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports.directory import UNREADABLE, Joining
from memory_core.transfer.exports.parse import Export
from memory_core.transfer.exports.validate import live_key
from memory_core.transfer.formats import Outcome, Run

# Few enough that the workspace's other writers never wait long for their turn.
BATCH_ROWS, _BATCH_CHARACTERS = 250, 1_000_000

PURGED = "it was purged or erased here"
_DELETED = "it draws on a message that was deleted or erased here"
_ORPHANED = "it proposes a change to a memory that did not come in"
_KEY_TAKEN = "Memories whose key belongs to another memory here came in without it."
_DIFFERS = (
    "Some memories have been changed, replaced or forgotten here or there. They stay as here."
)
_LINGERS = "Some memories were purged where the file was made. An import deletes nothing here."


class Fate(NamedTuple):
    """With no `outcome` it is skipped, and `reason` is why."""

    outcome: Outcome | None
    held: Held | None = None
    reason: str = ""
    # The id of its tombstone here.
    purged: int | None = None


class Matcher:
    def __init__(self, run: Run, export: Export, joining: Joining) -> None:
        self._run, self._ctx, self._here = run, run.ctx, run.ctx.workspace_id
        self._export, self._stage, self._joining = export, export.stage, joining
        self.adds = False
        self._lowest, self._highest = export.last_id + 1, 0

    @property
    def unknown_ids(self) -> range:
        """Spans all that may need an id here, now or when the import resumes."""
        return range(self._lowest, self._highest + 1)

    def fate(self, memory_id: int) -> Fate | None:
        """That of a memory or a tombstone of the file."""
        found: Fate | None = self._stage.noted(("fate", memory_id))
        return found

    def match(self) -> None:
        for batch in batches(self._export.rows("tombstones")):
            with self._ctx.read() as connection:
                self._match_tombstones(connection, batch)
        for batch in batches(row for _, row in self._stage.by_parent("memories")):
            with self._ctx.read() as connection:
                self._match_memories(connection, batch)

    def keys_taken(self, connection: Connection, rows: Sequence[Fields]) -> set[int]:
        """The ids of those new memories whose keys are in use here."""
        wanted = {
            (self._joining.channel_ids[row["channel"]], key): row["id"]
            for row in rows
            if (key := live_key(row)) and row["channel"] in self._joining.channel_ids
        }
        channel_ids, keys = {place[0] for place in wanted}, [place[1] for place in wanted]
        taken = memories.keys_in_use(connection, self._here, channel_ids, keys) & wanted.keys()
        if taken:
            self._run.tally.warn(_KEY_TAKEN)
        return {wanted[place] for place in taken}

    def _match_tombstones(self, connection: Connection, batch: Sequence[Fields]) -> None:
        held, purged = known(connection, self._here, batch)
        for row in batch:
            uid = row["uid"]
            if uid in held:
                self._run.tally.warn(_LINGERS)
            if uid in held or uid in purged:
                self._stage.note(("fate", row["memory_id"]), Fate(None, purged=purged.get(uid)))
            else:
                self._note_unknown(row["memory_id"], Fate("added"))

    def _match_memories(self, connection: Connection, batch: Sequence[Fields]) -> None:
        held, purged = known(connection, self._here, batch)
        twins = self._twins(connection, [row for row in batch if row["uid"] not in held])
        gone = self._drawing_on_gone(connection, batch)
        for row in batch:
            memory_id, uid = row["id"], row["uid"]
            hidden = uid in held and held[uid].channel_id in self._joining.unreadable
            if hidden or not self._joining.can_read(row["channel"]):
                self._stage.note(("fate", memory_id), Fate(None, None, UNREADABLE))
            elif uid in purged:
                self._stage.note(("fate", memory_id), Fate(None, None, PURGED, purged[uid]))
            elif uid in held:
                fate = self._against(row, held[uid], barred=memory_id in gone)
                self._stage.note(("fate", memory_id), fate)
            elif alike := twins.get(self._likeness(row)):
                self._stage.note(("twin", alike[0].id), True)
                self._note_unknown(memory_id, Fate("unchanged", alike.pop(0)))
            else:
                reason = self._bar(row) or (_DELETED if memory_id in gone else self._orphaned(row))
                self._note_unknown(memory_id, Fate(None, None, reason) if reason else Fate("added"))

    def _note_unknown(self, memory_id: int, fate: Fate) -> None:
        self._stage.note(("fate", memory_id), fate)
        self._lowest, self._highest = min(self._lowest, memory_id), max(self._highest, memory_id)
        self.adds |= fate.outcome == "added"

    def _against(self, row: Fields, held: Held, *, barred: bool) -> Fate:
        """The file's text is taken only if its history passes through the version that is here."""
        follows = any(
            (old["version"], old["updated_at"], insert.digest(old["content"], old["question"]))
            == (held.version, held.updated_at, held.digest)
            for old in self._stage.under("versions", row["id"])
        )
        same_place = self._joining.channel_ids.get(row["channel"]) == held.channel_id
        advances = follows and same_place and not (barred or held.forgotten_at or self._bar(row))
        there = (row["proposed"], row["replaced_by"] is None, row["forgotten_at"] is None)
        here = (held.proposed, held.replaced_by is None, held.forgotten_at is None)
        if there != here or not (
            advances or insert.digest(row["content"], row["question"]) == held.digest
        ):
            self._run.tally.warn(_DIFFERS)
        return Fate("updated" if advances else "unchanged", held)

    def _likeness(self, row: Fields) -> tuple[object, ...]:
        place = self._joining.channel_ids.get(row["channel"])
        return (
            place,
            insert.digest(row["content"], row["question"]),
            row["proposed"],
            row["key"] or row["created_at"],
        )

    def _twins(
        self, connection: Connection, rows: Sequence[Fields]
    ) -> dict[tuple[object, ...], list[Held]]:
        """Two workspaces that kept the same message or note gave it a uid each."""
        found: dict[tuple[object, ...], list[Held]] = {}
        digests = {insert.digest(row["content"], row["question"]) for row in rows}
        for one in load.held(connection, self._here, "digest", digests):
            if not (self._stage.noted(("uid", one.uid)) or self._stage.noted(("twin", one.id))):
                likeness = (one.channel_id, one.digest, one.proposed, one.key or one.created_at)
                found.setdefault(likeness, []).append(one)
        return found

    def _drawing_on_gone(self, connection: Connection, batch: Sequence[Fields]) -> set[int]:
        sources = [
            ((self._joining.channel_ids[source["channel"]], source["message_id"]), source)
            for row in batch
            for source in self._stage.under("sources", row["id"])
            if source["channel"] in self._joining.channel_ids
        ]
        gone = load.gone(connection, [place for place, _ in sources])
        return {
            source["memory_id"]
            for place, source in sources
            if gone.get(place) and not self._stage.noted(("gone", source["channel"], place[1]))
        }

    def _bar(self, row: Fields) -> str | None:
        joining, began = self._joining, row["created_at"]
        editions = [row, *self._stage.under("versions", row["id"])]
        drawn_on = [
            *self._stage.under("sources", row["id"]),
            *self._stage.under("copies", row["id"]),
            *(span for span in self._stage.under("spans", row["id"]) if span["actor"]),
        ]
        reasons = [
            joining.bar(row["channel"], [row["actor"], row["source_agent"]], began),
            *(joining.erasure(None, [one["editor"]], one["updated_at"]) for one in editions),
            *(joining.erasure(one["channel"], [one["actor"]], began) for one in drawn_on),
        ]
        return next(filter(None, reasons), None)

    def _orphaned(self, row: Fields) -> str | None:
        amended = row["amends"] and self.fate(row["amends"])
        if not amended:
            return None
        place = self._joining.channel_ids.get(row["channel"])
        elsewhere = amended.held and amended.held.channel_id != place
        return _ORPHANED if amended.outcome is None or elsewhere else None


def known(
    connection: Connection, workspace_id: int, rows: Sequence[Fields]
) -> tuple[dict[str, Held], dict[str, int]]:
    """By uid, those of the rows' memories that are here, and the ids of those that were."""
    uids = [row["uid"] for row in rows]
    held = {one.uid: one for one in load.held(connection, workspace_id, "uid", uids)}
    return held, load.purged(connection, workspace_id, uids)


def batches(rows: Iterable[Fields]) -> Iterator[list[Fields]]:
    batch: list[Fields] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += sum(len(value) for value in row.values() if isinstance(value, str | list))
        if len(batch) >= BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
