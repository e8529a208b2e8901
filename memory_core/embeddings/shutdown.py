"""Safe shutdown: the interpreter waits while a background thread is in a native library.

Python ends a daemon thread as it returns from such a call, and in C++ that aborts the process.
"""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, current_thread

# Longer than a model takes to be built and loaded.
_PATIENCE_SECONDS = 60


class _Calls:
    def __init__(self) -> None:
        self._changed, self._running, self._exiting = Condition(), 0, False

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """An exit waits for the block. Once one has begun, a daemon thread never enters it."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._exiting and current_thread().daemon))
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def drain(self) -> None:
        with self._changed:
            self._exiting = True
            self._changed.wait_for(lambda: not self._running, _PATIENCE_SECONDS)


_calls = _Calls()
atexit.register(_calls.drain)
awaited = _calls.awaited
