"""What is done by the clock: missing vectors, expiry, pruning, alerts, and the hourly catch-up."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event, Thread

from bot import alerts
from bot.bot import Bot
from memory_core import forgetting, vectors
from memory_core.context import Context
from memory_core.errors import DatabaseError, EmbeddingError
from memory_core.hebbian import rebuilding, semantics, upkeep
from memory_core.runtime import Runtime
from memory_core.store import index, jobs

log = logging.getLogger(__name__)

_TICK_SECONDS = 3
_HOUR = 3600


class _StoppedError(Exception):
    pass


class Upkeep:
    def __init__(
        self, runtime: Runtime, bots: Sequence[Bot], states: Mapping[str, str] | None = None
    ) -> None:
        """`states` is a live view of each platform's connection."""
        self._runtime, self._bots, self._states = runtime, bots, states or {}
        self._stop = Event()
        self._embedded: dict[int, tuple[int, str]] = {}
        # Apart, since re-embedding a large workspace takes hours.
        self._threads = [
            Thread(target=loop, name="upkeep", daemon=True)
            for loop in (self._embed, self._tidy, self._tend_graphs, self._alert)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(2)

    def _embed(self) -> None:
        while True:
            with suppress(DatabaseError, _StoppedError):
                for ctx in self._runtime.workspaces().values():
                    with suppress(EmbeddingError):
                        self._embed_workspace(ctx)
            if self._stop.wait(_TICK_SECONDS):
                return

    def _embed_workspace(self, ctx: Context) -> None:
        model = ctx.settings().embedding_model
        with ctx.read() as connection:
            state = (index.revision(connection, ctx.workspace_id), model)
        if self._embedded.get(ctx.workspace_id) == state:
            return
        # A purge on another machine can't reach this one's files.
        ctx.engine.sweep(ctx.workspace_id)

        def check(_done: int, _total: int) -> None:
            if self._stop.is_set() or ctx.settings().embedding_model != model:
                raise _StoppedError

        if model == "local" and not ctx.engine.roster[model].ready:
            # Loaded now, so that the first search does not wait for it.
            with suppress(EmbeddingError):
                ctx.engine.roster.embed(model, ["relembra"])
        vectors.catch_up(ctx, progress=check)
        if model != "local" or ctx.engine.roster[model].ready:
            self._embedded[ctx.workspace_id] = state

    def _tend_graphs(self) -> None:
        """A read rebuilds a stale graph itself; doing it here spares that reader the wait."""
        pruned_at = -float("inf")
        while True:
            hourly = time.monotonic() - pruned_at >= _HOUR
            with suppress(DatabaseError):
                for ctx in self._runtime.workspaces().values():
                    rebuilding.settle(ctx)
                    if hourly:
                        upkeep.decay(ctx, datetime.now(UTC))
                        with suppress(EmbeddingError):
                            semantics.embed(ctx)
                pruned_at = time.monotonic() if hourly else pruned_at
            if self._stop.wait(_TICK_SECONDS):
                return

    def _alert(self) -> None:
        while not self._stop.wait(_TICK_SECONDS):
            with suppress(DatabaseError):
                for ctx in self._runtime.workspaces().values():
                    alerts.watch(ctx, dict(self._states))

    def _tidy(self) -> None:
        expired_at, caught_up_at = -float("inf"), time.monotonic()
        while True:
            now = time.monotonic()
            try:
                hourly = now - caught_up_at >= _HOUR
                for bot in self._bots:
                    bot.catch_up(only_missed=not hourly)
                    if hourly:
                        with self._runtime.db.write(None) as connection:
                            jobs.revive(connection, [bot.routes.slow])
                caught_up_at = now if hourly else caught_up_at
                if now - expired_at >= _HOUR:
                    for ctx in self._runtime.workspaces().values():
                        forgetting.expire(ctx, datetime.now(UTC))
                    expired_at = now
            except DatabaseError as error:
                log.warning("Upkeep is waiting for the database: %s", error)
            if self._stop.wait(_TICK_SECONDS):
                return
