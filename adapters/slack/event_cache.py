"""A cache of Slack's answers that its events correct, and that is renewed before it expires."""

import math
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

from bot.platform import PlatformError

T = TypeVar("T")
Clock = Callable[[], float]

RENEW_SECONDS = 60
# No answer counts for longer, so neither does anything that a missed event took away.
TRUST_SECONDS = 300
# Slack's API may lag behind its events, so an event outranks what is asked this soon after it.
_LAG_SECONDS = 10
# What nobody has read for this long is no longer renewed.
_IDLE_SECONDS = 24 * 3600
_TRIES = 3
_NEVER = -math.inf


@dataclass(slots=True)
class _Entry(Generic[T]):
    touched: float
    value: T | None = None
    # An answer is as old as its question, however long it took to come.
    asked: float = _NEVER
    tried: float = _NEVER
    read: float = _NEVER
    expired: float = _NEVER
    # By what each is about: when it was heard of, and the change.
    edits: dict[str, tuple[float, Callable[[T], T]]] = field(default_factory=dict)
    pending: Future[None] | None = None


class Mirror(Generic[T]):
    def __init__(
        self,
        ask: Callable[[str], T],
        clock: Clock,
        on_change: Callable[[T, T], None] = lambda _old, _new: None,
    ) -> None:
        """`on_change` hears of each answer that differs from what was held."""
        self._ask, self._clock, self._on_change = ask, clock, on_change
        self._entries: dict[str, _Entry[T]] = {}
        self._lock = Lock()

    def get(self, key: str, *, within: float = TRUST_SECONDS) -> T:
        """Ask only if what is held is too old. That first reading is no reason to renew it."""
        if (value := self._current(key, within)) is not None:
            self.peek(key)
            return value
        # An event may expire an answer while it is on its way.
        for _ in range(_TRIES):
            self.fetch(key)
            if (value := self._current(key, TRUST_SECONDS)) is not None:
                return value
        raise PlatformError("Slack's channels and people change faster than it tells of them.")

    def peek(self, key: str) -> T | None:
        """Never asks, but has it renewed from now on."""
        with self._lock:
            self._entry(key).read = self._clock()
        return self._current(key, TRUST_SECONDS)

    def last(self, key: str) -> T | None:
        """However old it is."""
        entry = self._entries.get(key)
        return entry.value if entry else None

    def items(self) -> list[tuple[str, T | None]]:
        """Each key with its `last` value."""
        with self._lock:
            return [(key, entry.value) for key, entry in self._entries.items()]

    def fetch(self, key: str) -> None:
        """Those who come while it is being asked share that answer, or that failure."""
        mine, asked = Future[None](), self._clock()
        with self._lock:
            entry = self._entry(key)
            pending = entry.pending = entry.pending or mine
            entry.tried = asked if pending is mine else entry.tried
        if pending is mine:
            try:
                self.put(key, self._ask(key), asked)
            except BaseException as error:
                entry.pending = None
                mine.set_exception(error)
            else:
                entry.pending = None
                mine.set_result(None)
        pending.result()

    def put(self, key: str, value: T, asked: float) -> None:
        with self._lock:
            entry = self._entry(key)
            if asked < max(entry.asked, entry.expired):
                return
            for at, change in entry.edits.values():
                value = change(value) if asked < at + _LAG_SECONDS else value
            old, entry.value, entry.asked = entry.value, value, asked
        if old is not None and old != value:
            self._on_change(old, value)

    def edit(self, key: str, about: str, change: Callable[[T], T]) -> None:
        """Apply an event to what is held, and to any answer that is on its way."""
        with self._lock:
            entry, now = self._entry(key), self._clock()
            recent = {n: edit for n, edit in entry.edits.items() if now - edit[0] < TRUST_SECONDS}
            entry.edits = recent | {about: (now, change)}
            entry.value = None if entry.value is None else change(entry.value)

    def expire(self, key: str, *, undo: Collection[str] = ()) -> None:
        """Trust only an answer that is asked for from now on, and take back the edits in `undo`."""
        with self._lock:
            entry = self._entry(key)
            entry.asked, entry.tried, entry.expired = _NEVER, _NEVER, self._clock()
            entry.edits = {about: edit for about, edit in entry.edits.items() if about not in undo}

    def due(self, before: float) -> list[str]:
        """What is in use and was last asked about before then, oldest first."""
        with self._lock:
            idle = self._clock() - _IDLE_SECONDS
            self._entries = {key: one for key, one in self._entries.items() if one.touched > idle}
            used = {k: max(e.asked, e.tried) for k, e in self._entries.items() if e.read > idle}
        return sorted((key for key in used if used[key] < before), key=used.__getitem__)

    def _current(self, key: str, within: float) -> T | None:
        with self._lock:
            entry = self._entries.get(key)
            return entry.value if entry and self._clock() - entry.asked < within else None

    def _entry(self, key: str) -> _Entry[T]:
        now = self._clock()
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry(now))
        entry.touched = now
        return entry
