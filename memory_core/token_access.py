"""Authorization of a token's holder, the same for REST and MCP."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

from memory_core import access, identities
from memory_core.access import Channel
from memory_core.answering import experts
from memory_core.context import Context
from memory_core.errors import NotAllowedError, TokenScopeError
from memory_core.memories import read, write
from memory_core.memories.write import Written
from memory_core.model import Draft, Expert, Role, TokenScope, Viewer
from memory_core.validation import Change
from memory_core.workspace import Workspace

PUBLIC = "public"


def visible_to(private_to: Channel | None) -> str:
    """`public`, or the private channel whose readers see a memory."""
    return private_to.ref if private_to else PUBLIC


@dataclass(frozen=True, slots=True)
class TokenCaller:
    """`ctx` is bound to it. `spend` is called before each write, and raises past the rate limit."""

    ctx: Context
    name: str
    scope: TokenScope
    # The private channels that it may read now.
    channels: frozenset[str]
    spend: Callable[[], object]
    # It was granted some, and may still hold what it read there.
    has_grants: bool = False
    is_present: experts.Presence = experts.as_last_known

    @classmethod
    def of(
        cls,
        ctx: Context,
        identity: str,
        name: str,
        *,
        scope: TokenScope = "write",
        channels: Collection[str] = (),
        spend: Callable[[], object] = bool,
        has_grants: bool = False,
        blocked: bool = False,
    ) -> Self:
        role: Role = "admin" if scope == "admin" else "agent"
        viewer = Viewer(identities.of_token(identity), role, channels, name=name, blocked=blocked)
        readable = frozenset(channels)
        return cls(ctx.seen_by(viewer), name, scope, readable, spend, has_grants or bool(readable))

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.ctx)

    def who_knows(self, subject: str) -> list[Expert]:
        return experts.who_knows(self.ctx, subject, is_present=self.is_present)

    def writing(self) -> Workspace:
        if self.scope == "read":
            raise TokenScopeError("This token can only read. Ask for one that can write.")
        access.require_unblocked(self.ctx.viewer)
        self.spend()
        return self.workspace

    def destination(self, channel: str | None) -> str | None:
        """The channel that a write goes to, or None for the whole team.

        Whoever can read in private must say, lest what they read there be made public by default.
        """
        if channel is None and self.has_grants:
            raise TokenScopeError(
                "This token was granted private channels, so each write must name its channel: "
                f"{', '.join([*sorted(self.channels), PUBLIC])}."
            )
        return None if channel is None or channel.strip().lower() == PUBLIC else channel

    def teaching(self, session: str | None, channel: str | None = None) -> str | None:
        """The session that a read may teach in: none, if it can't be told who may hear of it."""
        mute = self.scope == "read" or access.is_blocked(self.ctx.viewer)
        return None if mute or (self.has_grants and channel is None) else session

    def save(self, draft: Draft, *, replaces: int | None = None) -> Written:
        self.writing()
        placed = replace(draft, channel=self.destination(draft.channel))
        return write.save(self.ctx, placed, replaces)

    def update(
        self, memory_id: int, change: Change, *, channel: str | None, if_version: int | None = None
    ) -> Written:
        self.writing()
        named = self.destination(channel) or PUBLIC
        if channel is not None:
            stored = read.peek(self.ctx, memory_id)
            if named not in (stored.memory.channel, visible_to(write.private_to(self.ctx, stored))):
                raise NotAllowedError("move")
        return write.update(self.ctx, memory_id, change, if_version)
