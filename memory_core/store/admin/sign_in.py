"""The console's sign-in links and sessions."""

from datetime import datetime
from typing import Literal

from sqlalchemy import delete, insert, select

from memory_core.model import Holder
from memory_core.store.database import Connection
from memory_core.store.tables import passes

Kind = Literal["link", "session"]


def add(connection: Connection, digest: str, kind: Kind, holder: Holder, until: datetime) -> None:
    row = {"digest": digest, "kind": kind, "expires_at": until, **holder._asdict()}
    connection.execute(insert(passes), row)


def holder(connection: Connection, digest: str, kind: Kind, now: datetime) -> Holder | None:
    query = select(*(passes.c[name] for name in Holder._fields)).filter_by(digest=digest, kind=kind)
    row = connection.execute(query.where(passes.c.expires_at > now)).first()
    return Holder._make(row) if row else None


def latest_server(connection: Connection, workspace_id: int, identity: str) -> str | None:
    """Where the access of a person's newest session is asked."""
    own = {"workspace_id": workspace_id, "identity": identity, "kind": "session"}
    query = select(passes.c.server).filter_by(**own).order_by(passes.c.expires_at.desc())
    server: str | None = connection.scalar(query.limit(1))
    return server


def remove(connection: Connection, digest: str) -> bool:
    return connection.execute(delete(passes).filter_by(digest=digest)).rowcount == 1


def remove_of(connection: Connection, workspace_id: int, identity: str | None) -> None:
    connection.execute(delete(passes).filter_by(workspace_id=workspace_id, identity=identity))


def remove_expired(connection: Connection, workspace_id: int, now: datetime) -> None:
    expired = delete(passes).filter_by(workspace_id=workspace_id).where(passes.c.expires_at <= now)
    connection.execute(expired)
