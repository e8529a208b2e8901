"""Statements that every search or message runs: compiled once, and sent straight to the driver.

Building a statement and running it the usual way takes ten to twenty times as long as SQLite needs.
"""

import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Dialect,
    Engine,
    Select,
    UpdateBase,
    bindparam,
    event,
    exc,
)
from sqlalchemy.sql.util import find_tables

from memory_core.store.batches import BATCH, batches

_LIST = re.compile(r"__\[POSTCOMPILE_\w+\]")
_NOTHING = "SELECT 1 FROM (SELECT 1) AS one_row WHERE 0"

T = TypeVar("T")
_Convert = Callable[[Any], Any]
_row_type: Callable[..., Any] = namedtuple

# By transaction, the rows of the queries that are asked `once`; and the tables that those read.
_answers: WeakKeyDictionary[Connection, dict[object, list[Any]]] = WeakKeyDictionary()
_watched: set[object] = set()


class Written(NamedTuple):
    rowcount: int
    lastrowid: int


def given(*names: str) -> dict[str, BindParameter[Any]]:
    """For `filter_by`: each of these columns equals the parameter of its name."""
    return {name: bindparam(name) for name in names}


def among(column: ColumnElement[Any], name: str = "among") -> ColumnElement[bool]:
    return column.in_(bindparam(name, expanding=True))


class Prepared:
    """Keyword arguments fill its parameters. In an insert or update, the rest are columns to set.

    A query that is asked `once` is not sent again in the same transaction, until that writes to
    one of the tables of such queries.
    """

    def __init__(
        self, statement: Select[*tuple[Any, ...]] | UpdateBase, *, once: bool = False
    ) -> None:
        self._statement, self._once = statement, once
        self._compiled: dict[tuple[str, ...], _Compiled] = {}
        if once:
            _watched.update(find_tables(statement, check_columns=True))

    def rows(self, connection: Connection, /, **values: Any) -> list[Any]:
        """As named tuples."""
        if not self._once or (known := _answers.get(connection)) is None:
            return self._fetch(connection, values)
        key = (self, *values.items())
        if key not in known:
            known[key] = self._fetch(connection, values)
        return known[key]

    def rows_among(
        self, connection: Connection, some: Iterable[Any], /, **values: Any
    ) -> list[Any]:
        """For a query with `among`, given any number of values for that."""
        parts = (self.rows(connection, among=part, **values) for part in batches(some, BATCH))
        return [row for part in parts for row in part]

    def first(self, connection: Connection, /, **values: Any) -> Any:
        return next(iter(self.rows(connection, **values)), None)

    def scalar(self, connection: Connection, /, **values: Any) -> Any:
        row = self.first(connection, **values)
        return row and row[0]

    def scalars(self, connection: Connection, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(connection, **values)]

    def run(self, connection: Connection, /, **values: Any) -> Written:
        return self.run_many(connection, [values])

    def run_many(self, connection: Connection, rows: Sequence[Mapping[str, Any]]) -> Written:
        """The rows have the same keys."""
        assert isinstance(self._statement, UpdateBase)
        if not rows:
            return Written(0, 0)
        if self._statement.table in _watched:
            _forget(connection)
        return _bind_and_send(connection, self._for(connection, rows[0]), rows, _written)

    def _fetch(self, connection: Connection, values: Mapping[str, Any]) -> list[Any]:
        compiled = self._for(connection, values)
        return compiled.read(_bind_and_send(connection, compiled, [values], _fetched))

    def _for(self, connection: Connection, names: Iterable[str]) -> "_Compiled":
        key = (connection.dialect.name, *names)
        if key not in self._compiled:
            self._compiled[key] = _Compiled(self._statement, connection.dialect, key[1:])
        return self._compiled[key]


