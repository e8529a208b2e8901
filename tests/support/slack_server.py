"""A stand-in for Slack's Web API and Socket Mode, which refuses what Slack refuses."""

import html
import itertools
import json
import math
import re
import time
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.support import reference, slack_limits
from tests.support.loopback import Loopback, eventually

BOT_TOKEN, APP_TOKEN = "xoxb-test", "xapp-test"
TEAM, ME, MY_BOT = "T1", "UME", "BME"
PAGE = 15
SCOPES = {
    "chat.delete": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "conversations.info": "channels:read",
    "conversations.members": "channels:read",
    "conversations.open": "im:write",
    "reactions.add": "reactions:write",
    "reactions.remove": "reactions:write",
    "users.conversations": "channels:read",
    "users.info": "users:read",
    "users.list": "users:read",
}
# So many calls in so many minutes, by java-slack-sdk's rate_limit_tiers.json. Tier 1 is one a
# minute with a small burst; a post is one a second in each channel, with bursts.
TIER_1, TIER_2, TIER_3, TIER_4 = (10, 10), (20, 1), (50, 1), (100, 1)
TIERS = {
    "apps.connections.open": TIER_1,
    "auth.test": (600, 1),
    "chat.delete": TIER_3,
    "chat.postEphemeral": TIER_4,
    "chat.postMessage": (60, 1),
    "chat.update": TIER_3,
    "conversations.history": TIER_3,
    "conversations.info": TIER_3,
    "conversations.members": TIER_4,
    "conversations.open": TIER_3,
    "conversations.replies": TIER_3,
    "reactions.add": TIER_3,
    "reactions.remove": TIER_2,
    "users.conversations": TIER_2,
    "users.info": TIER_4,
    "users.list": TIER_2,
    "views.open": TIER_4,
    "views.publish": TIER_4,
    "views.update": TIER_4,
}


class Refused(Exception):
    pass


@dataclass
class Said:
    """One message of the bot's. `to` is the one person who sees it, if it is private."""

    body: dict
    channel: str
    thread: str | None = None
    to: str | None = None
    id: str | None = None
    # The command or click that it answers.
    request: str | None = None
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        return slack_limits.shown(self.body["blocks"])

    @property
    def buttons(self):
        nodes = [n for n in slack_limits.nodes(self.body["blocks"]) if n.get("type") == "button"]
        return {node["text"]["text"]: node for node in reversed(nodes)}


@dataclass
class Channel:
    name: str
    private: bool
    members: set
    messages: dict = field(default_factory=dict)
    # With another organisation, and with another workspace of ours.
    shared: bool = False
    org_shared: bool = False


