"""Named leases, for what only one process may do at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from sqlalchemy import delete, exists, func, insert, or_, select, update

from memory_core.errors import DatabaseError
from memory_core.store.database import Connection, Database
from memory_core.store.tables import leases

# Each running server holds one whose name starts so.
SERVER = "serve:"
# The one lease that outlasts its process on purpose. Any other is a running server's.
BACKING_UP = "backup"


def hold(db: Database, name: str, holder: str, term: timedelta) -> bool:
    """Take or renew a lease. False if someone else has it."""
    with db.write(None) as connection:
        now = datetime.now(UTC)
        mine = {"holder": holder, "held_until": now + term}
        open_to_us = or_(leases.c.holder == holder, leases.c.held_until < now)
        take = update(leases).filter_by(name=name).where(open_to_us).values(**mine)
        first = (
            insert(leases)
            .values(name=name, **mine)
            .prefix_with("OR IGNORE", dialect="sqlite")
            .prefix_with("IGNORE", dialect="mysql")
        )
        return bool(connection.execute(take).rowcount or connection.execute(first).rowcount)


def release(db: Database, name: str, holder: str) -> None:
    with db.write(None) as connection:
        connection.execute(delete(leases).filter_by(name=name, holder=holder))


@contextmanager
def turn(db: Database, name: str, term: timedelta) -> Iterator[Callable[[], None]]:
    """Wait for a lease, and have it for the block. A long one calls what it is given, to renew."""
    holder = uuid4().hex
    while not db.retry_outages(hold, db, name, holder, term):
        time.sleep(0.05)
    renewed_at = time.monotonic()

    def renew() -> None:
        nonlocal renewed_at
        if time.monotonic() - renewed_at > term.total_seconds() / 10:
            db.retry_outages(hold, db, name, holder, term)
            renewed_at = time.monotonic()

    try:
        yield renew
    finally:
        with suppress(DatabaseError):
            db.retry_outages(release, db, name, holder)


def is_held(connection: Connection, name: str) -> bool:
    held = exists().where(leases.c.name == name, leases.c.held_until > datetime.now(UTC))
    return bool(connection.scalar(select(held)))


def is_served(connection: Connection) -> bool:
    held = exists().where(leases.c.held_until > datetime.now(UTC), leases.c.name != BACKING_UP)
    return bool(connection.scalar(select(held)))


def servers(connection: Connection) -> int:
    """Count those that are running, or died a moment ago."""
    live = leases.c.name.startswith(SERVER) & (leases.c.held_until > datetime.now(UTC))
    return connection.execute(select(func.count()).where(live)).scalar_one()


def drop_lapsed_servers(connection: Connection) -> None:
    lapsed = leases.c.held_until < datetime.now(UTC)
    connection.execute(delete(leases).where(leases.c.name.startswith(SERVER), lapsed))
