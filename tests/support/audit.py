"""The audit log as it is stored."""

from sqlalchemy import select

from memory_core.store.tables import audit


def audit_log(connection, workspace_id):
    query = select(audit).filter_by(workspace_id=workspace_id).order_by(audit.c.id)
    return connection.execute(query).all()
