"""Encrypted values that expire."""

from datetime import datetime

from sqlalchemy import delete, insert, select, update

from memory_core.store.database import Connection
from memory_core.store.tables import sealed


def add(connection: Connection, digest: str, value: bytes, until: datetime) -> bool:
    """False if there is one already."""
    row = insert(sealed).values(digest=digest, value=value, expires_at=until)
    first = row.prefix_with("OR IGNORE", dialect="sqlite").prefix_with("IGNORE", dialect="mysql")
    return bool(connection.execute(first).rowcount)


def change(connection: Connection, digest: str, value: bytes, until: datetime) -> bool:
    """False if there is none."""
    row = update(sealed).filter_by(digest=digest).values(value=value, expires_at=until)
    return bool(connection.execute(row).rowcount)


def find(connection: Connection, digest: str, now: datetime) -> bytes | None:
    query = select(sealed.c.value).filter_by(digest=digest).where(sealed.c.expires_at > now)
    value: bytes | None = connection.scalar(query)
    return value


def remove(connection: Connection, digest: str) -> None:
    connection.execute(delete(sealed).filter_by(digest=digest))


def remove_expired(connection: Connection, now: datetime) -> None:
    connection.execute(delete(sealed).where(sealed.c.expires_at <= now))
