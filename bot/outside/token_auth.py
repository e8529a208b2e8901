"""Authenticates an agent's token, and finds what it may see and do just now."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot import calls, channels, presence
from bot.installation import Installation, Routes
from bot.platform import Platform, PlatformError
from bot.rate_limit import RateLimiter
from memory_core import identities
from memory_core.admin import tokens
from memory_core.answering import experts
from memory_core.config import DEFAULT_WORKSPACE
from memory_core.context import Context
from memory_core.errors import BadTokenError, RateLimitError, TokenScopeError
from memory_core.model import Token, TokenScope
from memory_core.runtime import Runtime
from memory_core.token_access import TokenCaller

# The platform of that name, if this process has it.
Platforms = Callable[[str, Context], Platform | None]

# An empty allowance fills up in this many seconds.
_REFILL_SECONDS = 100
_REQUESTS_A_WRITE = 10
# Hooks call often, and Discord has to be asked each time who is still a member.
_MEMBERSHIP_SECONDS = 5


class Gate:
    def __init__(self, runtime: Runtime, platforms: Platforms) -> None:
        self._runtime, self._platforms = runtime, platforms
        self._rate_limiter = RateLimiter(_REFILL_SECONDS)
        # By token: until when its owner counts as a member, and the scope that they leave it.
        self._checked: dict[int, tuple[float, TokenScope]] = {}

    def admit(self, secret: str) -> TokenCaller:
        token = tokens.presented(self._runtime, secret) if secret else None
        if token is None:
            raise BadTokenError(
                "Send a valid token as `Authorization: Bearer …`. `/memory-connect` in the chat, "
                "or `relembra token create`, makes one."
            )
        burst = self._runtime.config.write_burst
        self._spend(token, "requests", burst * _REQUESTS_A_WRITE)
        ctx = self._runtime.context_by_id(token.workspace_id)
        granted, blocked = tokens.standing(ctx, token)
        scope, readable = self._within_owners(ctx, token, granted)
        caller = TokenCaller.of(
            ctx,
            token.holder,
            token.name,
            scope=scope,
            channels=readable,
            has_grants=bool(granted),
            spend=lambda: self._spend(token, "writes", burst),
            blocked=blocked,
        )
        return replace(caller, is_present=partial(self._is_present, ctx, token))

    def _is_present(self, ctx: Context, token: Token, person: experts.Person) -> bool:
        name = identities.platform_of(person.identity)
        server = token.server if identities.platform_of(token.owner) == name else None
        return presence.is_present(ctx, self._platforms(name, ctx), server or "", person)

    def _within_owners(
        self, ctx: Context, token: Token, granted: set[str]
    ) -> tuple[TokenScope, set[str]]:
        """What is left of its scope and grants, if it is held to its owner's access."""
        if token.server is None:
            return token.scope, granted
        until, scope = self._checked.get(token.id, (0, token.scope))
        if not granted and time.monotonic() < until:
            return scope, granted
        installation, user = installation_for(self._platforms, ctx, token.owner, token.server)
        role, readable = calls.standing(installation, user, granted)
        if role is None:
            tokens.revoke(ctx, tokens.held_to(ctx, token.owner, token.server))
        if role in (None, "guest"):
            raise BadTokenError("This token's owner is no longer a member of the team.")
        scope = "write" if token.scope == "admin" and role != "admin" else token.scope
        if installation.platform.tracks_access:
            # Its adapter knows without asking, and sooner than an event's job can write it down.
            channels.sync(installation)
        else:
            self._checked[token.id] = time.monotonic() + _MEMBERSHIP_SECONDS, scope
        return scope, granted & readable

    def _spend(self, token: Token, what: str, burst: int) -> None:
        if wait := self._rate_limiter.spend((token.id, what), burst):
            raise RateLimitError(what, wait=wait)


def installation_for(
    platforms: Platforms, ctx: Context, identity: str, server: str
) -> tuple[Installation, str]:
    """Where to ask about a person from outside the chat, and their id there."""
    name, user = identities.split(identity)
    platform = platforms(name, ctx)
    if platform is None or not platform.ready:
        raise PlatformError(f"This server can't ask {name} about a person just now.")
    return Installation(ctx, platform, server, Routes(name), lambda _: None, hears=False), user


def require_operator(caller: TokenCaller) -> None:
    """The metrics add up every workspace, and another one's admins may be strangers."""
    if caller.scope != "admin" or caller.ctx.workspace_name() != DEFAULT_WORKSPACE:
        raise TokenScopeError(
            f"The metrics take an admin token of the workspace {DEFAULT_WORKSPACE}. "
            "`relembra token create prometheus --scope admin` makes one."
        )


def require_workspace(caller: TokenCaller, meant: str) -> None:
    """A machine has one token, which may have been replaced since a repository was enabled."""
    if meant and meant != (name := caller.ctx.workspace_name()):
        raise TokenScopeError(
            f"The token is for workspace {name}, and this repository was enabled for another. "
            "The user can go back to its token, or move it with `relembra projects enable`."
        )
