"""Temporary tables on disk, so that a long job's memory does not grow with its input."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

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
_BY_THREAD = """
    SELECT coalesce(thread, id) AS name, item FROM spool
    WHERE thread IS NOT NULL OR EXISTS (SELECT 1 FROM spool AS reply WHERE reply.thread = spool.id)
    ORDER BY name, sent, length(id), id
"""
Fields = dict[str, Any]

_TABLES = """
    CREATE TABLE rows (section TEXT, number INTEGER, parent INTEGER, fields BLOB);
    CREATE UNIQUE INDEX in_order ON rows (section, number);
    CREATE INDEX by_parent ON rows (section, parent, number) WHERE parent IS NOT NULL;
    CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
"""


class Seen:
    """SQLite keeps a nameless database in a temporary file, and removes that itself."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (name PRIMARY KEY, times) WITHOUT ROWID")

    def close(self) -> None:
        self._db.close()

    def __contains__(self, name: str | int) -> bool:
        return self._times(name) > 0

    def count(self, name: str | int) -> int:
        """Note one more sight of `name`, and return how many came before."""
        before = self._times(name)
        try:
            self._db.execute("REPLACE INTO seen VALUES (?, ?)", (name, before + 1))
        except sqlite3.Error as error:
            raise DatabaseError(f"The temporary folder can't be written: {error}.") from error
        return before

    def update(self, names: Iterable[str | int]) -> None:
        for name in names:
            self.count(name)

    def _times(self, name: str | int) -> int:
        row = self._db.execute("SELECT times FROM seen WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 0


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

    def by_thread(self) -> Iterator[tuple[str, T]]:
        """Those that are in a thread or open one, each with that thread's name."""
        for name, item in self._db.execute(_BY_THREAD):
            yield name, self._loaded(item)

    def get(self, name: str) -> T | None:
        row = self._db.execute("SELECT item FROM spool WHERE id = ?", [name]).fetchone()
        return self._loaded(row[0]) if row else None

    def _loaded(self, data: bytes) -> T:
        item: T = pickle.loads(data)
        return item


class Stage:
    """SQLite keeps a nameless database in a temporary file, and removes that itself."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def add(self, section: str, number: int, parent: int | None, row: Fields) -> None:
        self._write(
            "INSERT INTO rows VALUES (?, ?, ?, ?)", section, number, parent, pickle.dumps(row)
        )

    def rows(self, section: str) -> Iterator[tuple[int, Fields]]:
        """Each with its number, in that order."""
        return self._rows("section = ? ORDER BY number", [section])

    def by_parent(self, section: str) -> Iterator[tuple[int, Fields]]:
        return self._rows("section = ? AND parent IS NOT NULL ORDER BY parent, number", [section])

    def under(self, section: str, parent: int) -> list[Fields]:
        found = self._rows("section = ? AND parent = ? ORDER BY parent, number", [section, parent])
        return [row for _, row in found]

    def note(self, name: tuple[object, ...], value: object) -> None:
        self._write("REPLACE INTO notes VALUES (?, ?)", repr(name), pickle.dumps(value))

    def noted(self, name: tuple[object, ...]) -> Any:
        """None if nothing was."""
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", [repr(name)]).fetchone()
        return row and pickle.loads(row[0])

    def _rows(self, which: str, values: Sequence[object]) -> Iterator[tuple[int, Fields]]:
        found = self._db.execute(f"SELECT number, fields FROM rows WHERE {which}", values)
        return ((number, pickle.loads(fields)) for number, fields in found)

    def _write(self, statement: str, *values: object) -> None:
        try:
            self._db.execute(statement, values)
        except sqlite3.Error as error:
            raise DatabaseError(f"The temporary folder can't be written: {error}.") from error
