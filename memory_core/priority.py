"""Cooperative priority between requests and background jobs, which wait while someone asks.

A process runs one Python thread at a time, so whatever runs beside a search slows it down.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition, Lock

# However long requests keep coming, background work takes a step this often.
_ASIDE_SECONDS = 0.5
# Work that takes longer is waiting on the network, and holds up no other.
_ALONE_SECONDS = 1
# This soon after one request, another is likely.
_LATELY_SECONDS = 1

_in_background = ContextVar("in_background", default=False)


class Priority:
    def __init__(self) -> None:
        self._waiting, self._calm, self._alone = 0, Condition(), Lock()
        self._ended_at = self._turn_began = -float("inf")

    @contextmanager
    def on(self) -> Iterator[None]:
        """Somebody waits for the block, unless it is part of background work."""
        if self.is_behind:
            yield
            return
        with self._calm:
            self._waiting += 1
        try:
            yield
        finally:
            with self._calm:
                self._waiting, self._ended_at = self._waiting - 1, time.monotonic()
                if not self._waiting:
                    self._calm.notify_all()

    @contextmanager
    def behind(self, *, alone: bool) -> Iterator[None]:
        """The block is background work.

        Those that are `alone` run one at a time, and rest as long as they worked while people ask.
        """
        locked = alone and self._take_turn()
        token, began = _in_background.set(True), time.thread_time()
        try:
            self.stand_aside()
            yield
            if alone and time.monotonic() - self._ended_at < _LATELY_SECONDS:
                time.sleep(min(time.thread_time() - began, _ASIDE_SECONDS))
        finally:
            _in_background.reset(token)
            if locked:
                self._alone.release()

    @property
    def is_behind(self) -> bool:
        return _in_background.get()

    def stand_aside(self) -> None:
        """In background work, wait for a calm moment. Hold no lock that others need."""
        if self.is_behind:
            with self._calm:
                self._calm.wait_for(lambda: not self._waiting, _ASIDE_SECONDS)

    def _take_turn(self) -> bool:
        left = self._turn_began + _ALONE_SECONDS - time.monotonic()
        if taken := self._alone.acquire(timeout=max(left, 0)):
            self._turn_began = time.monotonic()
        return taken
