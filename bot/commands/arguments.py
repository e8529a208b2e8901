"""The kinds of argument that several commands take."""

import re
from dataclasses import dataclass

from bot.calls import Call
from bot.commands.spec import Suggestions
from bot.errors import UsageError
from bot.render import cards
from memory_core import identities, validation
from memory_core.access import Channel
from memory_core.admin import people
from memory_core.context import Context
from memory_core.memories import read
from memory_core.model import Filters
from memory_core.text.excerpts import shorten
from memory_core.text.terms import fold

CHANNEL = r"<#[^<>|\s]+(?:\|[^<>]*)?>|#[^\s#]+"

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


@dataclass(frozen=True, slots=True)
class Person:
    """A person or a bot, who may have left or never have been heard. `name` is fit to be shown."""

    # Like `slack:U123`.
    identity: str
    name: str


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

    def shown(match: re.Match[str]) -> str:
        # What was picked has a bar. Without one it was typed, like a template's `<#else>`.
        return match[0] if match[3] is None else match[1] + (match[3] or match[2])

    return _PICKED.sub(shown, text).strip()


def picked_ids(text: str) -> str:
    return _PICKED.sub(r" \2 ", text)


def channels_named(call: Call, typed: str) -> list[Channel]:
    """One that the asker may not read is as unknown as one that does not exist."""
    picked = _PICKED.fullmatch(typed)
    return channels_called(call.ctx, typed, call.installation.ref(picked[2]) if picked else None)


def channels_called(ctx: Context, typed: str, ref: str | None = None) -> list[Channel]:
    """As `channels_named`, outside a chat too. With a `ref`, that is the one."""
    found = [
        channel
        for channel in ctx.visible_channels().values()
        if (channel.ref == ref if ref else fold(channel.name) == fold(typed.lstrip("#")))
    ]
    if not found:
        raise UsageError("error.no_channel", channel=as_prose(typed)[:100])
    return found


def person(call: Call, typed: str) -> Person:
    """Read someone who was picked, or typed as `@name`, a bare id or `slack:U123`.

    An id stands for itself, whether or not it is known. A name is looked up only among those who
    have spoken or written where the asker can read.
    """
    typed = typed.strip()
    names = _names(call)
    plain = typed.strip('"“”').removeprefix("@").strip('"“”')
    if (picked := _PICKED.fullmatch(typed)) and picked[1] == "@":
        identity = call.installation.ref(picked[2][:150])
        return Person(identity, (picked[3] or "")[:200] or names.get(identity, identity))
    bare_id = call.installation.platform.user_id_pattern
    if len(plain.split()) == 1 and (given := identities.from_typed(plain)):
        identity = given
    elif bare_id and re.fullmatch(bare_id, plain):
        identity = call.installation.ref(plain)
    else:
        identity = _only_one(call, plain, names)
    return Person(identity, names.get(identity, identity))


def identified(call: Call, identity: str) -> Person:
    return Person(identity, _names(call).get(identity, identity))


def _names(call: Call) -> dict[str, str]:
    return {actor.identity: actor.name for actor in people.known(call.ctx)}


def _only_one(call: Call, typed: str, names: dict[str, str]) -> str:
    found = [
        identity
        for identity, name in names.items()
        if fold(name) == fold(typed) or identity == call.installation.ref(typed)
        if not identity.startswith("relembra:")
    ]
    # A personal token goes by its owner's name, and is theirs.
    found = sorted(set(map(identities.owner, found)))
    shown = as_prose(typed)[:100]
    if not found:
        key = "person.unknown" if typed else "person.which"
        raise UsageError(key, name=shown, example=call.installation.ref("ID"))
    if len(found) > 1:
        raise UsageError("person.ambiguous", name=shown, ids=", ".join(found[:10]))
    return found[0]


def suggest_memories(call: Call, typed: str) -> Suggestions:
    """By words alone, since every keystroke asks and the platform waits only three seconds."""
    text = typed.strip()[: validation.MAX_QUERY]
    if found := split_id(text):
        memories = read.load(call.ctx, [found[0]])
    elif text:
        memories = read.search_words(call.ctx, text, Filters(), limit=_SUGGESTIONS)
    else:
        memories = read.latest(call.ctx, Filters(), limit=_SUGGESTIONS)
    return [(shorten(cards.heading(s), 100), str(s.memory.id)) for s in memories]
