"""Lets background work stand aside while somebody is waiting for an answer.

A process runs one Python thread at a time, so whatever runs beside a search slows it down.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition, Lock

# However long the rush lasts, background work takes a step this often.
_ASIDE_SECONDS = 0.25
# Work that takes longer is waiting on the network, and holds up no other.
_ALONE_SECONDS = 1

_in_background = ContextVar("in_background", default=False)


class Rush:
    def __init__(self) -> None:
        self._waiting, self._calm, self._alone = 0, Condition(), Lock()

    @contextmanager
    def on(self) -> Iterator[None]:
        """Somebody waits for the block, unless it is part of background work."""
        count = not _in_background.get()
        with self._calm:
            self._waiting += count
        try:
            yield
        finally:
            with self._calm:
                self._waiting -= count
                if not self._waiting:
                    self._calm.notify_all()

    @contextmanager
    def behind(self, *, alone: bool) -> Iterator[None]:
        """The block is background work. Those that are `alone` run one at a time."""
        locked = alone and self._alone.acquire(timeout=_ALONE_SECONDS)
        token = _in_background.set(True)
        try:
            self.stand_aside()
            yield
        finally:
            _in_background.reset(token)
            if locked:
                self._alone.release()

    def stand_aside(self) -> None:
        """In background work, wait for a calm moment. Hold no lock that others need."""
        if _in_background.get():
            with self._calm:
                self._calm.wait_for(lambda: not self._waiting, _ASIDE_SECONDS)
