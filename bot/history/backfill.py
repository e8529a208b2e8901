"""Reads a channel's past as a chain of jobs, each of one page or one summary.

All that is needed to go on is in the next job, and no message's text is. A server's backfills share
one lane, so together they take one worker and keep to one pace.
"""

import json
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal
from uuid import uuid4

from bot.calls import Call
from bot.events import Place
from bot.history import replay
from bot.installation import Installation
from bot.locales import Translator
from bot.platform import PlatformError
from bot.queue import codec, outbox
from bot.replies import Reply, Target
from bot.threads import offers
from memory_core.access import Channel
from memory_core.errors import DatabaseError
from memory_core.model import Language
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

Stage = Literal["reading", "summing", "done", "refused", "unanswered", "database", "unexpected"]

# Before any platform that we speak to.
_BEGINNING = datetime(2010, 1, 1, tzinfo=UTC)
# A rate limit counts by the minute, so a small channel need not wait at all.
_UNPACED_STEPS = 15
# With growing waits between them, these take some two minutes.
_ATTEMPTS = 8
_THREADS_A_STEP = 200


@dataclass(frozen=True, slots=True)
class Standing:
    stage: Stage = "reading"
    read: int = 0
    kept: int = 0
    summed: int = 0

    @property
    def is_under_way(self) -> bool:
        return self.stage in ("reading", "summing")


@dataclass(frozen=True, slots=True, kw_only=True)
class _Progress:
    id: str
    channel_id: int
    since: datetime
    until: datetime
    target: Target
    language: Language
    standing: Standing = Standing()
    step: int = 0
    # The channel's next page, if there is one.
    more: bool = True
    cursor: str | None = None
    # The threads that its last page named, and the next page of the first of them.
    threads: tuple[str, ...] = ()
    thread_cursor: str | None = None
    # The last thread to have been considered for a summary.
    summed_to: int = 0


def start(call: Call, channel: Channel, since: datetime | None) -> bool:
    """False if one is under way there already. Its end is reported to where the call's reply is."""
    ctx = call.ctx
    with ctx.write() as connection:
        if (now := standing(call.installation, channel)) and now.is_under_way:
            return False
        actor_id = ctx.actor(connection)
        settings.log(connection, ctx.workspace_id, actor_id, "backfill", channel_id=channel.id)
        progress = _Progress(
            id=uuid4().hex,
            channel_id=channel.id,
            since=max(since or _BEGINNING, _BEGINNING),
            until=datetime.now(UTC),
            target=call.target,
            language=call.say.language,
        )
        _queue(call.installation, progress, timedelta())
    return True


def stop(installation: Installation, channel: Channel) -> Standing | None:
    """Return how far it had come, if one was under way."""
    with installation.ctx.write() as connection:
        now = standing(installation, channel)
        jobs.cancel_holding(
            connection, installation.ctx.workspace_id, [_token(channel.id)], spare=None
        )
    return now if now and now.is_under_way else None


def standing(installation: Installation, channel: Channel) -> Standing | None:
    """Of the backfill under way, or of one that ended in the last days."""
    with installation.ctx.read() as connection:
        payload, result = jobs.latest_backfill(
            connection, installation.ctx.workspace_id, channel.id
        )
    if payload:
        return codec.load(_Progress, payload["progress"]).standing
    return Standing(*json.loads(result)) if result else None


def describe(now: Standing, channel: Channel, say: Translator) -> str:
    return f"{say(f'backfill.{now.stage}', channel=channel.name)} {counts(now, say)}"


def counts(now: Standing, say: Translator) -> str:
    read, kept, summed = map(say.number, (now.read, now.kept, now.summed))
    return say("backfill.counts", read=read, kept=kept, summed=summed)


