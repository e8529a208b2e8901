"""The job queue. Jobs are taken by compare-and-set, under a renewable lease."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    and_,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from memory_core.access import Scope
from memory_core.errors import RelembraError
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection, Database
from memory_core.store.prepared import Prepared, among, given
from memory_core.store.tables import audit, jobs, messages, threads

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 12
# After this many failures a job holds up no other, and one that no outage explains is given up.
PATIENCE = 3
# A restart is no cure for this error, so `revive` passes it over.
DIED = "The process ended each time that this job was running."
# No worker takes the jobs of a route that starts so.
HELD = "paused/"
# The state of a reply that has been given, and whose words are kept for a repeated request.
KEPT = "kept"
_KEPT_FOR = timedelta(days=1)
# A job with a longer payload goes alone, under a lease, so that a crash is counted against it.
_BATCHED_PAYLOAD = 8000

_earlier = jobs.alias("earlier")
_NOW = bindparam("now", type_=jobs.c.due_at.type)
_FREE = and_(jobs.c.state == "pending", or_(jobs.c.holder.is_(None), jobs.c.held_until < _NOW))
_IS_TIME = or_(
    jobs.c.due_at <= _NOW,
    and_(bindparam("skip_pauses", type_=Boolean), jobs.c.is_pause, jobs.c.attempts == 0),
)
_LEADS_LANE = ~exists().where(
    _earlier.c.workspace_id == jobs.c.workspace_id,
    _earlier.c.lane == jobs.c.lane,
    _earlier.c.state == "pending",
    _earlier.c.id < jobs.c.id,
)
_READY = and_(_FREE, _IS_TIME, _LEADS_LANE)
_HEADS = select(jobs.c.id, jobs.c.workspace_id, jobs.c.channel_id, jobs.c.kind)
_IN_ORDER = _HEADS.where(among(jobs.c.route, "routes"), _READY).order_by(jobs.c.due_at, jobs.c.id)
_NEXT = Prepared(_IN_ORDER.limit(8))
_DUE_OF = Prepared(_IN_ORDER.where(among(jobs.c.kind, "kinds")))
_DUE_BUT = Prepared(_IN_ORDER.where(~among(jobs.c.kind, "kinds")))
_IN_LANE = given("workspace_id", "lane") | {"state": "pending"}
_FIRST = Prepared(_HEADS.filter_by(**_IN_LANE).order_by(jobs.c.id).limit(1))
_THIS = jobs.c.id == bindparam("job")
_ONE = Prepared(select(jobs).where(_THIS, _READY))
_UNTRIED = Prepared(
    select(jobs).where(_THIS, _READY, jobs.c.attempts == 0, jobs.c.due_at > bindparam("since"))
)
_MAY_GO = Prepared(select(jobs.c.id).where(_THIS, _LEADS_LANE))
_MAY_JOIN = and_(
    jobs.c.attempts == 0,
    _IS_TIME,
    func.length(jobs.c.payload) <= _BATCHED_PAYLOAD,
    *(jobs.c[name] == bindparam(name) for name in ("kind", "route", "channel_id")),
)
_BATCH = select(
    *jobs.c["id", "workspace_id", "cause", "kind", "route", "channel_id", "lane"],
    *jobs.c["attempts", "max_attempts"],
    case((_MAY_JOIN, jobs.c.payload)).label("payload"),
).limit(bindparam("limit"))
_BEHIND_IN_LANE = Prepared(_BATCH.filter_by(**_IN_LANE).order_by(jobs.c.id))
_BEHIND_IN_CHANNEL = Prepared(
    # Given the bare workspace, SQLite may walk all its jobs, done or not.
    _BATCH.where(jobs.c.workspace_id + 0 == bindparam("workspace_id"), _READY, _MAY_JOIN).order_by(
        jobs.c.due_at, jobs.c.id
    )
)
_TAKE = Prepared(update(jobs).where(_THIS, jobs.c.attempts == bindparam("tried"), _FREE))
_SETTLE = Prepared(update(jobs).where(_THIS, jobs.c.holder == bindparam("held_by")))
_CAUSED = Prepared(
    select(*jobs.c["id", "cause", "result"])
    .filter_by(**given("workspace_id"))
    .where(among(jobs.c.cause))
)
_ADD, _DELETE = Prepared(insert(jobs)), Prepared(delete(jobs).where(_THIS))
_CAPTURED = Prepared(
    select(func.count())
    .select_from(messages)
    .filter_by(**given("actor_id"), outcome="captured")
    .where(messages.c.sent_at.between(bindparam("start"), bindparam("end")))
)
BACKFILL = "backfill"
RESUME = "resume"
# Released all at once, they would go ahead of every request that came after them.
_SPACING = timedelta(milliseconds=50)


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
    route: str
    channel_id: int
    lane: str
    payload: dict[str, Any]
    attempts: int
    max_attempts: int
    holder: str

    @property
    def shares_lane(self) -> bool:
        return self.lane != self.cause[:250]


class Due(NamedTuple):
    id: int
    workspace_id: int
    channel_id: int
    kind: str


def memory_token(memory_id: int) -> str:
    return f"memory/{memory_id}"


def message_token(channel_id: int, message_id: str) -> str:
    return f"message/{channel_id}/{message_id}"


def enqueue(connection: Connection, workspace_id: int, job: NewJob, *, again: bool = False) -> bool:
    """Add a job, unless its cause is known. With `again`, it takes the earlier one's place."""
    if known := _CAUSED.first(connection, workspace_id=workspace_id, among=[job.cause[:500]]):
        if not again:
            return False
        _DELETE.run(connection, job=known.id)
    _ADD.run(connection, **_row(workspace_id, job))
    return True


