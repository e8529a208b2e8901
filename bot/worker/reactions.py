"""What happens when a person puts a reaction on a message, or takes it off."""

from bot.answers import keeping, pins, vouches
from bot.events import VOUCH_REACTIONS, Reacted
from bot.installation import Installation
from memory_core.store.chat import directory, threads


def on_reaction(installation: Installation, event: Reacted) -> None:
    """It runs in the channel's lane, so after the message that it is on."""
    ctx = installation.ctx
    if (channel := installation.known_channel(event.place.channel)) is None:
        return
    with ctx.write() as connection:
        row = threads.seen(connection, channel.id, event.message_id)
        if row is None or row.gone or row.thread_id is None:
            return
        identity = installation.ref(event.author.id)
        actor_id = directory.find_actor(connection, ctx.workspace_id, identity)
        if event.emoji in VOUCH_REACTIONS:
            vouches.on_check_mark(installation, connection, event, row, actor_id)
        elif actor_id and not event.removed:
            keeping.undo(ctx, connection, row, actor_id)
        pins.sync(installation)
