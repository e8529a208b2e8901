"""The people, bots and tokens that a workspace has heard of."""

from memory_core.context import Context, retried
from memory_core.store.chat import directory
from memory_core.store.chat.directory import Actor


def known(ctx: Context) -> list[Actor]:
    """Those who have spoken or written where the viewer can read."""
    with ctx.read() as connection:
        return directory.actors_known_to(connection, ctx.workspace_id, ctx.scope(connection))


def name_of(ctx: Context, identity: str) -> str:
    """Whoever is viewing. Empty if it is not known."""
    with ctx.read() as connection:
        return directory.actor_name(connection, ctx.workspace_id, identity)


def id_of(ctx: Context, identity: str) -> int:
    """A button can hold only numbers, so someone never heard gets a row, which commits at once."""
    with ctx.read() as connection:
        if found := directory.find_actor(connection, ctx.workspace_id, identity):
            return found
    with ctx.db.outside_unit():
        return _add(ctx, identity)


def identity_of(ctx: Context, actor_id: int) -> str | None:
    """Whoever is viewing: to act on, not to show."""
    with ctx.read() as connection:
        actor = directory.actor_by_id(connection, ctx.workspace_id, actor_id)
    return actor.identity if actor else None


@retried
def _add(ctx: Context, identity: str) -> int:
    with ctx.write() as connection:
        return directory.ensure_actor(connection, ctx.workspace_id, identity)