def enqueue_all(connection: Connection, workspace_id: int, new: Sequence[NewJob]) -> None:
    """Add, in this order, those whose causes are not known."""
    rows = {row["cause"]: row for row in (_row(workspace_id, job) for job in new)}
    known = {row.cause for row in _CAUSED.rows_among(connection, rows, workspace_id=workspace_id)}
    _ADD.run_many(connection, [row for cause, row in rows.items() if cause not in known])


def keep(connection: Connection, workspace_id: int, reply: NewJob) -> None:
    """For a day, in place of one with its cause. No worker takes it, and an erasure reaches it."""
    connection.execute(delete(jobs).filter_by(workspace_id=workspace_id, cause=reply.cause[:500]))
    connection.execute(insert(jobs), _row(workspace_id, reply) | {"state": KEPT})


def kept_in(
    connection: Connection, workspace_id: int, lane: str, state: str = KEPT
) -> list[dict[str, Any]]:
    query = select(jobs.c.payload).filter_by(workspace_id=workspace_id, lane=lane, state=state)
    return list(connection.scalars(query.order_by(jobs.c.id)))


def due(
    connection: Connection, routes: Collection[str], kinds: Collection[str], *, but: bool
) -> list[Due]:
    """The jobs of these `kinds`, or `but` these, that can be taken now; the longest due first."""
    wanted = _as_of_now(skip_pauses=False) | {"routes": routes, "kinds": kinds}
    return [Due(*row) for row in (_DUE_BUT if but else _DUE_OF).rows(connection, **wanted)]


def first_in_lane(connection: Connection, job: Job) -> Due | None:
    """What has been waiting behind `job`, once that is over. It may not be due yet."""
    row = _FIRST.first(connection, workspace_id=job.workspace_id, lane=job.lane)
    return Due(*row) if row else None


def any_waiting(connection: Connection, workspace_id: int, lane: str | None) -> bool:
    """Say whether the lane has a job to be done that has not failed."""
    those = select(jobs.c.id).filter_by(workspace_id=workspace_id, lane=lane, state="pending")
    return connection.scalar(those.filter_by(error=None).limit(1)) is not None


