"""What a platform tells the bot, in terms that fit any platform.

Ids are the platform's own, as strings. Text is Markdown, with the platform's markup decoded:
mentions read `@name` and `#name`, and links are Markdown links.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

import pydantic

from memory_core.model import Language

SAVE_REACTION = "🧠"
# The bot's own on an answer that it has kept, and people's that vouch for one or have it removed.
KEPT_REACTION, VOUCH_REACTIONS, UNDO_REACTION = "📌", ("✅", "☑️", "✔️"), "❌"
# Each of these costs a job whenever someone puts or takes it, so only those that the bot acts on.
HEARD_REACTIONS = (*VOUCH_REACTIONS, UNDO_REACTION)

_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
# Platforms differ on whether the mark that asks for a coloured glyph is part of an emoji.
_COLOURED = "\N{VARIATION SELECTOR-16}"
_HEARD = {one.rstrip(_COLOURED): one for one in HEARD_REACTIONS}


@dataclass(frozen=True, slots=True)
class Place:
    """Where something happened.

    `channel` is whatever decides who may read: for a public thread or forum post its parent, and
    for a private thread the thread itself. A thread's id is that of its opening message.
    """

    server: str
    channel: str
    thread: str | None = None


@dataclass(frozen=True, slots=True)
class Author:
    """A person, a bot (`agent`), or a webhook or integration (`plugin`). Never Relembra itself."""

    id: str
    name: str
    kind: Literal["person", "agent", "plugin"] = "person"
    # A second id that settings may know it by: a Slack app has a user id and a bot id.
    alias: str | None = None


# Left out of the job queue, whose copy of a message no erasure or opt-out would know to look in.
_UNQUEUED = pydantic.Field(exclude=True)


@dataclass(frozen=True, slots=True)
class Unread:
    """A part of a message that its text does not hold. `name` is a file's."""

    kind: Literal["image", "video", "file", "share", "block"]
    name: Annotated[str, _UNQUEUED] = ""

    @classmethod
    def file(cls, name: str, media_type: str) -> "Unread":
        if media_type.startswith("image/"):
            return cls("image")
        return cls("video") if media_type.startswith("video/") else cls("file", name)


@dataclass(frozen=True, slots=True)
class Share:
    """Another message that a message forwards or shows. The bot decides whether it is read."""

    # For `Platform.parse_link`; empty if it can't be told where that message is.
    link: str
    # That message, if the platform itself attached it, along with who wrote it.
    copy: Annotated["Message | None", _UNQUEUED] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """A message as it now stands: new, edited or fetched."""

    place: Place
    id: str
    author: Author
    text: str
    sent_at: datetime
    # When its text last changed. None on a message that was never edited.
    edited_at: datetime | None = None
    permalink: str | None = None
    # Set if it addresses the bot: the text with that mention taken out. See `Command.text`.
    to_bot: str | None = None
    # It is a person's direct message to the bot, so all of it is `to_bot`, and none of it is kept.
    direct: bool = False
    # The id of the message that this one is an explicit reply to.
    reply_to: str | None = None
    # It mentions a person or an agent other than the bot. `@here` and roles name nobody.
    mentions_others: bool = False
    # The agent says that it is still writing or thinking.
    streaming: bool = False
    # The title of the forum post that this message opens.
    post_title: str | None = None
    shares: tuple[Share, ...] = ()
    unread: tuple[Unread, ...] = ()
    # Others' reactions when it was fetched, as `reaction_kinds` gives them.
    reactions: Annotated[tuple[str, ...], _UNQUEUED] = ()
    # Who put them, as (emoji, user id), as far as the platform says unasked. Discord does not.
    reacted_by: Annotated[tuple[tuple[str, str], ...], _UNQUEUED] = ()


def plain_emoji(emoji: str) -> str:
    """Without its skin tone, and spelled as in `HEARD_REACTIONS` if it is one of those."""
    plain = _SKIN_TONE.sub("", emoji)
    return _HEARD.get(plain.rstrip(_COLOURED), plain)


def reaction_kinds(emoji: Iterable[str]) -> tuple[str, ...]:
    """Each emoji once, whatever its skin tone, less the one that only asks the bot to save."""
    plain = map(plain_emoji, emoji)
    return tuple(dict.fromkeys(one for one in plain if one and one != SAVE_REACTION))


@dataclass(frozen=True, slots=True)
class Reacted:
    """A person put one of `HEARD_REACTIONS` on a message, or took it off.

    `place.thread` may be unknown, and so may the author's name on a removal.
    """

    place: Place
    message_id: str
    author: Author
    emoji: str
    removed: bool = False
    # The same on a redelivery. Discord gives none, so handling one twice must do no harm.
    id: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class MessagesDeleted:
    place: Place
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ThreadDeleted:
    """A thread went, with every message in it."""

    place: Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """Something that a person asked for and awaits an answer to."""

    # The same on a redelivery, and on nothing else.
    id: str
    place: Place
    author: Author
    # Whatever the adapter needs to answer privately, even after a restart; opaque to the bot.
    responder: str | None = None
    # The asker's own language, if the request carries it.
    language: Language | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Command(Request):
    # Without the prefix: `search` for `/memory-search`.
    name: str
    # The arguments. A person picked in the platform's editor reads `<@id|name>`, and a channel
    # `<#id|name>` (the name may be empty), since commands need their ids.
    text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Click(Request):
    """A button was pressed. `action` is that `Button`'s, so it works after a restart."""

    action: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FormSubmitted(Request):
    action: str
    values: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class SaveRequested(Request):
    """The message shortcut or, with no responder, a 🧠 reaction. `place.thread` may be unknown."""

    message_id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Connected:
    """The connection to a server is up, at start or after a gap in which events may be lost."""

    server: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Joined:
    """The bot was added to a channel."""

    place: Place


@dataclass(frozen=True, slots=True, kw_only=True)
class AccessChanged:
    """Privacy, names or membership changed, so the bot should ask again.

    The adapter drops what it has cached before it sends this. `user` names the one person whose
    access changed, if that is all that happened.
    """

    server: str
    user: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelDeleted:
    place: Place


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelMoved:
    """A channel was given a new id."""

    place: Place
    new_id: str


AnyRequest = Command | Click | FormSubmitted | SaveRequested
Event = (
    Message
    | Reacted
    | MessagesDeleted
    | ThreadDeleted
    | AnyRequest
    | Connected
    | Joined
    | AccessChanged
    | ChannelDeleted
    | ChannelMoved
)
