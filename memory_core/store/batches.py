"""Look-ups of more values than one statement may hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Row, Select, bindparam

from memory_core.store.database import Connection

_SIZE = 500

# Stands for the values in a query for `rows_of`.
BATCH: BindParameter[Any] = bindparam("batch", expanding=True)


def rows_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Sequence[object],
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows of `query` whose `column` holds one of `values`."""
    return rows_of(connection, query.where(column.in_(BATCH)), values)


def rows_of(
    connection: Connection, query: Select[*tuple[Any, ...]], values: Sequence[object]
) -> Iterator[Row[*tuple[Any, ...]]]:
    for start in range(0, len(values), _SIZE):
        yield from connection.execute(query, {"batch": values[start : start + _SIZE]}).all()