def claim(db: Database, routes: Collection[str], *, skip_pauses: bool = False) -> Job | None:
    """Take the next job that is due and first in its lane."""
    with db.read() as connection:
        candidates = _NEXT.rows(connection, routes=routes, **_as_of_now(skip_pauses=skip_pauses))
    taken = (take(db, one.id, routes, skip_pauses=skip_pauses) for one in candidates)
    return next(filter(None, taken), None)


def take(
    db: Database, job_id: int, routes: Collection[str], *, skip_pauses: bool = False
) -> Job | None:
    """None if it is not to be had: done, someone else's, not due, or not first in its lane."""
    with db.read() as connection:
        row = _ONE.first(connection, job=job_id, **_as_of_now(skip_pauses=skip_pauses))
    if row is None or row.route not in routes:
        return None
    job = _job(row, uuid.uuid4().hex)
    with db.write(None) as connection:
        return job if _lease(connection, job) else None


def untried(connection: Connection, job_id: int, route: str, since: datetime) -> Job | None:
    """The job, if it came due after `since`, and could be taken for its first try. It is not."""
    row = _UNTRIED.first(connection, job=job_id, since=since, **_as_of_now(skip_pauses=False))
    return _job(row, uuid.uuid4().hex) if row and row.route == route else None


def untried_like(connection: Connection, job: Job, limit: int, *, skip_pauses: bool) -> list[Job]:
    """The small jobs like `job` that could be done next, in order. None of them is taken."""
    query = _BEHIND_IN_LANE if job.shares_lane else _BEHIND_IN_CHANNEL
    like = {
        name: getattr(job, name) for name in ("workspace_id", "channel_id", "kind", "route", "lane")
    }
    rows = query.rows(connection, **like, **_as_of_now(skip_pauses=skip_pauses), limit=limit)
    return [_job(row, job.holder) for row in takewhile(lambda row: row.payload, rows)]


def take_untried(connection: Connection, job: Job) -> bool:
    """One of those, for a write that will also finish it. False if it is no longer to be had."""
    return _MAY_GO.first(connection, job=job.id) is not None and _lease(connection, job)


def routes_under(connection: Connection, prefix: str) -> set[str]:
    """Those that have a job waiting."""
    waiting = select(jobs.c.route).filter_by(state="pending").distinct()
    return {route for route in connection.scalars(waiting) if route.startswith(prefix)}


def reroute(connection: Connection, old: str, new: str) -> None:
    connection.execute(update(jobs).filter_by(state="pending", route=old).values(route=new))


def is_held(connection: Connection, job: Job) -> bool:
    """False once it has been cancelled, or has passed to another worker."""
    return connection.scalar(select(jobs.c.id).filter_by(id=job.id, holder=job.holder)) is not None


def free_causes(connection: Connection, job: Job, others: Collection[str]) -> None:
    """Let the cause of `job`, and the `others`, be queued again."""
    here = delete(jobs).filter_by(workspace_id=job.workspace_id)
    connection.execute(here.where(jobs.c.cause.in_([cause[:500] for cause in others])))
    _settle(connection, job, cause=f"freed:{job.holder}")


def renew(connection: Connection, job: Job) -> None:
    _settle(connection, job, held_until=datetime.now(UTC) + LEASE)


def finish(connection: Connection, job: Job, result: str | None = None) -> None:
    done = {"state": "done", "payload": None, "holds": "", "error": None, "holder": None}
    if not _settle(connection, job, **done, result=result):
        raise LeaseLostError(f"Job {job.id} is no longer this worker's.")


def postpone(connection: Connection, job: Job, error: str, delay: timedelta) -> None:
    _settle(connection, job, error=error[:500], holder=None, due_at=datetime.now(UTC) + delay)


def leave_lane(connection: Connection, job: Job) -> None:
    """Let the jobs behind it go ahead."""
    _settle(connection, job, lane=f"alone:{job.id}")


