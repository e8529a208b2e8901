"""Connections to SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

_KEPT_OPEN = 8
# A message alone runs more than the driver keeps compiled by default.
_STATEMENTS = 500


def engine_for(url: URL, busy_seconds: float) -> Engine:
    """Its own transactions, such as a migration's, take the write lock as they begin."""
    engine = create_engine(
        url,
        connect_args={"timeout": busy_seconds, "cached_statements": _STATEMENTS},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if not connection.connection.in_transaction:
            connection.connection.execute("BEGIN IMMEDIATE")

    return engine


class OpenConnections:
    """Connections that stay checked out, whose transactions the driver begins and ends.

    SQLAlchemy takes longer over those than most of them need. Reads and writes share the one that
    was used last, since SQLite drops a connection's page cache whenever another has written.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._idle: list[Connection] = []

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        idle = self._idle
        try:
            connection = idle.pop()
        except IndexError:
            connection = self._engine.connect()
        driver: Any = connection.connection.dbapi_connection
        try:
            driver.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection
            if connection.invalidated:
                raise sqlite3.OperationalError("the connection was closed")
            if writes:
                driver.commit()
            else:
                driver.rollback()
        except BaseException:
            # The pool rolls it back, or drops it if it is broken.
            connection.close()
            raise
        if idle is self._idle and len(idle) < _KEPT_OPEN:
            idle.append(connection)
        else:
            connection.close()

    def close(self) -> None:
        idle, self._idle = self._idle, []
        with suppress(IndexError):
            while True:
                idle.pop().close()
