"""Turns Slack's events and interactions into the bot's."""

import json
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from adapters.slack.api import Api, Json
from adapters.slack.content import words_of
from adapters.slack.directory import Directory
from adapters.slack.messages import Reader
from bot import events
from bot.codec import Packed
from bot.events import Author, Event, Place
from memory_core.model import Language

_CLOSING = ("channel_deleted", "group_deleted", "channel_archive", "group_archive")
_ABOUT_ACCESS = (
    *("channel_left", "group_left", "channel_shared", "channel_unshared", "channel_rename"),
    *("group_rename", "channel_unarchive", "group_unarchive"),
)
SUBSCRIBED = (
    *("message.channels", "message.groups", "reaction_added", "channel_id_changed"),
    *("member_joined_channel", "member_left_channel", "user_change", "app_uninstalled"),
    *_CLOSING,
    *_ABOUT_ACCESS,
)


@dataclass(frozen=True, slots=True)
class Responder(Packed):
    """`own` says that the message behind the URL is the asker's alone, and so may be replaced."""

    url: str
    own: bool = False


class Translator:
    def __init__(self, api: Api, directory: Directory, reader: Reader, prefix: str) -> None:
        self._api, self._directory, self._reader = api, directory, reader
        self._prefix = f"/{prefix}-"

    def event(self, event: Json) -> Event | None:
        kind, team = event.get("type"), self._api.me.team
        if kind == "message":
            return self._message(event)
        if kind == "reaction_added":
            return self._reaction(event)
        if kind in ("user_change", "member_joined_channel", "member_left_channel"):
            self._directory.forget()
            user = event["user"]["id"] if kind == "user_change" else event["user"]
            if user != self._api.me.user:
                return events.AccessChanged(server=team, user=user)
            if kind == "member_joined_channel":
                return events.Joined(place=self._place(event["channel"]))
        elif kind not in (*_CLOSING, *_ABOUT_ACCESS, "channel_id_changed"):
            return None
        self._directory.forget()
        if kind == "channel_id_changed":
            old = self._place(event["old_channel_id"])
            return events.ChannelMoved(place=old, new_id=event["new_channel_id"])
        if kind in _CLOSING:
            return events.ChannelDeleted(place=self._place(event["channel"]))
        return events.AccessChanged(server=team)

    def command(self, body: Json) -> events.Command:
        asked = self._request(body, body["user_id"], self._place(body["channel_id"]), own=True)
        text = self._reader.decode(body.get("text") or "", keep_ids=True)
        return events.Command(**asked, name=body["command"].removeprefix(self._prefix), text=text)

    def click(self, body: Json) -> events.Click:
        container = body.get("container") or {}
        channel = (body.get("channel") or {}).get("id") or container["channel_id"]
        thread = container.get("thread_ts") or (body.get("message") or {}).get("thread_ts")
        own = bool(container.get("is_ephemeral"))
        asked = self._request(body, body["user"]["id"], self._place(channel, thread), own=own)
        return events.Click(**asked, action=body["actions"][0]["action_id"])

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

    def language(self, user: str) -> Language | None:
        return self._directory.last_language(user)

    def _message(self, event: Json) -> Event | None:
        channel, subtype = event["channel"], str(event.get("subtype"))
        if subtype.startswith("channel_convert_to_"):
            self._directory.forget()
            return events.AccessChanged(server=self._api.me.team)
        now, before = event.get("message") or {}, event.get("previous_message") or {}
        if subtype == "message_deleted" or now.get("subtype") == "tombstone":
            deleted = event.get("deleted_ts") or now["ts"]
            return events.MessagesDeleted(place=self._place(channel), ids=(deleted,))
        if event.get("channel_type") in ("im", "mpim", "app_home"):
            return None
        if subtype != "message_changed":
            return self._reader.message(channel, event)
        if before and _wording(before) == _wording(now):
            return None
        # The edit's own time counts whole seconds, and an agent edits several times in one.
        return self._reader.message(channel, now, edited=event.get("event_ts") or event["ts"])

    def _reaction(self, event: Json) -> Event | None:
        item, user = event.get("item") or {}, event["user"]
        if event.get("reaction") != "brain" or item.get("type") != "message":
            return None
        return events.SaveRequested(
            id=f"reaction:{item['channel']}:{item['ts']}:{user}:{event.get('event_ts')}",
            place=self._place(item["channel"]),
            author=self._person(user),
            message_id=item["ts"],
        )

    def _request(self, body: Json, user: str, place: Place, *, own: bool = False) -> dict[str, Any]:
        return {
            "id": body.get("trigger_id") or uuid4().hex,
            "place": place,
            "author": self._person(user),
            "responder": Responder(body.get("response_url") or "", own).pack(),
        }

    def _person(self, user: str) -> Author:
        return Author(user, self._directory.user_name(user))

    def _place(self, channel: str, thread: str | None = None) -> Place:
        return Place(self._api.me.team, channel, thread)


def _wording(raw: Json) -> tuple[object, ...]:
    return words_of(raw), raw.get("streaming_state"), [f.get("id") for f in raw.get("files") or ()]
