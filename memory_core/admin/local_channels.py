"""Channels, readers and roles where there is no platform to ask: the terminal, and REST's tasks."""

from collections.abc import Collection

from memory_core import identities
from memory_core.access import Channel
from memory_core.context import Context, retried
from memory_core.model import Role
from memory_core.store.chat import directory


@retried
def enter(ctx: Context, ref: str, server: str) -> Channel:
    """Return a channel of `server`, making it if need be. It is public until it is made private."""
    if (known := ctx.channel_by_ref(ref)) and known.server == server:
        return known
    with ctx.write() as connection:
        found = directory.ensure_channel(connection, ctx.workspace_id, ref)
        if found.server != server:
            name = identities.id_of(ref)
            directory.update_channel(connection, found.id, server=server, name=name, public=True)
    return found


@retried
def ensure(ctx: Context, ref: str, *, public_as: str | None = None) -> Channel:
    """Return a channel, making it if need be. It is private unless it is given a public name."""
    with ctx.write() as connection:
        channel = directory.ensure_channel(connection, ctx.workspace_id, ref)
        if public_as is not None and not channel.public:
            directory.update_channel(connection, channel.id, name=public_as, public=True)
    return channel


@retried
def make_private(ctx: Context, ref: str, server: str, readers: Collection[str]) -> None:
    """`readers`, named like `terminal:ana`, take the place of any that it had."""
    with ctx.write() as connection:
        channel_id = enter(ctx, ref, server).id
        directory.update_channel(connection, channel_id, public=False)
        directory.clear_readers(connection, channel_id)
        for identity in readers:
            actor_id = directory.ensure_actor(connection, ctx.workspace_id, identity)
            directory.list_reader(connection, actor_id, add=[channel_id])


def reader_names(ctx: Context, channel: Channel) -> frozenset[str]:
    with ctx.read() as connection:
        return directory.reader_ids(connection, channel.id)


def role_of(ctx: Context, speaker: str) -> Role:
    with ctx.read() as connection:
        return directory.speaker_role(connection, ctx.workspace_id, speaker)


@retried
def set_role(ctx: Context, speaker: str, role: Role) -> None:
    if role_of(ctx, speaker) != role:
        with ctx.write() as connection:
            directory.set_speaker_role(connection, ctx.workspace_id, speaker, role)
