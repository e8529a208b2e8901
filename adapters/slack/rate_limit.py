"""Keeps the questions about who may read what within the tier of each of Slack's methods."""

import time
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from threading import Lock
from typing import Any

from adapters.slack.api import Api, Json, SlackError, next_cursor
from adapters.slack.event_cache import Clock

# Calls a minute, for the whole app, by java-slack-sdk's rate_limit_tiers.json.
_TIERS = {
    "users.conversations": 20,
    "users.list": 20,
    "conversations.info": 50,
    "conversations.members": 100,
    "users.info": 100,
}
# A little over a minute, since Slack counts a call when it arrives.
_WINDOW_SECONDS = 61
# Someone may be waiting, and had better be told than kept waiting for longer.
_LONGEST_WAIT_SECONDS = 2
_TRIES = 3
_PAGE = 500


class LimitedApi:
    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock, self._lock = api, clock, Lock()
        self._made = {method: deque[float](maxlen=most) for method, most in _TIERS.items()}
        self._paused_until = dict.fromkeys(_TIERS, 0.0)

    def has_room(self, method: str, share: float) -> bool:
        """Whether less than that share of its tier is spent."""
        with self._lock:
            return self._wait(method, round(share * _TIERS[method])) <= 0

    def call(self, method: str, *, hasty: bool = False, **arguments: object) -> Json:
        for _ in range(_TRIES):
            with self._lock:
                if (wait := self._wait(method, _TIERS[method])) <= 0:
                    self._made[method].append(self._clock())
            if wait <= 0:
                try:
                    return self._api.call(method, hasty=hasty, once=True, **arguments)
                except SlackError as error:
                    if error.retry_after is None:
                        raise
                    wait = error.retry_after.total_seconds()
                    self._paused_until[method] = self._clock() + wait
            if hasty or wait > _LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
        later = timedelta(seconds=wait)
        raise SlackError(method, "ratelimited", permanent=False, retry_after=later)

    def page(self, method: str, field: str, **arguments: Any) -> tuple[list[Any], str | None]:
        page = self.call(method, limit=_PAGE, **arguments)
        return page.get(field) or [], next_cursor(page)

    def pages(self, method: str, field: str, **arguments: Any) -> Iterator[Any]:
        cursor = None
        while True:
            found, cursor = self.page(method, field, cursor=cursor, **arguments)
            yield from found
            if not cursor:
                return

    def _wait(self, method: str, most: int) -> float:
        made, free = self._made[method], self._paused_until[method]
        if len(made) >= most:
            free = max(free, made[-most] + _WINDOW_SECONDS)
        return free - self._clock()
