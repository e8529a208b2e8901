"""What the reader of a platform's export hands over."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from bot.events import Message
from memory_core.phrases import phrase

# An export does not say which app is ours, so it is known by the name that it is installed under.
OWN_NAME = "relembra"
OWN_POST = "Relembra's own post"
_KIND = r"\w{1,40}"


@dataclass(frozen=True, slots=True)
class Said:
    """`place` is where it is in the export, like `general/2016-04-03.json, entry 7`."""

    place: str
    message: Message
    # The titles of the pages that it links to, as its previews gave them.
    linked: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Passed:
    """An entry that is no message, or can't be read."""

    place: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Room:
    """A channel, with all its entries in any order. `server` is empty if it can't be told."""

    platform: str
    server: str
    id: str
    name: str
    privacy: Literal["public", "private", "untold"]
    # The ids of those who could read it when it was exported.
    readers: Collection[str] = ()
    # The ids of the team's members, if the export tells them from guests.
    members: Collection[str] | None = None
    # As `Platform.names_guests`: if so, the `members` setting has no say.
    names_guests: bool = False
    entries: Iterable[Said | Passed]

    @property
    def ref(self) -> str:
        return self.named(self.id)

    def named(self, external_id: str) -> str:
        return f"{self.platform}:{external_id}"


def is_own_name(name: str) -> bool:
    return name.casefold().startswith(OWN_NAME)


def notice(place: str, kind: str) -> Passed:
    """A join, a new topic, a pin: what the platform wrote itself."""
    kind = kind if re.fullmatch(_KIND, kind) else phrase("unknown")
    return Passed(place, phrase("a system entry ({kind})", kind=kind))


def fault(error: ValidationError) -> str:
    """What is wrong with an entry, without quoting it."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    if not field:
        return "it is not a JSON object"
    if first["type"] == "missing" or first["input"] is None:
        return phrase("it has no {field}", field=field)
    if first["type"] == "model_type":
        return phrase("its {field} is not a JSON object", field=field)
    if first["type"] == "string_pattern_mismatch":
        return phrase("its {field} is not as the platform writes it", field=field)
    return f"{field}: {first['msg']}"
