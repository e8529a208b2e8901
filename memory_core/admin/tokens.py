"""Agents' tokens: issuing, listing and revoking. An admin manages all, anyone else their own."""

import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from memory_core import access, identities, validation
from memory_core.access import Channel
from memory_core.admin import retraction_log
from memory_core.admin.settings import require_admin
from memory_core.context import Context, retried
from memory_core.errors import DatabaseError, InvalidInputError, NotAllowedError
from memory_core.model import Token, TokenScope
from memory_core.redaction import redact
from memory_core.runtime import Runtime
from memory_core.store.admin import restrictions, settings, sign_in, tokens
from memory_core.store.chat import directory
from memory_core.store.database import Connection

PREFIX = "rlb_"
OPERATOR = "operator"
_NAME = re.compile(r"(?!\d+$)\w[\w .@-]*")
# So that a request seldom has to write.
_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    id: int
    name: str
    scope: TokenScope
    channels: tuple[str, ...]
    owner: str
    created_at: datetime
    used_at: datetime | None


@retried
def issue(
    ctx: Context,
    name: str,
    *,
    scope: TokenScope = "write",
    channels: Collection[str] = (),
    owner: str = OPERATOR,
    server: str | None = None,
    sponsored: bool = False,
    replace: bool = False,
) -> str:
    """Return the secret, which can't be had again.

    With `server`, it is held to its owner's access there. It is then their own token, unless
    they have `sponsored` it for an agent.
    """
    name, is_personal = validation.line("name", name, 100), server is not None and not sponsored
    if not is_personal and not _NAME.fullmatch(name):
        message = "A token's name is letters, digits, spaces and . @ _ -, and no bare number."
        raise InvalidInputError("name", "malformed", message)
    secret = new_secret()
    with ctx.write() as connection:
        for other in () if is_personal else tokens.every(connection, ctx.workspace_id):
            if other.name == name and not other.is_personal:
                if not replace:
                    message = f"There is a token named {name}. Revoke it, or choose another name."
                    raise InvalidInputError("name", "range", message)
                _log(ctx, connection, "revoke", other)
                tokens.remove(connection, other.id)
        refs = map(validation.channel, channels)
        tokens.add(
            connection,
            digest(secret),
            workspace_id=ctx.workspace_id,
            name=name,
            scope=scope,
            grants=sorted(
                {directory.ensure_channel(connection, ctx.workspace_id, r).id for r in refs}
            ),
            owner=validation.line("owner", owner, 200),
            server=server,
            sponsored=sponsored,
            created_at=datetime.now(UTC),
        )
        _log(ctx, connection, "grant", tokens.every(connection, ctx.workspace_id)[-1])
    return secret


@retried
def issue_personal(
    ctx: Context, name: str, channels: Collection[str], *, owner: str, server: str, keep: int
) -> tuple[str, list[int]]:
    """The new secret, and the ids of the owner's tokens that ended so that `keep` remain."""
    with ctx.db.unit_of_work():
        secret = issue(ctx, name, channels=channels, owner=owner, server=server)
        ended = personal(ctx, owner)[:-keep]
        revoke(ctx, ended)
    return secret, ended


def listed(ctx: Context) -> list[Listed]:
    with ctx.read() as connection:
        refs = {one.id: one.ref for one in directory.all_channels(connection, ctx.workspace_id)}
        return [
            Listed(
                id=token.id,
                name=token.name,
                scope=token.scope,
                channels=tuple(refs[number] for number in token.grants),
                owner=token.owner,
                created_at=token.created_at,
                used_at=token.used_at,
            )
            for token in tokens.every(connection, ctx.workspace_id)
        ]


def named(ctx: Context, name_or_id: str) -> Listed:
    found = [one for one in listed(ctx) if name_or_id.strip() in (one.name, str(one.id))]
    if len(found) == 1:
        return found[0]
    ids = ", ".join(str(one.id) for one in found)
    cause = (
        f"Several tokens have that name. Give one id: {ids}."
        if found
        else "There is no such token."
    )
    raise InvalidInputError("name", "range", f"{cause} `relembra token list` shows them.")


def personal(ctx: Context, owner: str) -> list[int]:
    """The ids of a person's own tokens, oldest first."""
    return [one.id for one in _owned_by(ctx, owner) if one.is_personal]


