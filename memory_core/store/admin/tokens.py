"""The tokens by which agents reach a workspace."""

from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from memory_core import identities
from memory_core.model import Token
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.tables import tokens

# In the `server` column, it marks a token that an admin made for an agent, not for themselves.
_SPONSORED = "for-agent:"


_SELECT = select(*(tokens.c[name] for name in Token._fields if name != "sponsored"))
_BY_DIGEST = _SELECT.filter_by(digest=bindparam("digest"))


def add(
    connection: Connection, digest: str, *, server: str | None, sponsored: bool, **fields: Any
) -> None:
    marked = f"{_SPONSORED}{server}" if sponsored else server
    connection.execute(insert(tokens).values(digest=digest, server=marked, **fields))
    # An earlier token of this name may have imported private channels.
    identity = identities.of_token(fields["name"])
    if actor_id := directory.find_actor(connection, fields["workspace_id"], identity):
        listed = directory.listed_in(connection, actor_id)
        directory.list_reader(connection, actor_id, add=(), drop=listed)


def by_digest(connection: Connection, digest: str) -> Token | None:
    row = connection.execute(_BY_DIGEST, {"digest": digest}).first()
    return _read(Token(*row)) if row else None


def every(connection: Connection, workspace_id: int) -> list[Token]:
    query = _SELECT.filter_by(workspace_id=workspace_id).order_by(tokens.c.id)
    return [_read(Token(*row)) for row in connection.execute(query)]


def note_use(connection: Connection, token_id: int, at: datetime) -> None:
    connection.execute(update(tokens).filter_by(id=token_id).values(used_at=at))


def set_grants(connection: Connection, token_id: int, channel_ids: list[int]) -> None:
    connection.execute(update(tokens).filter_by(id=token_id).values(grants=channel_ids))


def digest_of(connection: Connection, token_id: int) -> list[str]:
    """Empty if it has ended."""
    return list(connection.scalars(select(tokens.c.digest).filter_by(id=token_id)))


def remove(connection: Connection, token_id: int) -> None:
    connection.execute(delete(tokens).filter_by(id=token_id))


def _read(row: Token) -> Token:
    if row.server is None or not row.server.startswith(_SPONSORED):
        return row
    return row._replace(server=row.server.removeprefix(_SPONSORED), sponsored=True)
