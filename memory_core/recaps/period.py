"""Reads the period that a recap is asked for, in the workspace's zone."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from memory_core.errors import InvalidInputError
from memory_core.model import Filters
from memory_core.search import dates
from memory_core.text import stopwords, terms
from memory_core.timezones import Zone

# In days, today included, where no period is given.
RECAP_DAYS, OPEN_DAYS = 7, 90

_DAYS = {
    **dict.fromkeys(("d", "day", "dia"), 1),
    **dict.fromkeys(("w", "s", "week", "semana"), 7),
    **dict.fromkeys(("m", "month", "mes"), 30),
    **dict.fromkeys(("quarter", "trimestre"), 91),
    **dict.fromkeys(("y", "a", "year", "ano"), 365),
}
_LENGTH = re.compile(
    r"""(?<!\S)(?:(?:(?:last|past|[uú]ltim[oa]s?)\ )?(?P<count>[1-9][0-9]{0,2})
        (?P<counted>[hdwsmya]|\ ?(?:(?:hour|hora|day|dia|week|semana|month)s?|m[eê]s(?:es)?))
      # Not the "dia" of a "bom dia".
      |(?:^|(?:the|this|d[oa]|n[oa]|a)\ )
        (?P<unit>day|dia|week|semana|month|m[eê]s|quarter|trimestre|year|ano)
    )(?![^\s?!.,])""",
    re.IGNORECASE | re.VERBOSE,
)
_TO_COME = re.compile(r"\b(?:next|pr[oó]xim[oa]s?|que vem)\b", re.IGNORECASE)


def take(text: str, filters: Filters, zone: Zone) -> tuple[Filters, str]:
    """Narrow `filters` to the dates that a text names, and return its other words."""
    today = zone.today()
    when = dates.parse(text, today)
    if (meant := dates.latest(when, today)) is None:
        return filters, text
    narrowed = replace(
        filters,
        since=zone.start_of(meant.start) if meant.start > date.min else filters.since,
        before=zone.start_of(meant.end) if meant.end <= today else None,
    )
    words = [one for one in text.split() if not when.words.issuperset(terms.words(one))]
    return narrowed, " ".join(words)


def take_bare(text: str, filters: Filters, zone: Zone) -> tuple[Filters, str]:
    """As `take`, for what is a period only where one is expected: `14d`, `March`, `Monday`."""
    if is_bounded(filters) or _TO_COME.search(text):
        return filters, text
    if (found := _LENGTH.search(text)) is None:
        for lead in ("in", "last") if len(text.split()) == 1 else ():
            if is_bounded(alone := take(f"{lead} {text}", filters, zone)[0]):
                return alone, ""
        return filters, text
    count, unit = int(found["count"] or 1), terms.fold(found["unit"] or found["counted"].strip()[0])
    rest = " ".join(_LENGTH.sub("", text, count=1).split())
    if unit == "h":
        return replace(filters, since=datetime.now(UTC) - timedelta(hours=count)), rest
    return last_days(filters, count * _DAYS[unit], zone), rest


def named(text: str, filters: Filters, zone: Zone) -> Filters:
    """For a text that is a period and nothing else."""
    found, rest = take(text, filters, zone)
    found, rest = take_bare(rest, found, zone)
    if not is_bounded(found) or not stopwords.ALL.issuperset(terms.words(rest)):
        examples = "7d, yesterday, last week, March or since 2026-03-01"
        message = f"A period is one that has begun, like {examples}: not {text[:60]!r}."
        raise InvalidInputError("period", "malformed", message)
    return found


def last_days(filters: Filters, days: int, zone: Zone) -> Filters:
    """Up to now, unless it has a period already."""
    if is_bounded(filters):
        return filters
    return replace(filters, since=zone.start_of(zone.today() - timedelta(days - 1)))


def is_bounded(filters: Filters) -> bool:
    return bool(filters.since or filters.before)
