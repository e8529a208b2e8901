"""One import of an export: its hold on the workspace, its writes, and what its ids become."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from memory_core.errors import DatabaseError
from memory_core.store.admin import restrictions
from memory_core.store.database import Connection
from memory_core.store.transfer import imports, load
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports.directory import Joining
from memory_core.transfer.exports.matching import Matcher, batches
from memory_core.transfer.exports.parse import Export
from memory_core.transfer.formats import Run

T = TypeVar("T")


class Session:
    """Once made, it has matched every memory and, unless dry, written channels and people."""

    joining: Joining
    restore: imports.Restore

    def __init__(self, run: Run, export: Export) -> None:
        self.run, self.ctx, self.here, self.export = run, run.ctx, run.ctx.workspace_id, export
        self._holder = secrets.token_hex(16)
        self.ctx.db.retry_conflicts(self._begin)
        self.matcher = Matcher(run, export, self.joining)
        self.matcher.match()
        if self.matcher.adds and self.restore.first_id is None and not run.dry:
            self.restore = self.write(lambda db: self._claim(db, self.matcher.unknown_ids))

    def write(self, work: Callable[[Connection], T]) -> T:
        """One transaction, provided that what was decided at the start still stands."""
        done, self._last_purge = self.ctx.db.retry_conflicts(self._write, work)
        return done

    def add(self, table: str, rows: Iterable[Fields]) -> None:
        """Write rows that have their columns, a batch a transaction."""
        for batch in batches(rows):
            self.write(lambda db: load.add(db, self.here, table, self.threaded(db, batch)))  # noqa: B023

    def threaded(self, connection: Connection, rows: Sequence[Fields]) -> list[Fields]:
        places = [(row.get("channel_id", 0), row.get("thread", "")) for row in rows]
        ids = load.thread_ids(connection, self.here, [place for place in places if place[1]])
        return [row | {"thread_id": ids.get(at)} for row, at in zip(rows, places, strict=True)]

    def id_here(self, memory_id: int | None) -> int | None:
        """None for a memory that did not come in. A purged one's is that of its tombstone."""
        if memory_id is None:
            return None
        if (fate := self.matcher.fate(memory_id)) is None:
            # Erasing a workspace leaves no tombstones, and no other memory can get this id.
            return (
                memory_id if self.restore.into_empty and memory_id <= self.export.last_id else None
            )
        if fate.held:
            return fate.held.id
        return memory_id + self.restore.shift if fate.outcome else fate.purged

    def brought(self, memory_id: int) -> int | None:
        """Its id here, if it came with this file, in this run or an interrupted one."""
        number, first = self.id_here(memory_id), self.restore.first_id
        return number if number and first and number >= first else None

    def stands(self, memory_id: int) -> bool:
        """Whether it is a memory here, and no tombstone."""
        fate = self.matcher.fate(memory_id)
        return bool(
            fate and fate.outcome and self.export.stage.noted(("memory", memory_id)).version
        )

    def _begin(self) -> None:
        with self.ctx.read() if self.run.dry else self.ctx.write() as connection:
            begun = imports.find_restore(connection, self.here, self.export.digest)
            self.resumed = begun is not None
            self.restore = begun or imports.new_restore(connection, self.here)
            empty = self.restore.into_empty
            self.joining = Joining(self.ctx, connection, self.export, into_empty=empty)
            self._last_purge = imports.last_purge(connection, self.here)
            if not self.run.dry:
                self.joining.write(connection)
                every = range(1, self.export.last_id + 1)
                self.restore = self._claim(connection, every if empty else None)

    def _claim(self, connection: Connection, ids: range | None) -> imports.Restore:
        restore = self.restore
        if ids is not None:
            restore = imports.set_aside(connection, self.here, restore, ids)
        imports.claim_restore(connection, self.here, self.export.digest, restore, self._holder)
        return restore

    def _write(self, work: Callable[[Connection], T]) -> tuple[T, int]:
        with self.ctx.write() as connection:
            now = (
                imports.last_purge(connection, self.here),
                restrictions.horizons(connection, self.here),
            )
            if now != (self._last_purge, self.joining.horizons):
                raise DatabaseError("Something was purged or erased here during the import.")
            if imports.restore_holder(connection, self.here, self.export.digest) != self._holder:
                raise DatabaseError("Another import of an export has taken this workspace over.")
            return work(connection), imports.last_purge(connection, self.here)
