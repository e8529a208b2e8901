"""Finds the days, weeks, months and years that a text names, in English or Portuguese."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import product

from memory_core import lazy_re
from memory_core.text import stopwords, terms

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
# A date with no year stands for that date in each year, as far back as this.
_YEARS = 30
# A number alone is a year only this far back: 2000 is more often a count.
_BARE_YEARS = 24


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

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ORDINAL = r"(?:st|nd|rd|th|o)?"
_UNIT, _COUNT = f"(?P<unit>{'|'.join(_UNITS)})", rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})(?:[- ]feira)?"
_LEAD = r"(?P<lead>in|on|during|of|from|last|this|early|mid|late|em|de|durante|no dia|dia)[ -]"
# A person, the verb, and two idioms. The month is "março" or "marco".
_LOOKALIKES = lazy_re.compile(
    r"\bMarco\b(?! de \d)|\b(?:[Tt]his|(?<!\b[Oo]n )\d\d?) may(?= [a-z])"
    r"|(?<!dia )\b24/7\b(?!/)|\b[Hh]oje em dia\b"
)
# Tried in this order; the text that one takes becomes "_", which hides it from the rest.
_FORMS = tuple(
    lazy_re.compile(rf"(?<![\w./-])(?:{form})(?![\w/]|[.-]\d)")
    for form in (
        rf"{_YEAR}[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d)(?:t\d\d:[\d:.]+z?)?)?",
        rf"(?P<either>\d\d?)[/.-](?P<other>\d\d?)[/.-]{_YEAR}",
        rf"{_LEAD}(?P<either>\d\d?)/(?P<other>\d\d?)(?:/(?P<year>\d\d))?",
        rf"(?:{_LEAD})?(?:(?P<day>\d\d?){_ORDINAL} (?P<of>of |de )?)?(?P<name>{'|'.join(_MONTHS)})"
        rf"(?:(?:(?<=\b\w{{3}})\.|(?<=sept)\.)? (?P<day_after>\d\d?){_ORDINAL})?"
        rf"(?:(?:,| of| de)?[ /]{_YEAR})?(?!['\u2019]s)",
        rf"(?P<lead>in|during|em|durante) {_YEAR}",
        f"(?P<ago>{'|'.join(_DAYS_AGO)})",
        rf"(?:more than|over) {_COUNT} {_UNIT} ago(?P<until_now>)(?P<older>)",
        rf"(?:ha|faz) mais de {_COUNT} {_UNIT}(?P<until_now>)(?P<older>)",
        rf"(?:last|past|ultim[oa]s) {_COUNT} {_UNIT}(?P<until_now>)",
        # "The last week of May" and "o último dia do mês" are not counted from today.
        rf"(?:past|ultim[oa](?! dia d[eoa]\b)) {_UNIT}(?! _)(?P<until_now>)",
        rf"{_COUNT} {_UNIT} (?:ago|atras)",
        rf"(?:ha|faz) {_COUNT} {_UNIT}",
        rf"(?P<this>this|n?es[st][ae]) {_UNIT}",
        rf"last {_UNIT}(?! _| of\b)",
        rf"{_UNIT} (?:passad[oa]|(?P<twice>retrasad[oa]))",
        rf"(?:last|ultim[oa]) {_WEEKDAY}(?P<past>)",
        rf"{_WEEKDAY} passad[oa](?P<past>)",
    )
)
# What may follow a word that is only a date where no noun does: "the 3rd retry", "a quinta vez".
_NO_NOUN = rf"(?! (?!(?:{'|'.join(sorted(stopwords.ALL))}|_+|till|until|antes)\b)\w)"
# These are dates only at one end of a range.
_BARE_FORMS = tuple(
    lazy_re.compile(rf"(?<![\w./-])(?:{form})(?![\w/'\u2019]|[.:,-]\d)")
    for form in (
        rf"(?P<name>{'|'.join(_FULL_MONTHS)})",
        rf"(?P<name>{'|'.join(name for name in _MONTHS if name not in _WORDY)}){_NO_NOUN}",
        r"(?P<either>\d\d?)/(?P<other>\d\d?)(?:/(?P<year>\d\d))?",
        rf"(?P<month>0?[1-9]|1[0-2])/{_YEAR}",
        rf"q(?P<quarter>[1-4])(?:(?: of| de)?[ /]{_YEAR})?",
        _YEAR,
        # "Since the start of the month."
        r"(?:(?<= of the )|(?<=[lmo] d[oa] ))"
        r"(?P<this>(?P<unit>week|month|year|semana|mes|ano))(?! (?:de |of )?_)",
        rf"(?<!a ){_WEEKDAY}",
        rf"{_WEEKDAY}{_NO_NOUN}",
        r"(?:(?<=dia )|(?<=dias ))(?P<day>\d\d?)o?(?P<monthly>)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th){_NO_NOUN}(?P<monthly>)",
        rf"(?P<day>\d\d?)o?{_NO_NOUN}",
    )
)
# A stretch of time that is counted from a date: "two weeks" before it, "the Friday" after it.
STRETCH = rf"(?:{_COUNT} )?(?:{_UNIT}|weekend|{_WEEKDAY})"
_HINTS = frozenset([*_MONTHS, *_WEEKDAYS, *_UNITS, *" ".join(_DAYS_AGO).split()]) - {"de", "this"}


@dataclass(frozen=True, slots=True)
class Period:
    """From `start` up to `end`. People tell of what happened then for `grace` afterwards."""

    start: date
    end: date
    grace: timedelta = timedelta()


@dataclass(frozen=True, slots=True)
class Mention:
    """A date's place in a text, and the parts of it that are said. If `bare`, it may be no date."""

    start: int
    end: int
    said: Mapping[str, str | None]
    bare: bool


