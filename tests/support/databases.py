"""Spares each test the migrations and the compiling of SQL, which take longer than most tests."""

import sqlite3
import uuid
from contextlib import closing, suppress
from threading import Lock

from sqlalchemy import exc
from sqlalchemy.util import LRUCache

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


class CompiledStatements(LRUCache):
    """A `compiled_cache` for all engines. SQLAlchemy's own keys begin with one engine's dialect."""

    def get(self, key, default=None):
        return super().get(self._shared(key), default)

    def __setitem__(self, key, compiled):
        super().__setitem__(self._shared(key), compiled)

    @staticmethod
    def _shared(key):
        dialect, *rest = key
        return dialect.name, dialect.server_version_info, *rest


class MySQLDatabase:
    """A new database on the server, with no tables."""

    def __init__(self, server, **options):
        self._server, self._name = server, f"relembra_test_{uuid.uuid4().hex}"
        url = server.url.set(database=self._name).update_query_dict(options)
        self.url = url.render_as_string(hide_password=False)
        with server.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {self._name}")

    def close(self):
        with self._server.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {self._name}")


class ReusedMySQLDatabase(MySQLDatabase):
    """A migrated one, which `reset` brings back to how the migrations left it."""

    def __init__(self, server):
        # Each engine would load the TLS roots again.
        super().__init__(server, ssl_disabled="true")
        self._migrate()

    def reset(self):
        with self._server.connect() as connection:
            run = connection.exec_driver_sql
            self._disconnect_all(run)
            definitions, counting = self._tables(run)
            if definitions != self._migrated:
                run(f"DROP DATABASE {self._name}")
                run(f"CREATE DATABASE {self._name}")
                self._migrate()
                return
            run("SET foreign_key_checks = 0")
            for table in definitions:
                run(f"DELETE FROM {table}")
            for table in counting:
                run(f"ALTER TABLE {table} AUTO_INCREMENT = 1")
            run(f"INSERT INTO {self._name}.{schema.VERSION_TABLE} VALUES (%s)", (schema.HEAD,))

    def _migrate(self):
        Database(self.url).close()
        with self._server.connect() as connection:
            self._migrated, _ = self._tables(connection.exec_driver_sql)

    def _disconnect_all(self, run):
        sessions = "SELECT id FROM information_schema.processlist WHERE db = %s"
        for session in run(sessions, (self._name,)).scalars().all():
            # It may have ended meanwhile.
            with suppress(exc.OperationalError):
                run(f"KILL {session}")

    def _tables(self, run):
        """Each table's columns and keys, and the tables that have given out an id."""
        definitions, counting = {}, []
        for name in run(f"SHOW TABLES FROM {self._name}").scalars().all():
            table = f"{self._name}.`{name}`"
            _, statement = run(f"SHOW CREATE TABLE {table}").one()
            definitions[table], _, options = statement.rpartition("\n)")
            if "AUTO_INCREMENT=" in options:
                counting.append(table)
        return definitions, counting
