"""Brings a database to the current format, however many processes open it at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from memory_core.errors import DatabaseError

# The newest migration. Named here so that opening a current database does not import Alembic.
HEAD = "0010"
VERSION_TABLE = "alembic_version"


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found = connection.execute(text(f"SELECT version_num FROM {VERSION_TABLE}")).scalar()
    if found is not None and not (found.isdigit() and found <= HEAD):
        raise DatabaseError(
            f"This database has format {found}, and this Relembra reads up to {HEAD}. "
            "Upgrade Relembra, or point database_url at another database."
        )
    return bool(found == HEAD)


def upgrade(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    location = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(location).replace("%", "%%"))
    with engine.connect() as connection, _alone(connection):
        if not is_current(connection):
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
        connection.commit()


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    """Keep other processes out. The connection is discarded afterwards, with its lock."""
    try:
        if connection.dialect.name == "sqlite":
            # Rebuilding a table with foreign keys on would delete its children.
            connection.connection.cursor().execute("PRAGMA foreign_keys=0")
        elif not connection.scalar(text("SELECT GET_LOCK(SHA1(DATABASE()), 100)")):
            raise DatabaseError("Another process is still upgrading the database. Try again.")
        yield
    finally:
        connection.invalidate()
