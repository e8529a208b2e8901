"""The pool of threads that do a bot's queued jobs, and keep their leases."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from threading import Event, Thread, get_ident

from bot import errors
from bot.bot import Bot
from bot.worker import batches, handlers
from bot.worker.scheduler import Scheduler
from memory_core.errors import DatabaseError
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Due, Job, NewJob

log = logging.getLogger(__name__)

# Each has threads of its own, so that no backlog holds up a reply.
_URGENT_THREADS, _BULK_THREADS, _SLOW_THREADS = 4, 2, 2
_IDLE_SECONDS = 0.2
_DRAIN_SECONDS = 5


class Worker:
    def __init__(self, bot: Bot, on_duty: Callable[[], bool] = lambda: True) -> None:
        """While it is not `on_duty`, the jobs are left to another process."""
        self._bot, self._db, self._on_duty = bot, bot.runtime.db, on_duty
        self._urgent = Scheduler(self._db, bot.routes.main, handlers.URGENT, but=False)
        self._bulk = Scheduler(self._db, bot.routes.main, handlers.URGENT, but=True)
        self._slow = Scheduler(self._db, bot.routes.slow, (), but=True)
        self._schedulers = (self._urgent, self._bulk, self._slow)
        self._running: dict[int, Job] = {}
        self._in_hand: dict[Due, tuple[Scheduler, int]] = {}
        self._stop = Event()
        self._started, self._started_at = False, datetime.now(UTC)

    def drain(
        self,
        *,
        skip_pauses: bool = False,
        slow: bool = True,
        also: Collection[str] = (),
        after_each: Callable[[], None] = lambda: None,
    ) -> None:
        """Do in this thread every job that is due; with `skip_pauses`, wait for no quiet either.

        `also` names routes besides the bot's own.
        """
        quick = [self._bot.routes.main, *also]
        routes = [*quick, *([self._bot.routes.slow] if slow else [])]
        while self._step(quick) or self._step(routes, skip_pauses=skip_pauses):
            after_each()

    def start(self, *, only_slow: bool = False) -> None:
        """With `only_slow`, the other jobs are for the caller to `drain`."""
        with self._db.write(None) as connection:
            jobs.revive(connection, [self._bulk.route, self._slow.route])
        self._bot.on_new_work, self._started = self._wake, not only_slow
        quick = [self._urgent] * _URGENT_THREADS + [self._bulk] * _BULK_THREADS
        for scheduler in ([] if only_slow else quick) + [self._slow] * _SLOW_THREADS:
            Thread(target=self._loop, args=(scheduler,), name=scheduler.route, daemon=True).start()
        Thread(target=self._renew, name="leases", daemon=True).start()

    def stop(self) -> None:
        """Hand back the jobs that are still running, for the next process to take at once."""
        self._stop.set()
        for scheduler in self._schedulers:
            scheduler.wake()
        with suppress(DatabaseError):
            for job in list(self._running.values()):
                with self._db.write(None) as connection:
                    jobs.postpone(connection, job, "interrupted by a shutdown", timedelta())

    @property
    def is_busy(self) -> bool:
        """Whether it has work in hand or due, bar what waits on a language model."""
        clear = self._urgent.is_clear and self._bulk.is_clear
        clear = clear and all(one is self._slow for one, _ in [*self._in_hand.values()])
        return self._started and self._can_work() and not clear

    def _can_work(self) -> bool:
        return self._bot.platform.ready and self._on_duty()

    def _wake(self, new: Sequence[NewJob]) -> None:
        for scheduler in self._schedulers:
            if any(job.route == scheduler.route and scheduler.lists(job.kind) for job in new):
                scheduler.wake()

    def _loop(self, scheduler: Scheduler) -> None:
        while not self._stop.is_set():
            try:
                if not self._can_work():
                    self._stop.wait(_IDLE_SECONDS)
                elif due := scheduler.next():
                    self._take(scheduler, due)
            except Exception as error:
                # The pulse tells of the database.
                if not isinstance(error, DatabaseError):
                    errors.log_failure(log, "A worker", error)
                self._stop.wait(_IDLE_SECONDS)

    def _take(self, scheduler: Scheduler, due: Due) -> None:
        # A job that has no lease is still listed as due.
        hand = (scheduler, get_ident())
        if self._in_hand.setdefault(due, hand) is not hand:
            return
        priority = self._bot.runtime.engine.priority
        try:
            with priority.behind(alone=True) if scheduler is self._bulk else nullcontext():
                if self._stop.is_set() or not (done := self._do(due, scheduler.route)):
                    return
                job, batch = done
                if batch:
                    scheduler.discard(due, batch)
            if job.shares_lane:
                with self._db.read() as connection:
                    following = jobs.first_in_lane(connection, job)
                # One that has been put off is still first, and is found once it is due.
                if following and following != due:
                    scheduler.add(following)
        finally:
            del self._in_hand[due]

    def _do(self, due: Due, route: str) -> tuple[Job, set[int]] | None:
        """The job and the ids of its batch, unless it was not to be had."""
        if done := batches.run_unleased(self._bot, due, route, self._started_at):
            return done
        job = jobs.take(self._db, due.id, [route])
        return (job, self._run(job)) if job else None

    def _renew(self) -> None:
        while not self._stop.wait(jobs.LEASE.total_seconds() / 4):
            for job in list(self._running.values()):
                with suppress(DatabaseError), self._db.write(None) as connection:
                    jobs.renew(connection, job)

    def _step(self, routes: Collection[str], *, skip_pauses: bool = False) -> bool:
        if job := jobs.claim(self._db, routes, skip_pauses=skip_pauses):
            self._run(job, skip_pauses=skip_pauses)
        return job is not None

    def _run(self, job: Job, *, skip_pauses: bool = False) -> set[int]:
        self._running[job.id] = job
        try:
            return batches.run(self._bot, job, skip_pauses=skip_pauses)
        finally:
            self._running.pop(job.id, None)


def wind_down(workers: Collection[Worker]) -> None:
    """Let them finish what is due, for a few seconds at most. The rest keeps in the database."""
    deadline, calm = time.monotonic() + _DRAIN_SECONDS, 0
    # Twice in a row, since a job is in neither place for a moment as it is taken.
    while calm < 2 and time.monotonic() < deadline:
        calm = 0 if any(worker.is_busy for worker in workers) else calm + 1
        time.sleep(0.02)
    for worker in workers:
        worker.stop()
