"""Opening a private channel's memories to every member. Its talk stays its readers' own."""

from memory_core import access
from memory_core.access import Channel, Scope
from memory_core.context import Context, retried
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.memory import memories


def is_inside(ctx: Context, channel_id: int) -> bool:
    """Say whether the viewer can read the channel itself, and not only its memories."""
    with ctx.read() as connection:
        return ctx.scope(connection).admits(channel_id)


def count(ctx: Context, channel: Channel) -> int:
    """The memories in force there."""
    with ctx.read() as connection:
        there = Scope(channel_ids=frozenset([channel.id]))
        return sum(row[3] for row in memories.tally(connection, ctx.workspace_id, there))


@retried
def set_opened(ctx: Context, channel: Channel, *, opened: bool) -> bool:
    """False if it was so already. The graphs follow by themselves, as when privacy changes."""
    if not access.is_admin(ctx.viewer):
        raise NotAllowedError("configure")
    with ctx.write() as connection:
        now = directory.channel_by_id(connection, channel.id)
        if now is None or not ctx.scope(connection).admits(channel.id):
            raise InvalidInputError("channel", "range", "You can read no such channel.")
        if opened and now.state == "fixed":
            message = f"{now.ref} is a direct message, which is never opened."
            raise InvalidInputError("channel", "range", message)
        if now.opened == opened or (opened and not now.is_private):
            return False
        directory.update_channel(connection, channel.id, opened=opened)
        action = "open" if opened else "close"
        settings.log(connection, ctx.workspace_id, ctx.actor(connection), action, channel_id=now.id)
    return True
