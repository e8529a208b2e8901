"""Holds a file's rows, and what has been found out about them, on disk while it is imported."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from memory_core.errors import DatabaseError

Fields = dict[str, Any]

_TABLES = """
    CREATE TABLE rows (section TEXT, number INTEGER, parent INTEGER, fields BLOB);
    CREATE UNIQUE INDEX in_order ON rows (section, number);
    CREATE INDEX by_parent ON rows (section, parent, number) WHERE parent IS NOT NULL;
    CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
"""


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
