"""Tokens as a person manages them: an admin all of them, anyone else their own."""

from collections.abc import Collection
from dataclasses import replace

from memory_core import access, tokens, tuning
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.store import passes
from memory_core.store.tokens import TokenScope
from memory_core.tokens import Listed


def grantable(ctx: Context) -> list[Channel]:
    """The private channels that the viewer can read."""
    return [one for one in ctx.own_channels() if one.is_private and one.name]


def listed(ctx: Context) -> list[Listed]:
    """A grant shows only to those who can read its channel."""
    readable = {channel.ref for channel in ctx.own_channels()}
    own = tokens.personal(ctx, ctx.viewer.identity) if ctx.viewer else []
    return [
        replace(token, channels=tuple(ref for ref in token.channels if ref in readable))
        for token in tokens.listed(ctx)
        if access.is_admin(ctx.viewer) or token.id in own
    ]


def issue(ctx: Context, name: str, scope: TokenScope, channels: Collection[str]) -> str:
    """An admin knows the secret, so their token is held to their access. The operator's is not."""
    tuning.require_admin(ctx)
    if not {channel.ref for channel in grantable(ctx)}.issuperset(channels):
        raise InvalidInputError("channel", "range", "You can read no such private channel.")
    if ctx.viewer is None:
        return tokens.issue(ctx, name, scope=scope, channels=channels)
    owner = ctx.viewer.identity
    with ctx.read() as connection:
        server = passes.latest_server(connection, ctx.workspace_id, owner)
    if server is None:
        raise NotAllowedError("configure")
    return tokens.issue(
        ctx, name, scope=scope, channels=channels, owner=owner, server=server, sponsored=True
    )


def revoke(ctx: Context, token_id: int) -> None:
    """One that is gone, or not the viewer's to end, is left alone."""
    tokens.revoke(ctx, [token.id for token in listed(ctx) if token.id == token_id])
