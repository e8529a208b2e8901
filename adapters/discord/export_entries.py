"""Turns a message as DiscordChatExporter writes it into the bot's."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from adapters.discord import content
from bot.events import Author, Message, Place, plain_emoji
from bot.history.imports.exported import (
    OWN_NAME,
    OWN_POST,
    Passed,
    Said,
    fault,
    is_own_name,
    notice,
)

# The exporter has names for some types, and gives the others' numbers.
_SPOKEN = ("default", "reply", "chatinputcommand", "contextmenucommand", "0", "19", "20", "23")
_REPLY = ("reply", "19")
# A bot's account keeps its four digits; a webhook has none.
_NO_ACCOUNT = "0000"
_OUR_MENTION = re.compile(rf"(?<!\w)@{OWN_NAME}\b", re.IGNORECASE)
_PICTURE = re.compile(r".*\.(?:png|jpe?g|gif|webp|heic|mp4|mov|webm)", re.IGNORECASE)


def _in_utc(moment: datetime) -> datetime:
    if not 2015 <= moment.year < 9999:
        raise ValueError("Discord has no such date")
    return moment.astimezone(UTC)


Id = Annotated[str, Field(pattern=r"^[0-9]{1,20}$")]
OptionalId = Annotated[Id | None, BeforeValidator(lambda value: value or None)]
_Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]


class Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _User(Exported):
    id: Id
    name: str | None = None
    nickname: str | None = None
    discriminator: str | None = None
    is_bot: bool = False

    @property
    def shown(self) -> str:
        return self.nickname or self.name or self.id


class _Field(Exported):
    name: str | None = None
    value: str | None = None


class _SmallPrint(Exported):
    name: str | None = None
    text: str | None = None


class _Embed(Exported):
    author: _SmallPrint | None = None
    footer: _SmallPrint | None = None
    title: str | None = None
    url: str | None = None
    description: str | None = None
    fields: list[_Field] | None = None


class _Attachment(Exported):
    file_name: str | None = None


class _Reference(Exported):
    message_id: OptionalId = None


class _Reaction(Exported):
    emoji: _SmallPrint
    users: list[_User] | None = None


class _Entry(Exported):
    content: str | None
    embeds: list[_Embed] | None = None
    attachments: list[_Attachment] | None = None
    id: Id
    type: str = "Default"
    timestamp: _Moment
    timestamp_edited: Annotated[_Moment | None, BeforeValidator(lambda value: value or None)] = None
    author: _User
    mentions: list[_User] | None = None
    reference: _Reference | None = None
    reactions: list[_Reaction] | None = None


def read(raw: object, where: str, place: Place, room: str, room_name: str) -> Said | Passed:
    """`room` is the channel or thread whose file this is."""
    try:
        entry = _Entry.model_validate(raw)
    except ValidationError as error:
        return Passed(where, fault(error))
    user, kind = entry.author, entry.type.casefold()
    if kind not in _SPOKEN:
        return notice(where, entry.type)
    if user.is_bot and (is_own_name(user.name or "") or is_own_name(user.shown)):
        return Passed(where, OWN_POST)
    names = {int(one.id): one.shown for one in entry.mentions or ()}
    words = content.decode(content.joined(_words(entry)), lambda key: names.get(key, "")).strip()
    is_plugin = user.is_bot and user.discriminator == _NO_ACCOUNT
    message = Message(
        place=place,
        id=entry.id,
        author=Author(
            user.id, user.shown, "plugin" if is_plugin else "agent" if user.is_bot else "person"
        ),
        text="\n\n".join(filter(None, [words, *_files(entry, captioned=bool(words))])),
        sent_at=entry.timestamp,
        edited_at=entry.timestamp_edited,
        permalink=content.permalink(place.server or "@me", room, entry.id),
        to_bot="" if _addresses_us(entry) else None,
        reply_to=entry.reference.message_id if entry.reference and kind in _REPLY else None,
        post_title=room_name if entry.id == room == place.thread else None,
        reacted_by=tuple(
            (plain_emoji(one.emoji.name or ""), by.id)
            for one in entry.reactions or ()
            for by in one.users or ()
        ),
    )
    titles = (one.title or "" for one in entry.embeds or () if _is_preview(one, entry))
    return Said(where, message, tuple(filter(str.strip, titles)))


def _words(entry: _Entry) -> Iterator[str | None]:
    """Not those of a forwarded message: the export says neither whose they are, nor how private."""
    yield entry.content
    for one in (one for one in entry.embeds or () if not _is_preview(one, entry)):
        small = (one.author.name if one.author else None, one.footer.text if one.footer else None)
        title = content.link(one.title, one.url)
        yield from content.embedded(title, one.description, one.fields or (), *small)


def _is_preview(embed: _Embed, entry: _Entry) -> bool:
    """The export leaves out an embed's type. Only a bot can write one of its own."""
    is_linked = embed.url and embed.url in (entry.content or "")
    return not entry.author.is_bot or bool(is_linked and not embed.fields)


def _files(entry: _Entry, *, captioned: bool) -> Iterator[str]:
    """Only their names, since their addresses expire."""
    names = (one.file_name for one in entry.attachments or ())
    return (name for name in names if name and (captioned or not _PICTURE.fullmatch(name)))


def _addresses_us(entry: _Entry) -> bool:
    """A reply's ping is among the mentions too, so the text has to show it."""
    text = entry.content or ""
    ours = (one for one in entry.mentions or () if one.is_bot and is_own_name(one.name or ""))
    forms = (form for one in ours for form in (f"@{one.shown}", f"@{one.id}>", f"@!{one.id}>"))
    return bool(_OUR_MENTION.search(text)) or any(form in text for form in forms)
