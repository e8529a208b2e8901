"""Runs one attempt at a job. Its changes, its reply and its own end commit together."""

import logging
from contextlib import suppress
from datetime import timedelta

from bot import errors
from bot.bot import Bot
from bot.errors import REFUSALS
from bot.installation import Installation
from bot.platform import PlatformError
from bot.threads import summary
from bot.worker import alerts, handlers
from memory_core import memo
from memory_core.errors import RelembraError, SummaryError
from memory_core.store.database import Database, OutageError
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job, LeaseLostError

log = logging.getLogger(__name__)

_LONGEST_WAIT = timedelta(minutes=10)
# A job that the process dies under may be the cause, as by using up its memory, or a bystander.
# After so many deaths it waits ever longer for each further try, and after so many more is parked.
_DEATHS_AT_ONCE, _DEATHS_APART = 6, 12
_AFTER_DEATH = timedelta(seconds=15)


def run(bot: Bot, job: Job) -> None:
    """Only an outage of the database gets out of here. The job's lease then lapses."""
    db = bot.runtime.db
    with suppress(LeaseLostError), memo.scope():
        # Being put off counts as an attempt too.
        waits, is_owed_one = divmod(job.attempts - max(job.max_attempts, _DEATHS_AT_ONCE), 2)
        if waits >= 0 and is_owed_one:
            _put_off(db, job, waits)
            return
        try:
            _do(bot.installation_for(job), job)
        except (LeaseLostError, OutageError):
            raise
        except Exception as error:
            _park(db, job, error)


def _put_off(db: Database, job: Job, waits: int) -> None:
    _record(job, RelembraError(jobs.DIED))
    with db.write(job.workspace_id) as connection:
        if waits < _DEATHS_APART:
            jobs.leave_lane(connection, job)
            jobs.postpone(connection, job, jobs.DIED, _AFTER_DEATH * 2**waits)
        else:
            jobs.park(connection, job, jobs.DIED)


def _do(installation: Installation, job: Job) -> None:
    db = installation.ctx.db
    try:
        with db.unit_of_work():
            result = None
            # A crash may have come after the send, and some replies must never go twice.
            if job.max_attempts > 1 or job.attempts == 1:
                result = handlers.HANDLERS[job.kind](installation, job)
            elif on_give_up := handlers.ON_GIVE_UP.get(job.kind):
                on_give_up(installation, job, RelembraError(jobs.DIED))
            if db.writing:
                finish(installation, job, result)
                return
        # All that it did is out of the database's sight, and would be done again.
        db.retry_outages(finish, installation, job, result)
    except LeaseLostError:
        raise
    except Exception as error:
        if not isinstance(error, REFUSALS):
            _record(job, error)
        db.retry_outages(_fail, installation, job, error)


def finish(installation: Installation, job: Job, result: str | None = None) -> None:
    with installation.ctx.write() as connection:
        jobs.finish(connection, job, result)
        alerts.job_done(installation.ctx, job)


def _fail(installation: Installation, job: Job, error: Exception) -> None:
    reason = errors.safe_reason(error)
    with installation.ctx.write() as connection:
        if isinstance(error, SummaryError):
            installation.ctx.report(summary.PART, reason, error.cause)
        elif not isinstance(error, REFUSALS):
            alerts.job_failed(installation.ctx, job, error)
        if job.attempts < _worth(job, error):
            # A request has one more try at most, and a later edit must not overtake it.
            if jobs.PATIENCE <= job.attempts < job.max_attempts - 1:
                jobs.leave_lane(connection, job)
            jobs.postpone(connection, job, reason, _wait(job, error))
        elif on_give_up := handlers.ON_GIVE_UP.get(job.kind):
            on_give_up(installation, job, error)
            jobs.finish(connection, job)
        else:
            jobs.park(connection, job, reason)


def _worth(job: Job, error: Exception) -> int:
    """How many tries the job deserves, given how it fails."""
    if isinstance(error, REFUSALS) or (isinstance(error, PlatformError) and error.permanent):
        return 1
    is_bug = not isinstance(error, RelembraError)
    return min(job.max_attempts, jobs.PATIENCE) if is_bug else job.max_attempts


def _wait(job: Job, error: Exception) -> timedelta:
    asked = error.retry_after if isinstance(error, PlatformError) else None
    return min(max(timedelta(seconds=2 ** (job.attempts - 1)), asked or timedelta()), _LONGEST_WAIT)


def _park(db: Database, job: Job, error: Exception) -> None:
    """For a job that can't even be failed in the usual way."""
    _record(job, error)
    with db.write(job.workspace_id) as connection:
        jobs.park(connection, job, errors.safe_reason(error))


def _record(job: Job, error: Exception) -> None:
    fields = {"job": job.id, "kind": job.kind, "attempt": job.attempts}
    errors.log_failure(log, f"Job {job.id} ({job.kind})", error, logging.WARNING, **fields)
