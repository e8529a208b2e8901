"""Replies are committed with the change that they report, and sent afterwards."""

from collections.abc import Callable, Collection
from dataclasses import replace
from hashlib import sha256
from typing import Any

from bot import codec
from bot.desk import Desk
from bot.platform import PlatformError
from bot.replies import Reply, Target
from memory_core.store import jobs, offers
from memory_core.store.jobs import Job


def post(
    desk: Desk,
    cause: str,
    reply: Reply,
    target: Target,
    *,
    edits: str | None = None,
    unasked: bool = False,
    offer_id: int | None = None,
    holds: Collection[str] = (),
) -> bool:
    """Queue a reply; False if its cause already has one.

    `edits` is the cause of an earlier one that this one overwrites. `holds` names what it draws on
    besides the memories that it cites.
    What nobody asked for is sent at most once: silence is better than saying it twice.
    """
    audience = target.user if target.responder else target.place.thread
    with desk.ctx.write() as connection:
        return desk.enqueue(
            "reply",
            cause,
            payload(reply, target, edits=edits, offer_id=offer_id),
            channel_id=desk.channel(connection, target.place.channel).id,
            lane=f"replies:{target.place.channel}:{audience}",
            holds=[*holds, *map(jobs.memory_token, reply.cites)],
            max_attempts=1 if unasked else jobs.MAX_ATTEMPTS,
        )


def payload(
    reply: Reply, target: Target, *, edits: str | None = None, offer_id: int | None = None
) -> dict[str, Any]:
    return {
        "reply": codec.dump(reply),
        "target": codec.dump(target),
        "edits": edits,
        "offer_id": offer_id,
    }


def posted_as(desk: Desk, cause: str) -> str | None:
    """The id of the message that a cause's reply was posted as, once it has been."""
    with desk.ctx.read() as connection:
        return jobs.result_of(connection, desk.ctx.workspace_id, desk.cause("reply", cause))


def deliver(desk: Desk, job: Job, finish: Callable[[Desk, Reply, Target], Reply]) -> str | None:
    """`finish` adds what could not be found out within the write that queued the reply."""
    reply, target = (
        codec.load(Reply, job.payload["reply"]),
        codec.load(Target, job.payload["target"]),
    )
    if edits := job.payload["edits"]:
        # In this order, or one that is sent between the two questions would seem to have failed.
        with desk.ctx.read() as connection:
            if jobs.is_pending(connection, desk.ctx.workspace_id, desk.cause("reply", edits)):
                raise PlatformError("The reply that this one overwrites has yet to be sent.")
        posted = posted_as(desk, edits)
        if not (posted or target.responder):
            return None
        target = replace(target, replace=True, message_id=posted)
    key = sha256(f"{job.id}:{job.cause}".encode()).hexdigest()[:20]
    target = replace(target, key=key, again=job.attempts > 1)
    message_id = desk.platform.send(finish(desk, reply, target), target)
    if offer_id := job.payload["offer_id"]:
        # It has been seen, so a short outage must not have it taken for undelivered.
        with desk.ctx.db.apart():
            desk.ctx.db.patiently(_note_posted, desk, offer_id, message_id)
    return message_id


def _note_posted(desk: Desk, offer_id: int, message_id: str | None) -> None:
    with desk.ctx.write() as connection:
        offers.change(connection, offer_id, message_id=message_id)


def undelivered(desk: Desk, job: Job, error: Exception) -> None:
    """An offer that nobody saw must not take a later "1" for its answer.

    After a timeout or a server error it may have been posted all the same, so it stays open.
    """
    if isinstance(error, PlatformError) and not error.permanent and error.retry_after is None:
        return
    if offer_id := job.payload["offer_id"]:
        with desk.ctx.write() as connection:
            offers.change(connection, offer_id, state="dismissed")
