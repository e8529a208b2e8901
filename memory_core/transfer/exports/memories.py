"""Writes an export's memories, each in one transaction with its versions and sources."""

from collections.abc import Iterator, Sequence
from functools import partial

from memory_core.memories import insert
from memory_core.store.admin import settings
from memory_core.store.database import Connection, bump_revision
from memory_core.store.memory import index, memories
from memory_core.store.transfer import load
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports import sections as s
from memory_core.transfer.exports.matching import Fate, batches
from memory_core.transfer.exports.session import Session
from memory_core.transfer.exports.validate import live_key

# What a later version changes of a memory that is here. Its key and its standing stay.
_REVISED = (
    *("title", "content", "digest", "category", "tags", "source_agent", "relevance_score"),
    *("editor_id", "updated_at", "version", "revision", "inferred", "question", "said_at"),
)


def keep_memories(session: Session) -> None:
    export, tally = session.export, session.run.tally
    rows = (row | {"row": number} for number, row in export.stage.by_parent("memories"))
    for batch in batches(rows):
        fates = [(row, fate) for row in batch if (fate := session.matcher.fate(row["id"]))]
        new = [row for row, fate in fates if fate.outcome == "added"]
        later = [(row, fate) for row, fate in fates if fate.outcome == "updated"]
        if session.run.dry:
            with session.ctx.read() as connection:
                session.matcher.keys_taken(connection, new)
        elif new or later:
            session.write(partial(_Batch(session).write, new, later))
        for row, fate in fates:
            if fate.outcome:
                tally.count(fate.outcome)
            else:
                tally.skip(export.place("memories", row["row"]), fate.reason)


def keep_tombstones(session: Session) -> None:
    """So that what was purged there does not come back here with an older export."""

    def new() -> Iterator[Fields]:
        for row in session.export.rows("tombstones"):
            if (fate := session.matcher.fate(row["memory_id"])) and fate.outcome:
                # No index has ever held it.
                yield row | {"memory_id": session.id_here(row["memory_id"]), "revision": 0}

    session.add("tombstones", new())


def _number_in_threads(connection: Connection, rows: Sequence[Fields]) -> None:
    """A limited export has no positions, but its ids are in the same order."""
    threaded = [row for row in rows if row["thread_id"]]
    last = memories.last_positions(connection, [*{row["thread_id"] for row in threaded}])
    for row in threaded:
        row["position"] = last[row["thread_id"]] = last.get(row["thread_id"], -1) + 1


class _Batch:
    def __init__(self, session: Session) -> None:
        self._session, self._here, self._stage = session, session.here, session.export.stage

    def write(
        self, new: Sequence[Fields], later: Sequence[tuple[Fields, Fate]], connection: Connection
    ) -> None:
        session, revision = self._session, bump_revision(connection, self._here)
        taken = session.matcher.keys_taken(connection, new)
        keyed = [row | {"key": None} if row["id"] in taken else row for row in new]
        rows = session.threaded(connection, [self._columns(row, revision) for row in keyed])
        if not session.export.whole:
            _number_in_threads(connection, rows)
            load.add(connection, self._here, "messages", [*self._messages(new, rows)])
        if rows:
            memories.add(connection, rows)
        # By the file's id: the memory as written, and the first of its versions that is new here.
        written = {row["id"]: (columns, 1) for row, columns in zip(new, rows, strict=True)}
        for row, fate in later:
            assert fate.held is not None
            columns = self._columns(row, revision)
            values = {name: columns[name] for name in _REVISED}
            if load.advance(connection, self._here, fate.held, values):
                written[row["id"]] = (columns, fate.held.version)
                if self._stage.under("summaries", row["id"]):
                    load.drop_summary(connection, self._here, fate.held.id)
        for table in s.PARTS:
            for parts in batches(self._parts(table, written)):
                load.add(connection, self._here, table, session.threaded(connection, parts))
        fields = index.TEXT_COLUMNS
        texts = [index.Text(*(row[name] for name in fields)) for row, _ in written.values()]
        session.ctx.engine.index_texts(connection, self._here, texts)
        # A whole export brings its own audit lines for what is new.
        self._log(connection, "save", [] if session.export.whole else rows)
        self._log(connection, "update", [row for row, _ in [*written.values()][len(rows) :]])

    def _columns(self, row: Fields, revision: int) -> Fields:
        session = self._session
        return session.joining.columns(row) | {
            "workspace_id": self._here,
            "id": session.id_here(row["id"]),
            "replaced_by": row["replaced_by"] and session.id_here(self._successor(row)),
            "amends": session.id_here(row["amends"]),
            "live_key": live_key(row),
            "digest": insert.digest(row["content"], row["question"]),
            "revision": revision,
        }

    def _successor(self, row: Fields) -> int:
        """With none that can be opened here, it is outdated, which is to point at itself."""
        successor, session = int(row["replaced_by"]), self._session
        fate = session.matcher.fate(successor)
        if held := fate and fate.held:
            elsewhere = held.channel_id != session.joining.channel_ids[row["channel"]]
            came_along = session.brought(successor)
            if elsewhere or (not came_along and (held.forgotten_at or held.proposed)):
                return int(row["id"])
        return successor if session.stands(successor) else int(row["id"])

    def _parts(self, table: str, written: dict[int, tuple[Fields, int]]) -> Iterator[Fields]:
        session = self._session
        for memory_id, (memory, first) in written.items():
            for row in self._stage.under(table, memory_id):
                part = session.joining.columns(row) | {"memory_id": memory["id"]}
                if table == "copies":
                    part["original_id"] = session.id_here(row["original_id"]) or 0
                if table == "versions":
                    after = row["replaced_by"] and (
                        session.id_here(row["replaced_by"]) or memory["id"]
                    )
                    part |= {"channel_id": memory["channel_id"], "replaced_by": after}
                if row.get("version", first) >= first:
                    yield part

    def _messages(self, new: Sequence[Fields], rows: Sequence[Fields]) -> Iterator[Fields]:
        """A limited export lists no messages, by which a chat's export and its edits are known."""
        for row, memory in zip(new, rows, strict=True):
            if row["origin"] in ("captured", "imported"):
                for source in self._stage.under("sources", row["id"]):
                    yield self._session.joining.columns(source) | {
                        "external_id": source["message_id"],
                        "thread_id": memory["thread_id"],
                        "length": len(row["content"]),
                        "sent_at": row["created_at"],
                        "edited_at": row["updated_at"] if row["version"] > 1 else None,
                        "from_agent": row["origin"] == "captured",
                        "permalink": row["permalink"],
                        "outcome": "captured",
                    }

    def _log(self, connection: Connection, action: str, rows: Sequence[Fields]) -> None:
        if rows:
            touched = [(row["channel_id"], row["id"]) for row in rows]
            actor_id = self._session.ctx.actor(connection)
            settings.log_memories(connection, self._here, actor_id, action, touched, imported=True)
