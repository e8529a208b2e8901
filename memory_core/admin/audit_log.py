"""Reading the audit log, which takes an admin, and its lines for imports and exports."""

import logging
from collections.abc import Mapping

from memory_core.admin.settings import require_admin
from memory_core.context import Context
from memory_core.errors import DatabaseError
from memory_core.store.admin import audit, settings
from memory_core.store.admin.audit import Filter, Line

__all__ = ["Filter", "Line", "choices", "lines", "note_transfer"]

log = logging.getLogger(__name__)


def lines(ctx: Context, wanted: Filter, *, limit: int, offset: int) -> list[Line]:
    """Newest first."""
    require_admin(ctx)
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        found = audit.latest(connection, ctx.workspace_id, scope, wanted, limit, offset)
    readable = {channel.ref for channel in ctx.own_channels()}
    return [_as_seen(ctx, line, readable) for line in found]


def choices(ctx: Context) -> tuple[dict[str, str], set[str]]:
    """What the viewer's lines can be filtered by: names by identity, and actions."""
    require_admin(ctx)
    with ctx.read() as connection:
        found = audit.doers(connection, ctx.workspace_id, ctx.scope(connection))
    return {identity: name for identity, name, _ in found}, {action for *_, action in found}


def note_transfer(ctx: Context, action: str, format_name: str, counts: Mapping[str, int]) -> None:
    """The work is done by now, and an export may be what rescues a database that is full."""
    detail = {"format": format_name, "counts": {name: n for name, n in counts.items() if n}}

    def note() -> None:
        with ctx.write() as connection:
            actor_id = ctx.actor(connection)
            settings.log(
                connection, ctx.workspace_id, actor_id, action, channel_id=0, detail=detail
            )

    try:
        ctx.db.retry_conflicts(note)
    except DatabaseError as error:
        log.warning("This %s is not in the audit log. %s", action, error)


def _as_seen(ctx: Context, line: Line, readable: set[str]) -> Line:
    """Another person's counts and grants would tell of channels that the viewer can't read."""
    detail = dict(line.detail)
    if ctx.viewer and ctx.viewer.identity != line.identity:
        detail.pop("counts", None)
    if "channels" in detail:
        detail["channels"] = [ref for ref in detail["channels"] if ref in readable]
    return line._replace(detail=detail)
