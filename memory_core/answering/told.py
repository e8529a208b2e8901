"""Keeps a work session from being told the same thing twice.

A thing is named by a key, such as `("file", project, path)`, of which only a hash is stored. With
no session, nothing is remembered.
"""

from collections.abc import Collection
from datetime import UTC, datetime

from memory_core.context import Context, retried
from memory_core.hebbian.graph import keys
from memory_core.store.graph import told

Key = tuple[str | int, ...]


def untold(ctx: Context, session: str, things: Collection[Key]) -> set[Key]:
    """Those that the viewer's session of that name has yet to be told."""
    if not (session and things):
        return set(things)
    with ctx.read() as connection:
        actor_id = ctx.known_actor(connection)
        known = told.of_session(connection, keys.session(session, actor_id)) if actor_id else ()
    return {thing for thing in things if _number(session, thing) not in known}


@retried
def claim(ctx: Context, session: str, things: Collection[Key]) -> set[Key]:
    """Count them as told, and return the new ones. Of two calls at once, only one gets each."""
    if not (session and untold(ctx, session, things)):
        return set() if session else set(things)
    with ctx.write() as connection:
        actor_id, new = ctx.actor(connection), untold(ctx, session, things)
        numbers = {_number(session, thing) for thing in new}
        told.add(connection, keys.session(session, actor_id), actor_id, numbers, datetime.now(UTC))
    return new


@retried
def reset(ctx: Context, session: str) -> None:
    """The agent has lost its context, so everything may be told again."""
    with ctx.write() as connection:
        if actor_id := ctx.known_actor(connection):
            told.clear(connection, keys.session(session, actor_id))


def _number(session: str, thing: Key) -> int:
    # With the session in it, a hash of a known path can't be looked for across the table.
    return keys.trigger("told", session, *map(str, thing))
