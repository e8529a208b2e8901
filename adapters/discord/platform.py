"""What the bot asks of Discord. The bot's threads call in; the client's loop does the work."""

import asyncio
import re
import secrets
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from threading import Event
from typing import Any, TypeVar

import discord
from discord.http import Route, handle_message_parameters

from adapters.discord import api, directory, messages, past, render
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
from bot.replies import Reply, Target
from memory_core.config import Config

T = TypeVar("T")

_LINK = re.compile(
    r"https://(?:\w+\.)?discord(?:app)?\.com/channels/(\d+)/(\d{1,20})(?:/(\d{1,20}))?/?"
)
_PRIVATE_MESSAGES, _PUBLIC_MESSAGES = 4, 2
_PATIENCE_SECONDS = 300
_HOOK = "/webhooks/{webhook_id}/{webhook_token}"
# Unknown Webhook, and Invalid Webhook Token.
_EXPIRED = (10015, 50027)
_EPHEMERAL = discord.MessageFlags(ephemeral=True)
_NO_PINGS = discord.AllowedMentions.none()


class DiscordPlatform:
    name = "discord"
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
        return self._on_loop((self._confide if target.responder else self._post)(reply, target))

    def channels(self, server: str) -> Sequence[ChannelInfo]:
        return self._on_loop(self._live.directory.channels(server))

    def channel(self, server: str, channel: str) -> ChannelInfo | None:
        room = self._on_loop(self._live.directory.room(server, channel))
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
        if isinstance(room, discord.Thread):
            return not (room.archived or room.locked)
        # A forum takes posts only in its threads.
        if room is None or isinstance(room, discord.ForumChannel):
            return False
        return room.permissions_for(room.guild.me).send_messages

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
            return await past.of_channel(self._live, room, since, until, cursor)
        page = await past.of_room(self._live, room, since, until, cursor)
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

    async def _post(self, reply: Reply, target: Target) -> str | None:
        place = target.place
        room = self._live.get_partial_messageable(int(place.thread or place.channel))
        if target.replace and target.message_id:
            page = render.pages(reply, most=1)[0]
            await room.get_partial_message(int(target.message_id)).edit(
                content=page.content, embeds=page.embeds, view=page.view, allowed_mentions=_NO_PINGS
            )
            return target.message_id
        answers: dict[str, Any] = {}
        if target.beneath:
            asked = room.get_partial_message(int(target.beneath))
            answers["reference"] = asked.to_reference(fail_if_not_exists=False)
        posted = [
            await room.send(
                page.content,
                **_parts(page),
                **answers,
                suppress_embeds=not page.embeds,
                # For some minutes, Discord answers a known nonce with the message that had it.
                nonce=f"{target.key}-{number}" if target.key else secrets.token_hex(10),
            )
            for number, page in enumerate(render.pages(reply, most=_PUBLIC_MESSAGES))
        ]
        return str(posted[0].id)

    async def _confide(self, reply: Reply, target: Target) -> None:
        """Once the token has expired, a bare notice goes by direct message; nothing else does."""
        try:
            await self._whisper(reply, target)
        except discord.HTTPException as error:
            bare = not (reply.cards or reply.buttons or reply.cites)
            if error.code not in _EXPIRED or not bare or target.user is None:
                raise
            direct = await self._live.create_dm(discord.Object(int(target.user)))
            for page in render.pages(reply, most=1):
                await direct.send(page.content, **_parts(page))

    async def _whisper(self, reply: Reply, target: Target) -> None:
        """By token alone: after a restart there is no `Interaction` to answer through."""
        responder, client = Responder.unpack(target.responder or ""), self._live
        await client.acknowledged(responder.token)
        hook: Any = {"webhook_id": client.application_id, "webhook_token": responder.token}
        replaces = responder.original == "private" and target.replace
        for number, page in enumerate(render.pages(reply, most=_PRIVATE_MESSAGES)):
            parts: dict[str, Any] = {"view": None} | _parts(page)
            if number == 0 and (replaces or responder.original == "placeholder"):
                route = Route("PATCH", f"{_HOOK}/messages/@original", **hook)
            else:
                route, parts["flags"] = Route("POST", _HOOK, **hook), _EPHEMERAL
            with handle_message_parameters(page.content, **parts) as message:
                await client.http.request(route, json=message.payload)


def _parts(page: render.Page) -> dict[str, Any]:
    view = {"view": page.view} if page.view else {}
    return {"embeds": page.embeds, "allowed_mentions": _NO_PINGS, **view}
