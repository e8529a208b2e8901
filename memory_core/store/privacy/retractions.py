"""What people have taken back or stopped, and the folders of the backups that still hold it."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import func, insert, select

from memory_core.store.database import Connection
from memory_core.store.tables import audit, backup_folders, retractions, workspaces

# The target is a memory's uid; a message's id; a person or, if empty, everyone; a token's hash.
Kind = (
    Literal["purge", "expire"]
    | Literal["delete", "edit"]
    | Literal["erase", "anonymise", "opted_out", "opted_in", "blocked", "unblocked"]
    | Literal["revoke"]
)


class Retraction(NamedTuple):
    at: datetime
    kind: Kind
    channel: str
    target: str


def add(connection: Connection, workspace_id: int, some: Sequence[Retraction]) -> None:
    if some:
        rows = [one._asdict() | {"workspace_id": workspace_id} for one in some]
        connection.execute(insert(retractions), rows)


def of(connection: Connection, workspace_id: int) -> list[Retraction]:
    query = select(*retractions.c[Retraction._fields]).filter_by(workspace_id=workspace_id)
    return [*map(Retraction._make, connection.execute(query.order_by(retractions.c.id)))]


def lineage(connection: Connection, workspace_id: int) -> str:
    """Names a workspace in each of its backups, and in no other database."""
    row = connection.execute(select(workspaces).filter_by(id=workspace_id)).one()
    return sha256(f"{row.name} {row.created_at.isoformat()}".encode()).hexdigest()[:12]


def last_change(connection: Connection, workspace_id: int) -> datetime | None:
    query = select(func.max(audit.c.at)).filter_by(workspace_id=workspace_id)
    found: datetime | None = connection.scalar(query)
    return found


def folders(connection: Connection) -> set[Path]:
    return set(map(Path, connection.scalars(select(backup_folders.c.path))))


def add_folder(connection: Connection, folder: Path) -> None:
    add = insert(backup_folders).values(digest=sha256(bytes(folder)).hexdigest(), path=str(folder))
    connection.execute(
        add.prefix_with("OR IGNORE", dialect="sqlite").prefix_with("IGNORE", dialect="mysql")
    )
