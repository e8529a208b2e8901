"""Look-ups of more values than one statement may hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select

from memory_core.store.database import Connection

BATCH = 500


def rows_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Sequence[object],
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows of `query` whose `column` holds one of `values`."""
    for start in range(0, len(values), BATCH):
        yield from connection.execute(query.where(column.in_(values[start : start + BATCH]))).all()
