"""A stand-in for Discord's REST API and gateway, which refuses what Discord refuses."""

import itertools
import json
import re
import time
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from aiohttp import web

from tests.support import discord_limits, reference
from tests.support.loopback import Loopback, eventually

TOKEN = "discord-test"
GUILD, ME, APP, OWNER = "100", "200", "201", "202"
ROLES = {"member": ("301", 1 << 13), "admin": ("302", 1 << 5)}
VIEW, SEND, HISTORY, CONNECT, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 16, 1 << 20, 1 << 38
EVERYONE = 274878024768 | CONNECT
VOICE, STAGE, MEDIA, OBFUSCATED = 2, 13, 16, 1 << 17
TEXT, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 11, 12, 15
EPHEMERAL, HAS_THREAD, MESSAGE_CONTENT = 64, 32, 1 << 19
MESSAGES_INTENT, DIRECT_INTENT, REACT, SILENT = 1 << 9, 1 << 12, 1 << 6, 1 << 12
DIRECT, ARCHIVED_PAGE, _EPOCH = 1, 2, 1420070400000


class Refused(Exception):
    pass


@dataclass
class Said:
    """One message of the bot's. `to` is the one person who sees it, if it is private."""

    body: dict
    channel: str
    thread: str | None
    to: str | None
    id: str
    # The command or click that it answers.
    request: str | None = None
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        parts = [self.body.get("content")]
        for embed in self.body.get("embeds") or ():
            parts += [
                embed.get("title"),
                embed.get("description"),
                embed.get("footer", {}).get("text"),
            ]
        escapes = r"\\(\W|_)|(?<!\]\()<(https?://[^\s>]+)>"
        return re.sub(escapes, r"\1\2", "\n".join(filter(None, parts)))

    @property
    def buttons(self):
        found = [one for row in self.body.get("components") or () for one in row["components"]]
        return {one["label"].split(" · ")[0]: one for one in reversed(found)}


