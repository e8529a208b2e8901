"""What the bot asks of Discord. The bot's threads call in; the client's loop does the work."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event
from typing import Any, TypeVar

import discord
from aiohttp import ClientHandlerType, ClientRequest, ClientResponse
from discord.http import Route, handle_message_parameters

from adapters.discord import api, backfill, direct, directory, messages, render
from adapters.discord.client import Client, Onlooker
from adapters.discord.directory import Room
from adapters.discord.interactions import Responder
from bot.events import Message, Place
from bot.platform import (
    CLOSING_SECONDS,
    Access,
    ChannelInfo,
    Listener,
    Page,
    PlatformError,
    Readers,
)
from bot.replies import DISMISS, Reply, Target
from memory_core.config import Config

T = TypeVar("T")

_LINK = re.compile(
    r"https://(?:\w+\.)?discord(?:app)?\.com/channels/(\d+)/(\d{1,20})(?:/(\d{1,20}))?/?"
)
_PRIVATE_MESSAGES, _PUBLIC_MESSAGES = 4, 2
_PATIENCE_SECONDS = 300
# The library holds a request back, before its first try, if it knows that the limit is used up.
_HELD_BACK_SECONDS = 0.5
# Discord knows a nonce for a few minutes. After that, a reply that got through is looked for.
_NONCE_LIFE, _RESENT_AMONG, _CLOCK_SKEW = timedelta(minutes=1), 200, timedelta(seconds=10)
_MESSAGES = "/channels/{channel_id}/messages"
_HOOK = "/webhooks/{webhook_id}/{webhook_token}"
# Unknown Webhook, and Invalid Webhook Token.
_EXPIRED = (10015, 50027)
_EPHEMERAL = discord.MessageFlags(ephemeral=True)
_NO_PINGS = discord.AllowedMentions.none()


class DiscordPlatform:
    name = "discord"
    names_guests = False
    tracks_access = False
    posts_privately = False
    greets = True
    user_id_pattern: str | None = r"[0-9]{5,20}"
    form_limit = render.FORM_LIMIT
    # The library keeps to each route's limit by itself; this stays far below the global one.
    page_pause = timedelta(seconds=0.25)

    def __init__(self, config: Config) -> None:
        self._config = config
        self._client: Onlooker | None = None

    @property
    def ready(self) -> bool:
        return self._client is not None and self._client.in_touch and not self._client.is_closed()

    def client(self, listener: Listener, on_state: Callable[[str], None]) -> Client:
        """Make the client that this platform speaks through from now on."""
        self._client = client = Client(self._config, listener, on_state)
        return client

    def run(self, listener: Listener, stop: Event, on_state: Callable[[str], None]) -> None:
        self._stay_connected(lambda: self.client(listener, on_state), stop)

    def stand_by(self, stop: Event) -> None:
        """Who may read what is known only to a session on the gateway."""
        self._stay_connected(Onlooker, stop)

    def _stay_connected(self, make: Callable[[], Onlooker], stop: Event) -> None:
        async def stay(token: str) -> None:
            self._client = client = make()
            async with client:
                running = asyncio.create_task(client.start(token))
                while not stop.is_set() and not running.done():
                    await asyncio.wait([running], timeout=0.2)
                if running.done():
                    running.result()
                with suppress(TimeoutError):
                    await asyncio.wait_for(client.finish(), CLOSING_SECONDS)

        assert self._config.discord_token is not None
        api.point_at(self._config)
        with api.translating():
            asyncio.run(stay(self._config.discord_token.get_secret_value()))

    def send(self, reply: Reply, target: Target) -> str | None:
        if target.private and not target.responder:
            raise PlatformError("Discord shows a post to all who read there.", permanent=True)
        return self._on_loop(self._send(reply, target))

    def delete(self, place: Place, message_id: str) -> None:
        self._on_loop(self._live.http.delete_message(place.thread or place.channel, message_id))

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        self._on_loop(self._react(place, message_id, emoji, remove=remove))

    def can_overwrite(self, target: Target) -> bool:
        return not target.responder or _takes_original(target)

    def posted(self, reply: Reply, target: Target) -> str | None:
        return self._on_loop(self._posted(reply, target)).get(0)

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        return self._on_loop(self._live.directory.channels(server))

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        room = self._on_loop(self._live.directory.room(server, channel))
        if room is None and self._on_loop(self._live.directory.direct(channel)):
            return ChannelInfo(id=channel, name="", public=False, direct=True, listening=False)
        return directory.describe(room) if room else None

    def access(self, user: str, place: Place, *, among: frozenset[str]) -> Access:
        return self._on_loop(self._live.directory.access(user, place, among))

    def readers(self, place: Place) -> Readers:
        """Whoever is in the server can read its public channels; more than that we can't tell."""
        return Readers(
            channels=frozenset(one.id for one in self.channels(place.server) if one.public)
        )

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        return self._on_loop(self._history(place, after, before, limit))

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        return self._on_loop(self._past(place, since, until, cursor))

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return self._on_loop(self._threads(place, since))

    def message(self, place: Place, message_id: str) -> Message | None:
        return self._on_loop(self._message(place, int(message_id)))

    def can_prompt(self, place: Place) -> bool:
        room = self._on_loop(self._room(place))
        return room is not None and directory.can_post(room)

    def parse_link(self, server: str, text: str) -> tuple[Place, str | None] | None:
        if (link := _LINK.fullmatch(text)) is None:
            return None
        room = (
            self._on_loop(self._live.directory.room(server, link[2])) if link[1] == server else None
        )
        return directory.place_of(room) if room else Place(server, ""), link[3]

    @property
    def _live(self) -> Onlooker:
        if self._client is None or self._client.is_closed():
            raise PlatformError("Discord is not connected.")
        return self._client

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            with api.translating():
                pending = asyncio.run_coroutine_threadsafe(work, self._live.loop)
                return pending.result(_PATIENCE_SECONDS)
        except CancelledError:
            raise PlatformError("The connection to Discord closed.") from None

    async def _room(self, place: Place) -> Room | None:
        return await self._live.directory.room(place.server, place.thread or place.channel)

    async def _readable(self, place: Place) -> Room | None:
        """Without the permission, Discord's history is empty rather than an error."""
        parent = await self._live.directory.room(place.server, place.channel)
        if parent is None or not directory.can_read_history(parent):
            raise PlatformError("The bot may not read that channel's history.", permanent=True)
        return await self._room(place)

    async def _history(
        self, place: Place, after: datetime | None, before: datetime | None, limit: int | None
    ) -> list[Message]:
        if ours := await self._live.directory.direct(place.channel):
            guild = self._live.directory.guild(place.server)
            turns = ours.history(
                limit=limit, after=after, before=before, oldest_first=limit is None
            )
            theirs = [messages.read_direct(raw, guild) async for raw in turns]
            return sorted(filter(None, theirs), key=lambda message: int(message.id))
        room, found = await self._readable(place), []
        if isinstance(room, discord.abc.Messageable):
            said = room.history(limit=limit, after=after, before=before, oldest_first=limit is None)
            async for raw in said:
                found.append(await messages.read(self._live, raw, room))
        # A thread made from a message leaves that message in the parent channel.
        if place.thread and all(message is None or message.id != place.thread for message in found):
            found.append(await self._message(place, int(place.thread)))
        return sorted(filter(None, found), key=lambda message: int(message.id))

    async def _past(
        self, place: Place, since: datetime, until: datetime, cursor: str | None
    ) -> Page:
        if (room := await self._readable(place)) is None:
            return Page()
        if place.thread is None:
            return await backfill.of_channel(self._live, room, since, until, cursor)
        page = await backfill.of_room(self._live, room, since, until, cursor)
        if cursor or any(message.id == place.thread for message in page.messages):
            return page
        opening = await self._message(place, int(place.thread))
        return replace(page, messages=[*filter(None, [opening]), *page.messages])

    async def _threads(self, place: Place, since: datetime) -> list[str]:
        room = await self._readable(place)
        if not isinstance(room, discord.TextChannel | discord.ForumChannel):
            return []
        threads = [thread for thread in room.threads if not thread.is_private()]
        with suppress(discord.NotFound, discord.Forbidden):
            async for archived in room.archived_threads(limit=None):
                if archived.archive_timestamp < since:
                    break
                threads.append(archived)
        latest = {
            t.id: discord.utils.snowflake_time(t.last_message_id)
            for t in threads
            if t.last_message_id
        }
        return [str(thread.id) for thread in threads if latest.get(thread.id, since) >= since]

    async def _message(self, place: Place, message_id: int) -> Message | None:
        if ours := await self._live.directory.direct(place.channel):
            with suppress(discord.NotFound):
                raw = await ours.fetch_message(message_id)
                return messages.read_direct(raw, self._live.directory.guild(place.server))
            return None
        rooms = [await self._readable(place)]
        if place.thread == str(message_id):
            rooms.append(await self._live.directory.room(place.server, place.channel))
            rooms.reverse()
        for room in rooms:
            if isinstance(room, discord.abc.Messageable):
                with suppress(discord.NotFound):
                    return await messages.read(
                        self._live, await room.fetch_message(message_id), room
                    )
        return None

    async def _react(self, place: Place, message_id: str, emoji: str, *, remove: bool) -> None:
        room = await self._room(place)
        # A thread made from a message leaves that message in the parent channel.
        if isinstance(room, discord.Thread) and place.thread == message_id:
            room = room.parent if isinstance(room.parent, discord.TextChannel) else room
        # Not left for Discord to refuse: too many refusals get this address blocked.
        allowed = room if room and (remove or directory.can_react(room)) else None
        if (where := allowed or await self._live.directory.direct(place.channel)) is None:
            raise PlatformError("The bot may not react there.", permanent=True)
        http = self._live.http
        await (http.remove_own_reaction if remove else http.add_reaction)(
            where.id, message_id, emoji
        )

    async def _send(self, reply: Reply, target: Target) -> str | None:
        place = target.place
        if reply == DISMISS:
            await self._dismiss(target)
            return None
        if target.direct or await self._live.directory.direct(place.channel):
            reply = direct.tagged(reply, place.server)
        if target.responder:
            await self._confide(reply, target)
            return None
        if target.direct and not place.channel:
            target = replace(target, place=Place(place.server, await self._open_direct(target)))
        return await self._post(reply, target)

    async def _open_direct(self, target: Target) -> str:
        return str((await self._live.create_dm(discord.Object(int(target.user or 0)))).id)

    async def _post(self, reply: Reply, target: Target) -> str | None:
        room_id = int(target.place.thread or target.place.channel)
        if target.replace and target.message_id:
            where: Any = {"channel_id": room_id, "message_id": target.message_id}
            route = Route("PATCH", f"{_MESSAGES}/{{message_id}}", **where)
            await self._say(target, route, render.pages(reply, most=1)[0])
            return target.message_id
        is_late = target.queued_at and datetime.now(UTC) - target.queued_at > _NONCE_LIFE
        earlier = await self._posted(reply, target) if target.again and is_late else {}
        answers: dict[str, Any] = {}
        # Discord refuses a reply to a message from whoever may not read the history.
        room = await self._room(target.place) if target.beneath else None
        if room and directory.can_read_history(room):
            asked = {"message_id": target.beneath, "fail_if_not_exists": False}
            answers["message_reference"] = asked
        posted = [
            earlier.get(number)
            or await self._say(
                target,
                Route("POST", _MESSAGES, channel_id=room_id),
                page,
                **answers,
                flags=discord.MessageFlags(
                    suppress_embeds=not page.embeds, suppress_notifications=target.silent
                ),
                # For some minutes, Discord answers a known nonce with the message that had it.
                nonce=f"{target.key}-{number}" if target.key else secrets.token_hex(10),
            )
            for number, page in enumerate(render.pages(reply, most=_PUBLIC_MESSAGES))
        ]
        return posted[0]

    async def _posted(self, reply: Reply, target: Target) -> dict[int, str]:
        """The pages that got through, by number. The history has no nonces, so by their words."""
        client, pages = self._live, render.pages(reply, most=_PUBLIC_MESSAGES)
        room = client.get_partial_messageable(int(target.place.thread or target.place.channel))
        since = target.queued_at and target.queued_at - _CLOCK_SKEW
        found: dict[int, str] = {}
        with suppress(discord.NotFound, discord.Forbidden):
            async for raw in room.history(limit=_RESENT_AMONG, after=since):
                for number, page in enumerate(pages if raw.author == client.user else ()):
                    if _wording(raw.content, raw.embeds) == _wording(page.content, page.embeds):
                        found.setdefault(number, str(raw.id))
        return found

    async def _confide(self, reply: Reply, target: Target) -> None:
        """Once the token has expired, a bare notice goes by direct message; nothing else does."""
        try:
            await self._whisper(reply, target)
        except discord.HTTPException as error:
            bare = not (reply.cards or reply.buttons or reply.cites)
            if error.code not in _EXPIRED or not bare or target.user is None:
                raise
            route = Route("POST", _MESSAGES, channel_id=await self._open_direct(target))
            await self._say(target, route, render.pages(reply, most=1)[0])

    async def _hook(self, target: Target) -> dict[str, Any]:
        """By token alone: after a restart there is no `Interaction` to answer through."""
        responder, client = Responder.unpack(target.responder or ""), self._live
        await client.acknowledged(responder.token)
        return {"webhook_id": client.application_id, "webhook_token": responder.token}

    async def _dismiss(self, target: Target) -> None:
        if target.responder and _takes_original(target):
            route = Route("DELETE", f"{_HOOK}/messages/@original", **await self._hook(target))
            with suppress(discord.NotFound):
                await self._live.http.request(route)

    async def _whisper(self, reply: Reply, target: Target) -> None:
        hook = await self._hook(target)
        for number, page in enumerate(render.pages(reply, most=_PRIVATE_MESSAGES)):
            if number == 0 and _takes_original(target):
                await self._say(target, Route("PATCH", f"{_HOOK}/messages/@original", **hook), page)
            else:
                await self._say(target, Route("POST", _HOOK, **hook), page, flags=_EPHEMERAL)

    async def _say(self, target: Target, route: Route, page: render.Page, **more: Any) -> str:
        """The library waits and tries again by itself, and only a middleware sees each try."""
        held_back_after = time.monotonic() + _HELD_BACK_SECONDS

        async def after_wait(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
            nonlocal held_back_after
            if time.monotonic() > held_back_after:
                await asyncio.to_thread(target.after_wait)
            held_back_after = 0
            return await send(request)

        with handle_message_parameters(
            page.content, embeds=page.embeds, view=page.view, allowed_mentions=_NO_PINGS, **more
        ) as message:
            said = await self._live.http.request(
                route, json=message.payload, middlewares=[after_wait]
            )
        return str(said["id"]) if said else ""


def _takes_original(target: Target) -> bool:
    """Whether a private reply goes into the interaction's own message, which can be edited."""
    original = Responder.unpack(target.responder or "").original
    return original == "placeholder" or (original == "private" and target.replace)


def _wording(content: str, embeds: Sequence[discord.Embed]) -> list[str]:
    """Discord trims each text, and may add previews of its own."""
    ours = (embed for embed in embeds if embed.type == "rich")
    texts = [content, *(text for embed in ours for text in (embed.title, embed.description))]
    return [(text or "").strip() for text in texts]