class SlackServer(Loopback):
    name = "slack"
    mention = f"<@{ME}>"

    def __init__(self):
        self.users, self.channels = {ME: {"id": ME, "name": "relembra", "is_bot": True}}, {}
        self.scopes = {
            *SCOPES.values(),
            "commands",
            "groups:history",
            "groups:read",
            "im:history",
            "reactions:read",
        }
        # By person, what their App Home shows.
        self.homes = {}
        self.said, self.forms, self.calls = [], [], []
        # By envelope: the seconds that its ack took; and what has had none, with when it was sent.
        self.acks, self._unacked = {}, {}
        # By command, the words that its ack carried.
        self.notices = {}
        self.acked_events = []
        self.limited, self.files, self._then = set(), {}, None
        self._socket, self._numbers, self._hooks, self._triggers = None, itertools.count(1), {}, {}
        # The calls that went over their tier. A rig that hurries through hours shortens the minute.
        self.over_tier, self.minute, self.clock = [], 60, time.monotonic
        self._counted = defaultdict(deque)
        # Pages are short, as Slack's may be, unless they are to hold what was asked for.
        self.full_pages, self.org_wide = False, False
        self._last_ts, self.response_urls_expired, self.expects_acks = 0, False, True

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{hook}", self._respond),
            web.get("/files/{name}", self._file),
            web.get("/socket", self._connect),
        ]

    @property
    def environment(self):
        tokens = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}
        return tokens | {"RELEMBRA_SLACK_API_URL": f"{self.url}/api/"}

    def add_user(self, name, role="member", language="en-US"):
        user = f"U{name.upper()}"
        flags = {
            "is_admin": role == "admin",
            "is_restricted": role == "guest",
            "is_bot": role == "agent",
        }
        self.users[user] = {"id": user, "name": name, "team_id": TEAM, "locale": language, **flags}
        return user

    def add_channel(self, name, members, private=False, with_bot=True):
        channel = f"C{name.upper()}"
        self.channels[channel] = Channel(name, private, {*members, *[ME] * with_bot})
        return channel

    def direct_channel(self, user):
        self.channels.setdefault(channel := f"D{user}", Channel("", True, {user, ME}))
        return channel

    def dm(self, user, text):
        return self.post(user, self.direct_channel(user), text)

    def open_home(self, user, tab="home"):
        opened = {"user": user, "channel": self.direct_channel(user), "tab": tab}
        self.event({"type": "app_home_opened", "event_ts": self._ts(), **opened})

    def at_home(self, user, label=None, typed=None):
        """Press a button or search. Slack names no channel, and gives no response URL."""
        view, trigger = self.homes[user], str(next(self._numbers))
        box = view.body["blocks"][0]["element"]
        action = view.buttons[label] if label else box | {"value": typed}
        self._triggers[trigger] = time.monotonic()
        body = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": user}}
        body |= {"container": {"type": "view"}, "view": view.body, "trigger_id": trigger}
        self.send("interactive", body | {"actions": [action | {"block_id": "b"}]})

    def change_user(self, user, **fields):
        """Slack sends the whole user for any change, be it only a status or a huddle."""
        self.users[user] |= fields
        told = {name: value for name, value in self.users[user].items() if name != "locale"}
        self.event({"type": "user_change", "user": told, "event_ts": self._ts()})

    def join(self, user, channel):
        self.channels[channel].members.add(user)
        self._membership("member_joined_channel", user, channel)

    def leave(self, user, channel):
        self.channels[channel].members.remove(user)
        self._membership("member_left_channel", user, channel)

    def _membership(self, kind, user, channel):
        if ME in self.channels[channel].members:
            self.event({"type": kind, "user": user, "channel": channel, "event_ts": self._ts()})

    @contextmanager
    def back_at(self, moment):
        """What is posted within the block is dated from `moment` on, a second apart."""
        self._then = itertools.count(int(moment.timestamp()))
        yield
        self._then = None

    def start_thread(self, channel, message):
        return message

    def post(self, user, channel, text, thread=None, **more):
        ts = self._ts()
        raw = {"type": "message", "user": user, "text": _escape(text), "ts": ts, **more}
        if self.users[user].get("is_bot"):
            raw |= {"bot_id": f"B{user}", "bot_profile": {"name": self.users[user]["name"]}}
        if thread:
            raw["thread_ts"] = thread
            self.channels[channel].messages[thread] |= {"thread_ts": thread, "latest_reply": ts}
        self.channels[channel].messages[ts] = raw
        if not channel.startswith("D"):
            self.event(raw | {"channel": channel, "channel_type": "channel"})
        elif "im:history" in self.scopes:
            self.event(raw | {"channel": channel, "channel_type": "im"})
        return ts

    def post_laid_out(self, user, channel, first, second):
        block = {"type": "section", "text": {"type": "mrkdwn", "text": first}}
        self.post(user, channel, "", blocks=[block])
        self.post(user, channel, "", attachments=[{"fields": [{"title": "Note", "value": second}]}])

    def edit(self, channel, message, text):
        edited = {"ts": f"{int(time.time())}.000000"}
        self._change(channel, message, {"text": _escape(text), "edited": edited})

    def unfurl(self, channel, message):
        preview = {"from_url": "https://example.com", "title": "Example", "text": "A preview"}
        self._change(channel, message, {"attachments": [preview]}, previous=[])

    def delete(self, channel, message):
        messages = self.channels[channel].messages
        if "latest_reply" in messages[message]:
            tombstone = {
                "subtype": "tombstone",
                "text": "This message was deleted.",
                "user": "USLACKBOT",
            }
            self._change(channel, message, tombstone)
        else:
            del messages[message]
            self.event(
                {
                    "type": "message",
                    "subtype": "message_deleted",
                    "channel": channel,
                    "deleted_ts": message,
                }
            )

    def react(self, user, channel, message, name="brain", remove=False):
        self.event(self._reaction(user, channel, message, name, remove))

    def reactions(self, channel, message):
        """The bot's own."""
        on_it = self.channels[channel].messages[message].get("reactions", ())
        return [one["name"] for one in on_it if ME in one["users"]]

    def _reaction(self, user, channel, message, name, remove):
        reactions = self.channels[channel].messages[message].setdefault("reactions", [])
        if not (same := next((one for one in reactions if one["name"] == name), None)):
            reactions.append(same := {"name": name, "users": []})
        (same["users"].remove if remove else same["users"].append)(user)
        same["count"] = len(same["users"])
        reactions[:] = [one for one in reactions if one["count"]]
        return {
            "type": "reaction_removed" if remove else "reaction_added",
            "user": user,
            "reaction": name,
            "item": {"type": "message", "channel": channel, "ts": message},
            "event_ts": self._ts(),
        }

    def make_private(self, channel, members):
        self.channels[channel].private, self.channels[channel].members = True, {*members, ME}
        self.event(
            {
                "type": "message",
                "subtype": "channel_convert_to_private",
                "channel": channel,
                "ts": self._ts(),
            }
        )

    def link(self, channel, message):
        return f"<https://team.example/archives/{channel}/p{message.replace('.', '')}>"

    def event(self, event):
        """Like Slack, it drops what happens while nobody is connected."""
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": self._ts(),
            "event": event,
        }
        return self.send("events_api", payload) if self.connected else None

    def command(self, user, channel, name, text=""):
        body = {"command": f"/memory-{name}", "text": _escape(text), "team_id": TEAM}
        return self.send(
            "slash_commands",
            body | {"user_id": user, "channel_id": channel, **self.asking(user, channel)},
        )

    def press(self, user, said, label):
        container = {
            "channel_id": said.channel,
            "is_ephemeral": said.id is None,
            "thread_ts": said.thread,
        }
        action = said.buttons[label] | {"block_id": "b"}
        return self._interact(
            "block_actions", user, said.channel, said, container=container, actions=[action]
        )

    def shortcut(self, user, channel, message):
        raw = self.channels[channel].messages[message]
        self._interact("message_action", user, channel, None, callback_id="save", message=raw)

    def submit(self, user, form, **values):
        inputs = {block["block_id"]: block["element"] for block in form["blocks"]}
        state = {
            n: {n: {"value": values.get(n, box.get("initial_value"))}} for n, box in inputs.items()
        }
        body = {
            "type": "view_submission",
            "team": {"id": TEAM},
            "user": {"id": user},
            "trigger_id": self._ts(),
        }
        return self.send("interactive", body | {"view": form | {"state": {"values": state}}})

    def form_for(self, click):
        """A form of ours carries the response URL of the click that opened it."""
        ours = re.compile(rf"/respond/{click}\b")
        return next((one for one in self.forms if ours.search(one["private_metadata"])), None)

    def reconnect(self):
        old = self._socket
        self.run(old.send_json({"type": "disconnect", "reason": "refresh_requested"}))
        eventually(lambda: self._socket is not old, "a new socket")

    def drop(self):
        """Cut the socket with no goodbye, and wait for the next."""
        old = self._socket
        self._loop.call_soon_threadsafe(self._transport.abort)
        eventually(lambda: self._socket not in (old, None), "a new socket")

    def redeliver(self):
        """Slack sends an event again if it had no ack. It does not do so for a command."""
        for envelope, (_, kind, payload) in list(self._unacked.items()):
            if kind == "events_api":
                self.push(self._emit(envelope, kind, payload))

    @property
    def unacknowledged(self):
        return len(self._unacked)

    @property
    def connected(self):
        return self._socket is not None and not self._socket.closed

    def send(self, kind, payload):
        """Return the envelope's id. A request's is also that of the answers to it."""
        asks = payload.get("trigger_id") in self._hooks
        envelope = self.last_envelope = payload["trigger_id"] if asks else str(next(self._numbers))
        self.push(self._emit(envelope, kind, payload))
        if self.expects_acks:
            eventually(
                lambda: envelope in self.acks,
                f"an ack of {kind}",
                3 if kind != "events_api" else 30,
            )
        return envelope

    async def _emit(self, envelope, kind, payload):
        self._unacked[envelope] = (time.monotonic(), kind, payload)
        if self.connected:
            with suppress(ConnectionError):
                frame = {"envelope_id": envelope, "type": kind, "payload": payload}
                await self._socket.send_json(frame)

    def _interact(self, kind, user, channel, source, **more):
        body = {
            "type": kind,
            "team": {"id": TEAM},
            "user": {"id": user},
            "channel": {"id": channel},
        }
        return self.send("interactive", body | self.asking(user, channel, source) | more)

    def asking(self, user, channel, source=None):
        key = str(next(self._numbers))
        self._hooks[key] = {"user": user, "channel": channel, "original": source, "uses": 0}
        self._triggers[key] = time.monotonic()
        return {"response_url": f"{self.url}/respond/{key}", "trigger_id": key}

    def _change(self, channel, message, changes, previous=None):
        messages = self.channels[channel].messages
        before, messages[message] = messages[message], messages[message] | changes
        event = {
            "type": "message",
            "subtype": "message_changed",
            "channel": channel,
            "ts": self._ts(),
        }
        self.event(
            event
            | {
                "message": messages[message],
                "previous_message": before if previous is None else previous,
            }
        )

    def _ts(self):
        if self._then:
            return f"{next(self._then)}.000100"
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._socket, self._transport = socket, request.transport
        try:
            await socket.send_json({"type": "hello", "num_connections": 1})
            async for frame in socket:
                if frame.type == web.WSMsgType.TEXT:
                    ack = json.loads(frame.data)
                    envelope = ack["envelope_id"]
                    if message := ack.get("payload"):
                        self.faults += slack_limits.problems(message)
                        self.notices[envelope] = Said(message, "").text
                    if sent := self._unacked.pop(envelope, None):
                        self.acks[envelope] = time.monotonic() - sent[0]
                        self.acked_events += [sent[2]["event"]] if sent[1] == "events_api" else []
        finally:
            self._socket = None if self._socket is socket else self._socket
        return socket

    async def _file(self, request):
        if (
            request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}"
            or "files:read" not in self.scopes
        ):
            return web.Response(text="<html>Sign in</html>", content_type="text/html")
        return web.Response(text=self.files[request.match_info["name"]])

    async def _respond(self, request):
        hook, body = self._hooks.get(request.match_info["hook"]), await request.json()
        if self.response_urls_expired or hook["uses"] == 5:
            return web.Response(status=404, text="expired_url")
        hook["uses"] += 1
        if body.get("delete_original"):
            self.faults += [] if hook["original"].to else ["a dismissal deleted a public post"]
            self.said.remove(hook["original"])
            return web.Response(text="ok")
        if problems := slack_limits.problems(body):
            self.faults += problems
            return web.Response(status=400, text="invalid_blocks")
        # Unless told otherwise, the answer to a button takes the place of its message. A
        # command or shortcut has no message of ours, so each of its answers is a new one.
        if hook["original"] and body.get("replace_original", True):
            self.faults += (
                [] if hook["original"].to else ["a private answer replaced a public post"]
            )
            hook["original"].body = body
        else:
            to = None if body.get("response_type") == "in_channel" else hook["user"]
            asked = request.match_info["hook"]
            self.said.append(Said(body, hook["channel"], body.get("thread_ts"), to, request=asked))
        return web.Response(text="ok")

    async def _api(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        given = {**request.query, **(await request.json() if is_json else await request.post())}
        self.calls.append(method)
        headers = {"x-oauth-scopes": ",".join(self.scopes)}
        if wait := 1 if method in self.limited else self._spend(method, given):
            self.limited.discard(method)
            later = {"Retry-After": str(wait)}
            return web.json_response(
                {"ok": False, "error": "ratelimited"}, status=429, headers=later
            )
        if known := (reference.load("slack-methods.json") or {}).get(method):
            self.faults += [
                f"{method} lacks {n}" for n in known["required"] if n not in {"token", *given}
            ]
            self.faults += [f"{method} has no {n}" for n in given if n not in known["args"]]
        try:
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise Refused("invalid_auth")
            if self.org_wide and method in ("users.list", "users.conversations"):
                raise Refused("missing_argument")
            scope = SCOPES.get(method)
            if scope == "channels:history" and given["channel"].startswith("D"):
                scope = "im:history"
            if scope and scope not in self.scopes:
                raise Refused("missing_scope")
            answer = {"ok": True, **getattr(self, f"_{method.replace('.', '_')}")(given)}
        except Refused as refusal:
            answer = {"ok": False, "error": str(refusal)}
        return web.json_response(answer, headers=headers)

    def _spend(self, method, given):
        """Count a call and return 0; or, if it is over its tier, the seconds to wait."""
        (most, minutes), now = TIERS[method], self.clock()
        made = self._counted[method, given["channel"] if method == "chat.postMessage" else ""]
        while made and made[0] <= now - minutes * self.minute:
            made.popleft()
        if len(made) < most:
            made.append(now)
            return 0
        self.over_tier.append(method)
        return math.ceil(made[0] + minutes * self.minute - now)

    def _page(self, name, items, given):
        size = int(given.get("limit", 100)) if self.full_pages else PAGE
        start = int(given.get("cursor") or 0)
        cursor = str(start + size) if start + size < len(items) else ""
        return {name: items[start : start + size], "response_metadata": {"next_cursor": cursor}}

    def _auth_test(self, given):
        return {
            "is_enterprise_install": self.org_wide,
            "team_id": "E1" if self.org_wide else TEAM,
            "team": "Acme",
            "user_id": ME,
            "bot_id": MY_BOT,
            "url": "https://team.example/",
        }

    def _apps_connections_open(self, given):
        return {"url": f"ws://127.0.0.1:{self.port}/socket"}

    def _users_info(self, given):
        if given["user"] not in self.users:
            raise Refused("user_not_found")
        return {"user": self.users[given["user"]]}

    def _users_list(self, given):
        """It leaves out other organisations' people."""
        ours = [one for one in self.users.values() if one.get("team_id", TEAM) == TEAM]
        return self._page("members", ours, given)

    def _users_conversations(self, given):
        shown = [
            self._describe(name)
            for name, channel in self.channels.items()
            if given.get("user", ME) in channel.members and not name.startswith("D")
            if not channel.private
            or (ME in channel.members and "private_channel" in given.get("types", ""))
        ]
        return self._page("channels", shown, given)

    def _conversations_info(self, given):
        self._channel(given, as_member=False)
        return {"channel": self._describe(given["channel"])}

    def _conversations_members(self, given):
        return self._page("members", sorted(self._channel(given, as_member=False).members), given)

    def _conversations_history(self, given):
        said = list(self._channel(given).messages.values())
        top = [raw for raw in said if raw.get("thread_ts", raw["ts"]) == raw["ts"]]
        return self._page("messages", _between(top, given)[::-1], given)

    def _conversations_replies(self, given):
        said = self._channel(given).messages
        if given["ts"] not in said:
            raise Refused("thread_not_found")
        replies = [r for r in list(said.values()) if r.get("thread_ts") == given["ts"] != r["ts"]]
        page = self._page("messages", _between(replies, given), given)
        return page | {"messages": [said[given["ts"]], *page["messages"]]}

    def _chat_postMessage(self, given):
        channel, ts = self._channel(self._checked(given)), self._ts()
        self.faults += [] if given.get("unfurl_links") is False else ["links would unfurl"]
        raw = {
            "type": "message",
            "user": ME,
            "bot_id": MY_BOT,
            "ts": ts,
            "text": given["text"],
            "blocks": given["blocks"],
        }
        channel.messages[ts] = raw | (
            {"thread_ts": given["thread_ts"]} if "thread_ts" in given else {}
        )
        to = given["channel"][1:] if given["channel"].startswith("D") else None
        self.said.append(Said(given, given["channel"], given.get("thread_ts"), to, id=ts))
        if self.connected:
            event = {
                "type": "event_callback",
                "team_id": TEAM,
                "event": channel.messages[ts] | {"channel": given["channel"]},
            }
            self._loop.create_task(self._emit(ts, "events_api", event))
        return {"ts": ts}

    def _chat_postEphemeral(self, given):
        if given["user"] not in self._channel(self._checked(given)).members:
            raise Refused("user_not_in_channel")
        self.said.append(Said(given, given["channel"], given.get("thread_ts"), given["user"]))
        return {}

    def _chat_update(self, given):
        next(said for said in self.said if said.id == given["ts"]).body = self._checked(given)
        return {}

    def _chat_delete(self, given):
        messages = self._channel(given).messages
        if given["ts"] not in messages:
            raise Refused("message_not_found")
        if messages[given["ts"]]["user"] != ME:
            raise Refused("cant_delete_message")
        del messages[given["ts"]]
        self.said[:] = [said for said in self.said if said.id != given["ts"]]
        return {}

    def _conversations_open(self, given):
        self._users_info({"user": given["users"]})
        return {"channel": {"id": self.direct_channel(given["users"])}}

    def _reactions_add(self, given, remove=False):
        where, name = (given["channel"], given["timestamp"]), given["name"]
        if given["timestamp"] not in self._channel(given).messages:
            raise Refused("message_not_found")
        if not name.isascii() or ":" in name:
            raise Refused("invalid_name")
        if (name in self.reactions(*where)) != remove:
            raise Refused("no_reaction" if remove else "already_reacted")
        event = {"type": "event_callback", "event": self._reaction(ME, *where, name, remove)}
        self._loop.create_task(self._emit(self._ts(), "events_api", event))
        return {}

    def _reactions_remove(self, given):
        return self._reactions_add(given, remove=True)

    def _views_publish(self, given):
        self.homes[given["user_id"]] = Said(self._checked(given["view"]), "", to=given["user_id"])
        return {"view": {"id": "V2"}}

    def _views_open(self, given):
        if time.monotonic() - self._triggers.pop(given["trigger_id"], 0) > 3:
            self.faults.append("a trigger was used late, or twice")
            raise Refused("expired_trigger_id")
        return self._views_update(given)

    def _views_update(self, given):
        if "submit" in self._checked(given["view"]):
            self.forms.append(given["view"])
        return {"view": {"id": "V1"}}

    def _checked(self, message):
        if problems := slack_limits.problems(message):
            self.faults += problems
            raise Refused("invalid_blocks")
        return message

    def _channel(self, given, as_member=True):
        channel = self.channels.get(given["channel"])
        if channel is None or (channel.private and ME not in channel.members):
            raise Refused("channel_not_found")
        if as_member and ME not in channel.members:
            raise Refused("not_in_channel")
        return channel

    def _describe(self, name):
        channel = self.channels[name]
        flags = {
            "is_private": channel.private,
            "is_ext_shared": channel.shared,
            "is_org_shared": channel.org_shared,
            "is_member": ME in channel.members,
        }
        return {"id": name, "name": channel.name, **flags}


def _escape(text):
    """As Slack sends typed text. What a test picks in the editor, it writes as Slack's markup."""
    picked = (
        text.startswith(("<@", "<#", "<https"))
        or " <#" in text
        or " <@U" in text
        or " <https" in text
    )
    return text if picked else html.escape(text, quote=False)


def _between(messages, given):
    low, high = given.get("oldest", "0"), given.get("latest", "9")
    edges = (low, high) if given.get("inclusive") in ("1", "true") else ()
    return [raw for raw in messages if low < raw["ts"] < high or raw["ts"] in edges]
