"""Reads the days that a query speaks of, in English or Portuguese."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

from memory_core.search import terms

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
# A date with no year stands for that date in each year, as far back as this.
_YEARS = 30


def _numbered(*lists: str, start: int) -> dict[str, int]:
    return {name: n for names in lists for n, name in enumerate(names.split(), start)}


_FULL_MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    start=1,
)
_MONTHS = {name[:3]: n for name, n in _FULL_MONTHS.items()} | {"sept": 9} | _FULL_MONTHS
# These are common words too, and months only in a date written with "de".
_WORDY = ("out", "set", "ago", "dez")
_WEEKDAYS = _numbered(
    "monday tuesday wednesday thursday friday saturday sunday",
    "segunda terca quarta quinta sexta sabado domingo",
    start=0,
)
_COUNTS = {"a": 1, "uma": 1, "duas": 2} | _numbered(
    "one two three four five six seven eight nine ten",
    "um dois tres quatro cinco seis sete oito nove dez",
    start=1,
)
_UNITS = {
    name: names[0]
    for names in (
        ("day", "days", "dia", "dias"),
        ("week", "weeks", "semana", "semanas"),
        ("month", "months", "mes", "meses"),
        ("year", "years", "ano", "anos"),
    )
    for name in names
}
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
_DAYS_AGO = {
    "day before yesterday": 2,
    "antes de ontem": 2,
    "anteontem": 2,
    "yesterday": 1,
    "last night": 1,
    "ontem": 1,
    "today": 0,
    "this morning": 0,
    "hoje": 0,
}

_GOINGS_ON = frozenset(
    """happened happen said say discussed discuss talked talk posted post saved went
    aconteceu rolou houve disse falou falamos falaram conversamos discutimos postou salvo""".split()
)

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ORDINAL = r"(?:st|nd|rd|th|o)?"
_UNIT, _COUNT = f"(?P<unit>{'|'.join(_UNITS)})", rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})(?:[- ]feira)?"
_LEAD = r"(?P<lead>in|on|during|of|from|last|this|early|mid|late|em|de|durante|no dia|dia)[ -]"
# A person, the verb, and two idioms. The month is "março" or "marco".
_LOOKALIKES = re.compile(
    r"\bMarco\b(?! de \d)|\b(?:[Tt]his|(?<!\b[Oo]n )\d\d?) may(?= [a-z])"
    r"|(?<!dia )\b24/7\b(?!/)|\b[Hh]oje em dia\b"
)
# Tried in this order; the text that one takes becomes "_", which hides it from the rest.
_FORMS = tuple(
    re.compile(rf"(?<![\w./-])(?P<since>since |desde (?:[oa] )?)?(?:{form})(?![\w/]|[.-]\d)")
    for form in (
        rf"{_YEAR}[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d)(?:t\d\d:[\d:.]+z?)?)?",
        rf"(?P<either>\d\d?)[/.-](?P<other>\d\d?)[/.-]{_YEAR}",
        rf"{_LEAD}(?P<either>\d\d?)/(?P<other>\d\d?)(?:/(?P<year>\d\d))?",
        rf"(?:{_LEAD})?(?:(?P<day>\d\d?){_ORDINAL} (?P<of>of |de )?)?(?P<name>{'|'.join(_MONTHS)})"
        rf"(?:(?:(?<=\b\w{{3}})\.|(?<=sept)\.)? (?P<day_after>\d\d?){_ORDINAL})?"
        rf"(?:(?:,| of| de)?[ /]{_YEAR})?(?!['\u2019]s)",
        rf"(?:in|during|em|durante) {_YEAR}",
        f"(?P<ago>{'|'.join(_DAYS_AGO)})",
        rf"(?:last|past|ultim[oa]s) {_COUNT} {_UNIT}(?P<until_now>)",
        # "The last week of May" and "o último dia do mês" are not counted from today.
        rf"(?:past|ultim[oa](?! dia d[eoa]\b)) {_UNIT}(?! _)(?P<until_now>)",
        rf"{_COUNT} {_UNIT} (?:ago|atras)",
        rf"(?:ha|faz) {_COUNT} {_UNIT}",
        rf"(?P<this>this|n?es[st][ae]) {_UNIT}",
        rf"last {_UNIT}(?! _| of\b)",
        rf"{_UNIT} (?:passad[oa]|(?P<twice>retrasad[oa]))",
        rf"(?:last|ultim[oa]) {_WEEKDAY}",
        rf"{_WEEKDAY} passad[oa]",
    )
)
_HINTS = frozenset([*_MONTHS, *_WEEKDAYS, *_UNITS, *" ".join(_DAYS_AGO).split()]) - {"de", "this"}


@dataclass(frozen=True, slots=True)
class Period:
    """From `start` up to `end`. People tell of what happened then for `grace` afterwards."""

    start: date
    end: date
    grace: timedelta = timedelta()


@dataclass(frozen=True, slots=True)
class Dates:
    periods: tuple[Period, ...] = ()
    # The words that named them, or that only ask what went on then.
    words: frozenset[str] = frozenset()


def parse(text: str, today: date) -> Dates:
    rest = terms.fold(_LOOKALIKES.sub("~", text))
    if _HINTS.isdisjoint(re.findall(r"\w+", rest)) and not re.search(r"\d", rest):
        return Dates()
    periods: list[Period] = []
    words: set[str] = set()

    def take(match: re.Match[str]) -> str:
        found = list(_periods(match.groupdict(), today))
        if match["since"] and (begun := [period for period in found if period.start <= today]):
            found = [Period(max(period.start for period in begun), today + _DAY)]
        periods.extend(found)
        words.update(terms.words(match.group()) if found else ())
        return "_" if found else match.group()

    for form in _FORMS:
        rest = form.sub(take, rest)
    return Dates(tuple(dict.fromkeys(periods)), frozenset(words and words | _GOINGS_ON))


def _periods(said: dict[str, str | None], today: date) -> Iterator[Period]:
    if ago := said.get("ago"):
        yield _back("day", _DAYS_AGO[ago], today)
    elif weekday := said.get("weekday"):
        yield _back("day", (today.weekday() - _WEEKDAYS[weekday]) % 7 or 7, today)
    elif unit := _UNITS.get(said.get("unit") or ""):
        number = said.get("count") or ("0" if said.get("this") else "1")
        count = 2 if said.get("twice") else _COUNTS.get(number) or int(number)
        if "until_now" in said:
            yield Period(today - count * _DAYS_IN[unit] * _DAY, today + _DAY)
        else:
            yield _back(unit, count, today)
    else:
        yield from _on_the_calendar(said, today)


def _back(unit: str, count: int, today: date) -> Period:
    """The whole day, week, month or year that lies `count` before today's."""
    if unit == "day":
        return Period(today - count * _DAY, today - (count - 1) * _DAY)
    if unit == "week":
        monday = today - today.weekday() * _DAY - count * _WEEK
        return Period(monday, monday + _WEEK)
    if unit == "month":
        month = today.month - count
        return Period(_first_of(today.year, month), _first_of(today.year, month + 1))
    return Period(date(today.year - count, 1, 1), date(today.year - count + 1, 1, 1))


def _on_the_calendar(said: dict[str, str | None], today: date) -> Iterator[Period]:
    name, year = said.get("name"), int(said.get("year") or 0)
    day = int(said.get("day") or said.get("day_after") or 0)
    readings = {(_MONTHS[name] if name else int(said.get("month") or 0), day)}
    led = said.get("lead") or said.get("since")
    if name and not (day or year or (led and name in _FULL_MONTHS)):
        return
    if name in _WORDY and said.get("of") != "de " and not year:
        return
    if (either := said.get("either")) and (other := said.get("other")):
        # 03/04 is in April for some and in March for others.
        readings = {(int(either), int(other)), (int(other), int(either))}
        readings = {reading for reading in readings if all(reading)}
    years = [year + 2000 * (year < 100)] if year else range(today.year - _YEARS, today.year + 1)
    for one, (month, day) in product(years, sorted(readings)):
        with suppress(ValueError):
            start = date(one, month or 1, day or 1)
            end = start + _DAY if day else _first_of(one, (month or 12) + 1)
            yield Period(start, end, _WEEK)


def _first_of(year: int, month: int) -> date:
    """`month` may run past either end of the year."""
    years, month = divmod(month - 1, 12)
    return date(year + years, month + 1, 1)
