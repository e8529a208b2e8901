"""Posts for the `admin_channel`."""

from collections.abc import Callable

from bot.events import Place
from bot.locales import Translator
from bot.queue import outbox
from bot.replies import Reply, Target
from memory_core import identities
from memory_core.context import Context
from memory_core.store.chat import directory
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

# Some five hours of retries, since what it reports may be what keeps it from being sent.
_ATTEMPTS = 40
_CAUSE = ":reply:admins:"


def tell_admins(ctx: Context, cause: str, word: Callable[[Translator], Reply]) -> bool:
    """Queue a post, once for each cause, in that channel's language. False if there is no channel.

    Anyone may be reading there, so the post names nothing private.
    """
    with ctx.write() as connection:
        if (ref := ctx.settings().admin_channel) is None:
            return False
        channel = directory.ensure_channel(connection, ctx.workspace_id, ref)
        if channel.state != "live":
            return False
        platform = identities.platform_of(ref)
        reply = word(Translator(ctx.settings(channel.id).language, ctx.config.command_prefix))
        target = Target(Place(channel.server, channel.external_id))
        job = jobs.NewJob(
            cause=f"{platform}{_CAUSE}{cause}",
            kind="reply",
            route=platform,
            payload=outbox.payload(reply, target) | {"server": channel.server},
            lane=f"{platform}:admins",
            channel_id=channel.id,
            max_attempts=_ATTEMPTS,
        )
        jobs.enqueue(connection, ctx.workspace_id, job)
    return True


def is_admin_post(job: Job) -> bool:
    return _CAUSE in job.cause
