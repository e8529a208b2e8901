"""Reads the time that a query asks about: some days, or a range that starts or ends at one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Literal

from memory_core.search import periods
from memory_core.search.periods import DAY, WEEK, Mention, Period
from memory_core.text import terms

_GOINGS_ON = frozenset(
    """happened happen said say discussed discuss talked talk posted post saved went decide decided
    decisions agree agreed aconteceu rolou houve disse falou falamos falaram conversamos discutimos
    postou salvo decidimos decidiu decidido decisoes combinamos combinado""".split()
)
_PAST = _GOINGS_ON | {"did", "was", "were", "had", "foi", "foram", "era", "estava", "tinha"}
_PRESENT = frozenset(
    """is are will ll due must should can need needs have has does vai vao vamos sera precisa
    precisam precisamos deve devem devemos pode podemos posso tem temos falta faltam fica ficam
    esta estao estara vence""".split()
)
# A query in the present that names a date this near means the one to come.
_SOON = 92 * DAY
_YEAR = 365 * DAY

Edge = Literal["before", "until", "since", "after"]

# What may stand between a preposition and its date.
_FILLER = (
    r"(?:(?:the|[oa]s?|d[eoa]s?|of|dias?|mes(?:es)?|ano|months?|year|last|this|early|mid|late|meados"
    r"|(?P<start>start|beginning|inicio|comeco)|(?P<end>end|fim|final))[ -]){0,6}"
)
_LEAD_IN = re.compile(
    rf"\b(?:(?P<stretch>{periods.STRETCH}) (?=before|antes|after|depois|apos))?"
    r"(?:(?P<around>before (?:and|or) after|antes (?:e|ou) depois)"
    r"|(?P<before>before|prior to|earlier than|older than|antes|anterior(?:es)?)"
    r"|(?P<until>until|till?|up to|up until|through|thru|ate)"
    r"|(?P<since>since|starting(?: in| on| from)?|desde|a partir)"
    r"|(?P<after>after|later than|newer than|depois|apos|posterior(?:es)?)"
    rf"|(?P<opens>between|entre|from|d[eoa])) {_FILLER}$"
)
_PORTUGUESE = re.compile(r"\b(?:antes|\w+teriore?s?|ate|desde|partir|depois|apos|entre|d[eoa])\b")
_AND = re.compile(rf" (?:and|e) {_FILLER}")
_TO = re.compile(rf"(?: (?:to|a|ao) | ?[-\u2013] ?){_FILLER}")
_ONWARDS = re.compile(r" (?:on(?! \w)|onwards?|forward|em diante|p(?:a?ra) (?:ca|frente))\b")
_OR = re.compile(r"\b(?:or|ou)\b")
# Longer than any lead-in.
_REACH = 80


@dataclass(frozen=True, slots=True)
class Dates:
    periods: tuple[Period, ...] = ()
    # The words that named them, or that only ask what went on then.
    words: frozenset[str] = frozenset()
    # A range was asked for, so a memory from outside the periods is not what is wanted.
    bounded: bool = False


@dataclass(frozen=True, slots=True)
class _Bound:
    edge: Edge
    said: Mapping[str, str | None]
    # The words that say it.
    text: str


def parse(text: str, today: date) -> Dates:
    text = periods.folded(text)
    found = periods.mentions(text, today)
    named: list[Period] = []
    bounds: list[_Bound] = []
    wording: list[str] = []
    taken = 0
    for mention, following in zip(found, chain(found[1:], [None]), strict=False):
        if mention.start < taken:
            continue
        lead = _LEAD_IN.search(text, max(mention.start - _REACH, taken), mention.start)
        phrase = text[lead.start() if lead else mention.start : mention.end]
        if lead and following and (pair := _pair(text, lead, mention, following)):
            bounds += pair
            mention = following
        elif _is_a_number(mention):
            continue
        elif "older" in mention.said:
            bounds.append(_Bound("before", mention.said, phrase))
        elif lead and lead["stretch"]:
            named += _beside(lead, mention, today)
            wording.append(phrase)
        elif lead and (edge := _edge(lead)):
            bounds.append(_Bound(edge, mention.said, phrase))
        elif lead and (onwards := _ONWARDS.match(text, mention.end)):
            bounds.append(_Bound("since", mention.said, phrase + onwards.group()))
        elif not mention.bare or (lead and lead["around"]):
            named += periods.meant(mention.said, today)
            wording.append(f"{mention.said.get('lead') or ''} {text[mention.start : mention.end]}")
        else:
            continue
        taken = mention.end
    tense = set(re.findall(r"\w+", text))
    if tense & _PRESENT and not tense & _PAST:
        coming = {bound.text for bound in bounds if _is_coming(bound, today)}
        bounds = [bound for bound in bounds if bound.text not in coming]
    ranges = list(_ranges(bounds, today, either=bool(_OR.search(text))))
    wording += [bound.text for bound in bounds] if ranges else []
    words = frozenset(terms.words(" ".join(wording)))
    return Dates(tuple(dict.fromkeys(named + ranges)), words and words | _GOINGS_ON, bool(ranges))


def latest(when: Dates, today: date) -> Period | None:
    """The one stretch that has begun. "In November" is every November, and the latest is meant."""
    if not (begun := [one for one in when.periods if one.start <= today]):
        return None
    last = max(one.start for one in begun)
    meant = [one for one in begun if last - one.start < _YEAR]
    return Period(min(one.start for one in meant), max(one.end for one in meant))


def _is_a_number(mention: Mention) -> bool:
    """It is a day only with the month of a range's other end: "entre 10 e 20 de maio"."""
    return mention.said.keys() == {"day"}


