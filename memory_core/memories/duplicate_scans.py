"""Looks for duplicates in the background where that takes seconds, and keeps what it found."""

from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Lock, Thread
from typing import NamedTuple

from memory_core.context import Context
from memory_core.memories import duplicates, read
from memory_core.model import Duplicate
from memory_core.store.admin import audit
from memory_core.store.memory import browse

MOST = 100
# So many memories are looked through while their reader waits.
AT_ONCE = 2000
# A busy workspace changes all the time, and would never be done with.
_FRESH = timedelta(minutes=5)
_KEPT = 50


class _Pair(NamedTuple):
    """Ids and versions. It holds no words, so an erasure has nothing to look for here."""

    keep: tuple[int, int]
    drop: tuple[int, int]
    similarity: float


class _Scan(NamedTuple):
    pairs: list[_Pair]
    state: tuple[int, int]
    began: datetime


@dataclass(frozen=True, slots=True)
class Found:
    duplicates: list[Duplicate]
    # Set if memories have changed since, so that newer duplicates may be missing.
    as_of: datetime | None = None
    is_looking: bool = False


class Scans:
    """One for a process. Those who see the same channels share a scan."""

    def __init__(self) -> None:
        self._done: OrderedDict[object, _Scan] = OrderedDict()
        self._running: dict[object, Future[_Scan]] = {}
        self._lock, self._turn = Lock(), Lock()

    def look(self, ctx: Context) -> Found:
        with ctx.read() as connection:
            scope = ctx.scope(connection)
            state = browse.state(connection, ctx.workspace_id, scope)
        if state[0] <= AT_ONCE:
            return Found(duplicates.propose(ctx, None, limit=MOST))
        key = (ctx.workspace_id, scope.everything, *scope.places)
        last = self._last(key)
        found = _standing(ctx, last.pairs) if last else []
        if last and last.state == state:
            return Found(found)
        is_used_up = last and last.pairs and not found
        is_due = not last or is_used_up or datetime.now(UTC) - last.began > _FRESH
        if is_due:
            self._start(ctx, key, state)
        return Found(found, last.began if last else None, is_looking=bool(is_due))

    def _last(self, key: object) -> _Scan | None:
        """A scan that failed raises its error here, once."""
        with self._lock:
            if key in self._running and self._running[key].done():
                self._done[key] = self._running.pop(key).result()
                self._done.move_to_end(key)
                if len(self._done) > _KEPT:
                    self._done.popitem(last=False)
            return self._done.get(key)

    def _start(self, ctx: Context, key: object, state: tuple[int, int]) -> None:
        def scan() -> None:
            try:
                with self._turn, ctx.engine.priority.behind(alone=False):
                    began, found = datetime.now(UTC), duplicates.propose(ctx, None, limit=MOST)
                future.set_result(_Scan([*map(_pair, found)], state, began))
            except Exception as error:
                future.set_exception(error)

        future = Future[_Scan]()
        with self._lock:
            if self._running.setdefault(key, future) is future:
                # A pool's thread would keep the server from stopping.
                Thread(target=scan, name="duplicates", daemon=True).start()


def _pair(one: Duplicate) -> _Pair:
    return _Pair((one.keep.id, one.keep.version), (one.drop.id, one.drop.version), one.similarity)


def _standing(ctx: Context, pairs: Sequence[_Pair]) -> list[Duplicate]:
    """Those whose memories are in force, in sight and unchanged, and were not told apart since."""
    ids = [side[0] for pair in pairs for side in (pair.keep, pair.drop)]
    now = {(one.memory.id, one.memory.version): one.memory for one in read.load(ctx, ids)}
    with ctx.read() as connection:
        apart = audit.told_apart(connection, ctx.workspace_id)
    return [
        Duplicate(keep=now[keep], drop=now[drop], similarity=similarity)
        for keep, drop, similarity in pairs
        if keep in now and drop in now and {keep[0], drop[0]} not in apart
    ]
