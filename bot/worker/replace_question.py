"""Asks, unasked, whether a summary or a capture replaces an older decision of its channel."""

from datetime import UTC, datetime, timedelta

from bot import calls
from bot.commands import outdated
from bot.events import Author
from bot.installation import Installation
from bot.queue import outbox
from bot.replies import Target
from memory_core.answering import amendments, discussions
from memory_core.answering.outcomes import lead_of
from memory_core.store.admin import audit
from memory_core.store.chat import threads
from memory_core.store.database import Connection
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

_A_DAY = 3
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
_CAUSE = "replaces:"
_BOT = Author("relembra", "Relembra", "agent")


def ask(installation: Installation, job: Job) -> None:
    """Once for a thread, and not of one that an edit or a catch-up has woken."""
    ctx = installation.ctx
    with ctx.read() as connection:
        stored = ctx.find_unchecked(connection, job.payload["memory_id"])
        if not stored or stored.forgotten_at or not stored.thread_id or stored.memory.proposed:
            return
        thread = threads.by_id(connection, stored.thread_id)
        settings = ctx.settings(thread.channel_id)
        pause = timedelta(seconds=settings.proactive_pause_seconds)
        if not settings.replace_questions or datetime.now(UTC) - thread.last_at > _DAY + pause:
            return
        if stored.memory.replaced_by:
            return
        source = threads.latest_source(connection, ctx.workspace_id, stored.memory.id)
    place = installation.place_of(thread)
    target = Target(place, beneath=source.external_id if source and not place.thread else None)
    own = installation.as_itself(installation.channel_of(thread))
    newer = discussions.around(own, stored)
    older = amendments.changed_by(own, newer) if newer and stored in newer.memories else None
    if not (newer and older and installation.platform.can_prompt(place)):
        return
    call = calls.for_reply(installation, _BOT, target, settings.language)
    with ctx.write() as connection:
        old, new = lead_of(older), lead_of(newer)
        is_unchanged = all(ctx.find_unchecked(connection, s.memory.id) == s for s in (old, new))
        kept = audit.memories_of(connection, ctx.workspace_id, thread.channel_id, "keep")
        is_new = newer.ids.isdisjoint(kept) and old.channel_id == new.channel_id
        if is_unchanged and is_new and _has_budget(installation, connection, thread.channel_id):
            reply = outdated.unasked_question(call, new, old)
            outbox.post(installation, f"{_CAUSE}{newer.key}", reply, target, unasked=True)


def _has_budget(installation: Installation, connection: Connection, channel_id: int) -> bool:
    """For a week, each "keep both" takes one question a day away.

    It reads the whole audit log, so it is asked only once there is a question.
    """
    now, workspace_id = datetime.now(UTC), installation.ctx.workspace_id
    unwelcome = audit.memories_of(connection, workspace_id, channel_id, "keep", since=now - _WEEK)
    cause = installation.cause("reply", _CAUSE)
    asked = jobs.count_since(connection, workspace_id, channel_id, cause, now - _DAY)
    return asked < _A_DAY - len(unwelcome)