def park(connection: Connection, job: Job, error: str) -> None:
    """Give a job up, which frees its lane. `revive` gives it another round."""
    _settle(connection, job, error=error[:500], holder=None, state="parked")


def revive(connection: Connection, routes: Collection[str]) -> None:
    """Try at once what has failed, as if it had failed once. A restart often follows the cure."""
    failed = and_(jobs.c.state != "done", jobs.c.error != DIED, jobs.c.holder.is_(None))
    retry = update(jobs).where(failed, jobs.c.route.in_(routes), jobs.c.max_attempts > 1)
    connection.execute(retry.values(state="pending", attempts=1, due_at=datetime.now(UTC)))


def adopt(
    connection: Connection, prefix: str, route: str, *, overdue: timedelta | None = None
) -> None:
    """Move to `route` the unfinished jobs of the routes under `prefix`."""
    left = and_(jobs.c.state != "done", jobs.c.route.startswith(prefix, autoescape=True))
    if overdue is not None:
        left = and_(left, jobs.c.due_at < datetime.now(UTC) - overdue)
    connection.execute(update(jobs).where(left).values(route=route))


def result_of(connection: Connection, workspace_id: int, cause: str) -> str | None:
    known = _CAUSED.first(connection, workspace_id=workspace_id, among=[cause[:500]])
    return known.result if known else None


def payload_of(connection: Connection, workspace_id: int, cause: str) -> dict[str, Any]:
    """What an unfinished job was asked to do. Empty if there is none."""
    query = select(jobs.c.payload).filter_by(workspace_id=workspace_id, cause=cause[:500])
    return connection.scalar(query.where(jobs.c.state != "done")) or {}


def count_since(
    connection: Connection, workspace_id: int, channel_id: int, prefix: str, since: datetime
) -> int:
    """The channel's jobs, done or not, whose cause has this prefix, which ends in a colon."""
    # A range, since SQLite uses no index for LIKE.
    caused = and_(jobs.c.cause > prefix, jobs.c.cause < f"{prefix[:-1]};", jobs.c.due_at >= since)
    query = select(func.count()).select_from(jobs).where(caused)
    here = query.filter_by(workspace_id=workspace_id, channel_id=channel_id)
    return connection.scalar(here) or 0


def is_pending(connection: Connection, workspace_id: int, cause: str) -> bool:
    this = select(jobs.c.state).filter_by(workspace_id=workspace_id, cause=cause[:500])
    return bool(connection.scalar(this) == "pending")


