"""Where a token may post another system's tasks, and in whose name.

Each token's public tasks are a channel of their own, so that two systems' ids never meet.
"""

from typing import Literal

from bot.events import Author
from memory_core import identities, validation
from memory_core.access import Channel
from memory_core.admin import local_channels
from memory_core.errors import InvalidInputError, NotAllowedError, TokenScopeError
from memory_core.identities import TASKS
from memory_core.redaction import redact
from memory_core.token_access import TokenCaller


def own_channel(caller: TokenCaller) -> str:
    """Where a token's public tasks are."""
    assert caller.ctx.viewer
    return identities.task_channel(caller.ctx.viewer.identity)


def channel_for(caller: TokenCaller, ref: str | None) -> Channel:
    if ref is not None and not ref.startswith(f"{TASKS}:"):
        message = "A task's channel is `public`, or one like rest:hr that the token was granted."
        raise InvalidInputError("channel", "range", message)
    if ref is not None and ref not in caller.channels:
        raise NotAllowedError("write_there")
    if ref is None:
        return local_channels.ensure(caller.ctx, own_channel(caller), public_as=caller.name)
    return local_channels.ensure(caller.ctx, ref)


def channel_of_offer(caller: TokenCaller, ref: str) -> Channel:
    own = own_channel(caller)
    if not ref.startswith(f"{TASKS}:") or ref not in (own, *caller.channels):
        raise TokenScopeError("That offer is for the people in its own thread to answer.")
    return channel_for(caller, None if ref == own else ref)


def author(caller: TokenCaller, name: str, kind: Literal["person", "agent"]) -> Author:
    name = redact(validation.line("author", name, 80))[:80]
    # Two members' tokens may have one name.
    token = own_channel(caller).removeprefix(f"{TASKS}:")
    return Author(f"{token}/{name}", f"{name} via {caller.name}", kind)
