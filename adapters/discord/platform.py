"""What the bot asks of Discord. The bot's threads call in; the client's loop does the work."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from datetime import datetime, timedelta
from threading import Event
from typing import Any, TypeVar

from adapters.discord import api, directory, history, render, sending
from adapters.discord.client import Client, Onlooker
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
_PATIENCE_SECONDS = 300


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
        return self._on_loop(sending.send(self._live, reply, target))

    def delete(self, place: Place, message_id: str) -> None:
        self._on_loop(self._live.http.delete_message(place.thread or place.channel, message_id))

    def react(self, place: Place, message_id: str, emoji: str, *, remove: bool = False) -> None:
        self._on_loop(sending.react(self._live, place, message_id, emoji, remove=remove))

    def can_overwrite(self, target: Target) -> bool:
        return not target.responder or sending.takes_original(target)

    def posted(self, reply: Reply, target: Target) -> str | None:
        return self._on_loop(sending.posted(self._live, reply, target)).get(0)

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
        return self._on_loop(history.between(self._live, place, after, before, limit))

    def past(self, place: Place, *, since: datetime, until: datetime, cursor: str | None) -> Page:
        return self._on_loop(history.past(self._live, place, since, until, cursor))

    def threads(self, place: Place, *, since: datetime) -> Sequence[str]:
        return self._on_loop(history.threads(self._live, place, since))

    def message(self, place: Place, message_id: str) -> Message | None:
        return self._on_loop(history.message(self._live, place, int(message_id)))

    def can_prompt(self, place: Place) -> bool:
        room = self._on_loop(self._live.directory.room_at(place))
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
