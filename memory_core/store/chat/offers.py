"""Offers to sum a thread up. A thread gets one at most."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import ColumnElement, bindparam, insert, select, update

from memory_core.store.database import Connection
from memory_core.store.prepared import Prepared
from memory_core.store.tables import offers, threads

OfferState = Literal["pending", "completed", "dismissed"]

_NEVER = datetime(1970, 1, 2, tzinfo=UTC)
_OFFERS = select(offers, threads.c.channel_id).join(threads).order_by(offers.c.id)
_OF_THREAD = Prepared(_OFFERS.where(offers.c.thread_id == bindparam("thread")))
_FOR_RUNS = Prepared(
    _OFFERS.where(
        threads.c.channel_id == bindparam("channel"),
        threads.c.kind == "run",
        offers.c.created_at >= bindparam("since"),
    )
)


@dataclass(frozen=True, slots=True)
class Offer:
    id: int
    workspace_id: int
    thread_id: int
    state: OfferState
    created_at: datetime
    follows: datetime
    message_id: str | None
    answered_by: int | None
    answered_at: datetime | None
    channel_id: int


def add(connection: Connection, workspace_id: int, thread_id: int, follows: datetime) -> int:
    this = {"workspace_id": workspace_id, "thread_id": thread_id, "follows": follows}
    row = this | {"state": "pending", "created_at": datetime.now(UTC)}
    return connection.execute(insert(offers), row).lastrowid


def forgo(connection: Connection, workspace_id: int, thread_id: int) -> None:
    """See that a thread which has had no offer never gets one, nor a summary unasked."""
    if of_thread(connection, thread_id) is None:
        began = connection.scalar(select(threads.c.started_at).filter_by(id=thread_id))
        this = {"workspace_id": workspace_id, "thread_id": thread_id, "follows": began}
        # Dated long ago, so that it is no channel's one offer of the day.
        connection.execute(insert(offers), this | {"state": "dismissed", "created_at": _NEVER})


def change(connection: Connection, offer_id: int, **values: object) -> None:
    connection.execute(update(offers).filter_by(id=offer_id).values(**values))


def by_id(connection: Connection, workspace_id: int, offer_id: int) -> Offer | None:
    found = _where(connection, offers.c.workspace_id == workspace_id, offers.c.id == offer_id)
    return found[0] if found else None


def of_thread(connection: Connection, thread_id: int) -> Offer | None:
    row = _OF_THREAD.first(connection, thread=thread_id)
    return Offer(**row._asdict()) if row else None


def latest_for_runs(connection: Connection, channel_id: int, since: datetime) -> Offer | None:
    found = _FOR_RUNS.rows(connection, channel=channel_id, since=since)
    return Offer(**found[-1]._asdict()) if found else None


def made_since(connection: Connection, channel_id: int, since: datetime) -> list[Offer]:
    return _where(connection, threads.c.channel_id == channel_id, offers.c.created_at >= since)


def pending(connection: Connection, workspace_id: int) -> list[Offer]:
    return _where(connection, offers.c.workspace_id == workspace_id, offers.c.state == "pending")


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Offer]:
    return [Offer(**row._mapping) for row in connection.execute(_OFFERS.where(*conditions))]
