"""Remembers a platform's answers for a short while."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_MAX_ENTRIES = 20_000


class Cache(Generic[T]):
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: dict[Hashable, tuple[float, T]] = {}

    def get(self, key: Hashable, ask: Callable[[], T]) -> T:
        entries = self._entries
        expires, value = entries.get(key, (0, None))
        if time.monotonic() < expires:
            return value  # type: ignore[return-value]
        # Kept where it was asked from: an answer from before `clear` must not outlive it.
        entries[key] = entry = (time.monotonic() + self._seconds, ask())
        if len(entries) > _MAX_ENTRIES:
            self.clear()
        return entry[1]

    def peek(self, key: Hashable) -> T | None:
        expires, value = self._entries.get(key, (0, None))
        return value if time.monotonic() < expires else None

    def put(self, key: Hashable, value: T) -> None:
        if len(self._entries) > _MAX_ENTRIES:
            self.clear()
        self._entries[key] = (time.monotonic() + self._seconds, value)

    def clear(self) -> None:
        self._entries = {}