def folded(text: str) -> str:
    """The text that `mentions` takes."""
    return " ".join(terms.fold(_LOOKALIKES.sub("~", text)).split())


def mentions(text: str, today: date) -> list[Mention]:
    """In the text's order. A preposition such as "in" or "de" is not within one."""
    if _HINTS.isdisjoint(re.findall(r"\w+", text)) and not re.search(r"\d", text):
        return []
    found: list[Mention] = []

    def take(match: re.Match[str], *, bare: bool) -> str:
        said = match.groupdict()
        if not (_may_be_a_date(said, today) if bare else _is_a_date(said, today)):
            return match.group()
        start = match.end("lead") + 1 if said.get("lead") else match.start()
        found.append(Mention(start, match.end(), said, bare))
        return "_" * len(match.group())

    for form in _FORMS:
        text = form.sub(partial(take, bare=False), text)
    for form in _BARE_FORMS:
        text = form.sub(partial(take, bare=True), text)
    return sorted(found, key=lambda mention: mention.start)


def meant(
    said: Mapping[str, str | None], today: date, *, day_first: bool | None = None
) -> Iterator[Period]:
    """Each period that a date may stand for. `day_first` settles one like 03/04."""
    if ago := said.get("ago"):
        yield _back("day", _DAYS_AGO[ago], today)
    elif weekday := said.get("weekday"):
        yield _back("day", (today.weekday() - _WEEKDAYS[weekday]) % 7 or 7, today)
    elif unit := _UNITS.get(said.get("unit") or ""):
        count = 2 if said.get("twice") else 0 if said.get("this") else _count(said)
        if "until_now" in said:
            yield Period(today - count * _DAYS_IN[unit] * DAY, today + DAY)
        else:
            yield _back(unit, count, today)
    else:
        yield from _on_the_calendar(said, today, day_first)


def occurrences(said: Mapping[str, str | None], today: date, *, day_first: bool) -> list[Period]:
    """In order, and on past today, for a range to start or end at."""
    if (weekday := said.get("weekday")) and "past" not in said:
        latest = (today.weekday() - _WEEKDAYS[weekday]) % 7
        return [_back("day", latest + days, today) for days in (7, 0, -7)]
    if "monthly" in said and not said.get("name"):
        firsts = (_first_of(today.year, today.month + step) for step in range(-2, 3))
        days = ((first, first + (int(said["day"] or 0) - 1) * DAY) for first in firsts)
        return [Period(day, day + DAY) for first, day in days if day.month == first.month]
    is_yearly = not said.get("year") and any(map(said.get, ("name", "either", "quarter")))
    return list(
        meant(said, _first_of(today.year + 1, 1) if is_yearly else today, day_first=day_first)
    )


def length(stretch: Mapping[str, str | None]) -> timedelta:
    """Of a match of `STRETCH`, at most."""
    return _count(stretch) * _DAYS_IN[_UNITS[stretch["unit"] or "week"]] * DAY


def _count(said: Mapping[str, str | None]) -> int:
    number = said.get("count") or "1"
    return _COUNTS.get(number) or int(number)


def _is_a_date(said: Mapping[str, str | None], today: date) -> bool:
    name, year = said.get("name"), said.get("year")
    day = int(said.get("day") or said.get("day_after") or 0)
    if name and not (day or year or (said["lead"] and name in _FULL_MONTHS)):
        return False
    if name in _WORDY and said.get("of") != "de " and not year:
        return False
    return any(meant(said, today))


def _may_be_a_date(said: Mapping[str, str | None], today: date) -> bool:
    if day := said.get("day"):
        return 1 <= int(day) <= 31
    if said.keys() == {"year"}:
        return today.year - _BARE_YEARS <= int(said["year"] or 0) <= today.year + 1
    return any(meant(said, today))


def _back(unit: str, count: int, today: date) -> Period:
    """The whole day, week, month or year that lies `count` before today's."""
    if unit == "day":
        return Period(today - count * DAY, today - (count - 1) * DAY)
    if unit == "week":
        monday = today - today.weekday() * DAY - count * WEEK
        return Period(monday, monday + WEEK)
    if unit == "month":
        month = today.month - count
        return Period(_first_of(today.year, month), _first_of(today.year, month + 1))
    return Period(date(today.year - count, 1, 1), date(today.year - count + 1, 1, 1))


def _on_the_calendar(
    said: Mapping[str, str | None], today: date, day_first: bool | None
) -> Iterator[Period]:
    name, year = said.get("name"), int(said.get("year") or 0)
    day = int(said.get("day") or said.get("day_after") or 0)
    readings = {(_MONTHS[name] if name else int(said.get("month") or 0), day)}
    months = 1
    if quarter := said.get("quarter"):
        readings, months = {(3 * int(quarter) - 2, 0)}, 3
    if (either := said.get("either")) and (other := said.get("other")):
        # 03/04 is in April for some and in March for others.
        readings = {(int(either), int(other)), (int(other), int(either))}
        readings = {reading for reading in readings if all(reading) and reading[0] <= 12}
        if day_first is not None and len(readings) > 1:
            readings = {(int(other), int(either)) if day_first else (int(either), int(other))}
    years = [year + 2000 * (year < 100)] if year else range(today.year - _YEARS, today.year + 1)
    for one, (month, day) in product(years, sorted(readings)):
        with suppress(ValueError):
            start = date(one, month or 1, day or 1)
            end = start + DAY if day else _first_of(one, (month or 12) + months)
            yield Period(start, end, WEEK)


def _first_of(year: int, month: int) -> date:
    """`month` may run past either end of the year."""
    years, month = divmod(month - 1, 12)
    return date(year + years, month + 1, 1)
