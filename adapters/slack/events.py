"""Turns Slack's events and interactions into the bot's."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from adapters.slack import emoji_names, render
from adapters.slack.api import Api, Json
from adapters.slack.content import words_of
from adapters.slack.directory import Directory, is_direct
from adapters.slack.messages import Reader
from bot import events
from bot.commands import home
from bot.events import Author, Event, Place
from bot.locales import Translator
from bot.queue.codec import Packed
from memory_core.config import Config

_CLOSING = ("channel_deleted", "group_deleted", "channel_archive", "group_archive")
_ABOUT_ACCESS = (
    *("channel_left", "group_left", "channel_shared", "channel_unshared", "channel_rename"),
    *("group_rename", "channel_unarchive", "group_unarchive", "channel_id_changed"),
    *("member_joined_channel", "member_left_channel", "user_change", *_CLOSING),
)
_CONVERSIONS = ("channel_convert_to_private", "channel_convert_to_public")
SUBSCRIBED = (
    *("message.channels", "message.groups", "message.im", "reaction_added", "reaction_removed"),
    *("app_home_opened", "app_uninstalled"),
    *_ABOUT_ACCESS,
)
# Slack sends an event again after a minute, by when what it says may have been undone.
_LATE_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Responder(Packed):
    """`own` says that the message behind the URL is the asker's alone, and so may be replaced."""

    url: str
    own: bool = False
    # It was asked in the App Home, which has no URL, and the answer is shown there.
    home: bool = False


