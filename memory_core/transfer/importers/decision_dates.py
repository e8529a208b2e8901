"""The dates in a decision record's history, which need only be put in order."""

import re
from collections.abc import Sequence

from memory_core.text.terms import fold

_MONTHS = (
    "jan(?:uary|eiro)? fe[bv](?:ruary|ereiro)? mar(?:ch|[cç]o)? a[pb]r(?:il)? ma(?:y|io?) "
    "jun(?:e|ho)? jul(?:y|ho)? (?:aug(?:ust)?|ago(?:sto)?) se(?:pt?|t)(?:ember|embro)? "
    "o[cu]t(?:ober|ubro)? nov(?:ember|embro)? de[cz](?:ember|embro)?"
).split()
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|º)?"
DATE = re.compile(
    rf"(?<![\w#])(?<!\w-)(?:{_YEAR}(?:[-/.]\d\d?){{0,2}}|(?:\d\d?[-/.]){{1,2}}{_YEAR}"
    rf"|(?:{_DAY} (?:de )?)?(?:{'|'.join(_MONTHS)})\.?(?: {_DAY})?,?(?: de)?[ /]{_YEAR})(?!\d)",
    re.IGNORECASE,
)


def latest(dates: Sequence[str], *, day_first: bool) -> set[str]:
    """Several, if they are too rough to order, or if `01/02/2024` leaves the order in doubt."""
    readings = [{date: _parts(date, day_first=way) for date in dates} for way in (True, False)]
    valid = [one for one in readings if all(parts[1:2] <= (12,) for parts in one.values())]
    found = set()
    for reading in (valid[:1] if day_first else valid) or readings:
        last = max(reading.values(), default=())
        found |= {date for date, parts in reading.items() if parts == last[: len(parts)]}
    return found


def _parts(date: str, *, day_first: bool) -> tuple[int, ...]:
    """The year, and the month and day if it has them."""
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    year = max(numbers)
    rest = [number for number in numbers if number != year]
    for month, name in enumerate(_MONTHS, 1):
        if re.search(rf"\b{name}\b", fold(date)):
            return (year, month, *rest)
    return (year, *(reversed(rest) if day_first and numbers[0] != year else rest))
