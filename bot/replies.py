"""What the bot says, in terms that fit any platform.

Only `Card.body` is Markdown. Every other string is plain text in which `backticks` mark code, and
all of it may hold users' words: a renderer escapes it, and lets none of it notify anyone.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

import pydantic

from bot.events import Author, Place
from memory_core.model import Language

_FORM = "form:"


@dataclass(frozen=True, slots=True)
class Button:
    """`action` is ASCII, at most 80 characters, and unique within its reply."""

    label: str
    action: str
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass(frozen=True, slots=True)
class Link:
    """`url` is http or https."""

    label: str
    url: str


@dataclass(frozen=True, slots=True)
class Line:
    """An item of a list. `text` has no line break."""

    text: str
    link: Link | None = None

    def __str__(self) -> str:
        return f"• {self.text} · {self.link.url}" if self.link else f"• {self.text}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """One memory, version or result. A reply has at most 10, each with at most 5 buttons."""

    title: str = ""
    excerpt: str = ""
    # May be far longer than a platform's message: the reader gets all of it, or a marked cut.
    body: str = ""
    # A list, in place of an excerpt or a body.
    lines: tuple[Line, ...] = ()
    footer: str = ""
    links: tuple[Link, ...] = ()
    buttons: tuple[Button, ...] = ()
    # Its title heads the cards that follow.
    is_heading: bool = False


@dataclass(frozen=True, slots=True)
class NewMemory:
    """A memory just saved or confirmed, by whom, and in which language they are told."""

    memory_id: int
    author: Author
    language: Language


@dataclass(frozen=True, slots=True)
class Reply:
    """Shown in this order: text, cards, note (small print), buttons."""

    text: str = ""
    cards: tuple[Card, ...] = ()
    buttons: tuple[Button, ...] = ()
    note: str = ""
    # What to put where a body had to be cut, in the reader's language.
    cut_mark: str = "[…]"
    # The memories whose text it shows.
    cites: tuple[int, ...] = ()
    # It takes the place of the private message whose button was pressed.
    in_place: bool = False
    # Before the reply is sent, the bot looks for older memories that this one may replace.
    announces: NewMemory | None = None


# In answer to a click: the private message that had the button goes, and nothing is shown.
DISMISS = Reply(in_place=True)


@dataclass(frozen=True, slots=True)
class Target:
    """Where a reply goes.

    With `responder`, `private` or `direct`, it is for `user`'s eyes only, and never falls back to
    anything that others can read. Otherwise it is posted in `place` for all to see.
    """

    place: Place
    # It answers that request.
    responder: str | None = None
    # Who asked, or whom it is for.
    user: str | None = None
    # It is shown in `place` to `user` alone, who did not ask. See `Platform.posts_privately`.
    private: bool = False
    # It is a direct message to `user`. `place.channel` is that conversation, or empty if unknown.
    direct: bool = False
    # It notifies nobody, where the platform lets a post say so.
    silent: bool = False
    # Overwrite in place of adding: the responder's own message (the one whose button was pressed,
    # or the answer already given), or else the post `message_id`.
    replace: bool = False
    message_id: str | None = None
    # The message that it answers, outside any thread: it goes beneath that, as the platform can.
    beneath: str | None = None
    # Names this reply on every try to send it: at most 20 letters and digits.
    key: str = ""
    # An earlier try may have got through, so the platform is to do what it can not to repeat it.
    again: bool = False
    # No try to send it was made before this.
    queued_at: datetime | None = None
    # To be called after each wait within `Platform.send`. It raises if the reply is not to go.
    after_wait: Annotated[Callable[[], None], pydantic.Field(exclude=True)] = field(
        default=lambda: None, compare=False, repr=False
    )

    @property
    def is_public(self) -> bool:
        return not (self.responder or self.private or self.direct)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    label: str
    value: str = ""
    multiline: bool = False
    required: bool = True
    max_length: int = 300


@dataclass(frozen=True, slots=True)
class Form:
    """A dialog of at most 5 fields. Its `action` comes back in `FormSubmitted`."""

    title: str
    action: str
    fields: tuple[Field, ...]
    submit: str
    cancel: str


def opens_form(action: str) -> bool:
    """Say whether a click goes to `Bot.form`, because a dialog must be the first response."""
    return action.startswith(_FORM)
