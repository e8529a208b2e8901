"""The channels that an import adds. Whoever brought a private one reads it, provisionally.

Anyone can write a real channel's id in a file. So such a channel has no server until its platform,
or an export that the operator imports, gives it one, and that ends the importer's access.
"""

from memory_core import identities
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.store.admin import tokens
from memory_core.store.chat import directory
from memory_core.store.database import Connection

# The terminal chat has no platform behind it: its channels and their readers are these very rows.
_TERMINAL, _TERMINAL_SERVER = "terminal:", "local"


def add(ctx: Context, connection: Connection, ref: str, *, name: str, public: bool) -> Channel:
    is_local = ref.startswith(_TERMINAL)
    server = _TERMINAL_SERVER if is_local else ""
    channel = directory.ensure_channel(connection, ctx.workspace_id, ref, server=server)
    readers = [] if public else _admit_importer(ctx, connection, channel)
    # A live channel that the bot is not in would count as lost, and its memories be hidden.
    is_live = is_local and any(reader.startswith(_TERMINAL) for reader in readers)
    state = "live" if is_live else "imported"
    directory.update_channel(connection, channel.id, name=name, public=public, state=state)
    return directory.channel_by_id(connection, channel.id) or channel


def is_provisional(channel: Channel) -> bool:
    return channel.state == "imported" and not channel.server and not channel.public


def reset_access(connection: Connection, channel: Channel) -> None:
    directory.clear_readers(connection, channel.id)
    directory.update_channel(connection, channel.id, opened=False)


def _admit_importer(ctx: Context, connection: Connection, channel: Channel) -> list[str]:
    """Return those who were listed as readers: the importer and, for a token, its admin."""
    if ctx.viewer is None:
        return []
    readers = [ctx.viewer.identity]
    for token in tokens.every(connection, ctx.workspace_id):
        holder = token.owner if token.is_personal else token.name
        if identities.of_token(holder) == ctx.viewer.identity:
            readers += [] if token.server is None else [token.owner]
            if channel.server:
                # The terminal's lists are of people.
                tokens.set_grants(connection, token.id, [*token.grants, channel.id])
                readers = [one for one in readers if one != ctx.viewer.identity]
    for identity in readers:
        actor_id = directory.ensure_actor(connection, ctx.workspace_id, identity)
        directory.list_reader(connection, actor_id, add=[channel.id])
    return readers
