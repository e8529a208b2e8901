"""Look-ups of more values than one statement may hold."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select

T = TypeVar("T")

BATCH = 500
_ROWS = 2000


def rows_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Sequence[object],
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows of `query` whose `column` holds one of `values`."""
    for batch in batches(values, BATCH):
        yield from connection.execute(query.where(column.in_(batch))).all()


def batches(items: Iterable[T], size: int = _ROWS) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
