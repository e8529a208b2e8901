"""Turns an entry of a Slack export into a message, by the conversion that live ones get."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from adapters.slack import messages, mrkdwn
from adapters.slack.api import Json
from adapters.slack.content import is_share, words_of
from adapters.slack.directory import SLACKBOT, Account, account_of
from bot.events import Author, Place
from bot.history.imports.exported import OWN_POST, Passed, Said, fault, is_own_name, notice

ID = r"^[A-Za-z0-9_-]{1,50}$"

# An export does not name its team's address. Slack leads this one on to it.
_ANY_TEAM = "https://slack.com"
_MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
# Until 2018, Slack itself wrote the text of a message that shared a file.
_SHARING = re.compile(r"<@[^<>]+> (?:uploaded|shared) a file: <[^<>]+>(?: and commented: )?")


def _with_microseconds(value: object) -> object:
    """A tool that rewrote the file may have taken a timestamp for a number."""
    return f"{value:.6f}" if isinstance(value, int | float) else value or None


_Ts = Annotated[str, Field(pattern=r"^\d{1,10}(\.\d{1,9})?$"), BeforeValidator(_with_microseconds)]
_Id = Annotated[str, Field(pattern=ID)]


class _Names(BaseModel):
    display_name: str | None = None
    real_name: str | None = None
    name: str | None = None


class Person(_Names):
    id: _Id
    team_id: _Id | None = None
    is_bot: bool | None = None
    is_app_user: bool | None = None
    is_restricted: bool | None = None
    is_ultra_restricted: bool | None = None
    is_stranger: bool | None = None
    profile: _Names | None = None

    @property
    def is_guest(self) -> bool:
        return bool(self.is_restricted or self.is_ultra_restricted or self.is_stranger)


class _Edit(BaseModel):
    ts: _Ts | None = None


class _Entry(BaseModel):
    """The fields that become ids and dates."""

    ts: _Ts
    thread_ts: _Ts | None = None
    edited: _Edit | None = None
    user: _Id | None = None
    bot_id: _Id | None = None
    subtype: str | None = None
    text: str | None = None
    username: str | None = None
    bot_profile: _Names | None = None
    user_profile: _Names | None = None


class EntryReader:
    def __init__(self, people: Mapping[str, Person], public_channels: Mapping[str, str]) -> None:
        self._accounts = {SLACKBOT: Account("Slackbot")}
        self._accounts |= {one.id: account_of(one.model_dump()) for one in people.values()}
        self._bots = {user for user, account in self._accounts.items() if not account.is_person}
        self._ours = {bot for bot in self._bots if is_own_name(self._user_name(bot))}
        self._channels = public_channels

    def read(self, raw: object, where: str, place: Place, *, linkable: bool) -> Said | Passed:
        if not isinstance(raw, dict):
            return Passed(where, "it is not a JSON object")
        try:
            return self._read(_as_of_today(raw), where, place, linkable)
        except ValidationError as error:
            return Passed(where, fault(error))
        except (AttributeError, TypeError, RecursionError):
            return Passed(where, "its blocks, attachments or files are not in Slack's layout")

    def _read(self, raw: Json, where: str, place: Place, linkable: bool) -> Said | Passed:
        entry = _Entry.model_validate(raw)
        raw = raw | entry.model_dump()
        if messages.is_notice(raw):
            return notice(where, raw["subtype"])
        if not messages.is_spoken(raw):
            return Passed(where, "it has no author")
        author = self._author(raw)
        if author.kind != "person" and is_own_name(author.name):
            return Passed(where, OWN_POST)
        words = words_of(raw)
        said = self._decode(words).strip()
        shared = self._shared(raw, said) if said else ()
        text = "\n\n".join(filter(None, [said, *shared, *_files(raw, captioned=bool(said))]))
        message = messages.convert(raw, place, author, text, _ANY_TEAM)
        addressed = not self._ours.isdisjoint(_MENTION.findall(words))
        message = replace(
            message,
            to_bot="" if addressed else None,
            permalink=message.permalink if linkable else None,
            reacted_by=messages.reactions_on(raw, "")[1],
        )
        return Said(where, message, tuple(_linked(raw)))

    def _author(self, raw: Json) -> Author:
        user = raw["user"]
        if user and user not in self._accounts and (profile := raw["user_profile"]):
            # Someone from another organisation is in no list, but their messages name them.
            listed = {"id": user, "profile": profile, "name": profile["name"]}
            self._accounts[user] = account_of(listed)
        author = messages.author_of(raw, self._accounts.get)
        return replace(author, kind="agent") if user in self._bots else author

    def _shared(self, raw: Json, said: str) -> Iterator[str]:
        """A link for each. The original is imported from its own channel, unless it was deleted."""
        for one in filter(is_share, raw.get("attachments") or ()):
            link = mrkdwn.unescape(one.get("from_url") or "")
            if one.get("channel_id") in self._channels and link.partition("?")[0] not in said:
                yield link

    def _user_name(self, user: str) -> str:
        return self._accounts.get(user, Account(user)).name

    def _decode(self, words: str) -> str:
        """A private channel keeps its name to itself, unless the author's message spells it."""
        return mrkdwn.to_markdown(
            words, self._user_name, channel_name=lambda channel: self._channels.get(channel, "")
        )


def _as_of_today(raw: Json) -> Json:
    """An old share of a file, or comment on one, as Slack would now write it."""
    file = raw.get("file")
    if raw.get("subtype") == "file_comment" and (comment := raw.get("comment")):
        about = [file | {"preview": None}] if file else []
        spoken = {"subtype": None, "user": comment.get("user"), "text": comment.get("comment")}
        return raw | spoken | {"files": about}
    if raw.get("subtype") == "file_share" and file:
        return raw | {"text": _SHARING.sub("", raw.get("text") or "", count=1), "files": [file]}
    return raw


def _files(raw: Json, *, captioned: bool) -> Iterator[str]:
    """An export holds no file, only its name and address, and how a text file begins."""
    for file in raw.get("files") or ():
        name = mrkdwn.unescape(file.get("title") or file.get("name") or "")
        is_picture = str(file.get("mimetype")).startswith(("image/", "video/"))
        if file.get("mode") == "tombstone" or not name or (is_picture and not captioned):
            continue
        link, label = file.get("permalink") or "", re.sub(r"[\[\]\n]", " ", name)
        yield f"[{label}]({link})" if re.fullmatch(r"https://[^\s()]+", link) else name
        # The preview of a post or canvas is markup.
        is_text = messages.is_text(file) and file.get("mode") not in ("space", "post", "docs")
        if is_text and (preview := (file.get("preview") or "").strip()):
            yield "```\n" + "\n".join(preview.replace("```", "'''").splitlines()) + "\n```"


def _linked(raw: Json) -> Iterator[str]:
    """A shared message's preview may be from a private channel."""
    for one in raw.get("attachments") or ():
        is_page = (one.get("from_url") or one.get("original_url")) and not is_share(one)
        if is_page and (title := mrkdwn.unescape(one.get("title") or "").strip()):
            yield title
