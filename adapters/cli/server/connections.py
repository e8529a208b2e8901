"""Keeps each platform connected, from one process at a time."""

import logging
import time
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from threading import Event, Thread, Timer

from adapters.cli import platforms
from bot import errors
from bot.bot import Bot
from bot.platform import CLOSING_SECONDS, LivePlatform, PlatformError
from bot.worker.heartbeat import PlatformLease
from memory_core.config import Config, variable_for
from memory_core.errors import ConfigError, DatabaseError

log = logging.getLogger(__name__)

_RENEW_SECONDS = 2
# Discord resets a token that logs in 1,000 times a day.
_LONGEST_WAIT_SECONDS = 90
_STEADY_SECONDS = 60


def configured(config: Config) -> list[LivePlatform]:
    chosen = platforms.configured(config)
    for platform in chosen:
        if missing := [variable_for(key) for key in platform.tokens if not getattr(config, key)]:
            needs = f"{platform.title} also needs {' and '.join(missing)}"
            raise ConfigError(f"{needs}. `relembra init` asks for every token.")
    return [platform.connect(config) for platform in chosen]


class Connection:
    """Its state is one of standby, connecting, connected and failed."""

    def __init__(
        self,
        bot: Bot,
        platform: LivePlatform,
        states: MutableMapping[str, str],
        on_failure: Callable[[], None],
    ) -> None:
        self._bot, self._platform = bot, platform
        self._states, self._on_failure = states, on_failure
        self._lease, self._stop = PlatformLease(bot.runtime, platform.name), Event()
        self._thread = Thread(target=self._keep, name=platform.name, daemon=True)
        self._holds = False
        states[platform.name] = "connecting"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Begin to hang up; `join` waits for the end of it."""
        self._stop.set()

    def join(self) -> None:
        self._thread.join(CLOSING_SECONDS + 2)

    def on_duty(self) -> bool:
        """Only the process that hears of changes in who may read does the platform's jobs."""
        return self._holds

    def _keep(self) -> None:
        hang_up = Event()
        line: Thread | None = None
        lapse: Timer | None = None
        while not self._stop.is_set():
            with suppress(DatabaseError):
                holds, has_successor = self._lease.hold(), self._lease.has_successor()
                _call_off(lapse)
                if line is None or hang_up.is_set() or holds != self._holds:
                    self._holds = False
                    hang_up.set()
                    if line:
                        line.join(CLOSING_SECONDS + 1)
                    self._set("connecting" if holds else "standby")
                    hang_up, self._holds = Event(), holds
                    line = Thread(target=self._connect, args=(hang_up, holds), daemon=True)
                    line.start()
                # A lone server stays connected with no database, to tell users what is wrong.
                if holds and has_successor:
                    lapse = Timer(PlatformLease.TERM.total_seconds(), self._give_way, [hang_up])
                    lapse.daemon = True
                    lapse.start()
            self._stop.wait(_RENEW_SECONDS)
        _call_off(lapse)
        hang_up.set()
        if line:
            line.join(CLOSING_SECONDS + 1)
        with suppress(DatabaseError):
            self._lease.release()

    def _give_way(self, hang_up: Event) -> None:
        """Another server may have the lease by now, and our refusals would contradict it."""
        self._holds = False
        hang_up.set()
        self._set("standby")

    def _connect(self, hang_up: Event, holds: bool) -> None:
        def note(state: str) -> None:
            if holds and not hang_up.is_set():
                self._set(state)

        wait = 1
        while not hang_up.is_set():
            note("connecting")
            started = time.monotonic()
            try:
                if holds:
                    self._platform.run(self._bot, hang_up, note)
                else:
                    self._platform.stand_by(hang_up)
            except Exception as error:
                errors.log_failure(log, f"The connection to {self._platform.name.title()}", error)
                if isinstance(error, PlatformError) and error.permanent:
                    self._holds = False
                    self._set("failed")
                    self._stop.set()
                    self._on_failure()
                    return
            note("connecting")
            wait = 1 if time.monotonic() - started > _STEADY_SECONDS else wait
            hang_up.wait(wait)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)

    def _set(self, state: str) -> None:
        if self._states[self._platform.name] != state:
            self._states[self._platform.name] = state
            fields = {"platform": self._platform.name, "state": state}
            log.info("%s: %s", self._platform.name.capitalize(), state, extra={"fields": fields})


def _call_off(timer: Timer | None) -> None:
    if timer:
        timer.cancel()
        timer.join()