class DiscordServer(Loopback):
    name = "discord"
    mention = f"<@{ME}>"

    def __init__(self):
        self.users = {
            ME: {
                "id": ME,
                "username": "relembra",
                "discriminator": "0",
                "avatar": None,
                "bot": True,
            }
        }
        self.roles, self.locales, self.channels, self.messages = {ME: []}, {}, {}, {}
        self.thread_members, self.said, self.forms, self.choices = {}, [], [], []
        self.commands, self.calls, self.limited, self.sessions = [], [], set(), 0
        self.intent_allowed, self.tokens_expired, self._then = True, False, None
        self.granted = EVERYONE
        self._socket, self._sequence, self._interactions, self._last_id = None, 0, {}, 0
        # By interaction, the seconds that its first response took.
        self.acks, self.expects_acks = {}, True
        # By interaction, a first response that only asks for patience. It is not among `said`.
        self.notices = {}
        # By name, the text of each attachment.
        self.files = {}
        # Who takes no direct messages; and the bot's other servers, as names and people by id.
        self.closed_dms, self.other_guilds, self._intents = set(), {}, 0
        self._nonces, self._onlookers, self._frames = {}, set(), deque(maxlen=5000)

    def routes(self):
        channel, hook = "/channels/{channel_id}", "/webhooks/{webhook_id}/{webhook_token}"
        reaction = f"{channel}/messages/{{message_id}}/reactions/{{emoji_name}}/@me"
        table = {
            "GET /users/@me": lambda: self.users[ME],
            "GET /users/@me/guilds": lambda: [
                {"id": GUILD, "name": "Acme", "permissions": str(self.granted)}
            ],
            "GET /oauth2/applications/@me": self._application,
            "PUT /applications/{application_id}/commands": self._register,
            "POST /interactions/{interaction_id}/{interaction_token}/callback": self._callback,
            f"POST {hook}": self._follow_up,
            f"PATCH {hook}/messages/@original": self._edit_original,
            f"DELETE {hook}/messages/@original": self._delete_original,
            f"GET {channel}": self._visible,
            f"GET {channel}/messages": self._history,
            f"POST {channel}/messages": self._create,
            f"GET {channel}/messages/{{message_id}}": self._fetch,
            f"PATCH {channel}/messages/{{message_id}}": self._patch,
            f"DELETE {channel}/messages/{{message_id}}": self._delete,
            f"PUT {reaction}": self._own_reaction,
            f"DELETE {reaction}": partial(self._own_reaction, remove=True),
            f"GET {channel}/thread-members/{{user_id}}": self._thread_member,
            f"GET {channel}/threads/archived/public": self._archived,
            "POST /users/@me/channels": self._direct,
            "GET /guilds/{guild_id}/members/{user_id}": self._member_of,
        }
        return [
            web.get("/gateway", self._connect),
            web.get("/attachments/{name}", self._download),
            *(self._route(*route.split(), table[route]) for route in table),
        ]

    @property
    def environment(self):
        return {
            "DISCORD_TOKEN": TOKEN,
            "RELEMBRA_DISCORD_API_URL": f"{self.url}/api/v10",
            "RELEMBRA_DISCORD_GATEWAY_URL": f"ws://127.0.0.1:{self.port}/gateway",
        }

    @property
    def unacknowledged(self):
        return len(self._interactions) - len(self.acks)

    @property
    def connected(self):
        return self._socket is not None and not self._socket.closed

    def add_user(self, name, role="member", language="en-US"):
        user = self._id()
        self.users[user] = self.users[ME] | {"id": user, "username": name, "bot": role == "agent"}
        self.roles[user], self.locales[user] = [ROLES[role][0]] if role in ROLES else [], language
        return user

    def add_channel(self, name, members, private=False, kind=TEXT):
        channel = self._id()
        self.channels[channel] = {
            "id": channel,
            "guild_id": GUILD,
            "type": kind,
            "name": name,
            "position": 0,
            "permission_overwrites": _only(members) if private else [],
        } | ({"bitrate": 64000, "user_limit": 0} if kind in (VOICE, STAGE) else {})
        self.messages[channel] = {}
        self._dispatch("CHANNEL_CREATE", self._as_seen(self.channels[channel]))
        return channel

    @contextmanager
    def back_at(self, moment):
        """What is posted within the block is dated from `moment` on, a second apart."""
        self._then = itertools.count(int(moment.timestamp()))
        yield
        self._then = None

    def forget_nonces(self):
        self._nonces.clear()

    def archive(self, thread):
        moment = datetime.fromtimestamp(((int(self._id()) >> 22) + _EPOCH) / 1000, UTC)
        archived = {"archived": True, "archive_timestamp": moment.isoformat()}
        self.channels[thread]["thread_metadata"] |= archived
        self._dispatch("THREAD_UPDATE", self.channels[thread])

    def make_private(self, channel, members):
        self.overwrite(channel, _only(members))

    def overwrite(self, channel, overwrites):
        self.channels[channel]["permission_overwrites"] = overwrites
        self._dispatch("CHANNEL_UPDATE", self._as_seen(self.channels[channel]))

    def start_thread(self, channel, message=None, members=None, name="thread"):
        thread = message or self._id()
        metadata = {
            "archived": False,
            "locked": False,
            "auto_archive_duration": 60,
            "archive_timestamp": _now(),
        }
        self.channels[thread] = {
            "id": thread,
            "guild_id": GUILD,
            "parent_id": channel,
            "owner_id": OWNER,
            "name": name,
            "type": PRIVATE_THREAD if members else PUBLIC_THREAD,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": metadata,
        }
        self.messages[thread], self.thread_members[thread] = {}, {*(members or ()), ME}
        if message:
            self.messages[channel][message]["flags"] = HAS_THREAD
        self._dispatch("THREAD_CREATE", self.channels[thread] | {"newly_created": True})
        return thread

    def post(self, user, channel, text, thread=None, **more):
        raw = self._message(user, thread or channel, {"content": text, **more})
        self.messages[thread or channel][raw["id"]] = raw
        self.channels[thread or channel]["last_message_id"] = raw["id"]
        self._dispatch("MESSAGE_CREATE", raw | {"member": self._member(user)})
        return raw["id"]

    def direct_channel(self, user):
        return self._direct({"recipient_id": user})["id"]

    def dm(self, user, text):
        room = self.direct_channel(user)
        raw = self._message(user, room, {"content": text})
        self.messages[room][raw["id"]] = raw
        if self._intents & DIRECT_INTENT:
            self._dispatch("MESSAGE_CREATE", raw)
        return raw["id"]

    def post_laid_out(self, user, channel, first, second):
        display = {"type": 10, "id": 2, "content": first}
        self.post(
            user,
            channel,
            "",
            flags=1 << 15,
            components=[{"type": 17, "id": 1, "components": [display]}],
        )
        self.post(
            user,
            channel,
            "",
            embeds=[{"type": "rich", "fields": [{"name": "Note", "value": second}]}],
        )

    def edit(self, channel, message, text):
        self._change(message, {"content": text, "edited_timestamp": _now()})

    def unfurl(self, channel, message):
        self._change(
            message, {"embeds": [{"type": "link", "title": "Example", "description": "A preview"}]}
        )

    def delete(self, channel, message):
        room = self._find(message)["channel_id"]
        del self.messages[room][message]
        self._dispatch("MESSAGE_DELETE", {"id": message, "channel_id": room, "guild_id": GUILD})

    def react(self, user, channel, message, name="🧠", remove=False):
        """A `name` in letters is one of the server's own emoji."""
        self._dispatch(*self._reaction(user, message, name, remove))

    def reactions(self, channel, message):
        """The bot's own."""
        on_it = self._find(message).get("reactions", ())
        return [one["emoji"]["name"] for one in on_it if one["me"]]

    def _reaction(self, user, message, name, remove):
        emoji = {"id": self._id() if name.isascii() else None, "name": name}
        reactions = self._find(message).setdefault("reactions", [])
        if not (same := next((one for one in reactions if one["emoji"] == emoji), None)):
            reactions.append(same := {"emoji": emoji, "count": 0, "me": False, "me_burst": False})
        same |= {"count": same["count"] + (-1 if remove else 1), "burst_colors": []}
        same["me"] = not remove if user == ME else same["me"]
        reactions[:] = [one for one in reactions if one["count"]]
        same["count_details"] = {"burst": 0, "normal": same["count"]}
        reaction = {
            "user_id": user,
            "message_id": message,
            "channel_id": self._find(message)["channel_id"],
            "guild_id": GUILD,
            "emoji": emoji,
            "type": 0,
            "burst": False,
        }
        if remove:
            return "MESSAGE_REACTION_REMOVE", reaction
        return "MESSAGE_REACTION_ADD", reaction | {"member": self._member(user)}

    def link(self, channel, message):
        return f"https://discord.com/channels/{GUILD}/{channel}/{message}"

    def command(self, user, channel, name, text="", kind=2):
        declared = next(one for one in self.commands if one["name"] == f"memory-{name}")
        assert (self.channels[channel]["type"] == DIRECT) in declared["contexts"]
        names = [option["name"] for option in declared["options"]]
        values = text.split(" ", len(names) - 1) if text else []
        options = [
            {"type": 3, "name": n, "value": v, "focused": kind == 4}
            for n, v in zip(names, values, strict=False)
        ]
        return self._interact(
            kind,
            user,
            channel,
            {"id": declared["id"], "type": 1, "name": declared["name"], "options": options},
        )

    def press(self, user, said, label):
        data = {"component_type": 2, "custom_id": said.buttons[label]["custom_id"]}
        return self._interact(3, user, said.thread or said.channel, data, said)

    def shortcut(self, user, channel, message):
        declared = next(one for one in self.commands if one["type"] == 3)
        data = {"id": declared["id"], "type": 3, "name": declared["name"], "target_id": message}
        self._interact(2, user, self._find(message)["channel_id"], data)

    def submit(self, user, form, **values):
        boxes = [label["component"] for label in form["components"]]
        filled = [
            {
                "type": 18,
                "component": {
                    "type": 4,
                    "custom_id": box["custom_id"],
                    "value": values.get(box["custom_id"], box.get("value", "")),
                },
            }
            for box in boxes
        ]
        return self._interact(
            5, user, form["room"], {"custom_id": form["custom_id"], "components": filled}
        )

    def form_for(self, click):
        return next((one for one in self.forms if one["click"] == click), None)

    def reconnect(self):
        old = self._socket
        self.run(old.send_json({"op": 7, "d": None}))
        eventually(lambda: self._socket not in (old, None), "a resumed session")

    def drop(self):
        """Cut the socket with no goodbye, and wait for the next."""
        old = self._socket
        self._loop.call_soon_threadsafe(self._transport.abort)
        eventually(lambda: self._socket not in (old, None), "a new socket")

    def _interact(self, kind, user, room, data, pressed=None):
        key = self._id()
        state = self._interactions[key] = {
            "id": key,
            "user": user,
            "room": room,
            "original": pressed,
            "at": time.monotonic(),
        }
        payload = {
            "id": key,
            "application_id": APP,
            "type": kind,
            "token": key,
            "version": 1,
            "data": data,
            "channel_id": room,
            "channel": self.channels[room],
            "locale": self.locales[user],
            "attachment_size_limit": 10**7,
        }
        if self.channels[room]["type"] == DIRECT:
            payload["user"] = self.users[user]
        else:
            payload |= {"guild_id": GUILD, "member": self._member(user) | {"permissions": "0"}}
        if pressed:
            flags = EPHEMERAL if pressed.to and pressed.id not in self.messages[room] else 0
            payload["message"] = self._message(ME, room, {"id": pressed.id, "flags": flags})
        self._dispatch("INTERACTION_CREATE", payload)
        if self.expects_acks:
            eventually(lambda: "answer" in state, "a first response", 3)
        return key

    def _may(self, room, permission):
        """Whether the bot may. It has no role, so @everyone's overwrite counts, then its own."""
        channel, allowed = self.channels[room.get("parent_id", room["id"])], EVERYONE
        overwrites = {one["id"]: one for one in channel.get("permission_overwrites", ())}
        for one in filter(None, map(overwrites.get, (GUILD, ME))):
            allowed = allowed & ~int(one["deny"]) | int(one["allow"])
        return bool(allowed & permission)

    def _as_seen(self, channel):
        """Of a channel that the bot can't view, Discord vouches for only these fields."""
        if self._may(channel, VIEW):
            return channel
        return {name: channel[name] for name in ("id", "guild_id", "type", "position")} | {
            "name": "___hidden___",
            "flags": OBFUSCATED,
            "available_tags": None,
            "permission_overwrites": _only(())[:1],
        }

    def _change(self, message, changes):
        raw = self._find(message)
        raw |= changes
        self._dispatch("MESSAGE_UPDATE", raw)

    def _find(self, message):
        return next(room[message] for room in self.messages.values() if message in room)

    def _id(self):
        if self._then:
            return str((next(self._then) * 1000 - _EPOCH) << 22)
        self._last_id = max(self._last_id + (1 << 22), (int(time.time() * 1000) - _EPOCH) << 22)
        return str(self._last_id)

    def _member_of(self, guild_id, user_id):
        if guild_id != GUILD and user_id not in self.other_guilds[guild_id][1]:
            raise Refused(404, 10007)
        return self._member(user_id)

    def _member(self, user):
        if user not in self.roles:
            raise Refused(404, 10007)
        return {
            "user": self.users[user],
            "roles": self.roles[user],
            "joined_at": _now(),
            "flags": 0,
            "deaf": False,
            "mute": False,
        }

    def _message(self, user, room, fields):
        mentions = [
            self.users[found]
            for found in re.findall(r"<@(\d+)>", fields.get("content") or "")
            if found in self.users
        ]
        blank = {
            "content": "",
            "embeds": [],
            "attachments": [],
            "components": [],
            "mention_roles": [],
            "type": 0,
            "flags": 0,
            "tts": False,
            "pinned": False,
            "mention_everyone": False,
            "edited_timestamp": None,
        }
        return (
            blank
            | {
                "id": self._id(),
                "channel_id": room,
                "author": self.users[user],
                "timestamp": _now(),
                "mentions": mentions,
            }
            | ({} if self.channels[room]["type"] == DIRECT else {"guild_id": GUILD})
            | fields
        )

    def _dispatch(self, name, data):
        self.push(self._publish(name, data))

    async def _publish(self, name, data):
        """Like Discord, it replays what was missed to a resumed session, and not to a new one."""
        self._frames.append(frame := self._frame(name, data))
        hearing = () if name.startswith("MESSAGE") else self._onlookers
        for socket in filter(None, [self._socket, *hearing]):
            with suppress(ConnectionError):
                await socket.send_json(frame)

    def _frame(self, name, data):
        self._sequence += 1
        return {"op": 0, "t": name, "s": self._sequence, "d": data}

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        try:
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": 40_000}})
            async for frame in socket:
                if frame.type == web.WSMsgType.TEXT:
                    await self._on_frame(socket, json.loads(frame.data))
                if socket is self._socket:
                    self._transport = request.transport
        except ConnectionError:
            pass
        finally:
            self._socket = None if self._socket is socket else self._socket
            self._onlookers.discard(socket)
        return socket

    async def _on_frame(self, socket, frame):
        if frame["op"] == 1:
            await socket.send_json({"op": 11})
        elif frame["op"] == 6:
            for missed in [one for one in self._frames if one["s"] > frame["d"]["seq"]]:
                await socket.send_json(missed)
            await socket.send_json(self._frame("RESUMED", {}))
            self._socket = socket
        elif frame["op"] == 2 and not self.intent_allowed:
            await socket.close(code=4014)
        elif frame["op"] == 2:
            self.sessions += 1
            ready = {
                "user": self.users[ME],
                "guilds": [{"id": one, "unavailable": True} for one in (GUILD, *self.other_guilds)],
                "session_id": "s",
                "resume_gateway_url": f"ws://127.0.0.1:{self.port}/gateway",
                "application": {"id": APP, "flags": 0},
            }
            await socket.send_json(self._frame("READY", ready))
            await socket.send_json(self._frame("GUILD_CREATE", self._guild()))
            for key, (name, _) in self.other_guilds.items():
                bare = {"id": key, "name": name, "channels": [], "threads": []}
                bare["roles"] = [self._guild()["roles"][0] | {"id": key}]
                await socket.send_json(self._frame("GUILD_CREATE", self._guild() | bare))
            if frame["d"]["intents"] & MESSAGES_INTENT:
                self._socket, self._intents = socket, frame["d"]["intents"]
            else:
                self._onlookers.add(socket)

    def _guild(self):
        powers = {GUILD: EVERYONE, **dict(ROLES.values())}
        roles = [
            {
                "id": role,
                "name": role,
                "permissions": str(bits),
                "position": 0,
                "colors": {"primary_color": 0},
            }
            for role, bits in powers.items()
        ]
        rooms = [
            r for r in list(self.channels.values()) if r["type"] != DIRECT and not _is_archived(r)
        ]
        return {
            "id": GUILD,
            "name": "Acme",
            "owner_id": OWNER,
            "unavailable": False,
            "roles": roles,
            "members": [self._member(ME)],
            "member_count": len(self.users),
            "channels": [self._as_seen(room) for room in rooms if "parent_id" not in room],
            "threads": [room for room in rooms if "parent_id" in room],
        }

    async def _download(self, request):
        return web.Response(text=self.files[request.match_info["name"]])

    def _route(self, verb, template, handler):
        async def answer(request):
            given = {**request.match_info, **({"query": request.query} if request.query else {})}
            self.calls.append(f"{verb} {template}")
            headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
            try:
                if (
                    "token" not in template
                    and request.headers.get("Authorization") != f"Bot {TOKEN}"
                ):
                    raise Refused(401, 0)
                if "webhook_token" in template and self.tokens_expired:
                    raise Refused(401, 50027)
                if self.calls[-1] in self.limited:
                    self.limited.remove(self.calls[-1])
                    raise Refused(429, 0)
                if request.body_exists:
                    given["body"] = await request.json()
                    self._refuse(reference.discord_errors(verb, template, given["body"]))
                status, body = 200, handler(**given)
            except Refused as refusal:
                status, body = (
                    refusal.args[0],
                    {"code": refusal.args[1], "message": "No.", "retry_after": 0.2},
                )
            return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)

        return web.route(verb, f"/api/v10{template}", answer)

    def _refuse(self, problems):
        if problems:
            self.faults += problems
            raise Refused(400, 50035)

    def _application(self):
        flags = MESSAGE_CONTENT if self.intent_allowed else 0
        return {
            "id": APP,
            "name": "Relembra",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self.users[ME],
            "verify_key": "",
            "flags": flags,
        }

    def _register(self, application_id, body):
        self.commands = [command | {"id": self._id(), "application_id": APP} for command in body]
        return self.commands

    def _callback(self, interaction_id, interaction_token, body, query=None):
        state = self._interactions[interaction_id]
        self._refuse(
            ["a late or second response"]
            if "answer" in state or time.monotonic() - state["at"] > 3
            else []
        )
        data = body.get("data") or {}
        if body["type"] == 9:
            self.forms.append(data | {"room": state["room"], "click": interaction_id})
        elif body["type"] == 8:
            self.choices = data["choices"]
        elif body["type"] == 4 and data["content"].startswith("⏳"):
            self._refuse(discord_limits.problems(data))
            self.notices[interaction_id] = Said(data, state["room"], None, None, "").text
            state["original"], state["flags"] = None, data["flags"]
        elif body["type"] == 4:
            self._say(state["room"], data, state["user"])
        elif body["type"] == 7:
            self._rewrite(state["original"], data)
        elif body["type"] == 5:
            state["original"], state["flags"] = None, data.get("flags", 0)
        state["answer"], self.acks[interaction_id] = body["type"], time.monotonic() - state["at"]
        return {"interaction": {"id": interaction_id, "type": 2}}

    def _follow_up(self, webhook_id, webhook_token, body, query=None):
        state = self._answered(webhook_token)
        return self._say(state["room"], body, state["user"], state["id"])

    def _answered(self, token):
        if "answer" not in self._interactions[token]:
            raise Refused(404, 10015)
        return self._interactions[token]

    def _edit_original(self, webhook_id, webhook_token, body, query=None):
        state = self._answered(webhook_token)
        if state["original"] is None:
            shown = body | {"flags": state["flags"]}
            raw = self._say(state["room"], shown, state["user"], state["id"])
            state["original"] = self.said[-1]
            return raw
        self._refuse([] if state["original"].to else ["a private answer replaced a public post"])
        return self._rewrite(state["original"], body)

    def _delete_original(self, webhook_id, webhook_token):
        original = self._answered(webhook_token)["original"]
        self._refuse([] if original.to else ["a dismissal deleted a public post"])
        self.said.remove(original)

    def _delete(self, channel_id, message_id):
        if self._fetch(channel_id, message_id)["author"]["id"] != ME:
            raise Refused(403, 50013)
        del self.messages[channel_id][message_id]
        self.said[:] = [said for said in self.said if said.id != message_id]

    def _own_reaction(self, channel_id, message_id, emoji_name, remove=False):
        self._fetch(channel_id, message_id)
        if not (remove or self._may(self.channels[channel_id], REACT)):
            raise Refused(403, 50013)
        if (emoji_name in self.reactions(channel_id, message_id)) == remove:
            told = self._reaction(ME, message_id, emoji_name, remove)
            self._loop.create_task(self._publish(*told))

    def _create(self, channel_id, body):
        room = self._with_chat(channel_id)
        if any(one["id"] in self.closed_dms for one in room.get("recipients", ())):
            raise Refused(403, 50007)
        if not self._may(room, SEND_IN_THREADS if "parent_id" in room else SEND):
            raise Refused(403, 50013)
        if body.get("message_reference") and not self._may(room, HISTORY):
            raise Refused(403, 160002)
        if body.get("enforce_nonce") and body["nonce"] in self._nonces:
            return self._nonces[body["nonce"]]
        raw = self._nonces[body.get("nonce")] = self._say(channel_id, body, None)
        self.messages[channel_id][raw["id"]] = raw
        self._loop.create_task(self._publish("MESSAGE_CREATE", raw))
        return raw

    def _patch(self, channel_id, message_id, body):
        return self._rewrite(next(said for said in self.said if said.id == message_id), body)

    def _say(self, room, body, asker, request=None):
        self._refuse(discord_limits.problems(body))
        raw = self._message(
            ME,
            room,
            {
                "content": body.get("content") or "",
                "embeds": [{"type": "rich", **e} for e in body.get("embeds") or ()],
            },
        )
        parent, to = (
            self.channels[room].get("parent_id"),
            asker if body.get("flags", 0) & EPHEMERAL else None,
        )
        if self.channels[room]["type"] == DIRECT:
            to = self.channels[room]["recipients"][0]["id"]
        self.said.append(Said(body, parent or room, parent and room, to, raw["id"], request))
        return raw

    def _rewrite(self, said, body):
        self._refuse(discord_limits.problems(body))
        said.body = said.body | body
        return self._message(ME, said.thread or said.channel, {"id": said.id})

    def _visible(self, channel_id):
        if channel_id not in self.channels:
            raise Refused(404, 10003)
        if not self._may(self.channels[channel_id], VIEW):
            raise Refused(403, 50001)
        return self.channels[channel_id]

    def _with_chat(self, channel_id):
        room = self._visible(channel_id)
        if room["type"] in (FORUM, MEDIA):
            raise Refused(400, 50008)
        if room["type"] in (VOICE, STAGE) and not self._may(room, CONNECT):
            raise Refused(403, 50001)
        return room

    def _history(self, channel_id, query):
        if not self._may(self._with_chat(channel_id), HISTORY):
            return []
        after, before = int(query.get("after", 0)), int(query.get("before", 1 << 63))
        said = [
            raw for key, raw in list(self.messages[channel_id].items()) if after < int(key) < before
        ]
        limit = min(int(query["limit"]), 100)
        return (said[:limit] if "after" in query else said[-limit:])[::-1]

    def _archived(self, channel_id, query):
        def when(room):
            return datetime.fromisoformat(room["thread_metadata"]["archive_timestamp"])

        before = datetime.fromisoformat(query.get("before", _now()))
        rooms = [r for r in list(self.channels.values()) if r.get("parent_id") == channel_id]
        found = [r for r in rooms if _is_archived(r) and r["type"] == PUBLIC_THREAD]
        found = sorted((room for room in found if when(room) < before), key=when, reverse=True)
        page = found[: min(int(query["limit"]), ARCHIVED_PAGE)]
        return {"threads": page, "members": [], "has_more": len(found) > len(page)}

    def _direct(self, body):
        room, user = self._id(), self.users[str(body["recipient_id"])]
        for known in list(self.channels.values()):
            if known.get("recipients") == [user]:
                return known
        self.channels[room] = {"id": room, "type": DIRECT, "recipients": [user]}
        self.messages[room] = {}
        return self.channels[room]

    def _fetch(self, channel_id, message_id):
        if not self._may(self._with_chat(channel_id), HISTORY):
            raise Refused(403, 50001)
        if message_id not in self.messages.get(channel_id, ()):
            raise Refused(404, 10008)
        return self.messages[channel_id][message_id]

    def _thread_member(self, channel_id, user_id):
        if user_id not in self.thread_members[channel_id]:
            raise Refused(404, 10007)
        return {"id": channel_id, "user_id": user_id, "join_timestamp": _now(), "flags": 0}


def _now():
    return datetime.now(UTC).isoformat()


def _is_archived(room):
    return room.get("thread_metadata", {}).get("archived", False)


def _only(members):
    allowed = [{"id": user, "type": 1, "allow": str(VIEW), "deny": "0"} for user in (*members, ME)]
    return [{"id": GUILD, "type": 0, "allow": "0", "deny": str(VIEW)}, *allowed]
