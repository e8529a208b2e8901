"""The kinds of argument that several commands take."""

import re

from bot import cards
from bot.calls import Call
from bot.commands.spec import Suggestions
from bot.failures import UsageError
from memory_core import drafts, reading
from memory_core.access import Channel
from memory_core.model import Filters
from memory_core.search.excerpts import shorten
from memory_core.search.terms import fold

CHANNEL = r"<#[^>|\s]+(?:\|[^>]*)?>|#[^\s#]+"

_ID = re.compile(
    r"(?i:(?:a |the )?mem[oó]r(?:ia|y) )?#?([0-9]{1,18})(?:[\s:,]+(.*)|[.!?]*)", re.DOTALL
)
_PICKED = re.compile(r"<([@#])([^<>|\s]+)(?:\|([^<>]*))?>")
_COURTESY = re.compile(
    r"(?:(?:^|[\s,]+)(?:por favor|pf|pfv|please|pls)|(?:^|,\s*)(?:valeu|vlw|obrigad[oa]|thanks)"
    r"|,\s*(?:ok|t[aá]|blz|beleza)(?=\?))+[.!?\s]*$",
    re.IGNORECASE,
)
_SUGGESTIONS = 25


def split_id(text: str) -> tuple[int, str] | None:
    """Read a memory's id, and whatever follows it."""
    match = _ID.fullmatch(text.strip())
    return (int(match[1]), (match[2] or "").strip()) if match else None


def is_id(text: str) -> bool:
    found = split_id(text)
    return found is not None and not found[1]


def memory_id(text: str, command: str) -> int:
    found = split_id(text)
    if found is None or found[1]:
        raise UsageError("error.which_memory", command=command)
    return found[0]


def without_courtesy(text: str) -> str:
    """Drop the "por favor" or "ok?" that ends a mention."""
    head, tail = text[:-60], text[-60:]
    return (head + _COURTESY.sub("", tail)).strip()


def as_prose(text: str) -> str:
    """Write picked people and channels as they were shown."""
    return _PICKED.sub(lambda match: match[1] + (match[3] or match[2]), text).strip()


def picked_ids(text: str) -> str:
    return _PICKED.sub(r" \2 ", text)


def channels_named(call: Call, typed: str) -> list[Channel]:
    """One that the asker may not read is as unknown as one that does not exist."""
    picked = _PICKED.fullmatch(typed)
    found = [
        channel
        for channel in call.visible_channels().values()
        if (
            channel.ref == call.desk.ref(picked[2])
            if picked
            else fold(channel.name) == fold(typed.lstrip("#"))
        )
    ]
    if not found:
        raise UsageError("error.no_channel", channel=as_prose(typed)[:100])
    return found


def suggest_memories(call: Call, typed: str) -> Suggestions:
    """By words alone, since every keystroke asks and the platform waits only three seconds."""
    text = typed.strip()[: drafts.MAX_QUERY]
    if found := split_id(text):
        memories = reading.load(call.ctx, [found[0]])
    elif text:
        memories = reading.search_words(call.ctx, text, Filters(), limit=_SUGGESTIONS)
    else:
        memories = reading.latest(call.ctx, Filters(), limit=_SUGGESTIONS)
    return [(shorten(cards.heading(s), 100), str(s.memory.id)) for s in memories]
