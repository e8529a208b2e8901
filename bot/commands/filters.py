"""Reads filters out of a search: `category:`, `in:` and the like, or in plain words."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.calls import Call
from bot.commands import arguments
from bot.errors import UsageError
from bot.locales import Translator
from bot.render import cards
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.model import Filters
from memory_core.recaps import period
from memory_core.search import periods
from memory_core.text.terms import fold

_NAMES = {
    **dict.fromkeys(("category", "categoria"), "category"),
    **dict.fromkeys(("agent", "agente", "autor", "author"), "agent"),
    **dict.fromkeys(("in", "em", "canal"), "in"),
    **dict.fromkeys(("since", "desde"), "since"),
    **dict.fromkeys(("page", "pagina", "página"), "page"),
    "tag": "tag",
}
_FILTER = re.compile(
    rf"(?<!\S)({'|'.join(_NAMES)}):(?:[\"“]([^\"“”]+)[\"”]|\s?(<[@#][^<>]+>)|(\S+))", re.IGNORECASE
)
_CATEGORIES = {
    "decisao": "decision",
    "fato": "fact",
    "preferencia": "preference",
    "contexto": "context",
}
_SINCE = re.compile(r"^(?:since|from|desde)\b[\s:]*", re.IGNORECASE)
_IN = r"(?:\b(?:in|on|from|of|for|n[oa]s?|em|d[oea]s?|and|e)\s+)"
_CHANNEL = re.compile(
    rf"""{_IN}(?:this\ channel|the\ channel|canal)(?=\s*(?:[?.!,]|$))
    |(?:{_IN}?\b(?:this\ channel|(?:n|d)?es[st]e\ canal))\b
    |(?P<lead>{_IN})?(?:(?:the|o)\s+)?(?:
        (?:(?:canal|channel)\s+)?
            (?<![\w&/])(?P<marked><\#[^<>]+>|\#(?![0-9]+\b)[\w-]+)(?:\s+channel\b)?
        |\bcanal\s+(?:d[eoa]s?\s+)?(?P<after>[\w-]+)
        |(?<![\w-])(?P<before>[\w-]+)\s+channel\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_DAYS_AGO = {"today": 0, "hoje": 0, "yesterday": 1, "ontem": 1}
_HOURS = {"h": 1, "d": 24, "w": 168, "s": 168, "m": 720, "y": 8760, "a": 8760}


@dataclass(frozen=True, slots=True)
class Search:
    words: str
    filters: Filters
    page: int


def parse(call: Call, text: str) -> Search:
    return read(call.ctx, call.say, text, partial(arguments.channels_named, call))


def read(ctx: Context, say: Translator, text: str, named: Callable[[str], list[Channel]]) -> Search:
    """`named` finds the channels that were typed after `in:`."""
    filters, page = Filters(), 1
    tags: dict[str, None] = {}
    places: dict[str, set[int]] = {}
    for match in _FILTER.finditer(text):
        typed = match[2] or match[3] or match[4]
        value = arguments.as_prose(typed)
        # A pattern that ignores case takes the Turkish dotless i for an i.
        match _NAMES[fold(match[1].upper())]:
            case "category":
                filters = replace(filters, category=value)
            case "agent":
                filters = replace(filters, agent=value.lstrip("@"))
            case "tag":
                tags[value] = None
            case "in":
                if typed not in places:
                    places[typed] = {one.id for one in named(typed)}
            case "since":
                filters = replace(filters, since=since(ctx, say, value))
            case _:
                if not re.fullmatch(r"[1-9][0-9]{0,5}", value):
                    raise UsageError("search.bad_page")
                page = int(value)
    within = frozenset[int]().union(*places.values()) if places else None
    filters = replace(filters, tags=tuple(tags), channel_ids=within)
    if filters.category:
        filters = replace(filters, category=category(filters.category))
    return Search(" ".join(arguments.as_prose(_FILTER.sub(" ", text)).split()), filters, page)


def in_words(call: Call, text: str, intent: Intent | None = None) -> Search:
    """As `parse`, and "last week in #ops" or "semana passada no canal de infra" are filters too.

    `words` is the subject. Given a mention's `intent`, the words that only ask are not in it.
    """
    found = _with_period(call, text)
    return replace(found, words=intents.subject(found.words, intent)) if intent else found


def _with_period(call: Call, text: str) -> Search:
    text, named = without_channels(call, text, strict=True)
    found = parse(call, text)
    within = named | (found.filters.channel_ids or frozenset())
    narrowed = replace(found.filters, channel_ids=within or None)
    narrowed, words = period.take(found.words, narrowed, call.ctx.zone())
    return Search(words, narrowed, found.page)


def without_channels(call: Call, text: str, *, strict: bool) -> tuple[str, frozenset[int]]:
    """Take out the channels that a text names, and return their ids.

    If `strict`, any `#name` counts and must be known. Otherwise only a known one after "in" does.
    """
    ids: set[int] = set()

    def take(match: re.Match[str]) -> str:
        typed = match["marked"] or match["after"] or match["before"]
        if text[: match.start()].endswith(":") or (typed and not (strict or match["lead"])):
            return match[0]
        try:
            named = arguments.channels_named(call, typed) if typed else [call.channel]
        except UsageError:
            # "No canal hoje" names none.
            is_word = not match["marked"] and periods.mentions(fold(typed), call.ctx.zone().today())
            if strict and match["lead"] and is_word:
                ids.add(call.channel.id)
                return f" {typed}"
            if strict and (match["marked"] or match["lead"]):
                raise
            return match[0]
        ids.update(one.id for one in named)
        return " "

    return " ".join(_CHANNEL.sub(take, text).split()), frozenset(ids)


def category(typed: str) -> str:
    return _CATEGORIES.get(fold(typed), typed)


def since(ctx: Context, say: Translator, typed: str) -> datetime:
    language, zone, text = say.language, ctx.zone(), fold(typed)
    if text in _DAYS_AGO:
        return zone.start_of(zone.today() - timedelta(_DAYS_AGO[text]))
    if ago := re.fullmatch(r"([0-9]{1,3})([hdwsmya])", text):
        return datetime.now(UTC) - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])
    readings = set()
    # In English 03/04 may be either month, so it counts only when one reading is impossible.
    for form in ("%Y-%m-%d", "%Y-%m", "%d-%m-%Y", *(["%m-%d-%Y"] if language == "en" else [])):
        with suppress(ValueError):
            readings.add(datetime.strptime(re.sub(r"[/.]", "-", text), form).date())  # noqa: DTZ007
    if len(readings) != 1:
        raise UsageError("search.bad_date", typed=typed[:40])
    return zone.start_of(readings.pop())


def past_date(call: Call, typed: str, unclear: str) -> datetime:
    """An admin's date, perhaps after "since". `unclear` names the text for one that is none."""
    try:
        found = since(call.ctx, call.say, _SINCE.sub("", typed))
    except UsageError:
        raise UsageError(unclear, typed=cards.code(typed[:40])) from None
    if found > datetime.now(UTC):
        raise UsageError("backfill.future", date=call.ctx.zone().day(found))
    return found
