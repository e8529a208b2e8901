"""Blocking someone, pausing a bot that floods, and ending either."""

from dataclasses import dataclass
from datetime import datetime

from memory_core import access, identities
from memory_core.admin import retraction_log
from memory_core.context import Context, retried
from memory_core.errors import NotAllowedError
from memory_core.store.admin import restrictions, settings
from memory_core.store.chat import directory
from memory_core.store.chat.directory import Actor
from memory_core.store.database import Connection
from memory_core.store.queue import jobs


@dataclass(frozen=True, slots=True)
class Restricted:
    """Someone who has only acted where the viewer can't read goes by their id."""

    actor: Actor
    kind: restrictions.Kind
    since: datetime


def listed(ctx: Context) -> list[Restricted]:
    """Who is blocked or paused, latest first. Who has opted out is their own business."""
    require_admin(ctx)
    with ctx.read() as connection:
        known = directory.actors_known_to(connection, ctx.workspace_id, ctx.scope(connection))
        imposed = restrictions.by_admins(connection, ctx.workspace_id)
    seen = {actor.id: actor for actor in known}
    return [
        Restricted(seen.get(number, Actor(number, identity, identity)), kind, at)
        for number, identity, kind, at in imposed
    ]


@retried
def block(ctx: Context, identity: str) -> bool:
    """False if they were blocked already. What a pause held back is dropped."""
    require_admin(ctx)
    if identity.startswith("relembra:") or (ctx.viewer and ctx.viewer.identity == identity):
        raise NotAllowedError("block_self")
    with ctx.write() as connection:
        actor_id = directory.ensure_actor(connection, ctx.workspace_id, identity)
        if "blocked" in restrictions.in_force(connection, ctx.workspace_id).get(identity, ()):
            return False
        restrictions.impose(connection, actor_id, "blocked")
        if restrictions.lift(connection, actor_id, "paused"):
            jobs.drop_held(connection, actor_id)
        log(ctx, connection, "block", identity)
        retraction_log.record(ctx, connection, "blocked", [identity])
    return True


@retried
def unblock(ctx: Context, identity: str) -> restrictions.Kind | None:
    """End a block or a pause, and say which it was. What a pause held back is then captured."""
    require_admin(ctx)
    with ctx.write() as connection:
        actor_id = directory.find_actor(connection, ctx.workspace_id, identity)
        if actor_id and restrictions.lift(connection, actor_id, "blocked"):
            log(ctx, connection, "unblock", identity)
            retraction_log.record(ctx, connection, "unblocked", [identity])
            return "blocked"
        if actor_id and restrictions.lift(connection, actor_id, "paused"):
            jobs.release_held(connection, actor_id, identities.platform_of(identity))
            log(ctx, connection, jobs.RESUME, identity)
            return "paused"
    return None


def pause(ctx: Context, connection: Connection, actor_id: int, identity: str) -> None:
    restrictions.impose(connection, actor_id, "paused")
    log(ctx, connection, "pause", identity)


def require_admin(ctx: Context) -> None:
    if not access.is_admin(ctx.viewer):
        raise NotAllowedError("block")


def log(ctx: Context, connection: Connection, action: str, identity: str) -> None:
    """The line names them by their id, where a setting's name would be."""
    actor_id = ctx.actor(connection)
    settings.log(
        connection, ctx.workspace_id, actor_id, action, channel_id=0, setting=identity[:50]
    )
