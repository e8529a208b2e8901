"""The people who may be named or asked, and who among them has left."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import delete, exists, insert, select

from memory_core.store.batches import rows_among
from memory_core.store.database import Connection
from memory_core.store.tables import actors, departures, messages, restrictions


class Person(NamedTuple):
    """`server` is empty if it is not known. `has_left` is as the platform last said."""

    id: int
    identity: str
    name: str
    server: str
    has_left: bool


def among(connection: Connection, workspace_id: int, ids: Sequence[int]) -> dict[int, Person]:
    """Without agents, the operator, the anonymised, and whoever opted out or is blocked."""
    spoke_since = exists().where(
        messages.c.actor_id == departures.c.actor_id, messages.c.sent_at > departures.c.at
    )
    has_left = exists().where(departures.c.actor_id == actors.c.id, ~spoke_since)
    query = select(*actors.c["id", "platform", "external_id", "name", "server"], has_left).where(
        actors.c.workspace_id == workspace_id,
        actors.c.kind == "person",
        actors.c.platform.not_in(("relembra", "token")),
        ~exists().where(restrictions.c.actor_id == actors.c.id),
    )
    rows = rows_among(connection, query, actors.c.id, ids)
    return {
        number: Person(number, f"{platform}:{user}" if platform else user, name, server, bool(left))
        for number, platform, user, name, server, left in rows
    }


def set_left(connection: Connection, actor_id: int, *, has_left: bool) -> None:
    connection.execute(delete(departures).filter_by(actor_id=actor_id))
    if has_left:
        connection.execute(insert(departures).values(actor_id=actor_id, at=datetime.now(UTC)))
