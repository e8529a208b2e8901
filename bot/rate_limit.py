"""Token-bucket rate limiter, for tokens and people alike. Each process counts by itself."""

import math
import time
from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Self


class RateLimiter:
    """Each holder may spend a burst at once, and an empty allowance fills up in `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, Lock()
        # How much each holder has spent, and when; the longest idle first.
        self._spent: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    @classmethod
    def for_people(cls) -> Self:
        return cls(5 * 60)

    def spend(self, holder: Hashable, burst: int) -> int:
        """Take one and return 0; or, if none is left, the seconds until there is one."""
        rate = burst / self._seconds
        with self._lock:
            now = time.monotonic()
            while self._spent and now - next(iter(self._spent.values()))[1] > self._seconds:
                self._spent.popitem(last=False)
            spent, at = self._spent.pop(holder, (0, now))
            spent = max(min(spent, burst) - (now - at) * rate, 0)
            lacking = spent + 1 - burst
            self._spent[holder] = (spent if lacking > 0 else spent + 1, now)
        return max(math.ceil(lacking / rate), 0)
