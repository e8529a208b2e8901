"""After a job, does those of its kind that wait in its channel, many to a transaction.

They get no lease. Each is prepared with reads alone, and then taken, stored and finished in one
transaction, so a crash leaves it as if it had never been tried. A batch ends before a job that is
large, has been tried, needs the platform or fails. That one then goes alone, like any other.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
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
from memory_core.store.queue.jobs import Job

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
    steps = []
    try:
        with vectors.embedded_together(), memo.scope():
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
            waiting = jobs.untried_behind(connection, first, MOST, skip_pauses=skip_pauses)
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
