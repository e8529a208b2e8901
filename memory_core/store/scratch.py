"""What one long job has seen, kept on disk so that its memory does not grow with the job."""

import sqlite3
from collections.abc import Iterable

from memory_core.errors import DatabaseError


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
