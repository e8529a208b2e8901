"""Each session's latest searches, held in this process alone: a search commits nothing."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from threading import Lock

_SESSIONS = 5000
_SEARCHES = 5
_SECONDS = 3600


@dataclass(slots=True)
class Search:
    question: str
    channel_id: int
    shown: Sequence[int]
    opened: list[int] = field(default_factory=list)
    at: float = field(default_factory=time.monotonic)


class Trail:
    def __init__(self) -> None:
        self._lock = Lock()
        self._sessions: OrderedDict[Hashable, list[Search]] = OrderedDict()

    def add(self, session: Hashable, search: Search) -> None:
        with self._lock:
            self._sessions[session] = [search, *self._sessions.pop(session, ())][:_SEARCHES]
            if len(self._sessions) > _SESSIONS:
                self._sessions.popitem(last=False)

    def leading_to(self, session: Hashable, memory_id: int) -> Search | None:
        """The latest search that showed a memory, unless it has been opened from there before."""
        with self._lock:
            for search in self._sessions.get(session, ()):
                if memory_id in search.shown and time.monotonic() - search.at < _SECONDS:
                    return None if memory_id in search.opened else search
        return None
