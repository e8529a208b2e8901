"""Keeps each platform connected, from one process at a time."""

import logging
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread
from typing import Protocol
from uuid import uuid4

from bot.bot import Bot
from bot.platform import Listener, Platform, PlatformError
from memory_core.config import Config
from memory_core.errors import ConfigError, DatabaseError
from memory_core.store import leases

log = logging.getLogger(__name__)

_LEASE = timedelta(seconds=10)
_RENEW_SECONDS = 2
_LONGEST_WAIT_SECONDS = 300


class LivePlatform(Platform, Protocol):
    def run(self, listener: Listener, stop: Event, on_state: Callable[[str], None]) -> None:
        """Stay connected until `stop` is set. It may be called again after it returns or raises."""


def configured(config: Config) -> list[LivePlatform]:
    found: list[LivePlatform] = []
    if config.slack_bot_token or config.slack_app_token:
        if not (config.slack_bot_token and config.slack_app_token):
            raise ConfigError(
                "Slack needs both SLACK_BOT_TOKEN (xoxb-…) and SLACK_APP_TOKEN (xapp-…). "
                "`relembra init` asks for them."
            )
        from adapters.slack.platform import SlackPlatform

        found.append(SlackPlatform(config))
    if config.discord_token:
        from adapters.discord.platform import DiscordPlatform

        found.append(DiscordPlatform(config))
    return found


class Connection:
    """Its state is one of standby, connecting, connected and failed."""

    def __init__(
        self,
        bot: Bot,
        platform: LivePlatform,
        states: MutableMapping[str, str],
        on_failure: Callable[[], None],
    ) -> None:
        self._bot, self._platform, self._db = bot, platform, bot.runtime.db
        self._states, self._on_failure = states, on_failure
        self._holder, self._stop = uuid4().hex, Event()
        self._thread = Thread(target=self._keep, name=platform.name, daemon=True)
        states[platform.name] = "connecting"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(10)

    def _keep(self) -> None:
        """Without a database the connection is kept, so that users can be told what is wrong."""
        name, hang_up = self._platform.name, Event()
        line: Thread | None = None
        while not self._stop.is_set():
            with suppress(DatabaseError):
                if not leases.hold(self._db, name, self._holder, _LEASE):
                    hang_up.set()
                    self._set("standby")
                elif line is None or (hang_up.is_set() and not line.is_alive()):
                    hang_up = Event()
                    line = Thread(target=self._connect, args=(hang_up,), daemon=True)
                    line.start()
            self._stop.wait(_RENEW_SECONDS)
        hang_up.set()
        if line:
            line.join(5)
        with suppress(DatabaseError):
            leases.release(self._db, name, self._holder)

    def _connect(self, hang_up: Event) -> None:
        wait = 1
        while not hang_up.is_set():
            self._set("connecting")
            try:
                self._platform.run(self._bot, hang_up, self._set)
            except Exception as error:
                ours = isinstance(error, PlatformError)
                told = error if ours else f"The connection to {self._platform.name} broke down"
                log.error("%s", told, exc_info=None if ours else error)
                if isinstance(error, PlatformError) and error.permanent:
                    self._set("failed")
                    self._stop.set()
                    self._on_failure()
                    return
            hang_up.wait(wait)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)

    def _set(self, state: str) -> None:
        if self._states[self._platform.name] != state:
            self._states[self._platform.name] = state
            fields = {"platform": self._platform.name, "state": state}
            log.info("%s: %s", self._platform.name.capitalize(), state, extra={"fields": fields})
