"""Reading and changing a workspace's settings, which takes an admin."""

from dataclasses import asdict

from memory_core import access, drafts, settings
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.settings import Value
from memory_core.store import directory, records
from memory_core.store.database import Connection


def values(ctx: Context, channel: str | None = None) -> dict[str, Value]:
    require_admin(ctx)
    with ctx.read() as connection:
        known = channel and directory.find_channel(
            connection, ctx.workspace_id, drafts.channel(channel)
        )
        visible = known and ctx.scope(connection).admits(known.id)
        return asdict(ctx.settings(known.id if known and visible else 0))


def change(ctx: Context, name: str, typed: object, channel: str | None = None) -> Value:
    require_admin(ctx)
    name = settings.known_name(name, in_channel=channel is not None)
    value = settings.parse(name, typed)
    with ctx.write() as connection:
        channel_id = _log(ctx, connection, name, channel)
        records.set_setting(connection, ctx.workspace_id, channel_id, name, value)
    return value


def reset(ctx: Context, name: str, channel: str | None = None) -> Value:
    """Return the value that is in force afterwards."""
    require_admin(ctx)
    name = settings.known_name(name, in_channel=channel is not None)
    with ctx.write() as connection:
        channel_id = _log(ctx, connection, name, channel)
        records.reset_setting(connection, ctx.workspace_id, channel_id, name)
        value: Value = getattr(ctx.settings(channel_id), name)
    return value


def require_admin(ctx: Context) -> None:
    if not access.is_admin(ctx.viewer):
        raise NotAllowedError("configure")


def _log(ctx: Context, connection: Connection, name: str, channel: str | None) -> int:
    """Record who changed the setting, and return the channel's id."""
    channel_id = 0
    if channel is not None:
        ref = drafts.channel(channel)
        channel_id = directory.ensure_channel(connection, ctx.workspace_id, ref).id
        if not ctx.scope(connection).admits(channel_id):
            raise InvalidInputError("channel", "range", f"You can read no channel named {ref}.")
    actor_id = ctx.actor(connection)
    records.log(
        connection, ctx.workspace_id, actor_id, "configure", channel_id=channel_id, setting=name
    )
    return channel_id
