"""Does a bot's queued jobs. A job's changes, its reply and its own end commit together."""

import logging
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread

from bot import alerts, summing, work
from bot.bot import Bot
from bot.desk import Desk
from bot.failures import REFUSALS
from bot.platform import PlatformError
from memory_core.errors import DatabaseError, RelembraError, SummaryError
from memory_core.store import jobs
from memory_core.store.jobs import Job, LeaseLostError

log = logging.getLogger(__name__)

_MAIN_THREADS, _SLOW_THREADS = 4, 2
_POLL_SECONDS = 0.5
_LONGEST_WAIT = timedelta(minutes=10)
_STOP_SECONDS = 5


class Worker:
    def __init__(self, bot: Bot) -> None:
        self._bot, self._db = bot, bot.runtime.db
        self._running: dict[int, Job] = {}
        self._stop = Event()
        self._threads: list[Thread] = []

    def drain(
        self, *, skip_pauses: bool = False, slow: bool = True, also: Collection[str] = ()
    ) -> None:
        """Do in this thread every job that is due; with `skip_pauses`, wait for no quiet either.

        `also` names routes besides the bot's own.
        """
        quick = [self._bot.routes.main, *also]
        routes = [*quick, *([self._bot.routes.slow] if slow else [])]
        while self._step(quick) or self._step(routes, skip_pauses=skip_pauses):
            pass

    def start(self, *, threads: int = _MAIN_THREADS) -> None:
        main, slow = self._bot.routes.main, self._bot.routes.slow
        with self._db.write(None) as connection:
            jobs.revive(connection, [main, slow])
        self._threads = [
            Thread(target=self._loop, args=(route,), name=route, daemon=True)
            for route in [main] * threads + [slow] * _SLOW_THREADS
        ]
        self._threads.append(Thread(target=self._renew, name=f"{main} leases", daemon=True))
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Wait briefly for running jobs, then hand back those that a model still holds up."""
        self._stop.set()
        self._bot.wake()
        for thread in self._threads:
            thread.join(0.2 if thread.name == self._bot.routes.slow else _STOP_SECONDS)
        with suppress(DatabaseError):
            for job in list(self._running.values()):
                with self._db.write(None) as connection:
                    jobs.postpone(connection, job, "interrupted by a shutdown", timedelta())

    def _loop(self, route: str) -> None:
        while not self._stop.is_set():
            wakes = self._bot.wakes
            with suppress(DatabaseError):
                if self._bot.platform.ready and self._step([route]):
                    continue
            with self._bot.new_work:
                if wakes == self._bot.wakes:
                    self._bot.new_work.wait(_POLL_SECONDS)

    def _renew(self) -> None:
        while not self._stop.wait(jobs.LEASE.total_seconds() / 4):
            for job in list(self._running.values()):
                with suppress(DatabaseError), self._db.write(None) as connection:
                    jobs.renew(connection, job)

    def _step(self, routes: Collection[str], *, skip_pauses: bool = False) -> bool:
        job = jobs.claim(self._db, routes, skip_pauses=skip_pauses)
        if job is None:
            return False
        self._running[job.id] = job
        try:
            with suppress(LeaseLostError):
                self._do(self._bot.desk_for(job), job)
        finally:
            self._running.pop(job.id, None)
        return True

    def _do(self, desk: Desk, job: Job) -> None:
        try:
            with self._db.together():
                # A crash may have come after the send, and some replies must never go twice.
                spent = job.max_attempts == 1 and job.attempts > 1
                self._finish(job, None if spent else work.HANDLERS[job.kind](desk, job))
                alerts.job_done(desk.ctx, job)
        except LeaseLostError:
            raise
        except Exception as error:
            self._fail(desk, job, error)

    def _finish(self, job: Job, result: str | None = None) -> None:
        with self._db.write(job.workspace_id) as connection:
            jobs.finish(connection, job, result)

    def _fail(self, desk: Desk, job: Job, error: Exception) -> None:
        ours = isinstance(error, RelembraError)
        # Another library's message might quote the text that it was given.
        reason = str(error) if ours else type(error).__name__
        hopeless = isinstance(error, REFUSALS) or (
            isinstance(error, PlatformError) and error.permanent
        )
        if not isinstance(error, REFUSALS):
            trace = None if ours else error
            fields = {"job": job.id, "kind": job.kind, "attempt": job.attempts}
            told = f"Job {job.id} ({job.kind}) failed: {reason}"
            log.warning("%s", told, exc_info=trace, extra={"fields": fields})
        with self._db.write(job.workspace_id) as connection:
            if isinstance(error, SummaryError):
                desk.ctx.report(summing.PART, reason, error.cause)
            elif not isinstance(error, REFUSALS):
                alerts.job_failed(desk.ctx, job, error)
            if not hopeless and job.attempts < job.max_attempts:
                wait = min(timedelta(seconds=2 ** (job.attempts - 1)), _LONGEST_WAIT)
                jobs.postpone(connection, job, reason, wait)
            elif last_words := work.LAST_WORDS.get(job.kind):
                last_words(desk, job, error)
                self._finish(job)
            else:
                jobs.park(connection, job, reason)
