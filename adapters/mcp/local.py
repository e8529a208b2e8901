"""Carries out calls on this machine's database, as an agent and never as its operator."""

from threading import Lock
from typing import TYPE_CHECKING

from adapters.mcp.defaults import Placed

if TYPE_CHECKING:
    from memory_core.runtime import Runtime

# No token can have this name, so what is saved here is no token's to forget.
_IDENTITY = "mcp:stdio"


class Local:
    """The core loads at the first call: an editor starts quickly, and may never pay for it."""

    def __init__(self, workspace: str) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._runtime: Runtime | None = None

    def answer(self, placed: Placed) -> str:
        """Its `channels` are granted, as they are to this machine's hooks."""
        with self._lock:
            from adapters.mcp.handlers import answer
            from memory_core.config import Config
            from memory_core.runtime import Runtime
            from memory_core.token_access import TokenCaller

            self._runtime = self._runtime or Runtime(Config.load())
            ctx = self._runtime.context(self._workspace)
        author = ctx.settings().default_agent
        caller = TokenCaller.of(
            ctx, _IDENTITY, author, channels=placed.channels, has_grants=placed.in_doubt
        )
        return answer(placed.call, caller)

    def close(self) -> None:
        if self._runtime:
            self._runtime.close()
