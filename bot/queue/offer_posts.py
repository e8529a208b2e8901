"""Finds out whether an offer was posted, when an error or a crash took the platform's answer.

It is never posted again, and until it is found it takes no typed answer.
"""

from contextlib import nullcontext
from datetime import timedelta

from bot.installation import Desk
from bot.platform import RemotePlatform
from bot.queue import codec
from bot.replies import Reply, Target
from memory_core.store.chat import offers
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

# A post that timed out may still be on its way.
_LAST_LOOK = timedelta(minutes=1)


def cause_of(offer_id: int) -> str:
    return f"offer:{offer_id}"


def note(desk: Desk, offer_id: int, message_id: str | None) -> None:
    """It has been seen, so a short outage must not have it taken for undelivered."""

    def write() -> None:
        with desk.ctx.write() as connection:
            offers.change(connection, offer_id, message_id=message_id)

    with nullcontext() if desk.ctx.db.writing else desk.ctx.db.apart():
        desk.ctx.db.patiently(write)


def message_id(desk: Desk, offer_id: int) -> str | None:
    """The message that the offer was posted as, if any. It may ask the platform."""
    causes = desk.cause("reply", cause_of(offer_id)), desk.cause("find_offer", str(offer_id))
    with desk.ctx.read() as connection:
        offer = offers.by_id(connection, desk.ctx.workspace_id, offer_id)
        payloads = [jobs.payload_of(connection, desk.ctx.workspace_id, one) for one in causes]
    sent = next(filter(None, payloads), None)
    if offer is None or offer.message_id or not sent:
        return offer.message_id if offer else None
    if not isinstance(desk.platform, RemotePlatform):
        return None
    found = desk.platform.posted(
        codec.load(Reply, sent["reply"]), codec.load(Target, sent["target"])
    )
    if found:
        note(desk, offer_id, found)
    return found


def look_later(desk: Desk, sending: Job) -> None:
    offer_id = sending.payload["offer_id"]
    with desk.ctx.write() as connection:
        if offer := offers.by_id(connection, desk.ctx.workspace_id, offer_id):
            desk.enqueue(
                "find_offer",
                str(offer_id),
                sending.payload,
                channel_id=offer.channel_id,
                delay=_LAST_LOOK,
                is_pause=True,
            )


def last_look(desk: Desk, job: Job) -> None:
    if message_id(desk, job.payload["offer_id"]) is None:
        dismiss(desk, job.payload["offer_id"])


def dismiss(desk: Desk, offer_id: int) -> None:
    with desk.ctx.write() as connection:
        offer = offers.by_id(connection, desk.ctx.workspace_id, offer_id)
        if offer and offer.state == "pending":
            offers.change(connection, offer_id, state="dismissed")
