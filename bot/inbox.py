"""Writes events down many to a commit, so that a burst is acknowledged in time."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from bot.events import Event
from memory_core.priority import Rush
from memory_core.store.database import OutageError

_MOST = 500

_Entry = tuple[Event, Future[None]]


class Inbox:
    """No event waits for company: those that arrive during one commit make up the next."""

    def __init__(self, write_down: Callable[[Sequence[Event]], None], rush: Rush) -> None:
        self._write_down, self._rush, self._called = write_down, rush, False
        self._waiting: deque[_Entry] = deque()
        self._writer = ThreadPoolExecutor(1, "inbox")

    def put(self, event: Event) -> Future[None]:
        done: Future[None] = Future()
        # A future that is running can't be cancelled, so whoever gives up waiting loses no event.
        done.set_running_or_notify_cancel()
        self._waiting.append((event, done))
        if not self._called:
            self._called = True
            self._writer.submit(self._flush)
        return done

    def _flush(self) -> None:
        self._called = False
        with self._rush.on():
            while count := min(len(self._waiting), _MOST):
                self._settle([self._waiting.popleft() for _ in range(count)])

    def _settle(self, batch: list[_Entry]) -> None:
        try:
            self._write_down([event for event, _ in batch])
        except Exception as error:
            if len(batch) == 1 or isinstance(error, OutageError):
                for _, done in batch:
                    done.set_exception(error)
            else:
                # One event that can't be stored must not take the others with it.
                self._settle(batch[: len(batch) // 2])
                self._settle(batch[len(batch) // 2 :])
        else:
            for _, done in batch:
                done.set_result(None)
