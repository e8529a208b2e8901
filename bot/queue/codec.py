"""Events and replies as JSON, for the job queue."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Self, TypeVar, get_args

from pydantic import TypeAdapter

from bot.events import Command, Event, FormSubmitted, Message
from memory_core.memo import memoised
from memory_core.redaction import redact

T = TypeVar("T")
E = TypeVar("E", bound=Event)

_EVENTS = {kind.__name__: kind for kind in get_args(Event)}
# JSON can carry half of a surrogate pair, which no database takes.
_SURROGATE = re.compile("[\ud800-\udfff]")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Packed:
    """For a dataclass that an adapter hands the bot as one string, and gets back later."""

    __slots__ = ()

    def pack(self) -> str:
        return json.dumps(dump(self))

    @classmethod
    def unpack(cls, packed: str) -> Self:
        return load(cls, json.loads(packed))


def dump(value: object) -> Any:
    return _adapter(type(value)).dump_python(value, mode="json")


def load(kind: type[T], data: object) -> T:
    loaded: T = _adapter(kind).validate_python(data)
    return loaded


def dump_event(event: Event) -> dict[str, Any]:
    return {"type": type(event).__name__, "event": dump(event)}


def load_event(payload: dict[str, Any]) -> Event:
    event: Event = load(_EVENTS[payload["type"]], payload["event"])
    return event


def redacted(event: E) -> E:
    """Mask the secrets in whatever a person or an agent wrote."""
    if isinstance(event, Message):
        return replace(
            event,
            text=clean(event.text),
            to_bot=event.to_bot and clean(event.to_bot),
            post_title=event.post_title and clean(event.post_title),
            author=replace(event.author, name=_name(event.author.name[:1000])),
        )
    if isinstance(event, Command):
        return replace(event, text=clean(event.text))
    if isinstance(event, FormSubmitted):
        return replace(event, values={name: clean(text) for name, text in event.values.items()})
    return event


@lru_cache(1000)
def _name(name: str) -> str:
    """A burst comes from few authors."""
    return clean(name)[:200]


@memoised
def clean(text: str) -> str:
    return redact(_SURROGATE.sub("\ufffd", text))
