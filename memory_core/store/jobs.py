"""The queue of work and replies. Jobs are taken by compare-and-set, under a renewable lease."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, exists, func, insert, or_, select, update

from memory_core.access import Scope
from memory_core.errors import RelembraError
from memory_core.store.database import Connection, Database
from memory_core.store.tables import jobs

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 12

_earlier = jobs.alias("earlier")


class LeaseLostError(RelembraError):
    """Another worker has the job now, or a purge cancelled it; this one must not commit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class NewJob:
    """`cause` makes it unique, `route` says who can do it, and a `lane` runs in order."""

    cause: str
    kind: str
    route: str
    payload: dict[str, Any]
    lane: str | None = None
    channel_id: int = 0
    holds: Collection[str] = ()
    delay: timedelta = timedelta()
    # It only waits for people to fall silent, so it may be run early when none can speak.
    is_pause: bool = False
    max_attempts: int = MAX_ATTEMPTS


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    id: int
    workspace_id: int
    cause: str
    kind: str
    payload: dict[str, Any]
    attempts: int
    max_attempts: int
    holder: str


def memory_token(memory_id: int) -> str:
    return f"memory/{memory_id}"


def message_token(channel_id: int, message_id: str) -> str:
    return f"message/{channel_id}/{message_id}"


def enqueue(connection: Connection, workspace_id: int, job: NewJob, *, again: bool = False) -> bool:
    """Add a job, unless its cause is known. With `again`, it takes the earlier one's place."""
    same = and_(jobs.c.workspace_id == workspace_id, jobs.c.cause == job.cause[:500])
    if known := connection.scalar(select(jobs.c.id).where(same)):
        if not again:
            return False
        connection.execute(delete(jobs).filter_by(id=known))
    row = {
        "workspace_id": workspace_id,
        "cause": job.cause[:500],
        "kind": job.kind,
        "route": job.route,
        "lane": (job.lane or job.cause)[:250],
        "channel_id": job.channel_id,
        "holds": "".join(f"|{token}|" for token in job.holds),
        "payload": job.payload,
        "state": "pending",
        "is_pause": job.is_pause,
        "max_attempts": job.max_attempts,
        "due_at": datetime.now(UTC) + job.delay,
    }
    connection.execute(insert(jobs), row)
    return True


def claim(db: Database, routes: Collection[str], *, skip_pauses: bool = False) -> Job | None:
    """Take the next job that is due and first in its lane."""
    now = datetime.now(UTC)
    free = and_(jobs.c.state == "pending", or_(jobs.c.holder.is_(None), jobs.c.held_until < now))
    due: ColumnElement[bool] = jobs.c.due_at <= now
    if skip_pauses:
        due = or_(due, and_(jobs.c.is_pause, jobs.c.attempts == 0))
    blocked = exists().where(
        _earlier.c.workspace_id == jobs.c.workspace_id,
        _earlier.c.lane == jobs.c.lane,
        _earlier.c.state == "pending",
        _earlier.c.id < jobs.c.id,
    )
    ready = select(jobs.c.id).where(free, jobs.c.route.in_(routes), due, ~blocked)
    with db.read() as connection:
        candidates = list(connection.scalars(ready.order_by(jobs.c.due_at, jobs.c.id).limit(8)))
    for job_id in candidates:
        holder = uuid.uuid4().hex
        take = update(jobs).where(jobs.c.id == job_id, free, due)
        with db.write(None) as connection:
            lease = {"holder": holder, "held_until": datetime.now(UTC) + LEASE}
            if connection.execute(take.values(**lease, attempts=jobs.c.attempts + 1)).rowcount:
                row = connection.execute(select(jobs).filter_by(id=job_id)).one()
                return Job(
                    id=row.id,
                    workspace_id=row.workspace_id,
                    cause=row.cause,
                    kind=row.kind,
                    payload=row.payload,
                    attempts=row.attempts,
                    max_attempts=row.max_attempts,
                    holder=holder,
                )
    return None


def reroute(connection: Connection, old: str, new: str) -> None:
    connection.execute(update(jobs).filter_by(state="pending", route=old).values(route=new))


def renew(connection: Connection, job: Job) -> None:
    _settle(connection, job, held_until=datetime.now(UTC) + LEASE)


