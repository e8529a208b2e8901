"""Timed maintenance: missing vectors, expiry, pruning, alerts, recaps, backups and catching up."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from threading import Event, Thread

from bot import errors
from bot.bot import Bot
from bot.worker import alerts, digests
from memory_core.config import DEFAULT_WORKSPACE
from memory_core.context import Context
from memory_core.embeddings.registry import readers
from memory_core.errors import DatabaseError, EmbeddingError, RelembraError
from memory_core.hebbian import decay
from memory_core.hebbian.graph import file_vectors, rebuild
from memory_core.memories import forget, vectors
from memory_core.runtime import Runtime
from memory_core.store.memory import index
from memory_core.store.queue import jobs
from memory_core.transfer import backup

log = logging.getLogger(__name__)

_TICK_SECONDS = 3
# With more, rounds come less often, so that they take the same share of the time.
_WORKSPACES_A_TICK = 50
_HOUR = 3600


class _StoppedError(Exception):
    pass


class Upkeep:
    def __init__(
        self,
        runtime: Runtime,
        bots: Sequence[Bot],
        states: Mapping[str, str] | None = None,
        *,
        backs_up: bool = False,
        rescue: Callable[[], None] = lambda: None,
    ) -> None:
        """`states` is a live view of each platform's connection.

        `rescue` finds the jobs that a dead process left where no worker looks.
        """
        self._rescue = rescue
        self._runtime, self._bots = runtime, bots
        self._states = {} if states is None else states
        self._stop, self._workspaces = Event(), 0
        self._embedded: dict[int, tuple[int, tuple[str, ...]]] = {}
        self._done_at: dict[str, float] = {"catching up": time.monotonic()}
        # The chores whose last round failed.
        self.failing: set[str] = set()
        chores = {
            "vectors": partial(self._in_each, self._embed),
            "graphs": self._tend_graphs,
            "tidying": self._tidy,
            "recaps": partial(self._in_each, self._queue_recaps),
            "jobs": self._look_at_jobs,
            "alerts": partial(self._in_each, lambda ctx: alerts.watch(ctx, dict(self._states))),
            **({"backup": self._back_up} if backs_up else {}),
        }
        # Apart, since re-embedding a large workspace takes hours.
        self._threads = [
            Thread(target=self._repeat, args=chore, name="upkeep", daemon=True)
            for chore in chores.items()
        ]

    def start(self) -> None:
        rebuild.in_background.add(self._runtime.db)
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        rebuild.in_background.discard(self._runtime.db)
        deadline = time.monotonic() + 1
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _repeat(self, name: str, chore: Callable[[], None]) -> None:
        """No error ends a chore. One that comes back each round is logged once."""
        while not self._stop.is_set():
            try:
                chore()
            except Exception as error:
                if name not in self.failing:
                    errors.log_failure(log, f"Upkeep ({name})", error, logging.WARNING)
                self.failing.add(name)
            else:
                self.failing.discard(name)
            self._stop.wait(_TICK_SECONDS * max(self._workspaces / _WORKSPACES_A_TICK, 1))

    def _in_each(self, step: Callable[[Context], object]) -> None:
        """One workspace's fault keeps nothing from the others."""
        fault, workspaces = None, self._runtime.workspaces()
        self._workspaces = len(workspaces)
        for ctx in workspaces.values():
            try:
                step(ctx)
            except DatabaseError:
                raise
            except Exception as error:
                fault = error
        if fault:
            raise fault

    @contextmanager
    def _hourly(self, name: str) -> Iterator[bool]:
        """Whether it is due. It counts as done once the block ends without an error."""
        now = time.monotonic()
        due = now - self._done_at.get(name, -float("inf")) >= _HOUR
        yield due
        if due:
            self._done_at[name] = now

    def _embed(self, ctx: Context) -> None:
        with suppress(EmbeddingError, _StoppedError):
            self._embed_workspace(ctx)

    def _embed_workspace(self, ctx: Context) -> None:
        model = ctx.settings().embedding_model
        # One that becomes ready has every memory to read, not only the latest.
        ready = (model, *(one for one in readers(model)[1:] if ctx.engine.embedders[one].ready))
        with ctx.read() as connection:
            state = (index.revision(connection, ctx.workspace_id), ready)
        if (before := self._embedded.get(ctx.workspace_id)) == state:
            return
        # If this model fails and the last is chosen again, that one must be seen to work.
        if before and before[1] != ready:
            del self._embedded[ctx.workspace_id]
        # A purge on another machine can't reach this one's files.
        ctx.engine.sweep(ctx.workspace_id)
        if vectors.is_under_way(ctx):
            # Or both would embed the same texts.
            return

        def check(_done: int, _total: int) -> None:
            if self._stop.is_set() or ctx.settings().embedding_model != model:
                raise _StoppedError

        for one in readers(model) if model == "local" else ():
            if not ctx.engine.embedders[one].ready:
                # Loaded now, so that the first search does not wait for it.
                with suppress(EmbeddingError):
                    ctx.engine.embedders.embed(one, ["relembra"])
        # Going through every memory takes long, and a busy workspace changes in every round.
        since = before[0] if before and before[1] == ready and before[0] < state[0] else 0
        with ctx.engine.priority.behind(alone=False):
            vectors.catch_up(ctx, since=since, progress=check)
        if model != "local" or ctx.engine.embedders[model].ready:
            self._embedded[ctx.workspace_id] = state

    def _tend_graphs(self) -> None:
        """While this runs, no request waits for a long rebuild."""

        def prune(ctx: Context) -> None:
            decay.decay(ctx, datetime.now(UTC))
            with suppress(EmbeddingError):
                file_vectors.embed(ctx)

        self._in_each(lambda ctx: rebuild.settle(ctx, self._stop.is_set))
        with self._hourly("pruning") as due:
            if due:
                self._in_each(prune)

    def _tidy(self) -> None:
        self._runtime.engine.drop_idle()
        if self._runtime.db.owes_scrub:
            self._runtime.db.scrub()
        with self._hourly("catching up") as due:
            for bot in self._bots:
                bot.catch_up(only_missed=not due)
                if due:
                    with self._runtime.db.write(None) as connection:
                        jobs.revive(connection, [bot.routes.slow])
        with self._hourly("expiring") as due:
            if due:
                self._embedded.clear()
                self._in_each(lambda ctx: forget.expire(ctx, datetime.now(UTC)))

    def _queue_recaps(self, ctx: Context) -> None:
        for bot in self._bots:
            digests.queue_due(bot, ctx)

    def _look_at_jobs(self) -> None:
        self._rescue()
        with self._runtime.db.read() as connection:
            if jobs.any_stuck(connection, datetime.now(UTC) - alerts.GIVEN_UP):
                raise RelembraError("A job keeps failing, or has been given up.")

    def _back_up(self) -> None:
        """After a failure, the rounds until the next try fail too, so that it stays in sight."""
        operators = self._runtime.context(DEFAULT_WORKSPACE).health
        try:
            made = backup.daily(self._runtime)
        except RelembraError:
            operators.failed(alerts.BACKUP, "no_backup")
            raise
        if made:
            operators.worked(alerts.BACKUP)
        elif operators.is_failing(alerts.BACKUP) and backup.is_due(self._runtime):
            raise DatabaseError("The day's backup failed, and will be tried again.")
