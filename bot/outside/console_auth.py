"""Authenticates a console session, and finds what its person may see and do just now."""

from dataclasses import dataclass, replace

from bot import calls
from bot.dispatch import requests
from bot.errors import UsageError
from bot.events import Author
from bot.outside.token_auth import Platforms, installation_for
from bot.rate_limit import RateLimiter
from memory_core.admin import people, sign_in
from memory_core.context import Context
from memory_core.errors import RelembraError
from memory_core.model import Holder
from memory_core.runtime import Runtime


class SignedOutError(RelembraError):
    """No session, one that has ended, or one whose person has left."""


@dataclass(frozen=True, slots=True)
class ConsoleAuth:
    runtime: Runtime
    platforms: Platforms
    rate_limiter: RateLimiter

    def holder(self, secret: str) -> Holder:
        if found := secret and sign_in.holder(self.runtime, secret, "session"):
            return found
        raise SignedOutError

    def name(self, holder: Holder) -> str:
        """Empty for the operator."""
        if holder.identity is None:
            return ""
        return people.name_of(self.runtime.context_by_id(holder.workspace_id), holder.identity)

    def admit(self, holder: Holder, *, writing: bool) -> Context:
        """Its adapter is asked each time, so whoever loses a channel or a role loses it here."""
        ctx = self.runtime.context_by_id(holder.workspace_id)
        if holder.identity is None:
            return ctx
        installation, user = installation_for(self.platforms, ctx, holder.identity, holder.server)
        installation = replace(installation, rate_limiter=self.rate_limiter)
        author = Author(user, self.name(holder))
        if writing and (wait := requests.must_wait(installation, author)):
            raise UsageError("limit.wait", count=wait)
        if (viewer := calls.viewer_outside(installation, author)) is None:
            sign_in.end_all(ctx, holder.identity)
            raise SignedOutError
        return ctx.seen_by(viewer)
