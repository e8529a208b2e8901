"""The audit log, as far as an admin may read it."""

from memory_core import tuning
from memory_core.context import Context
from memory_core.store import audit
from memory_core.store.audit import Line


def latest(ctx: Context, *, limit: int, offset: int) -> list[Line]:
    tuning.require_admin(ctx)
    with ctx.read() as connection:
        return audit.latest(connection, ctx.workspace_id, ctx.scope(connection), limit, offset)
