"""Has what was captured or summed up compared with older decisions, once its thread pauses."""

from datetime import timedelta

from bot.installation import Installation
from memory_core.identities import TASKS
from memory_core.model import Stored
from memory_core.statements.revisions import revision_in


def is_worth_it(post: str, *, in_thread: bool) -> bool:
    """Outside threads, bots post all day, so only what tells of a change is worth the searches."""
    return in_thread or bool(revision_in(post))


def compare_soon(installation: Installation, stored: Stored, *, in_thread: bool) -> None:
    """Each new memory of a thread starts the wait anew. Nobody in a task could answer."""
    settings, memory = installation.ctx.settings(stored.channel_id), stored.memory
    if not settings.replace_questions or installation.platform.name == TASKS:
        return
    installation.enqueue(
        "compare",
        f"thread:{stored.thread_id}" if in_thread else f"memory:{memory.id}",
        {"memory_id": memory.id},
        channel_id=stored.channel_id,
        delay=timedelta(seconds=settings.proactive_pause_seconds),
        is_pause=True,
        again=True,
    )
