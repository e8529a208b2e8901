"""Drops a waiting reply whose message or thread was deleted, or edited so that it no longer fits.

The database is asked before each try. After a wait the platform is too, since its word of a
deletion may be behind a backlog, or lost in the same outage.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot import calls
from bot.answers import hinting
from bot.events import Message
from bot.installation import Installation
from bot.platform import PlatformError, RemotePlatform
from bot.queue import codec, offer_posts, outbox
from bot.queue.outbox import Grounds
from bot.replies import Reply, Target
from bot.threads import offers
from bot.worker import hints
from memory_core.store.chat import questions, threads
from memory_core.store.graph import fixes
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

_WAIT = timedelta(seconds=2)


class _WithdrawnError(Exception):
    def __init__(self, reworded: Message | None = None) -> None:
        """`reworded` is a question that now asks something else."""
        self.reworded = reworded


def deliver(
    installation: Installation, job: Job, finish: Callable[[Installation, Reply, Target], Reply]
) -> str | None:
    target = codec.load(Target, job.payload["target"])
    channel = installation.known_channel(target.place.channel)
    grounds = codec.load(Grounds, job.payload.get("grounds", {}))
    waiting = _Waiting(installation, job, target, grounds, channel.id if channel else 0)
    is_late = target.queued_at is not None and datetime.now(UTC) - target.queued_at > _WAIT
    try:
        waiting.check(has_waited=is_late or job.attempts > 1)
        patient = replace(target, after_wait=partial(waiting.check, has_waited=True))
        return outbox.deliver(installation, job, patient, finish)
    except _WithdrawnError as withdrawn:
        waiting.drop(withdrawn.reworded)
        return None


@dataclass(frozen=True, slots=True)
class _Waiting:
    installation: Installation
    job: Job
    target: Target
    grounds: Grounds
    channel_id: int

    def check(self, *, has_waited: bool) -> None:
        installation, grounds = self.installation, self.grounds
        named = [name for name in (grounds.message_id, grounds.opening_id) if name]
        with installation.ctx.read() as connection:
            rows = {name: threads.seen(connection, self.channel_id, name) for name in named}
            stands = (
                jobs.is_held(connection, self.job)
                and not any(row and row.gone for row in rows.values())
                and not threads.is_gone(connection, self.channel_id, self.target.place.thread)
            )
        if stands and (offer_id := outbox.offer_made_by(self.job)):
            stands = offers.is_called_for(installation, offer_id, grounds.settled_as)
        if stands and grounds.answer_id and grounds.message_id:
            stands = hinting.is_called_for(
                installation, self.target, grounds.message_id, grounds.answer_id
            )
        if not stands:
            raise _WithdrawnError
        is_remote = isinstance(installation.platform, RemotePlatform)
        for name, row in rows.items():
            answered = name == grounds.message_id
            edited = answered and row is not None and row.edited_at != grounds.edited_at
            # If the platform can't tell, the database's word stands.
            with suppress(PlatformError):
                if edited or (has_waited and is_remote):
                    message = installation.platform.message(self.target.place, name)
                    if message is None and is_remote:
                        raise _WithdrawnError
                    if message and answered:
                        self._check_wording(codec.redacted(message))

    def drop(self, reworded: Message | None) -> None:
        installation = self.installation
        with installation.ctx.write() as connection:
            if outbox.offer_made_by(self.job):
                # A try before the wait may have got through.
                offer_posts.look_later(installation, self.job)
            if self.grounds.fix_id:
                fixes.drop_last_hint(connection, self.grounds.fix_id, self.channel_id)
            if self.grounds.answer_id and (asked_in := self.grounds.message_id):
                questions.amend(connection, self.channel_id, asked_in, memory_id=None, outcome=None)
            if reworded and not (self.job.payload["edits"] or installation.withholds(reworded)):
                cause = calls.cause_of(reworded)
                done = [installation.cause(kind, cause) for kind in ("mention", "compose", "quote")]
                jobs.free_causes(connection, self.job, done)
                asking = installation.request(
                    "mention",
                    cause,
                    codec.dump_event(reworded),
                    reworded.place,
                    channel_id=self.channel_id,
                    holds=[jobs.message_token(self.channel_id, reworded.id)],
                )
                installation.enqueue_all([asking])

    def _check_wording(self, message: Message) -> None:
        fix_id, asked = self.grounds.fix_id, self.grounds.asked
        if fix_id and not hints.still_fits(self.installation, message, fix_id):
            raise _WithdrawnError
        if self.grounds.answer_id and message.edited_at != self.grounds.edited_at:
            raise _WithdrawnError
        if asked is None or message.to_bot == asked:
            return
        if message.to_bot is None:
            raise _WithdrawnError
        # What a command did stays done, and an edit runs none.
        if hints.is_question(self.installation, replace(message, to_bot=asked)):
            raise _WithdrawnError(
                message if hints.is_question(self.installation, message) else None
            )
