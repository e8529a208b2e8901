"""The questions that the bot was asked and could not answer."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, delete, exists, insert, select, update

from memory_core.access import Scope
from memory_core.store.batches import batches
from memory_core.store.database import Connection
from memory_core.store.privacy.find import inside
from memory_core.store.tables import gaps, messages, restrictions


class Unanswered(NamedTuple):
    """One that is reworded gets a new `id`. `model` is None until it has a vector."""

    id: int
    channel_id: int
    message_id: str
    actor_id: int
    at: datetime
    question: str
    model: str | None
    scale: float | None
    vector: bytes | None
    permalink: str | None


def put(
    connection: Connection,
    workspace_id: int,
    channel_id: int,
    message_id: str,
    *,
    actor_id: int,
    at: datetime,
    question: str,
) -> None:
    remove_messages(connection, channel_id, [message_id])
    this = {"workspace_id": workspace_id, "channel_id": channel_id, "message_id": message_id}
    connection.execute(insert(gaps).values(**this, actor_id=actor_id, at=at, question=question))


def latest(connection: Connection, workspace_id: int, scope: Scope, limit: int) -> list[Unanswered]:
    """Newest first, without those of anyone who has since opted out or been blocked."""
    asked_in = and_(
        messages.c.channel_id == gaps.c.channel_id, messages.c.external_id == gaps.c.message_id
    )
    query = select(*gaps.c[Unanswered._fields[:-1]], messages.c.permalink)
    query = query.outerjoin(messages, asked_in).where(
        gaps.c.workspace_id == workspace_id,
        inside(gaps, scope),
        ~exists().where(restrictions.c.actor_id == gaps.c.actor_id),
    )
    rows = connection.execute(query.order_by(gaps.c.at.desc(), gaps.c.id.desc()).limit(limit))
    return [*map(Unanswered._make, rows)]


def set_vector(connection: Connection, one: Unanswered) -> None:
    made = {"model": one.model, "scale": one.scale, "vector": one.vector}
    connection.execute(update(gaps).filter_by(id=one.id).values(made))


def remove(connection: Connection, ids: Collection[int]) -> None:
    for some in batches(ids):
        connection.execute(delete(gaps).where(gaps.c.id.in_(some)))


def remove_messages(connection: Connection, channel_id: int, ids: Collection[str]) -> bool:
    """Whether any of them was here."""
    here = delete(gaps).filter_by(channel_id=channel_id)
    done = (connection.execute(here.where(gaps.c.message_id.in_(some))) for some in batches(ids))
    return sum(one.rowcount for one in done) > 0


def remove_before(connection: Connection, channel_id: int, moment: datetime) -> None:
    connection.execute(delete(gaps).filter_by(channel_id=channel_id).where(gaps.c.at < moment))


def channels_with_any(connection: Connection, workspace_id: int) -> list[int]:
    query = select(gaps.c.channel_id).filter_by(workspace_id=workspace_id)
    return list(connection.scalars(query.distinct()))