def finish(connection: Connection, job: Job, result: str | None = None) -> None:
    done = {"state": "done", "payload": None, "holds": "", "error": None, "holder": None}
    if not _settle(connection, job, **done, result=result):
        raise LeaseLostError(f"Job {job.id} is no longer this worker's.")


def postpone(connection: Connection, job: Job, error: str, delay: timedelta) -> None:
    _settle(connection, job, error=error[:500], holder=None, due_at=datetime.now(UTC) + delay)


def park(connection: Connection, job: Job, error: str) -> None:
    """Give a job up, which frees its lane. `revive` gives it another round."""
    _settle(connection, job, error=error[:500], holder=None, state="parked")


def revive(connection: Connection, routes: Collection[str]) -> None:
    """Try at once what has failed. A restart often follows the cure."""
    failed = and_(jobs.c.state != "done", jobs.c.error.is_not(None), jobs.c.holder.is_(None))
    retry = update(jobs).where(failed, jobs.c.route.in_(routes), jobs.c.max_attempts > 1)
    connection.execute(retry.values(state="pending", attempts=0, due_at=datetime.now(UTC)))


def adopt(
    connection: Connection, prefix: str, route: str, *, overdue: timedelta | None = None
) -> None:
    """Move to `route` the unfinished jobs of the routes under `prefix`."""
    left = and_(jobs.c.state != "done", jobs.c.route.startswith(prefix, autoescape=True))
    if overdue is not None:
        left = and_(left, jobs.c.due_at < datetime.now(UTC) - overdue)
    connection.execute(update(jobs).where(left).values(route=route))


def result_of(connection: Connection, workspace_id: int, cause: str) -> str | None:
    query = select(jobs.c.result).filter_by(workspace_id=workspace_id, cause=cause[:500])
    found: str | None = connection.scalar(query)
    return found


def cancel_holding(
    connection: Connection, workspace_id: int, tokens: Collection[str], *, spare: int | None
) -> None:
    """Erase the unfinished jobs that hold text of these memories or messages, bar job `spare`."""
    wanted = set(tokens)
    unfinished = select(jobs.c.id, jobs.c.holds).where(
        jobs.c.state.in_(("pending", "parked")), jobs.c.workspace_id == workspace_id
    )
    for row in connection.execute(unfinished.where(jobs.c.holds != "")).all():
        if row.id != spare and wanted.intersection(row.holds.split("|")):
            erase = {"state": "done", "payload": None, "holds": "", "holder": None, "error": None}
            connection.execute(update(jobs).filter_by(id=row.id).values(**erase))


def troubled(connection: Connection, workspace_id: int, scope: Scope) -> tuple[int, int]:
    """Count the jobs that are being retried, and those that were given up."""
    query = (
        select(jobs.c.state, jobs.c.channel_id, func.count())
        .where(jobs.c.state.in_(("pending", "parked")), jobs.c.error.is_not(None))
        .filter_by(workspace_id=workspace_id)
        .group_by(jobs.c.state, jobs.c.channel_id)
    )
    counts = {"pending": 0, "parked": 0}
    for state, channel_id, count in connection.execute(query):
        counts[state] += count if scope.admits(channel_id) else 0
    return counts["pending"], counts["parked"]


def any_failing(connection: Connection, workspace_id: int, kind: str, since: datetime) -> bool:
    """Say whether a job of this kind is being retried, or was given up after `since`."""
    failed = exists().where(
        jobs.c.state.in_(("pending", "parked")),
        jobs.c.workspace_id == workspace_id,
        jobs.c.kind == kind,
        jobs.c.error.is_not(None),
        jobs.c.due_at > since,
    )
    return bool(connection.scalar(select(failed)))


def prune(connection: Connection, workspace_id: int, before: datetime) -> None:
    """Drop jobs so old that no platform will deliver their cause again."""
    connection.execute(
        delete(jobs).filter_by(workspace_id=workspace_id).where(jobs.c.due_at < before)
    )


def _settle(connection: Connection, job: Job, **values: object) -> bool:
    mine = update(jobs).filter_by(id=job.id, holder=job.holder)
    return bool(connection.execute(mine.values(**values)).rowcount)