class EventConverter:
    def __init__(self, api: Api, directory: Directory, reader: Reader, config: Config) -> None:
        self._api, self.directory, self._reader = api, directory, reader
        self._config, self._prefix = config, f"/{config.command_prefix}-"

    def event(self, event: Json) -> Event | None:
        kind = event.get("type")
        if about := access_kind(event):
            return self._access(about, event)
        if kind == "message":
            return self._message(event)
        if kind in ("reaction_added", "reaction_removed"):
            return self._reaction(event)
        if kind == "app_home_opened" and event.get("tab") == "home":
            return events.Click(
                **self._at_home(event, event["user"], event["channel"]), action=home.ACTION
            )
        return None

    def command(self, body: Json) -> events.Command:
        asked = self._request(body, body["user_id"], self._place(body["channel_id"]), own=True)
        text = self._reader.decode(body.get("text") or "", keep_ids=True)
        return events.Command(**asked, name=body["command"].removeprefix(self._prefix), text=text)

    def action(self, body: Json) -> events.Click | events.Command:
        """A button, or the App Home's search box."""
        done, click = body["actions"][0], self.click(body)
        if done["action_id"] != render.HOME_SEARCH:
            return click
        if not (text := (done.get("value") or "").strip()):
            return replace(click, action=home.ACTION)
        asked = self._at_home(body, click.author.id, click.place.channel)
        return events.Command(**asked, name="search", text=text)

    def click(self, body: Json) -> events.Click:
        action, view = body["actions"][0]["action_id"], body.get("view") or {}
        if view.get("type") == "home":
            asked = self._at_home(body, body["user"]["id"], view["private_metadata"])
            return events.Click(**asked, action=action)
        container = body.get("container") or {}
        channel = (body.get("channel") or {}).get("id") or container["channel_id"]
        thread = container.get("thread_ts") or (body.get("message") or {}).get("thread_ts")
        own = bool(container.get("is_ephemeral")) or is_direct(channel)
        asked = self._request(body, body["user"]["id"], self._place(channel, thread), own=own)
        return events.Click(**asked, action=action)

    def shortcut(self, body: Json) -> events.SaveRequested:
        message = body["message"]
        place = self._place(body["channel"]["id"], message.get("thread_ts"))
        return events.SaveRequested(
            **self._request(body, body["user"]["id"], place), message_id=message["ts"]
        )

    def submission(self, body: Json) -> events.FormSubmitted:
        view = body["view"]
        origin = json.loads(view["private_metadata"])
        place = self._place(origin["channel"], origin["thread"])
        asked = self._request(body, body["user"]["id"], place) | {"responder": origin["responder"]}
        values = {
            name: next(iter(inputs.values())).get("value") or ""
            for name, inputs in view["state"]["values"].items()
        }
        return events.FormSubmitted(**asked, action=origin["action"], values=values)

    def translator(self, user: str) -> Translator:
        """For the few words that are the adapter's own. It asks Slack nothing."""
        language = self.directory.last_language(user) or self._config.language
        return Translator(language, self._config.command_prefix)

    def _access(self, kind: str, event: Json) -> Event | None:
        """Correct the directory, without asking Slack anything."""
        team, channels = self._api.me.team, self.directory.conversations
        if kind == "user_change":
            changed = self.directory.people.note(event["user"])
            return events.AccessChanged(server=team, user=event["user"]["id"]) if changed else None
        if kind == "channel_id_changed":
            channels.note_hidden(event["old_channel_id"])
            channels.note_invited(event["new_channel_id"])
            old = self._place(event["old_channel_id"])
            return events.ChannelMoved(place=old, new_id=event["new_channel_id"])
        channel = event["channel"]["id"] if kind.endswith("_rename") else event["channel"]
        if kind.startswith("member_") and (user := event["user"]) != self._api.me.user:
            if kind == "member_left_channel":
                channels.note_leave(channel, user)
            else:
                channels.note_join(channel, user, late=_is_late(event))
            return events.AccessChanged(server=team, user=user)
        if kind == "member_joined_channel":
            channels.note_invited(channel)
            return events.Joined(place=self._place(channel))
        if kind in ("channel_deleted", "group_deleted", "group_left"):
            channels.note_hidden(channel)
        elif kind == "channel_convert_to_private":
            channels.note_private(channel)
        elif kind == "channel_shared":
            channels.note_shared(channel)
        else:
            channels.note_change(channel, public=kind == "channel_convert_to_public")
        if kind in _CLOSING:
            return events.ChannelDeleted(place=self._place(channel))
        return events.AccessChanged(server=team)

    def _message(self, event: Json) -> Event | None:
        channel, subtype = event["channel"], str(event.get("subtype"))
        now, before = event.get("message") or {}, event.get("previous_message") or {}
        if subtype == "message_deleted" or now.get("subtype") == "tombstone":
            deleted = event.get("deleted_ts") or now["ts"]
            return events.MessagesDeleted(place=self._place(channel), ids=(deleted,))
        if event.get("channel_type") in ("im", "mpim", "app_home") and not is_direct(channel):
            return None
        if subtype != "message_changed":
            return self._reader.message(channel, event)
        if before and _wording(before) == _wording(now):
            return None
        # The edit's own time counts whole seconds, and an agent edits several times in one.
        return self._reader.message(channel, now, edited=event.get("event_ts") or event["ts"])

    def _reaction(self, event: Json) -> Event | None:
        item, user = event.get("item") or {}, event["user"]
        if item.get("type") != "message" or user == self._api.me.user or is_direct(item["channel"]):
            return None
        emoji = emoji_names.of_reaction(event.get("reaction") or "")
        place, removed = self._place(item["channel"]), event["type"] == "reaction_removed"
        name = f"reaction:{place.channel}:{item['ts']}:{user}:{event.get('event_ts')}"
        if emoji == events.SAVE_REACTION and not removed:
            author = self._person(user)
            return events.SaveRequested(id=name, place=place, author=author, message_id=item["ts"])
        if emoji not in events.HEARD_REACTIONS:
            return None
        if (account := self.directory.account(user)) and not account.is_person:
            return None
        name = f"{name}:{event['type']}:{event['reaction']}"
        return events.Reacted(place, item["ts"], self._person(user), emoji, removed, name)

    def _request(self, body: Json, user: str, place: Place, *, own: bool = False) -> dict[str, Any]:
        return {
            "id": body.get("trigger_id") or uuid4().hex,
            "place": place,
            "author": self._person(user),
            "responder": Responder(body.get("response_url") or "", own).pack(),
        }

    def _at_home(self, body: Json, user: str, channel: str) -> dict[str, Any]:
        """The Home's place is the person's direct messages with the bot."""
        responder = Responder("", own=True, home=True).pack()
        return self._request(body, user, self._place(channel)) | {"responder": responder}

    def _person(self, user: str) -> Author:
        return Author(user, self.directory.user_name(user))

    def _place(self, channel: str, thread: str | None = None) -> Place:
        return Place(self._api.me.team, channel, thread)


def access_kind(event: Json) -> str | None:
    """What kind of event it is, if it bears on who may read what."""
    if event.get("subtype") in _CONVERSIONS:
        return str(event["subtype"])
    return str(event["type"]) if event.get("type") in _ABOUT_ACCESS else None


def _is_late(event: Json) -> bool:
    return time.time() - float(event.get("event_ts") or 0) > _LATE_SECONDS


def _wording(raw: Json) -> tuple[object, ...]:
    return words_of(raw), raw.get("streaming_state"), [f.get("id") for f in raw.get("files") or ()]
