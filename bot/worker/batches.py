"""Does the jobs of one kind that wait in a channel, many to a transaction.

They get no lease. Each is prepared with reads alone, and then taken, stored and finished in one
transaction, so a crash leaves it as if it had never been tried. A batch ends before a job that is
large, has been tried, needs the platform or fails. That one then goes alone, like any other.

So does a job that was due before this process started: it may be what ended the last one, and only
a lease counts that against it.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from bot import errors
from bot.bot import Bot
from bot.capture import capture
from bot.installation import Installation
from bot.worker import messages, runner
from memory_core import memo
from memory_core.errors import DatabaseError
from memory_core.memories import insert, vectors
from memory_core.store.database import OutageError
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Due, Job

log = logging.getLogger(__name__)

# Other channels wait for a whole batch, which takes a few tenths of a second to embed.
MOST = 32

_Write = Callable[[], object]
# Each yields the writes of one job after another, and ends at the first that must go alone.
_PREPARERS: dict[str, Callable[[Iterable[tuple[Installation, Job]]], Iterator[_Write]]] = {
    "event": messages.prepare_batch,
    "capture": capture.prepare_batch,
}


class _Step(NamedTuple):
    installation: Installation
    job: Job
    write: _Write


def run(bot: Bot, first: Job, *, skip_pauses: bool = False) -> set[int]:
    """Do a job that is leased, and then its batch. Return the ids of those in the batch."""
    if first.kind not in _PREPARERS:
        runner.run(bot, first)
        return set()
    return _batch(bot, first, is_leased=True, skip_pauses=skip_pauses)


def run_unleased(bot: Bot, due: Due, route: str, since: datetime) -> tuple[Job, set[int]] | None:
    """The job and the ids of its batch. None if it has yet to be done, under a lease."""
    if due.kind not in _PREPARERS:
        return None
    with bot.runtime.db.read() as connection:
        first = jobs.untried(connection, due.id, route, since)
    done = _batch(bot, first, is_leased=False, skip_pauses=False) if first else set()
    return (first, done) if first and first.id in done else None


def _batch(bot: Bot, first: Job, *, is_leased: bool, skip_pauses: bool) -> set[int]:
    steps = []
    try:
        with vectors.embedded_together(), memo.scope():
            if is_leased:
                runner.run(bot, first)
            steps = _stored(bot, _prepared(bot, first, skip_pauses=skip_pauses))
    except DatabaseError:
        raise
    except Exception as error:
        errors.log_failure(log, f"The batch of job {first.id}", error, logging.WARNING)
    return {step.job.id for step in steps}


def _prepared(bot: Bot, first: Job, *, skip_pauses: bool) -> list[_Step]:
    steps: list[_Step] = []
    # Whatever failed will do so again when that job goes alone, and is dealt with there.
    with suppress(Exception):
        with bot.runtime.db.read() as connection:
            waiting = jobs.untried_like(connection, first, MOST, skip_pauses=skip_pauses)
        tasks = [(bot.installation_for(job), job) for job in waiting]
        for task, write in zip(tasks, _PREPARERS[first.kind](tasks), strict=False):
            steps.append(_Step(*task, write))
            bot.runtime.engine.priority.stand_aside()
    return steps


def _stored(bot: Bot, steps: list[_Step]) -> list[_Step]:
    """Those that are over. It commits early for a request, which may need the write lock."""
    priority, done = bot.runtime.engine.priority, 0
    while done < len(steps):
        priority.stand_aside()
        ctx, reached = steps[done].installation.ctx, done
        try:
            with ctx.write() as connection, insert.learned_together(ctx, connection):
                for reached in range(done, len(steps)):
                    installation, job, write = steps[reached]
                    if jobs.take_untried(connection, job):
                        write()
                        runner.finish(installation, job)
                    if priority.is_in_the_way:
                        break
            done = reached + 1
        except OutageError:
            return steps[:done]
        except Exception:
            steps = steps[:reached]
    return steps
