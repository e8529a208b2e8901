"""Cooperative priority between requests and background jobs, which wait while someone asks.

A process runs one Python thread at a time, so whatever Python runs beside a search slows it down.
An embedding model runs on another core, so the next job begins beside it. It waits for a request
too, since that core may not be free.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition, Lock

# However long requests keep coming, background work takes a step this often.
_ASIDE_SECONDS = 0.5
# Work that takes longer is waiting on the network, and holds up no other.
_PYTHON_SECONDS, _MODEL_SECONDS = 1, 3


class _Turn:
    """A lock for which nobody waits once it has been held for so many seconds."""

    def __init__(self, seconds: float) -> None:
        self._lock, self._seconds, self._began = Lock(), seconds, -float("inf")

    def take(self) -> bool:
        left = self._began + self._seconds - time.monotonic()
        if taken := self._lock.acquire(timeout=max(left, 0)):
            self._began = time.monotonic()
        return taken

    def release(self) -> None:
        self._lock.release()


# In background work, the turn that it holds, if any.
_held: ContextVar[list[_Turn] | None] = ContextVar("held", default=None)


class Priority:
    def __init__(self) -> None:
        self._waiting, self._calm = 0, Condition()
        self._python, self._model = _Turn(_PYTHON_SECONDS), _Turn(_MODEL_SECONDS)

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
                self._waiting -= 1
                if not self._waiting:
                    self._calm.notify_all()

    @contextmanager
    def behind(self, *, alone: bool) -> Iterator[None]:
        """The block is background work. Those that are `alone` run one at a time."""
        held = [self._python] if alone and self._python.take() else []
        token = _held.set(held)
        try:
            self.stand_aside()
            yield
        finally:
            _held.reset(token)
            for turn in held:
                turn.release()

    def turn_to_model(self) -> None:
        """What is left of this background work is embedding, so the next may begin meanwhile."""
        if (held := _held.get()) is not None and self._python in held:
            held.pop().release()
            if self._model.take():
                held.append(self._model)

    @property
    def is_behind(self) -> bool:
        return _held.get() is not None

    @property
    def is_in_the_way(self) -> bool:
        """Whether this is background work, and somebody is waiting."""
        return self.is_behind and self._waiting > 0

    def stand_aside(self) -> None:
        """In background work, wait for a calm moment. Hold no lock that others need."""
        if self.is_in_the_way:
            with self._calm:
                self._calm.wait_for(lambda: not self._waiting, _ASIDE_SECONDS)
