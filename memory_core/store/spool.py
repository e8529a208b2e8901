"""Puts a channel's messages in order on disk, so that one of any size fits in memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

from memory_core.errors import DatabaseError

T = TypeVar("T")

_TABLE = """
    CREATE TABLE spool (id TEXT PRIMARY KEY, sent REAL, edited REAL, thread TEXT, item BLOB);
    CREATE INDEX in_order ON spool (sent, length(id), id);
    CREATE INDEX of_thread ON spool (thread) WHERE thread IS NOT NULL;
"""
_IN_ORDER = """
    SELECT item, EXISTS (SELECT 1 FROM spool AS reply WHERE reply.thread = spool.id)
    FROM spool ORDER BY sent, length(id), id
"""


class Spool(Generic[T]):
    """SQLite keeps a nameless database in a file of its own, which no other process can open."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLE)

    def close(self) -> None:
        self._db.close()

    def put(
        self, name: str, item: T, *, sent: float, edited: float, thread: str | None
    ) -> T | None:
        """Of two with one name the last edited stays, and the other is returned."""
        rival = self._db.execute("SELECT edited, item FROM spool WHERE id = ?", [name]).fetchone()
        if rival and rival[0] >= edited:
            return item
        row = (name, sent, edited, thread, pickle.dumps(item))
        try:
            self._db.execute("REPLACE INTO spool VALUES (?, ?, ?, ?, ?)", row)
        except sqlite3.Error as error:
            raise DatabaseError(f"The temporary folder can't be written: {error}.") from error
        return self._loaded(rival[1]) if rival else None

    def in_order(self) -> Iterator[tuple[T, bool]]:
        """Oldest first, each with whether a thread goes by its name."""
        for item, opens in self._db.execute(_IN_ORDER):
            yield self._loaded(item), bool(opens)

    def _loaded(self, data: bytes) -> T:
        item: T = pickle.loads(data)
        return item