class _Compiled:
    def __init__(self, statement: Any, dialect: Dialect, names: Sequence[str]) -> None:
        # Both drivers take parameters by position, though SQLAlchemy would name MySQL's.
        self._place = "?" if dialect.name == "sqlite" else "%s"
        dialect = copy(dialect)
        dialect.positional, dialect.paramstyle = True, "qmark" if self._place == "?" else "format"
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        # A misspelt column would be passed over.
        assert not statement.is_update or {*names} <= {*compiled.positiontup}, names
        defaults = {column.key: column.default for column in compiled.insert_prefetch}
        self._pieces = _LIST.split(str(compiled))
        self._parameters: list[tuple[_Convert, _Convert | None, bool]] = []
        for name in compiled.positiontup:
            bind = compiled.binds[name]
            source = _source(name, bind, names, defaults.get(name))
            convert = bind.type.dialect_impl(dialect).bind_processor(dialect)
            self._parameters.append((source, convert, bind.expanding))
        columns: Any = statement.selected_columns if isinstance(statement, Select) else {}
        kinds = (column.type.dialect_impl(dialect) for column in columns)
        readers = enumerate(kind.result_processor(dialect, None) for kind in kinds)
        self._readers = [(place, read) for place, read in readers if read]
        self._row = _row_type("Row", columns.keys(), rename=True)

    def bound(self, values: Mapping[str, Any]) -> tuple[str, list[Any]]:
        sql, arguments, piece = self._pieces[0], list[Any](), 0
        for source, convert, is_list in self._parameters:
            value = source(values)
            if is_list:
                piece += 1
                sql += (",".join([self._place] * len(value)) or _NOTHING) + self._pieces[piece]
                arguments += map(convert, value) if convert else value
            else:
                arguments.append(convert(value) if convert else value)
        return sql, arguments

    def read(self, fetched: Iterable[Sequence[Any]]) -> list[Any]:
        if self._readers:
            fetched = rows = [list(row) for row in fetched]
            for place, read in self._readers:
                for row in rows:
                    row[place] = read(row[place])
        return [*map(self._row._make, fetched)]


def remember_answers(connection: Connection) -> None:
    """From now on, nobody else can change what this transaction sees of its workspace."""
    _answers[connection] = {}


def watch_writes(engine: Engine) -> None:
    """Have the statements that are run the usual way void the answers too."""

    @event.listens_for(engine, "after_cursor_execute", named=True)
    def note(conn: Connection, context: Any, **_rest: object) -> None:
        statement = context.compiled and context.compiled.statement
        if context.isinsert or context.isupdate:
            if statement.table in _watched:
                _forget(conn)
        elif not isinstance(statement, Select):
            # A deletion may cascade.
            _forget(conn)


def _forget(connection: Connection) -> None:
    _answers.get(connection, {}).clear()


def _source(name: str, bind: BindParameter[Any], names: Sequence[str], default: Any) -> _Convert:
    """What gets a parameter's value, given the caller's."""
    if name in names or (bind.required and default is None):
        return itemgetter(name)
    if default is not None and default.is_callable:
        return lambda _: default.arg(None)
    fixed = bind.effective_value if default is None else default.arg
    return lambda _: fixed


def send(connection: Connection, sql: str, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
    """For rows so many that even naming their values costs too much. Parameters are `?`.

    Values come and go as the driver has them, and no query that is asked `once` may read the table.
    """
    marked = sql if connection.dialect.name == "sqlite" else sql.replace("?", "%s")
    found: Sequence[Any] = _send(connection, marked, rows, _fetched)
    return found


def _bind_and_send(
    connection: Connection,
    compiled: _Compiled,
    rows: Sequence[Mapping[str, Any]],
    result: Callable[[Any], T],
) -> T:
    bound = [*map(compiled.bound, rows)]
    return _send(connection, bound[0][0], [arguments for _, arguments in bound], result)


def _send(
    connection: Connection, sql: str, rows: Sequence[Sequence[Any]], result: Callable[[Any], T]
) -> T:
    if not connection.in_transaction():
        connection.begin()
    dialect, driver = connection.dialect, connection.connection.dbapi_connection
    assert driver is not None
    try:
        cursor = driver.cursor()
        if len(rows) == 1:
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)
        return result(cursor)
    except dialect.loaded_dbapi.Error as error:
        if dialect.is_disconnect(error, driver, None):
            connection.invalidate()
        raise exc.DBAPIError.instance(
            None, None, error, dialect.loaded_dbapi.Error, dialect=dialect
        ) from error


def _fetched(cursor: Any) -> Any:
    return cursor.fetchall()


def _written(cursor: Any) -> Written:
    return Written(cursor.rowcount, cursor.lastrowid)
