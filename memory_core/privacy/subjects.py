"""Whose words a viewer may deal with: anyone their own, an admin others', the operator all."""

from dataclasses import replace

from memory_core import access, identities
from memory_core.context import Context
from memory_core.errors import NotAllowedError
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.privacy import find
from memory_core.store.privacy.find import Subject

__all__ = ["Subject", "channel", "person", "settled", "workspace"]


def person(ctx: Context, identity: str) -> Subject:
    """Someone named like `slack:U123`, with the agent that holds their personal token."""
    if not (access.is_admin(ctx.viewer) or (ctx.viewer and ctx.viewer.identity == identity)):
        raise NotAllowedError("erase")
    if identity.startswith("relembra:"):
        raise NotAllowedError("erase")
    agent = identities.of_token(identities.holder(identity))
    with ctx.read() as connection:
        tasks = identities.task_channel(agent)
        names = (identity, agent, *find.actors_under(connection, ctx.workspace_id, f"{tasks}/"))
        found = (directory.find_actor(connection, ctx.workspace_id, one) for one in names)
        subject = Subject(ctx.workspace_id, names, frozenset(filter(None, found)))
        # Anyone can take a name, so only on an admin's word are notes erased by it.
        if ctx.restoring or not access.is_admin(ctx.viewer):
            return subject
        actors = find.named_actors(connection, subject)
    own = {name for name, _, theirs in actors if theirs}
    return replace(
        subject, names=frozenset(own - {name for name, _, theirs in actors if not theirs})
    )


def channel(ctx: Context, channel_id: int) -> Subject:
    """An admin may erase only a channel that they can read."""
    with ctx.read() as connection:
        known = {one.id for one in directory.all_channels(connection, ctx.workspace_id)}
        readable = channel_id in known and ctx.scope(connection).admits(channel_id)
    if not (access.is_admin(ctx.viewer) and readable):
        raise NotAllowedError("erase")
    return Subject(ctx.workspace_id, channel_id=channel_id)


def workspace(ctx: Context) -> Subject:
    if ctx.viewer is not None:
        raise NotAllowedError("erase")
    return Subject(ctx.workspace_id)


def settled(ctx: Context, connection: Connection, subject: Subject) -> Subject:
    """The subject as of this write. A person who has no row gets one, to be remembered by."""
    if not subject.identities:
        return subject
    directory.ensure_actor(connection, ctx.workspace_id, subject.identities[0])
    return person(ctx, subject.identities[0])