def _edge(lead: re.Match[str]) -> Edge | None:
    """What comes before the end of May includes May, and so does what comes after its start."""
    if lead["before"] or lead["until"]:
        return "until" if lead["end"] or (lead["until"] and not lead["start"]) else "before"
    if lead["since"] or lead["after"]:
        return "after" if lead["after"] and not lead["start"] else "since"
    return None


def _pair(text: str, lead: re.Match[str], first: Mention, last: Mention) -> list[_Bound]:
    """The two ends of "between … and …" or "from … to …", if that is what these are."""
    if not (lead["opens"] or lead["since"]) or last.start - first.end > _REACH:
        return []
    between = text[first.end : last.start]
    link = _AND if lead["opens"] in ("between", "entre") else _TO
    until = _LEAD_IN.fullmatch(between, 1)
    if not (link.fullmatch(between) or (until and until["until"])):
        return []
    ends = (_completed(first, last), _completed(last, first))
    if any(said.keys() == {"day"} for said in ends):
        return []
    phrase = text[lead.start() : last.end]
    return [_Bound("since", ends[0], phrase), _Bound("until", ends[1], phrase)]


def _completed(one: Mention, other: Mention) -> Mapping[str, str | None]:
    """A day takes the month of the range's other end."""
    if _is_a_number(one) or "monthly" in one.said:
        if other.said.get("name") and (other.said.get("day") or other.said.get("day_after")):
            return {"day": one.said["day"], "name": other.said["name"]}
        if "monthly" in other.said:
            return {**one.said, "monthly": ""}
    return one.said


def _beside(lead: re.Match[str], mention: Mention, today: date) -> Iterator[Period]:
    """A stretch such as "the week before 3 August" is often told of on that day, too."""
    length = periods.length(lead.groupdict())
    for one in periods.meant(mention.said, today):
        if lead["before"]:
            yield Period(one.start - length, one.end, WEEK)
        else:
            yield Period(one.start, one.end + length, WEEK)


def _is_coming(bound: _Bound, today: date) -> bool:
    """No memory is from then, so "what is due before Friday?" asks about their text."""
    cuts = _cuts(bound, today, _is_portuguese(bound))
    if bound.text.startswith(("since", "desde")):
        return False
    if len(cuts) == 1:
        return cuts[0][1] > today
    return any(today <= begins <= today + _SOON for begins, _ in cuts)


def _is_portuguese(bound: _Bound) -> bool:
    return bool(_PORTUGUESE.search(bound.text))


def _ranges(bounds: list[_Bound], today: date, *, either: bool) -> Iterator[Period]:
    """A start and an end make one range, unless the query asks for `either` of two."""
    starts = [bound for bound in bounds if bound.edge in ("since", "after")]
    ends = [bound for bound in bounds if bound.edge in ("before", "until")]
    is_pair = len(starts) == len(ends) == 1 and (starts[0].text == ends[0].text or not either)
    # In English 03/04 may be either day, and the range covers both readings.
    for day_first in (True,) if any(map(_is_portuguese, bounds)) else (True, False):
        if is_pair:
            yield from _between(starts[0], ends[0], today, day_first)
            continue
        for bound in starts:
            if begun := [cut for _, cut in _cuts(bound, today, day_first) if cut <= today]:
                yield Period(begun[-1], today + DAY)
        for bound in ends:
            cuts = _cuts(bound, today, day_first)
            for _, cut in [one for one in cuts if one[0] <= today][-1:] or cuts[:1]:
                yield Period(date.min, cut)


def _between(start: _Bound, end: _Bound, today: date, day_first: bool) -> Iterator[Period]:
    """With no year, the latest that has begun and, if its end is to come, the one before too."""
    starts, ends = (_cuts(bound, today, day_first) for bound in (start, end))
    for _, first in reversed(starts):
        later = [(begins, cut) for begins, cut in ends if cut > first]
        if first <= today and later:
            yield Period(first, later[0][1])
            if later[0][0] <= today or len(ends) == 1:
                return


def _cuts(bound: _Bound, today: date, day_first: bool) -> list[tuple[date, date]]:
    """For each time that its date comes, in order: that date's first day, and where it cuts."""
    return [
        (one.start, one.start if bound.edge in ("before", "since") else one.end)
        for one in periods.occurrences(bound.said, today, day_first=day_first)
    ]
