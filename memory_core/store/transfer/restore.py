"""Puts a backup's rows in a database's place, and tells what has happened there since."""

import time

from sqlalchemy import delete, exists, func, insert, inspect, select, update

from memory_core.store import tables as t
from memory_core.store.database import Connection
from memory_core.store.memory import index
from memory_core.store.privacy.delete import cancel_jobs
from memory_core.store.transfer.backup import copy_tables


def lacking_tables(connection: Connection) -> list[str]:
    return sorted(t.metadata.tables.keys() - inspect(connection).get_table_names())


def count_memories(connection: Connection) -> int:
    kept = select(func.count()).where(t.memories.c.forgotten_at.is_(None))
    return connection.execute(kept).scalar_one()


def count_tokens(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(t.tokens)).scalar_one()


def holds_data(connection: Connection) -> bool:
    """Merely opening a database leaves a workspace in it, which is nothing to lose."""
    kept = (t.memories, t.events, t.messages, t.settings, t.tokens, t.audit)
    return any(connection.scalar(select(exists().select_from(table))) for table in kept)


def replace_all(connection: Connection, backup: Connection) -> None:
    """Leave nothing that was derived from the database looking current, on any machine.

    Revisions leap to the clock's microseconds. No history can have counted that far, not even
    one that was lost with its database.
    """
    before = connection.execute(select(t.workspaces).with_for_update()).all()
    embedded = connection.scalars(select(t.graphs.c.id).where(t.graphs.c.embeddings > 0)).all()
    for table in reversed(t.metadata.sorted_tables):
        connection.execute(delete(table))
    copy_tables(backup, connection)

    restored = {row.name: row for row in connection.execute(select(t.workspaces))}
    taken = {row.id for row in restored.values()}
    for old in before:
        new = restored.get(old.name)
        if new is None and old.id not in taken:
            # Running processes hold on to it.
            connection.execute(insert(t.workspaces).values(**old._asdict()))
        elif new and new.created_at == old.created_at:
            # A button or a message that names a lost memory must not come to mean another.
            last = max(old.last_memory_id, new.last_memory_id)
            this = update(t.workspaces).filter_by(id=new.id)
            connection.execute(this.values(last_memory_id=last))

    leap = max([time.time_ns() // 1000, *(row.revision for row in (*before, *restored.values()))])
    connection.execute(update(t.workspaces).values(revision=leap))
    # Processes keep a graph's vectors for as long as this count stands.
    cached = (t.graphs.c.embeddings > 0) | t.graphs.c.id.in_(embedded)
    connection.execute(update(t.graphs).where(cached).values(embeddings=leap))
    for workspace_id in connection.scalars(select(t.workspaces.c.id)).all():
        index.void(connection, workspace_id)


def cancel_replies(backup: Connection) -> None:
    """Those that were waiting then have almost surely been sent since."""
    waiting = select(t.jobs.c.id, t.jobs.c.payload).filter_by(kind="reply")
    replies = backup.execute(waiting.where(t.jobs.c.state != "done")).all()
    cancel_jobs(backup, [reply.id for reply in replies])
    # An offer that nobody saw must not take a later "1" for its answer.
    offers = t.offers.c.id.in_({reply.payload.get("offer_id") for reply in replies} - {None})
    backup.execute(update(t.offers).where(offers).values(state="dismissed"))


def revoked_tokens(connection: Connection, backup: Connection) -> list[int]:
    """The backup's tokens that this database saw issued, by its audit log, and no longer has."""
    grants = select(t.audit.c.at).filter_by(action="grant")
    seen = set(connection.scalars(grants))
    standing = set(connection.scalars(select(t.tokens.c.digest)))
    revoked = []
    for token in backup.execute(select(t.tokens)).all():
        own = grants.filter_by(workspace_id=token.workspace_id).order_by(t.audit.c.id).limit(1)
        if token.digest not in standing and (
            backup.scalar(own.where(t.audit.c.at >= token.created_at)) in seen
        ):
            revoked.append(token.id)
    return revoked


def ids_by_uid(connection: Connection, workspace_id: int) -> dict[str, int]:
    query = select(t.memories.c.uid, t.memories.c.id).filter_by(workspace_id=workspace_id)
    return {row.uid: row.id for row in connection.execute(query)}