def cancel_holding(
    connection: Connection, workspace_id: int, tokens: Collection[str], *, spare: int | None
) -> None:
    """Erase the unfinished jobs that hold text of these memories or messages, bar job `spare`."""
    wanted = set(tokens)
    unfinished = select(jobs.c.id, jobs.c.holds).where(
        jobs.c.state.in_(("pending", "parked", KEPT)), jobs.c.workspace_id == workspace_id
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


def any_stuck(connection: Connection, since: datetime) -> bool:
    """Say whether any job has failed time and again, or was given up after `since`."""
    failed = and_(jobs.c.state.in_(("pending", "parked")), jobs.c.error.is_not(None))
    often = or_(jobs.c.state == "parked", jobs.c.attempts >= PATIENCE)
    return bool(connection.scalar(select(exists().where(failed, often, jobs.c.due_at > since))))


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


def prune(
    connection: Connection, workspace_id: int, before: datetime, *, untried_before: datetime
) -> None:
    """Drop jobs so old that no platform will deliver their cause again.

    One that only lacked a running server is still owed, and is kept for longer.
    """
    owed = and_(
        jobs.c.state == "pending",
        jobs.c.error.is_(None),
        ~jobs.c.route.startswith(HELD),
        jobs.c.due_at >= untried_before,
    )
    here = delete(jobs).filter_by(workspace_id=workspace_id)
    connection.execute(here.where(jobs.c.due_at < before, ~owed))
    connection.execute(
        here.filter_by(state=KEPT).where(jobs.c.due_at < datetime.now(UTC) - _KEPT_FOR)
    )


def _job(row: Any, holder: str) -> Job:
    """As it will be once `holder` has taken it."""
    stored = {
        name: getattr(row, name) for name in Job.__slots__ if name not in ("attempts", "holder")
    }
    return Job(**stored, attempts=row.attempts + 1, holder=holder)


def _lease(connection: Connection, job: Job) -> bool:
    now = datetime.now(UTC)
    lease = {"holder": job.holder, "held_until": now + LEASE, "attempts": job.attempts}
    return bool(
        _TAKE.run(connection, job=job.id, now=now, tried=job.attempts - 1, **lease).rowcount
    )


def _as_of_now(*, skip_pauses: bool) -> dict[str, object]:
    return {"now": datetime.now(UTC), "skip_pauses": skip_pauses}


def _row(workspace_id: int, job: NewJob) -> dict[str, Any]:
    return {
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


def _settle(connection: Connection, job: Job, **values: object) -> bool:
    return bool(_SETTLE.run(connection, job=job.id, held_by=job.holder, **values).rowcount)


def latest_backfill(
    connection: Connection, workspace_id: int, channel_id: int
) -> tuple[dict[str, Any] | None, str | None]:
    """The payload of the step that waits or, if there is none, the result of the last."""
    query = select(jobs.c.state, jobs.c.payload, jobs.c.result).filter_by(
        workspace_id=workspace_id, kind=BACKFILL, channel_id=channel_id
    )
    row = connection.execute(query.order_by(jobs.c.id.desc()).limit(1)).first()
    if row is None:
        return None, None
    return row.payload if row.state == "pending" else None, row.result


def backfills_under_way(connection: Connection, workspace_id: int, lane: str) -> int:
    query = select(func.count()).select_from(jobs)
    waiting = query.filter_by(workspace_id=workspace_id, lane=lane, state="pending")
    return connection.execute(waiting).scalar_one()


def threads_after(
    connection: Connection, channel_id: int, thread_id: int, *, since: datetime, limit: int
) -> list[Thread]:
    """The channel's next threads and runs, of those that began at `since` or later."""
    query = select(threads).filter_by(channel_id=channel_id)
    query = query.where(threads.c.id > thread_id, threads.c.started_at >= since)
    rows = connection.execute(query.order_by(threads.c.id).limit(limit))
    return [Thread(**row._mapping) for row in rows]


def held_route(actor_id: int) -> str:
    return f"{HELD}{actor_id}"


def captured_between(connection: Connection, actor_id: int, start: datetime, end: datetime) -> int:
    return int(_CAPTURED.scalar(connection, actor_id=actor_id, start=start, end=end))


def resumed_at(connection: Connection, workspace_id: int, identity: str) -> datetime | None:
    query = select(audit.c.at).filter_by(
        workspace_id=workspace_id, action=RESUME, setting=identity[:50]
    )
    found: datetime | None = connection.scalar(query.order_by(audit.c.id.desc()).limit(1))
    return found


def release_held(connection: Connection, actor_id: int, route: str) -> None:
    held = select(jobs.c.id).filter_by(state="pending", route=held_route(actor_id))
    now, ids = datetime.now(UTC), connection.scalars(held.order_by(jobs.c.id))
    rows = [{"job": job, "due_at": now + _SPACING * place} for place, job in enumerate(ids)]
    if rows:
        connection.execute(update(jobs).filter_by(id=bindparam("job")).values(route=route), rows)


def drop_held(connection: Connection, actor_id: int) -> None:
    connection.execute(delete(jobs).filter_by(state="pending", route=held_route(actor_id)))
    theirs = update(messages).filter_by(actor_id=actor_id, outcome="paused")
    connection.execute(theirs.values(outcome="blocked"))