def step(installation: Installation, job: Job) -> str | None:
    progress = codec.load(_Progress, job.payload["progress"])
    with installation.ctx.read() as connection:
        channel = directory.channel_by_id(connection, progress.channel_id)
    if channel is None:
        return None
    if not progress.standing.is_under_way:
        reply = Reply(
            describe(progress.standing, channel, installation.translator(progress.language))
        )
        outbox.post(installation, f"backfilled:{progress.id}", reply, progress.target)
        return json.dumps(astuple(progress.standing))
    pause = _pause(installation, progress)
    try:
        progress = (_read if progress.more or progress.threads else _sum_up)(
            installation, channel, progress
        )
    except PlatformError as error:
        if error.retry_after is None:
            raise
        pause = max(pause, error.retry_after)
    _queue(installation, progress, pause if progress.standing.is_under_way else timedelta())
    return None


def give_up(installation: Installation, job: Job, error: Exception) -> None:
    progress = codec.load(_Progress, job.payload["progress"])
    if progress.standing.is_under_way:
        failed = replace(progress.standing, stage=_cause(error))
        _queue(installation, replace(progress, standing=failed), timedelta())


def _pause(installation: Installation, progress: _Progress) -> timedelta:
    """Those under way take turns, so each waits for as many pages as there are of them."""
    with installation.ctx.read() as connection:
        sharing = jobs.backfills_under_way(
            connection, installation.ctx.workspace_id, installation.ref(_lane(installation))
        )
    is_paced = sharing > 1 or progress.step >= _UNPACED_STEPS
    return installation.platform.page_pause * sharing if is_paced else timedelta()


def _read(installation: Installation, channel: Channel, progress: _Progress) -> _Progress:
    thread = next(iter(progress.threads), None)
    cursor = progress.thread_cursor if thread else progress.cursor
    place = Place(installation.server, channel.external_id, thread)
    page = installation.platform.past(
        place, since=progress.since, until=progress.until, cursor=cursor
    )
    kept = replay.take(installation, channel, page.messages)
    kept += replay.keep_answers(installation, channel, place, page.messages, first=not cursor)
    # An opening message comes with the channel and with its thread, perhaps on every page of it.
    read = sum(
        message.place.thread == thread and not (cursor and message.id == thread)
        for message in page.messages
    )
    if thread is None:
        more, named = page.cursor is not None, tuple(page.threads)
        progress = replace(progress, more=more, cursor=page.cursor, threads=named)
    else:
        left = progress.threads if page.cursor else progress.threads[1:]
        progress = replace(progress, threads=left, thread_cursor=page.cursor)
    before = progress.standing
    stage: Stage = "reading" if progress.more or progress.threads else "summing"
    return replace(progress, standing=Standing(stage, before.read + read, before.kept + kept))


def _sum_up(installation: Installation, channel: Channel, progress: _Progress) -> _Progress:
    """Only once all is read is it known where each run ends."""
    settings, before = installation.ctx.settings(channel.id), progress.standing
    with installation.ctx.read() as connection:
        some = jobs.threads_after(
            connection, channel.id, progress.summed_to, since=progress.since, limit=_THREADS_A_STEP
        )
        due = next((t for t in some if offers.may_sum_up_past(connection, t, settings)), None)
    if not some:
        return replace(progress, standing=replace(before, stage="done"))
    if due is None:
        return replace(progress, summed_to=some[-1].id)
    summed = before.summed + replay.sum_up(installation, due)
    return replace(progress, summed_to=due.id, standing=replace(before, summed=summed))


def _queue(installation: Installation, progress: _Progress, delay: timedelta) -> None:
    """Two causes take turns, since a job can't replace itself; so two rows are all it leaves."""
    following = replace(progress, step=progress.step + 1)
    installation.enqueue(
        jobs.BACKFILL,
        f"{progress.channel_id}:{following.step % 2}",
        {"progress": codec.dump(following)},
        channel_id=progress.channel_id,
        lane=_lane(installation),
        holds=[_token(progress.channel_id)],
        delay=delay,
        max_attempts=_ATTEMPTS,
        again=True,
    )


def _cause(error: Exception) -> Stage:
    if isinstance(error, PlatformError):
        return "refused" if error.permanent else "unanswered"
    return "database" if isinstance(error, DatabaseError) else "unexpected"


def _lane(installation: Installation) -> str:
    return f"backfill:{installation.server}"


def _token(channel_id: int) -> str:
    return f"backfill/{channel_id}"
