"""Turns a file's rows into memories, a batch at a time, and each of them only once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from memory_core import access, validation
from memory_core.errors import InvalidInputError
from memory_core.memories import insert, save
from memory_core.memories.insert import New
from memory_core.model import Draft
from memory_core.store.database import Connection
from memory_core.store.transfer import imports
from memory_core.store.transfer.imports import Arrival
from memory_core.store.transfer.scratch import Seen
from memory_core.transfer.formats import BrokenFileError, Run
from memory_core.transfer.importers import decision_status, decision_validity
from memory_core.transfer.importers.channels import Places
from memory_core.transfer.importers.matching import Fate, Matcher
from memory_core.transfer.importers.rows import Entry, Reading, Row, fingerprint
from memory_core.transfer.importers.values import RowError

# Few enough that the workspace's other writers never wait long for their turn.
BATCH_ROWS, _BATCH_CHARACTERS = 250, 1_000_000

_PROPOSED = "Changes to what a member confirmed are proposals, until a member accepts them."


@contextmanager
def opened(run: Run, source: str) -> Iterator["Intake"]:
    """`source` tells one program's rows from another's, and must never change."""
    with closing(Seen()) as seen:
        intake = Intake(run, source, seen)
        yield intake
        intake.flush()
        intake.link_successors()


class Intake:
    def __init__(self, run: Run, source: str, seen: Seen) -> None:
        self._run, self._ctx, self._seen = run, run.ctx, seen
        self._places = Places(run)
        viewer = run.ctx.viewer
        # An agent's rows are its own: they can neither pass for an admin's nor tell of them.
        self._agent = None if viewer is None or access.is_admin(viewer) else viewer.identity
        self._source = source
        self._batch: list[Entry] = []
        self._characters = 0
        self._superseded: list[tuple[str, str]] = []
        with run.ctx.read() as connection:
            self._last_before = imports.last_memory_id(connection, run.ctx.workspace_id)

    def take(self, place: str, read: Callable[[], Row]) -> None:
        """A row that `read` or the checks refuse is skipped, with their reason."""
        try:
            entry = self._entry(place, read())
        except BrokenFileError:
            raise
        except InvalidInputError as error:
            self._run.tally.skip(place, str(error))
            return
        self._batch.append(entry)
        self._characters += len(entry.draft.content)
        if len(self._batch) >= BATCH_ROWS or self._characters >= _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        batch, self._batch, self._characters = self._batch, [], 0
        if not batch:
            return
        fates, taken = self._ctx.db.retry_conflicts(self._settle, batch)
        self._seen.update(taken)
        for fate in fates:
            if fate.outcome is None:
                self._run.tally.skip(fate.entry.place, fate.note)
                continue
            self._run.tally.count(fate.outcome)
            if fate.note:
                self._run.tally.warn(fate.note)
            # An agent leaves alone what it has not just written.
            is_own = not self._agent or (fate.outcome != "unchanged" and fate.note != _PROPOSED)
            if fate.entry.successor and is_own and not self._run.dry:
                self._superseded.append((fate.entry.identity, fate.entry.successor))

    def link_successors(self) -> None:
        """Last, since a successor may come in any batch."""
        for start in range(0, len(self._superseded), BATCH_ROWS):
            self._ctx.db.retry_conflicts(self._link, self._superseded[start : start + BATCH_ROWS])

    def _link(self, pairs: Sequence[tuple[str, str]]) -> None:
        with self._ctx.write() as connection:
            decision_validity.link(self._ctx, connection, pairs)

    def _reading(self, draft: Draft, channel: str | None) -> Reading:
        author = draft.source_agent if access.may_sign_for_others(self._ctx.viewer) else None
        draft = validation.checked(replace(draft, channel=channel, source_agent=author))
        fields = validation.changeable(draft)
        if draft.question is None:
            # The digests of earlier imports are stored, and were made without it.
            del fields["question"]
        digest = fingerprint(fields, draft.created_at, draft.thread)
        return Reading(draft, fingerprint(self._source, self._agent, draft.channel, digest), digest)

    def _entry(self, place: str, row: Row) -> Entry:
        draft, wording, digest = self._reading(row.draft, self._places.choose(row.whence))
        past = row.past._replace(access_count=0) if self._agent else row.past
        literal = None
        with suppress(InvalidInputError):
            if row.literal and row.literal != row.draft:
                literal = self._reading(row.literal, draft.channel)
        where, identity = (self._source, self._agent, draft.channel), wording
        if self._seen.count(wording) and not row.exported:
            raise RowError("it repeats an earlier row")
        if row.name:
            # Rows that share a name are told apart by their order.
            identity = fingerprint(*where, row.name, self._seen.count(fingerprint(where, row.name)))
        return Entry(
            place=place,
            draft=replace(draft, created_at=draft.created_at or past.updated_at or row.found_at),
            past=past._replace(dated=bool(draft.created_at or past.updated_at)),
            identity=identity,
            wording=wording,
            digest=digest,
            exported=row.exported,
            literal=literal if literal and literal.digest != digest else None,
            state=row.state,
            successor=fingerprint(*where, row.successor, 0) if row.successor else None,
        )

    def _settle(self, batch: Sequence[Entry]) -> tuple[list[Fate], set[str | int]]:
        """A write decides for itself, so two imports of one file at once add each row once."""
        ctx = self._ctx
        with ctx.read() if self._run.dry else ctx.write() as connection:
            matcher = Matcher(
                ctx, connection, batch, self._places, self._seen, up_to=self._last_before
            )
            fates = [self._within_rights(connection, matcher.fate_of(entry)) for entry in batch]
            added = [] if self._run.dry else self._write(connection, fates)
        return fates, matcher.taken | set(added)

    def _within_rights(self, connection: Connection, fate: Fate) -> Fate:
        if fate.stored and not save.may_overrule(self._ctx, connection, fate.stored):
            return replace(fate, note=_PROPOSED)
        return fate

    def _write(self, connection: Connection, fates: Sequence[Fate]) -> list[int]:
        """Return the ids of the new memories."""
        for fate in fates:
            if fate.stored:
                self._update(connection, fate)
        new = [fate.entry for fate in fates if fate.outcome == "added"]
        refs = dict.fromkeys(entry.draft.channel for entry in new)
        channel_ids = {ref: self._places.ensure(connection, ref) for ref in refs}
        batch = [New(entry.draft, channel_ids[entry.draft.channel]) for entry in new]
        pasts = [entry.past for entry in new]
        added = insert.add(self._ctx, connection, batch, "imported", pasts=pasts)
        for entry, stored in zip(new, added, strict=True):
            if entry.state in decision_status.OUT_OF_FORCE:
                decision_validity.follow(self._ctx, connection, stored, entry, None)
        ids = [stored.memory.id for stored in added]
        met = [(fate.entry, fate.memory_id) for fate in fates if fate.memory_id and not fate.known]
        arrived = {
            name: Arrival(entry.digest, memory_id)
            for entry, memory_id in (*met, *zip(new, ids, strict=True))
            for name in (entry.identity, entry.wording)
        }
        # Its literal reading is spent, or it would pass for the next row that reads the same.
        for fate in fates:
            if fate.was_literal and (literal := fate.entry.literal):
                arrived[literal.wording] = Arrival(fate.entry.digest, fate.memory_id)
        imports.record_arrivals(connection, self._ctx.workspace_id, arrived)
        return ids

    def _update(self, connection: Connection, fate: Fate) -> None:
        assert fate.stored is not None
        before, change = fate.stored.memory, validation.change_of(fate.entry.draft)
        write = save.correct if self._agent else save.revise
        # A title that the file gives is not taken anew from the text, even if that opened with it.
        title = "" if change.title and not fate.entry.exported else before.title
        write(
            self._ctx, connection, replace(fate.stored, memory=replace(before, title=title)), change
        )
        if fate.note != _PROPOSED:
            state = decision_status.tagged(before.tags)
            decision_validity.follow(self._ctx, connection, fate.stored, fate.entry, state)
        changed_at = None if self._agent else fate.entry.past.updated_at
        if changed_at and changed_at > before.updated_at:
            save.touch(self._ctx, connection, before.id, updated_at=changed_at)
