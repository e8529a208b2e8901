"""Reads a file's dates, and never guesses whether the day or the month comes first."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cached_property

from dateutil import parser

from memory_core.phrases import phrase
from memory_core.transfer.formats import BrokenFileError, Run
from memory_core.transfer.importers import values

_NUMERIC = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|(?<!-)\d\d)(?![\d/.-])(.*)")
_YEAR_FIRST = re.compile(r"\d{4}([/.-])\d\d?\1\d\d?")
_WORDED = re.compile(r"(?=.*\b\d{4}\b).*[a-zç]{3}")
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_PORTUGUESE = (
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
)
# A date is whole if it reads the same against both.
_DEFAULTS = (datetime.fromisoformat("2001-01-01"), datetime.fromisoformat("2002-03-03"))


class _Words(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de", "às"]  # noqa: RUF012
    MONTHS = [  # noqa: RUF012
        (*english, name, name[:3])  # type: ignore[misc]
        for english, name in zip(parser.parserinfo.MONTHS, _PORTUGUESE.split(), strict=True)
    ]


_PARSER = parser.parser(_Words())


class Dates:
    """`written` goes through all the file's dates again. It is called only if one is in doubt."""

    def __init__(self, run: Run, written: Callable[[], Iterable[object]]) -> None:
        self._run, self._written = run, written
        self.zone = run.ctx.zone()

    def read(self, field: str, value: object, place: str) -> datetime | None:
        said = values.word(value)
        # MySQL's way to say that there is none.
        if not said or said.startswith("0000-00-00") or said == "0":
            return None
        if numeric := _NUMERIC.fullmatch(said):
            said = self._ordered(numeric, place)
        try:
            moment = self._parsed(said)
            if (
                moment.tzinfo is None
                and moment.time() != datetime.min.time()
                and not self.zone.name
            ):
                self._run.tally.warn(
                    "Times with no zone were read as this machine's local time. "
                    "The `timezone` setting names another zone."
                )
            return moment.astimezone(UTC) if moment.tzinfo else self.zone.moment(moment)
        except (ValueError, ArithmeticError, OSError):
            raise values.unreadable(field, value, "a date like 2025-03-31 14:30") from None

    def _ordered(self, numeric: re.Match[str], place: str) -> str:
        left, _, right, year, rest = numeric.groups()
        order = self._run.options.dates or _order_of(numeric)
        if order is None and int(left) != int(right) and (order := self._settled) is None:
            raise BrokenFileError(
                place,
                phrase(
                    "in the date {left}/{right}/{year}, either number may be the day. Say which "
                    "with --dates day-first or --dates month-first",
                    left=left,
                    right=right,
                    year=year,
                ),
            )
        day, month = (left, right) if order == "day-first" else (right, left)
        full = year if len(year) == 4 else _Words().convertyear(int(year))
        return f"{full}-{int(month):02}-{int(day):02}{rest}"

    @cached_property
    def _settled(self) -> str | None:
        matches = (_NUMERIC.fullmatch(values.word(value)) for value in self._written())
        orders = {_order_of(numeric) for numeric in matches if numeric} - {None}
        return orders.pop() if len(orders) == 1 else None

    def _parsed(self, said: str) -> datetime:
        digits = len(number[1]) if (number := _NUMBER.fullmatch(said)) else 0
        if digits in (9, 10, 12, 13):
            seconds = float(said.replace(",", ".")) / (1000 if digits > 10 else 1)
            return datetime.fromtimestamp(seconds, UTC)
        if digits == 5:
            self._run.tally.warn("Dates like 45720.5 were read as a spreadsheet's days since 1900.")
            days = float(said.replace(",", "."))
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86_400))
        try:
            return datetime.fromisoformat(said.upper())
        except ValueError:
            year_first = _YEAR_FIRST.match(said)
            if not (year_first or _WORDED.match(said)) or len(said) > 80:
                raise
        if year_first:
            # The library would turn month 13 into a day.
            year, month, day = map(int, re.split("[/.-]", year_first[0]))
            said = f"{date(year, month, day)}{said[year_first.end() :]}"
        # It also reads GMT-3 as POSIX does, which is the reverse of what people mean.
        spelt = re.sub(r"(GMT|UTC) ?(?=[+-])", " ", said.upper())
        one, other = (_PARSER.parse(spelt, default=base, tzinfos=_zone) for base in _DEFAULTS)
        if one != other:
            raise ValueError(said)
        return one


def _order_of(numeric: re.Match[str]) -> str | None:
    if int(numeric[1]) > 12:
        return "day-first"
    return "month-first" if int(numeric[3]) > 12 else None


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """A name like CST stands for several zones."""
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
