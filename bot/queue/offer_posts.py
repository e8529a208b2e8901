"""Finds out whether an offer was posted, when an error or a crash took the platform's answer.

It is never posted again, and until it is found it takes no typed answer.
"""

from contextlib import nullcontext
from datetime import timedelta

from bot.installation import Installation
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


def note(installation: Installation, offer_id: int, message_id: str | None) -> None:
    """It has been seen, so a short outage must not have it taken for undelivered."""

    def write() -> None:
        with installation.ctx.write() as connection:
            offers.change(connection, offer_id, message_id=message_id)

    with nullcontext() if installation.ctx.db.writing else installation.ctx.db.outside_unit():
        installation.ctx.db.retry_outages(write)


def message_id(installation: Installation, offer_id: int) -> str | None:
    """The message that the offer was posted as, if any. It may ask the platform."""
    causes = (
        installation.cause("reply", cause_of(offer_id)),
        installation.cause("find_offer", str(offer_id)),
    )
    with installation.ctx.read() as connection:
        offer = offers.by_id(connection, installation.ctx.workspace_id, offer_id)
        payloads = [
            jobs.payload_of(connection, installation.ctx.workspace_id, one) for one in causes
        ]
    sent = next(filter(None, payloads), None)
    if offer is None or offer.message_id or not sent:
        return offer.message_id if offer else None
    if not isinstance(installation.platform, RemotePlatform):
        return None
    found = installation.platform.posted(
        codec.load(Reply, sent["reply"]), codec.load(Target, sent["target"])
    )
    if found:
        note(installation, offer_id, found)
    return found


def look_later(installation: Installation, sending: Job) -> None:
    offer_id = sending.payload["offer_id"]
    with installation.ctx.write() as connection:
        if offer := offers.by_id(connection, installation.ctx.workspace_id, offer_id):
            installation.enqueue(
                "find_offer",
                str(offer_id),
                sending.payload,
                channel_id=offer.channel_id,
                delay=_LAST_LOOK,
                is_pause=True,
            )


def last_look(installation: Installation, job: Job) -> None:
    if message_id(installation, job.payload["offer_id"]) is None:
        dismiss(installation, job.payload["offer_id"])


def dismiss(installation: Installation, offer_id: int) -> None:
    with installation.ctx.write() as connection:
        offer = offers.by_id(connection, installation.ctx.workspace_id, offer_id)
        if offer and offer.state == "pending":
            offers.change(connection, offer_id, state="dismissed")
