"""A Discord message's words, whether they come from the live connection or from an export."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from memory_core.text.plain import outside_code

_MENTION = re.compile(r"<(@[!&]?|#)(\d{1,20})>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


class Field(Protocol):
    @property
    def name(self) -> str | None: ...
    @property
    def value(self) -> str | None: ...


def embedded(
    title: str | None, description: str | None, fields: Iterable[Field], *small: str | None
) -> Iterator[str | None]:
    """The `small` print comes last, so that a memory's title is not the app's name."""
    yield from (title, description)
    yield from (": ".join(filter(None, [field.name, field.value])) for field in fields)
    yield from small


def link(label: str | None, url: str | None) -> str | None:
    return f"[{label}]({url})" if label and url else label or url


def joined(parts: Iterable[str | None]) -> str:
    return "\n".join(dict.fromkeys(filter(None, parts)))


def decode(text: str, name_of: Callable[[int], str], *, keep_ids: bool = False) -> str:
    """With `keep_ids`, people and channels stay as `<@id|name>` and `<#id|name>`."""

    def name(match: re.Match[str]) -> str:
        sign, key = match[1][0], int(match[2])
        shown = name_of(key)
        picked = keep_ids and match[1] != "@&"
        return (
            f"<{sign}{key}|{re.sub('[<>]', '', shown)}>" if picked else sign + (shown or str(key))
        )

    return outside_code(text, lambda prose: _EMOJI.sub(r"\1", _MENTION.sub(name, prose)))


def permalink(server: str | int, room: str | int, message: str | int) -> str:
    return f"https://discord.com/channels/{server}/{room}/{message}"
