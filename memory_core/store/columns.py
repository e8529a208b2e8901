"""Column types that behave alike on SQLite, MySQL and MariaDB. Migrations depend on them."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, LargeBinary, Text, TypeDecorator
from sqlalchemy.dialects import mysql

_MYSQL = ("mysql", "mariadb")

# MySQL's TEXT and BLOB stop at 65,535 bytes.
LongText = Text().with_variant(mysql.MEDIUMTEXT(), *_MYSQL)
Bytes = LargeBinary().with_variant(mysql.MEDIUMBLOB(), *_MYSQL)

# SQLite numbers rows by itself only in a column of exactly this type, which holds 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")

# Servers default to charsets without emoji, and to collations in which "avó" equals "avô".
TABLE_OPTIONS: dict[str, Any] = {
    f"{dialect}_{option}": value
    for dialect in _MYSQL
    for option, value in (("engine", "InnoDB"), ("charset", "utf8mb4"), ("collate", "utf8mb4_bin"))
}


class Moment(TypeDecorator[datetime]):
    """An aware time, stored in UTC to the microsecond."""

    impl = DateTime().with_variant(mysql.DATETIME(fsp=6), *_MYSQL)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Json(TypeDecorator[Any]):
    """JSON kept as plain text, since the servers' own JSON types differ."""

    impl = LongText
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, ensure_ascii=False)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)
