"""Keeps a Socket Mode link open. When Slack renews it, the new one opens before the old closes."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Protocol

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from adapters.proxies import proxy_for
from adapters.slack.api import Json, code_of, retry_after_of
from bot.platform import PlatformError

log = logging.getLogger(__name__)

_OPEN_SECONDS, _LINGER_SECONDS, _BETWEEN_OPENS_SECONDS = 15, 5, 1
_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "not_allowed_token_type",
    "token_revoked",
    "missing_scope",
)


class Ack(Protocol):
    def __call__(self, message: Json | None = None, /) -> object:
        """A command's may carry a message for its author."""


class _Link(SocketModeClient):
    spent = False

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """The SDK would close this link first, and could then try one dead address for ever."""
        self.spent = True


class Links:
    def __init__(
        self,
        api_url: str,
        app_token: str,
        on_hello: Callable[[Json], None],
        on_request: Callable[[SocketModeRequest, Ack], None],
    ) -> None:
        """Both are called on the loop, in order, and must not block. Any thread may call an ack."""
        self._api_url, self._app_token = api_url, app_token
        self._on_hello, self._on_request = on_hello, on_request
        # Each link that is open, and when it was opened.
        self._open: dict[_Link, float] = {}
        self._acks: deque[tuple[_Link, SocketModeResponse]] = deque()
        self._called = False

    async def keep(self, stop: Event, on_drop: Callable[[], None]) -> None:
        """Until `stop` is set, or no link can be had. What is open then stays so until `close`."""
        link = await self._new_in_turn(stop)
        while link and not stop.is_set():
            await asyncio.sleep(0.1)
            age = time.monotonic() - self._open[link]
            if dropped := not await link.is_connected():
                on_drop()
            if (dropped or link.spent) and age > _BETWEEN_OPENS_SECONDS:
                link = await self._new_in_turn(stop)
            elif age > _LINGER_SECONDS:
                await self.close(but=link)

    async def close(self, *, but: _Link | None = None) -> None:
        for link in self._open.keys() - {but}:
            del self._open[link]
            with suppress(TimeoutError):
                await asyncio.wait_for(link.close(), 1)  # type: ignore[no-untyped-call]
            await link.aiohttp_client_session.close()

    async def _new_in_turn(self, stop: Event) -> _Link | None:
        """Slack opens about one a minute, and says how long to wait. The old link serves on."""
        while not stop.is_set():
            try:
                return await self._new()
            except PlatformError as error:
                if error.retry_after is None:
                    raise
                log.warning("%s Trying again in %s s.", error, error.retry_after.seconds)
                await asyncio.to_thread(stop.wait, error.retry_after.total_seconds())
        return None

    async def _new(self) -> _Link:
        web = AsyncWebClient(base_url=self._api_url, retry_handlers=[])
        # The SDK's own choice ignores NO_PROXY here, though not in the client that `doctor` uses.
        web.proxy = proxy_for(self._api_url)
        link, loop = _Link(self._app_token, web_client=web), asyncio.get_running_loop()

        async def on_message(_link: object, message: Json, _raw: str | None) -> None:
            if message.get("type") == "hello":
                self._on_hello(message)

        async def on_request(_link: object, request: SocketModeRequest) -> None:
            self._on_request(request, partial(self._ack, loop, link, request.envelope_id))

        link.message_listeners.append(on_message)
        link.socket_mode_request_listeners.append(on_request)
        self._open[link] = time.monotonic()
        try:
            async with asyncio.timeout(_OPEN_SECONDS):
                link.wss_uri = (await web.apps_connections_open(app_token=self._app_token))["url"]
                link.proxy = proxy_for(str(link.wss_uri))
                await link.connect()  # type: ignore[no-untyped-call]
        except SlackApiError as error:
            code = code_of(error)
            refused = code in _BAD_TOKEN
            cure = " Check SLACK_APP_TOKEN: `relembra doctor` says how." if refused else ""
            told = f"Slack opened no socket ({code}).{cure}"
            raise PlatformError(
                told, permanent=refused, retry_after=retry_after_of(error)
            ) from None
        except (SlackClientError, aiohttp.ClientError, OSError) as error:
            raise PlatformError(f"Slack could not be reached ({type(error).__name__}).") from None
        self._open[link] = time.monotonic()
        return link

    def _ack(
        self,
        loop: asyncio.AbstractEventLoop,
        link: _Link,
        envelope: str,
        message: Json | None = None,
    ) -> None:
        """Waking the loop costs more than an ack, so one call sends all that have gathered."""
        self._acks.append((link, SocketModeResponse(envelope, message)))
        if not self._called:
            self._called = True
            with suppress(RuntimeError):  # The loop has closed, and Slack will send it again.
                loop.call_soon_threadsafe(lambda: loop.create_task(self._send_acks()))

    async def _send_acks(self) -> None:
        self._called = False
        while self._acks:
            link, response = self._acks.popleft()
            with suppress(ConnectionError):
                await link.send_socket_mode_response(response)
