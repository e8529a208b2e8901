"""Copies every table between two databases of the current format, of either kind."""

from sqlalchemy import insert, select

from memory_core.store import tables as t
from memory_core.store.database import Connection

# A memory may be a megabyte long.
_BATCH = 200


def copy_tables(source: Connection, target: Connection) -> None:
    """Into empty tables. Leases and console sessions stay behind: they are of the moment."""
    for table in t.metadata.sorted_tables:
        if table not in (t.leases, t.passes):
            with source.execute(select(table).execution_options(yield_per=_BATCH)) as rows:
                for batch in rows.mappings().partitions():
                    target.execute(insert(table), [dict(row) for row in batch])
