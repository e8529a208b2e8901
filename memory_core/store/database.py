"""Engines and transactions.

Writers to one workspace take turns: SQLite by `BEGIN IMMEDIATE`, MySQL by locking the
workspace's row first. So a write may read, decide and then write without losing an update.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import ParamSpec, TypeVar

from sqlalchemy import URL, Connection, bindparam, exc, make_url, select, update
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random_exponential

from memory_core.errors import ConfigError, DatabaseError, NewerFormatError
from memory_core.store import prepared, schema, sqlite
from memory_core.store.prepared import Prepared
from memory_core.store.tables import workspaces

__all__ = ["Connection", "Database", "OutageError", "bump_revision", "parse_url"]

P = ParamSpec("P")
T = TypeVar("T")

_BUSY_SECONDS, _SCRUB_SECONDS = 30, 2
_PAUSE_SECONDS = 0.03
# A Galera cluster takes some six seconds to give up on a node.
_FAILOVER_SECONDS = 10
_MYSQL_DEADLOCK = 1213
_MYSQL_FULL = (1021, 1114)
_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, sqlite3.OperationalError)
_FORMAT = f"SELECT version_num FROM {schema.VERSION_TABLE}"
# MySQL commits each step of an upgrade by itself, and stamps the format last. So this finds no row
# while the upgrade holds its lock, and the stamp waits for the writes that began before it.
_SETTLED_FORMAT = f"{_FORMAT} WHERE IS_FREE_LOCK(SHA1(DATABASE())) LOCK IN SHARE MODE"
_WORKSPACE = workspaces.c.id == bindparam("workspace")
_LOCK = Prepared(select(workspaces.c.id).where(_WORKSPACE).with_for_update())
_BUMP = Prepared(update(workspaces).where(_WORKSPACE).values(revision=workspaces.c.revision + 1))
_REVISION = Prepared(select(workspaces.c.revision).where(_WORKSPACE))


class OutageError(DatabaseError):
    """The fault is the database's, not the statement's. A commit may have gone through."""


class _ConflictError(OutageError):
    """The transaction lost to another one, and may well succeed if run again."""


@dataclass
class _Unit:
    """Writes that commit together. The transaction begins at the first of them."""

    stack: ExitStack
    connection: Connection | None = None
    locked: set[int] = field(default_factory=set)
    afterwards: list[Callable[[], object]] = field(default_factory=list)


class Database:
    def __init__(self, url: str) -> None:
        self._url = parse_url(url)
        self._unit: ContextVar[_Unit | None] = ContextVar("unit", default=None)
        self._shared: ContextVar[Connection | None] = ContextVar("shared", default=None)
        self._turn = Lock()
        # The last `scrub` gave way to a reader.
        self.owes_scrub = False
        # A later release has upgraded the database, so a server has to stop.
        self.is_newer = False
        self.is_sqlite = self._url.get_backend_name() == "sqlite"
        self.label = self._url.set(query={}).render_as_string(hide_password=True)
        with self._translating():
            if self.is_sqlite:
                _create_private_file(Path(self._url.database or ""))
                self._writer = self._reader = sqlite.engine_for(self._url, _BUSY_SECONDS)
            else:
                from memory_core.store.mysql import engine_for

                self._writer = engine_for(self._url, "READ COMMITTED")
                self._reader = engine_for(self._url, "REPEATABLE READ")
        self._open = sqlite.OpenConnections(self._writer)
        prepared.watch_writes(self._writer)
        try:
            self.retry_conflicts(self._migrate)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._open.close()
        self._reader.dispose()
        self._writer.dispose()

    def sidecar(self, purpose: str, data_dir: Path) -> Path:
        """A path for what is derived from this database: beside its own, if it is a file."""
        if self.is_sqlite:
            return Path(f"{self._url.database}-{purpose}")
        return data_dir / purpose / sha256(self.label.encode()).hexdigest()[:16]

    @property
    def writing(self) -> bool:
        """Whether this thread holds a write transaction, in which nothing slow may be called."""
        unit = self._unit.get()
        return unit is not None and unit.connection is not None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the database; inside a write, that write's own view."""
        unit = self._unit.get()
        with self._translating():
            if unit and unit.connection:
                yield unit.connection
            elif shared := self._shared.get():
                yield shared
            else:
                with self._transaction(writes=False) as connection:
                    self._require_known_format(connection, _FORMAT)
                    prepared.remember_answers(connection)
                    yield connection

    @contextmanager
    def shared_read(self) -> Iterator[Connection]:
        """As `read`, and each `read` in the block shares it. So neither write nor search there."""
        with self.read() as connection:
            token = self._shared.set(connection)
            try:
                yield connection
            finally:
                self._shared.reset(token)

    @contextmanager
    def write(self, workspace_id: int | None) -> Iterator[Connection]:
        """Take the workspace's turn. Joins the enclosing write or `unit_of_work` block, if any."""
        with self.unit_of_work(), self._translating():
            unit = self._unit.get()
            assert unit is not None
            if unit.connection is None:
                unit.connection = self._begin(unit.stack)
            if not self.is_sqlite and workspace_id is not None and workspace_id not in unit.locked:
                _LOCK.rows(unit.connection, workspace=workspace_id)
                prepared.remember_answers(unit.connection)
                unit.locked.add(workspace_id)
            yield unit.connection

    @contextmanager
    def unit_of_work(self) -> Iterator[None]:
        """Commit every write in the block, or none. No lock is held before the first write."""
        if self._unit.get() is not None:
            yield
            return
        unit = _Unit(ExitStack())
        token = self._unit.set(unit)
        try:
            with self._translating(), unit.stack:
                yield
        finally:
            self._unit.reset(token)
        for step in unit.afterwards:
            step()

    @contextmanager
    def outside_unit(self) -> Iterator[None]:
        """Let the block's writes commit by themselves. Only before the enclosing block's first."""
        assert not self.writing
        token = self._unit.set(None)
        try:
            yield
        finally:
            self._unit.reset(token)

    def after_commit(self, step: Callable[[], object]) -> None:
        """Run `step` once the enclosing block has committed; now, if there is none."""
        if unit := self._unit.get():
            unit.afterwards.append(step)
        else:
            step()

    def retry_conflicts(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call `work`, again if it loses a conflict. Only a whole transaction can be repeated."""
        if self._unit.get() is not None:
            return work(*args, **kwargs)
        return _again_on(_ConflictError, _BUSY_SECONDS)(work, *args, **kwargs)

    def retry_outages(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Retry conflicts and short outages. Only for what does no harm done twice."""
        if self._unit.get() is not None or self.is_sqlite:
            return self.retry_conflicts(work, *args, **kwargs)
        return _again_on(OutageError, _FAILOVER_SECONDS)(work, *args, **kwargs)

    def give_way(self) -> None:
        """Between the transactions of a long task. Another process only polls for its turn."""
        if not self.writing:
            time.sleep(_PAUSE_SECONDS)

    def scrub(self, *, patient: bool = False) -> bool:
        """Empty SQLite's write-ahead log, where deleted text lingers. False if a reader held it."""
        if not self.is_sqlite:
            return True
        self.owes_scrub = False
        deadline = time.monotonic() + (_BUSY_SECONDS if patient else _SCRUB_SECONDS)
        while not self._checkpoint():
            if time.monotonic() > deadline:
                self.owes_scrub = True
                return False
            time.sleep(0.2)
        return True

    def compact(self) -> None:
        """Rewrite SQLite's file. A row that moved between pages may have left a copy behind."""
        if self.is_sqlite:
            with self._translating(), self._writer.connect() as connection:
                connection.connection.cursor().execute("VACUUM")

    def _begin(self, until: ExitStack) -> Connection:
        with ExitStack() as stack:
            if self.is_sqlite:
                self._await_turn(stack)
            connection = stack.enter_context(self._transaction(writes=True))
            self._require_known_format(connection, _SETTLED_FORMAT)
            if self.is_sqlite:
                prepared.remember_answers(connection)
            until.enter_context(stack.pop_all())
        return connection

    def _transaction(self, *, writes: bool) -> AbstractContextManager[Connection]:
        if self.is_sqlite:
            return self._open.transaction(writes=writes)
        return self._writer.begin() if writes else self._reader.connect()

    def _require_known_format(self, connection: Connection, on_mysql: str) -> None:
        """Each transaction asks, since this release would misread and spoil a later format."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while not (
            # The driver's own connection answers in a tenth of the time.
            row := connection.connection.execute(_FORMAT).fetchone()
            if self.is_sqlite
            else connection.exec_driver_sql(on_mysql).first()
        ):
            if time.monotonic() > deadline:
                raise OutageError("Another process is still upgrading the database. Try again.")
            time.sleep(0.05)
        if row[0] != schema.HEAD:
            try:
                schema.is_current(connection)
            except DatabaseError as error:
                self.is_newer = True
                raise NewerFormatError(str(error)) from None

    def _checkpoint(self) -> bool:
        """It keeps every writer out while it waits for readers, so it waits only a moment."""
        with self._translating(), ExitStack() as stack:
            self._await_turn(stack)
            # On the driver's own connection, since a checkpoint can't run in a transaction.
            cursor = stack.enter_context(self._writer.connect()).connection.cursor()
            cursor.execute("PRAGMA busy_timeout=100")
            stack.callback(cursor.execute, f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchall()[0][0]

    def _await_turn(self, stack: ExitStack) -> None:
        """SQLite itself would sleep and poll, in which a busy thread keeps taking the turn."""
        if not self._turn.acquire(timeout=_BUSY_SECONDS):
            raise sqlite3.OperationalError("database is locked")
        stack.callback(self._turn.release)

    def _migrate(self) -> None:
        with self._translating():
            with self._transaction(writes=False) as connection:
                if schema.is_current(connection):
                    return
            schema.upgrade(self._writer)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError, sqlite3.Error) as error:
            # The driver's own words: SQLAlchemy's would add the statement.
            cause = getattr(error, "orig", None) or error
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF or next(iter(cause.args), None)
            if code in (_MYSQL_DEADLOCK, sqlite3.SQLITE_BUSY):
                kind: type[DatabaseError] = _ConflictError
            else:
                kind = OutageError if isinstance(error, _OUTAGES) else DatabaseError
            full = code in (*_MYSQL_FULL, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            cure = "its disk has room" if full else "it is running and that database_url is right"
            raise kind(
                f"The database at {self.label} failed: {cause.args[-1] if cause.args else cause}. "
                f"Check that {cure}."
            ) from error


@cache
def _again_on(kind: type[DatabaseError], seconds: float) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(kind),
        wait=wait_random_exponential(multiplier=0.02, max=1),
        stop=stop_after_delay(seconds),
        reraise=True,
    )


def bump_revision(connection: Connection, workspace_id: int) -> int:
    """Return the revision to stamp on rows that this write changes."""
    _BUMP.run(connection, workspace=workspace_id)
    return int(_REVISION.scalar(connection, workspace=workspace_id))


def parse_url(text: str) -> URL:
    forms = "sqlite:///path/team.db or mysql://user:password@host/database"
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise ConfigError(f"The database URL is malformed. Write it as {forms}.") from None
    backend = url.get_backend_name()
    if backend not in ("sqlite", "mysql", "mariadb"):
        raise ConfigError(f"Relembra can't store in {backend}. Use {forms}.")
    if not url.database or url.database == ":memory:":
        raise ConfigError(f"The database URL names no file or database. Write it as {forms}.")
    if backend == "sqlite":
        return url.set(drivername="sqlite", database=str(Path(url.database).expanduser().resolve()))
    return url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})


def _create_private_file(path: Path) -> None:
    try:
        # Closing any handle on a database drops this process's locks on it, so never open one.
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise DatabaseError(f"Can't create the database {path}: {error.strerror}.") from error
