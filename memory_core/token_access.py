"""Authorization of a token's holder, the same for REST and MCP."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

from memory_core import access, identities, validation
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError, TokenScopeError
from memory_core.memories import read, save, supersede
from memory_core.memories.save import Saved
from memory_core.model import Draft, Role, Stored, Viewer
from memory_core.store.admin.tokens import TokenScope
from memory_core.store.chat import directory
from memory_core.validation import Change
from memory_core.workspace import Workspace

PUBLIC = "public"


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

    def save(self, draft: Draft, *, replaces: int | None = None) -> Saved:
        self.writing()
        placed = replace(draft, channel=self.destination(draft.channel))
        return self.ctx.db.retry_conflicts(
            supersede.save_over, self.ctx, validation.checked(placed), replaces
        )

    def update(
        self, memory_id: int, change: Change, *, channel: str | None, if_version: int | None = None
    ) -> Saved:
        self.writing()
        named = self.destination(channel)
        if change == Change():
            raise InvalidInputError("content", "empty", "Give the new text, or a field to change.")
        stored = read.peek(self.ctx, memory_id)
        places = (stored.memory.channel, self.audience_of(stored))
        if channel is not None and (named or PUBLIC) not in places:
            raise NotAllowedError("move")
        checked = validation.checked_change(change)
        return self.ctx.db.retry_conflicts(
            save.update, self.ctx, memory_id, checked, seen=if_version
        )

    def audience_of(self, stored: Stored) -> str:
        """`public`, or the private channel whose readers see a memory."""
        with self.ctx.read() as connection:
            private = directory.audience_of(connection, stored.channel_id)
        return str(stored.memory.channel) if private else PUBLIC
