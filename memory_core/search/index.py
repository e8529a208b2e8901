"""One workspace's index in this process: a large base, and a small tail of what changed since."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

import numpy as np

from memory_core.access import Scope
from memory_core.embeddings.embedder import Embedder
from memory_core.embeddings.registry import NATIVE
from memory_core.search import loading
from memory_core.search.learned_queries import Cues
from memory_core.search.ragged import Mask, all_of
from memory_core.search.segment import Segment
from memory_core.search.snapshot import Snapshot
from memory_core.search.view import Table, View
from memory_core.store.database import Connection, Database
from memory_core.store.memory import index, learned_queries

# Past this many rows added to the base or gone from it, the base is made anew.
MAX_TAIL = 1000
# Background work does that ahead, so that no search has to.
_AHEAD = 0.8
# A smaller index loads from the database in a moment.
SNAPSHOT_FROM = 2000
_VIEWS = 16


class Index:
    def __init__(self, db: Database, workspace_id: int, snapshot: Snapshot) -> None:
        self._db, self._workspace_id, self._snapshot = db, workspace_id, snapshot
        self._lock = Lock()
        self._models: list[Embedder] = [NATIVE]
        self._table: Table | None = None
        self._stamp = index.Stamp(0, 0, 0, "")
        self._cues = Cues([])
        self._views: OrderedDict[Scope, View] = OrderedDict()

    def view(self, scope: Scope, *models: Embedder) -> View:
        """What `scope` may see as of the latest commit, with these models' layers."""
        with self._lock:
            table = self._refreshed(models)
            if scope not in self._views:
                self._views[scope] = View(table, self._cues, scope)
            self._views.move_to_end(scope)
            if len(self._views) > _VIEWS:
                self._views.popitem(last=False)
            return self._views[scope]

    def table(self, *models: Embedder) -> Table:
        """As `view`, but all rows. Searches wait for the lock, which this holds half as long."""
        with self._lock:
            return self._refreshed(models)

    def merge_ahead(self) -> None:
        """Make the base anew if that is nearly due. Searches go on meanwhile."""
        with self._lock:
            table, stamp = self._table, self._stamp
        if table is None or _drift(table.segments, table.standing) <= _AHEAD * MAX_TAIL:
            return
        base = Segment.join(table.segments, table.standing)
        merged = Table([base], [all_of(base)])
        with self._lock:
            if self._table is None or self._table.segments[0] is not table.segments[0]:
                return
            # The next view reads again what has changed since that stamp.
            self._table, self._stamp = merged, stamp
            self._views.clear()
        if len(base) >= SNAPSHOT_FROM:
            self._snapshot.publish(base, stamp)
            with self._db.read() as connection:
                self._snapshot.sweep(connection)

    def _refreshed(self, models: Sequence[Embedder]) -> Table:
        if any(model not in self._models for model in models):
            self._models = [NATIVE, *models]
        with self._db.read() as connection:
            revision, cue_stamp = index.progress(connection, self._workspace_id)
            if self._was_restored(connection, revision):
                self._table, self._cues = None, Cues([])
            table, may_hold_erased = self._current(connection, revision)
            stamp = self._stamp
            if table is not self._table:
                stamp = index.stamp(connection, self._workspace_id)
            if cue_stamp != self._cues.stamp:
                known = learned_queries.refreshed(
                    connection, self._workspace_id, self._cues.lessons
                )
                self._cues = Cues(known)
                self._views.clear()
        if table is not self._table:
            self._table, self._stamp = table, stamp
            self._views.clear()
        if may_hold_erased:
            with self._db.read() as connection:
                self._snapshot.sweep(connection)
        return table

    def _was_restored(self, connection: Connection, revision: int) -> bool:
        """Writes since a restore may have brought the revision back to where it was, or past."""
        if not self._stamp.audit_id:
            return revision != self._stamp.revision
        check = index.has_line if revision == self._stamp.revision else index.descends_from
        return not check(connection, self._workspace_id, self._stamp)

    def _current(self, connection: Connection, revision: int) -> tuple[Table, bool]:
        """The table at `revision`, and whether the snapshot may hold erased text.

        A purge deletes only its own machine's file, and not one that is written after it.
        """
        table, since = self._table, self._stamp.revision
        if table is None and (opened := self._snapshot.open(connection)):
            base, since = opened
            table = Table([base], [all_of(base)])
        if table and since == revision and not any(map(self._lacking, table.segments)):
            return table, False

        changed = index.changed_ids(connection, self._workspace_id, since) if table else []
        if table is None or index.EVERY in changed:
            base = self._load(connection, index.changed_ids(connection, self._workspace_id, 0))
            segments, standing, is_new = [base], [all_of(base)], True
            touched = table is not None
        else:
            is_new = bool(self._lacking(table.segments[0]))
            segments = [self._completed(connection, segment) for segment in table.segments]
            touched = min(changed, default=np.inf) <= segments[0].facts["id"].max(initial=0)
            segments, standing = self._updated(connection, segments, table.standing, changed)
            if is_new := is_new or _drift(segments, standing) > MAX_TAIL:
                base = Segment.join(segments, standing)
                segments, standing = [base], [all_of(base)]
        if published := is_new and len(segments[0]) >= SNAPSHOT_FROM:
            self._snapshot.publish(segments[0], index.stamp(connection, self._workspace_id))
        return Table(segments, standing), published or touched

    def _updated(
        self,
        connection: Connection,
        segments: list[Segment],
        standing: Sequence[Mask],
        changed: Sequence[int],
    ) -> tuple[list[Segment], list[Mask]]:
        kept = [
            stood & ~np.isin(segment.facts["id"], changed)
            for segment, stood in zip(segments, standing, strict=True)
        ]
        fresh = self._load(connection, changed)
        tail = Segment.join([*segments[1:], fresh], [*kept[1:], all_of(fresh)])
        return [segments[0], tail], [kept[0], all_of(tail)]

    def _load(self, connection: Connection, ids: Sequence[int]) -> Segment:
        return loading.load(connection, self._workspace_id, ids, self._models)

    def _lacking(self, segment: Segment) -> list[Embedder]:
        return [model for model in self._models if model.exact_name not in segment.layers]

    def _completed(self, connection: Connection, segment: Segment) -> Segment:
        for model in self._lacking(segment):
            # The model that it takes over from is let go.
            wanted = segment.layers.keys() & {one.exact_name for one in self._models}
            segment = replace(segment, layers={name: segment.layers[name] for name in wanted})
            segment = loading.with_layer(connection, self._workspace_id, segment, model)
        return segment


def _drift(segments: Sequence[Segment], standing: Sequence[Mask]) -> int:
    return sum(map(len, segments[1:])) + int((~standing[0]).sum())
