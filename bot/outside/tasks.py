"""Where a token may post another system's tasks, in whose name, and what counts as news.

Each token's public tasks are a channel of their own, so that two systems' ids never meet.
"""

from dataclasses import replace
from hashlib import sha256
from typing import Literal

from bot.capture import transcript
from bot.events import Author, Message
from memory_core import validation
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError, TokenScopeError
from memory_core.redaction import redact
from memory_core.store.chat import directory, threads
from memory_core.token_access import TokenCaller

NAME = "rest"


def own_channel(caller: TokenCaller) -> str:
    """Where a token's public tasks are."""
    assert caller.ctx.viewer
    return f"{NAME}:~{sha256(caller.ctx.viewer.identity.encode()).hexdigest()[:12]}"


def note(ctx: Context, channel: Channel, message: Message) -> Message | None:
    """Put a message in the transcript. Under a known id it is an edit, or None if it is no news."""
    with ctx.write() as connection:
        if known := threads.seen(connection, channel.id, message.id):
            kept = transcript.find(ctx, NAME, message.place, message.id)
            if known.gone or kept is None:
                return None
            if (kept.text, kept.post_title) == (message.text, message.post_title):
                return None
            message = replace(message, sent_at=known.sent_at, edited_at=message.sent_at)
        if message.to_bot is None:
            transcript.keep(ctx, channel.id, message)
    return message


def channel_for(caller: TokenCaller, ref: str | None) -> Channel:
    ctx = caller.ctx
    if ref is not None and not ref.startswith(f"{NAME}:"):
        message = "A task's channel is `public`, or one like rest:hr that the token was granted."
        raise InvalidInputError("channel", "range", message)
    if ref is not None and ref not in caller.channels:
        raise NotAllowedError("write_there")
    with ctx.write() as connection:
        channel = directory.ensure_channel(connection, ctx.workspace_id, ref or own_channel(caller))
        if ref is None and not channel.public:
            directory.update_channel(connection, channel.id, name=caller.name, public=True)
    return channel


def channel_of_offer(caller: TokenCaller, ref: str) -> Channel:
    own = own_channel(caller)
    if not ref.startswith(f"{NAME}:") or ref not in (own, *caller.channels):
        raise TokenScopeError("That offer is for the people in its own thread to answer.")
    return channel_for(caller, None if ref == own else ref)


def author(caller: TokenCaller, name: str, kind: Literal["person", "agent"]) -> Author:
    name = redact(validation.line("author", name, 80))[:80]
    # Two members' tokens may have one name.
    token = own_channel(caller).removeprefix(f"{NAME}:")
    return Author(f"{token}/{name}", f"{name} via {caller.name}", kind)
