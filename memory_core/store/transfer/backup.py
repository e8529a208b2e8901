"""A backup is one SQLite file of the whole database, whichever kind that is.

SQLite's own check misses a changed byte within a value. So the file's header carries a checksum of
the rest, in the two fields that SQLite leaves to applications.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

from sqlalchemy import URL, insert, select

from memory_core.errors import DatabaseError, InvalidInputError
from memory_core.store import schema
from memory_core.store import tables as t
from memory_core.store.database import Connection, Database, parse_url
from memory_core.store.queue import leases

# What SQLite keeps beside a database.
COMPANIONS = ("-wal", "-shm")

_HEADER = 100
_MAGIC = b"SQLite format 3\0"
_JOURNAL, _CHECKSUM, _APPLICATION = slice(18, 20), slice(60, 64), slice(68, 72)
_NO_WAL, _OURS = b"\1\1", b"RLMB"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# A memory may be a megabyte long.
_BATCH = 200


class _NamedError(DatabaseError):
    """Worded already, by the step that knew which file it was."""


def url_of(file: Path) -> str:
    return URL.create("sqlite", database=str(file)).render_as_string()


def file_of(url: str) -> Path | None:
    """None for a database on a server."""
    parsed = parse_url(url)
    return Path(parsed.database or "") if parsed.drivername == "sqlite" else None


def write(db: Database, file: Path) -> None:
    """Fill an empty file from one consistent read, which holds up no writer, and verify it."""
    if database := file_of(db.label):
        with closing(_reading(database)) as source:
            source.execute("VACUUM INTO ?", [str(file)])
    else:
        with closing(Database(url_of(file))) as copy, db.read() as rows, copy.write(None) as into:
            copy_tables(rows, into)
    with closing(sqlite3.connect(file)) as made:
        # A file in WAL mode can't be read from a folder that is read-only.
        made.execute("PRAGMA journal_mode=DELETE")
        _verify(made)
    checksum = _checksum(file)
    with file.open("r+b") as stream:
        for place, value in ((_CHECKSUM, checksum), (_APPLICATION, _OURS)):
            stream.seek(place.start)
            stream.write(value)
        stream.flush()
        os.fsync(stream.fileno())


def read(file: Path, copy: Path) -> None:
    """Copy a backup, or a database of any release up to this one, if it is whole."""
    try:
        if file.exists() and not file.is_file():
            raise _refusal(file, "is not a file. Name one that `relembra backup create` made")
        with file.open("rb") as stream:
            header = stream.read(_HEADER)
    except OSError as error:
        raise _refusal(file, f"can't be read: {error.strerror}") from None
    if not header.startswith(_MAGIC):
        raise _refusal(
            file,
            "is not a Relembra backup. Unpack it if it is compressed; "
            "for an export, use `relembra import`",
        )
    try:
        with closing(_reading(file)) as source, closing(sqlite3.connect(copy)) as made:
            _require_readable_format(file, source)
            sealed = (header[_APPLICATION], header[_JOURNAL]) == (_OURS, _NO_WAL)
            if sealed and header[_CHECKSUM] != _checksum(file):
                raise _damage("it has changed since it was made")
            source.backup(made)
            _verify(made)
    except sqlite3.Error as error:
        if not _is_damage(error):
            raise
        raise _refusal(file, f"is damaged: {error}. Try another backup") from None


def is_damaged(file: Path) -> bool:
    try:
        with closing(_reading(file)) as connection:
            _verify(connection)
    except sqlite3.Error as error:
        return _is_damage(error)
    return False


def may_be_served(file: Path) -> bool:
    """Whether a damaged database shows a lease in force, as far as it can be read."""
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
    with suppress(sqlite3.Error), closing(_reading(file)) as connection:
        query = "SELECT 1 FROM leases WHERE name LIKE ? AND held_until > ?"
        return connection.execute(query, [f"{leases.SERVER}%", now]).fetchone() is not None
    return False


@contextmanager
def naming_faults(failed: str) -> Iterator[None]:
    """Word a fault of the disk or of a SQLite file, after `failed`. A server's passes through."""
    try:
        yield
    except (OSError, sqlite3.Error, DatabaseError) as error:
        cause = getattr(error.__cause__, "orig", error.__cause__) or error
        if isinstance(error, _NamedError) or not isinstance(cause, OSError | sqlite3.Error):
            raise
        if _is_damage(cause):
            cure = "The database is damaged: put a backup back with `relembra backup restore`."
        else:
            cure = "Check that the folder can be written, and that its disk has room."
        told = getattr(cause, "strerror", None) or cause
        raise _NamedError(f"{failed}: {told}. {cure}") from error


def _reading(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True, timeout=30)


def _require_readable_format(file: Path, source: sqlite3.Connection) -> None:
    tables = {name for (name,) in source.execute("SELECT name FROM sqlite_master")}
    found = None
    if tables >= {schema.VERSION_TABLE, "workspaces", "memories", "tombstones"}:
        (found,) = source.execute(f"SELECT MAX(version_num) FROM {schema.VERSION_TABLE}").fetchone()
    if found is None:
        raise _refusal(file, "is a database of some other program, not a Relembra backup")
    if not (str(found).isdigit() and str(found) <= schema.HEAD):
        raise _refusal(
            file,
            f"has format {found}, and this Relembra reads up to {schema.HEAD}. Upgrade Relembra",
        )


def _verify(connection: sqlite3.Connection) -> None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise _damage(verdict.splitlines()[-1])


def _checksum(file: Path) -> bytes:
    checksum = 0
    with file.open("rb") as stream:
        stream.seek(_HEADER)
        while chunk := stream.read(1 << 20):
            checksum = crc32(chunk, checksum)
    return checksum.to_bytes(4)


def _damage(cause: str) -> sqlite3.Error:
    error = sqlite3.DatabaseError(cause)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def _refusal(file: Path, fault: str) -> InvalidInputError:
    return InvalidInputError("file", "malformed", f"{file} {fault}. Nothing was changed.")


def copy_tables(source: Connection, target: Connection) -> None:
    """Into empty tables. Leases and console sessions stay behind: they are of the moment."""
    for table in t.metadata.sorted_tables:
        if table not in (t.leases, t.passes, t.sealed):
            with source.execute(select(table).execution_options(yield_per=_BATCH)) as rows:
                for batch in rows.mappings().partitions():
                    target.execute(insert(table), [dict(row) for row in batch])
