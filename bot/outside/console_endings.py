"""Takes a member's word on how a thread ended from the console, where they are in no channel."""

from bot.errors import UsageError
from bot.events import Author
from bot.installation import Installation, Routes
from bot.outside.console_auth import ConsoleAuth
from bot.outside.stored_platform import StoredPlatform
from bot.outside.token_auth import installation_for
from bot.threads import ending_answers, summary
from bot.threads.ending_answers import Meaning, Taken
from memory_core import identities
from memory_core.context import Context
from memory_core.model import Memory


def settle(ctx: Context, auth: ConsoleAuth, memory_id: int, meaning: Meaning) -> Taken:
    """A thread that may have gone on is fetched first, as in the chat. Any other is read here."""
    thread = ending_answers.find(ctx, memory_id)[2]
    channel, unbound = ctx.channel_by_id(thread.channel_id), ctx.seen_by(None)
    assert channel is not None
    name = identities.platform_of(channel.ref)
    is_live = channel.state == "live" and name != identities.TASKS
    if is_live:
        installation = installation_for(auth.platforms, unbound, channel.ref, channel.server)[0]
    else:
        platform = StoredPlatform(auth.runtime, name, unbound, thread.id)
        installation = Installation(
            unbound, platform, channel.server, Routes(name), lambda _: None, hears=False
        )

    def improve(taken: Taken) -> Taken:
        if taken.may_improve and is_live:
            summary.improve_soon(installation, taken.stored)
        return taken

    return ending_answers.take(ctx, installation, memory_id, meaning, improve)


def speaker(ctx: Context, memory: Memory) -> Author | None:
    """Who the viewer is in a summary's thread. Only someone on its platform can be quoted in it."""
    if ctx.viewer is None:
        return None
    platform, user = identities.split(ctx.viewer.identity)
    is_there = platform == identities.platform_of(memory.channel or "")
    return Author(user, ctx.viewer.name) if is_there else None


def telling(ctx: Context, memory_id: int, seal: int, typed: str) -> Meaning:
    memory = ending_answers.find(ctx, memory_id)[0].memory
    if (author := speaker(ctx, memory)) is None:
        raise UsageError("update.elsewhere", id=memory_id)
    cause = f"console:{author.id}:{memory_id}:{memory.version}"
    return ending_answers.telling(seal, ending_answers.own_words(typed, author, cause))
