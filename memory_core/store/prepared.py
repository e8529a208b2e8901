"""The few statements that every search runs, sent straight to the driver.

Run the usual way, they add 7% to a search of 100,000 memories, which would take it to about twice
the time of a bare scan of the vectors. That is the most that a search may cost.
"""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Dialect, Select, exc, literal_column

from memory_core.store.database import Connection

# Stands for the numbers that `Prepared.rows` is given.
NUMBERS: ColumnElement[int] = literal_column("(~numbers~)")

_Reader = Callable[[Any], Any]


class Prepared:
    """A query whose only variable part is `NUMBERS`."""

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self._query = query
        self._compiled: dict[str, tuple[str, list[tuple[int, _Reader]]]] = {}

    def rows(self, connection: Connection, numbers: Sequence[int]) -> list[list[Any]]:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            self._compiled[dialect.name] = self._compile(dialect)
        sql, readers = self._compiled[dialect.name]
        if not connection.in_transaction():
            connection.begin()
        try:
            cursor = connection.connection.cursor()
            places = ",".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(numbers))
            cursor.execute(sql.replace("~numbers~", places), [*numbers] * sql.count("~numbers~"))
            rows = [list(row) for row in cursor.fetchall()]
        except dialect.loaded_dbapi.Error as error:
            connection.invalidate()
            raise exc.DBAPIError(None, None, error) from error
        for place, read in readers:
            for row in rows:
                row[place] = read(row[place])
        return rows

    def _compile(self, dialect: Dialect) -> tuple[str, list[tuple[int, _Reader]]]:
        sql = self._query.compile(dialect=dialect, compile_kwargs={"literal_binds": True})
        kinds = (column.type.dialect_impl(dialect) for column in self._query.selected_columns)
        readers = enumerate(kind.result_processor(dialect, None) for kind in kinds)
        return str(sql), [(place, read) for place, read in readers if read]