def held_to(ctx: Context, owner: str, server: str) -> list[int]:
    """The ids of the tokens that end when their owner leaves `server`."""
    return [one.id for one in _owned_by(ctx, owner) if one.server == server]


def _owned_by(ctx: Context, owner: str) -> list[Token]:
    with ctx.read() as connection:
        return [one for one in tokens.every(connection, ctx.workspace_id) if one.owner == owner]


@retried
def revoke(ctx: Context, ids: Collection[int]) -> None:
    with ctx.write() as connection:
        for token in tokens.every(connection, ctx.workspace_id):
            if token.id in ids:
                digests = tokens.digest_of(connection, token.id)
                retraction_log.record(ctx, connection, "revoke", digests)
                tokens.remove(connection, token.id)
                _log(ctx, connection, "revoke", token)


def _log(ctx: Context, connection: Connection, action: str, token: Token) -> None:
    """A person's own token is named after them, so the line has their id instead."""
    whose = {"owner": token.owner} if token.is_personal else {"name": redact(token.name)}
    granted = (directory.channel_by_id(connection, number) for number in token.grants)
    refs = [channel.ref for channel in granted if channel]
    detail = {"token": token.id, **whose, "scope": token.scope, "channels": refs}
    actor_id = ctx.actor(connection)
    settings.log(connection, ctx.workspace_id, actor_id, action, channel_id=0, detail=detail)


def presented(runtime: Runtime, secret: str) -> Token | None:
    """The token that a secret belongs to, whose use is noted."""
    with runtime.db.read() as connection:
        token = tokens.by_digest(connection, digest(secret))
    now = datetime.now(UTC)
    if token and (token.used_at is None or now - token.used_at > _USE_PRECISION):
        # A full disk must not lock out those who only read.
        with suppress(DatabaseError), runtime.db.write(None) as connection:
            tokens.note_use(connection, token.id, now)
    return token


def is_live(ctx: Context, secret: str) -> bool:
    with ctx.read() as connection:
        return tokens.by_digest(connection, digest(secret)) is not None


def standing(ctx: Context, token: Token) -> tuple[set[str], bool]:
    """The channels that it was granted, and whether it or the owner it is held to is blocked."""
    with ctx.read() as connection:
        known = [directory.channel_by_id(connection, number) for number in token.grants]
        restricted = restrictions.in_force(connection, ctx.workspace_id)
    names = (identities.of_token(token.holder), *(() if token.server is None else [token.owner]))
    blocked = any("blocked" in restricted.get(name, ()) for name in names)
    return {channel.ref for channel in known if channel}, blocked


def new_secret() -> str:
    """By its prefix, one that is pasted into the chat is masked."""
    return PREFIX + secrets.token_hex(24)


def digest(secret: str) -> str:
    """A fast hash will do, since a secret is 192 random bits."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def grantable_channels(ctx: Context) -> list[Channel]:
    """The private channels that the viewer can read."""
    return [one for one in ctx.own_channels() if one.is_private and one.name]


def managed(ctx: Context) -> list[Listed]:
    """A grant shows only to those who can read its channel."""
    readable = {channel.ref for channel in ctx.own_channels()}
    own = personal(ctx, ctx.viewer.identity) if ctx.viewer else []
    return [
        replace(token, channels=tuple(ref for ref in token.channels if ref in readable))
        for token in listed(ctx)
        if access.is_admin(ctx.viewer) or token.id in own
    ]


def issue_for_agent(ctx: Context, name: str, scope: TokenScope, channels: Collection[str]) -> str:
    """An admin knows the secret, so their token is held to their access. The operator's is not."""
    require_admin(ctx)
    if not {channel.ref for channel in grantable_channels(ctx)}.issuperset(channels):
        raise InvalidInputError("channel", "range", "You can read no such private channel.")
    if ctx.viewer is None:
        return issue(ctx, name, scope=scope, channels=channels)
    owner = ctx.viewer.identity
    with ctx.read() as connection:
        server = sign_in.latest_server(connection, ctx.workspace_id, owner)
    if server is None:
        raise NotAllowedError("configure")
    return issue(
        ctx, name, scope=scope, channels=channels, owner=owner, server=server, sponsored=True
    )


def revoke_if_managed(ctx: Context, token_id: int) -> None:
    """One that is gone, or not the viewer's to end, is left alone."""
    revoke(ctx, [token.id for token in managed(ctx) if token.id == token_id])
