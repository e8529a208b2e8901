"""Spares each test the migrations, which take longer than most tests do."""

import sqlite3
from contextlib import closing
from threading import Lock

from memory_core.store import schema
from memory_core.store.database import Database


class Template:
    """A SQLite database that the migrations built, to be copied into every empty one."""

    def __init__(self, path):
        Database(f"sqlite:///{path}").close()
        self._path, self._migrate, self._turn = path, schema.upgrade, Lock()

    def upgrade(self, engine):
        """Stands in for `schema.upgrade`, so it is still the product that makes the file."""
        if engine.dialect.name != "sqlite" or not self._copied_into(engine.url.database):
            self._migrate(engine)

    def _copied_into(self, path):
        with self._turn, closing(sqlite3.connect(path, timeout=30)) as target:
            (tables,) = target.execute("SELECT count(*) FROM sqlite_master").fetchone()
            if not tables:
                target.execute("PRAGMA synchronous=OFF")
                with closing(sqlite3.connect(self._path)) as template:
                    template.backup(target)
        return not tables
