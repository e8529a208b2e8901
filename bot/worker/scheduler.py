"""Fair scheduler: each channel and each kind of job takes its turn."""

import time
from collections import deque
from collections.abc import Collection
from itertools import count
from threading import Condition

from memory_core.store.database import Database
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Due

# Jobs also come due by the clock, and from other processes.
_POLL_SECONDS = 0.5
# Reading a long backlog takes at most one part in this many of the time.
_SHARE = 40
_SHORT_SECONDS = 0.002
_REMEMBERED = 1000

_Queue = tuple[int, int, str]


class Scheduler:
    """A copy of the jobs that are due, so that taking one costs the same whatever the backlog.

    It may be out of date: only `jobs.take` decides who gets a job.
    """

    def __init__(self, db: Database, route: str, kinds: Collection[str], *, but: bool) -> None:
        """It lists the jobs of these `kinds`; with `but`, those of every other."""
        self._db, self.route, self._kinds, self._but = db, route, kinds, but
        self._changed, self._turns = Condition(), count()
        self._queues: dict[_Queue, deque[Due]] = {}
        self._served: dict[_Queue, int] = {}
        self._reading, self._stale, self._read_at, self._rest = False, True, 0.0, 0.0

    def wake(self) -> None:
        with self._changed:
            self._stale = True
            self._changed.notify()

    def lists(self, kind: str) -> bool:
        return (kind in self._kinds) != self._but

    def add(self, due: Due) -> None:
        if self.lists(due.kind):
            with self._changed:
                self._queues.setdefault(_queue_of(due), deque()).append(due)
                self._changed.notify()

    def discard(self, like: Due, ids: Collection[int]) -> None:
        """Those jobs, of the same channel and kind, have been done out of turn."""
        queue = _queue_of(like)
        with self._changed:
            if left := deque(due for due in self._queues.pop(queue, ()) if due.id not in ids):
                self._queues[queue] = left

    @property
    def is_clear(self) -> bool:
        with self._changed:
            return not (self._queues or self._stale or self._reading)

    def next(self) -> Due | None:
        """Return a job, or else wait a little for news and return None."""
        self._refresh()
        with self._changed:
            if not self._queues:
                self._changed.wait(_POLL_SECONDS if self._reading else self._until_refresh())
                return None
            queue = min(self._queues, key=lambda one: self._served.get(one, -1))
            self._served[queue] = next(self._turns)
            due = self._queues[queue].popleft()
            if not self._queues[queue]:
                del self._queues[queue]
            return due

    def _until_refresh(self) -> float:
        pause = self._rest if self._stale else max(self._rest, _POLL_SECONDS)
        return self._read_at + pause - time.monotonic()

    def _refresh(self) -> None:
        with self._changed:
            if self._reading or self._until_refresh() > 0:
                return
            self._reading, self._stale = True, False
        queues: dict[_Queue, deque[Due]] = {}
        started = time.thread_time()
        try:
            with self._db.read() as connection:
                for due in jobs.due(connection, [self.route], self._kinds, but=self._but):
                    queues.setdefault(_queue_of(due), deque()).append(due)
        finally:
            with self._changed:
                self._queues, self._reading = queues, False
                if len(self._served) > len(queues) + _REMEMBERED:
                    self._served.clear()
                # A short list is read again at once.
                self._rest = max((time.thread_time() - started - _SHORT_SECONDS) * _SHARE, 0)
                self._read_at = time.monotonic()
                self._changed.notify(len(queues))


def _queue_of(due: Due) -> _Queue:
    return due.workspace_id, due.channel_id, due.kind
