"""An asker's word on the answer that they were offered, and what that teaches."""

from datetime import UTC, datetime, timedelta

from memory_core import access
from memory_core.admin import opt_out
from memory_core.context import Context
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import read
from memory_core.store.chat import questions, threads
from memory_core.store.chat.questions import Question
from memory_core.store.memory import learned_queries

_SESSION = "hints"
# A channel's latest verdicts count, while they are no older than this.
_VERDICTS, _MEMORY = 10, timedelta(days=30)
# Each refusal after the first that no acceptance makes up for leaves this much of the leeway.
_LEEWAY_LEFT, _STRICTEST = 0.75, 0.9


def give(
    ctx: Context, question: Question, wording: str, edited_at: datetime | None, *, same: bool
) -> bool:
    """False if it has one already. `wording` is what the message asked as of `edited_at`.

    Call it before writing. Only a wording that may be kept is learned, and "" never is.
    """
    memory_id, where = question.memory_id, (question.channel_id, question.message_id)
    assert memory_id is not None
    access.require_unblocked(ctx.viewer)
    teaches, lesson = access.teaches(ctx.viewer), None
    if wording and teaches and not opt_out.is_out(ctx):
        lesson = search_feedback.cue(ctx, wording, memory_id, question.channel_id)
    with ctx.write() as connection:
        ctx.find(connection, memory_id)
        if (now := questions.find(connection, *where)) is None or now.outcome != "offered":
            return False
        outcome = "accepted" if same else "refused"
        questions.amend(connection, *where, outcome=outcome, teaches=teaches)
        row = threads.seen(connection, *where)
        if lesson and row and not row.gone and row.edited_at == edited_at:
            lesson = lesson._replace(message_id=question.message_id, refused=not same)
            learned_queries.add(connection, ctx.workspace_id, question.actor_id, lesson)
        if same:
            read.open_memory(ctx, memory_id, _SESSION, question.channel_id)
    return True


def strictness(ctx: Context, channel_id: int, least: float) -> float:
    """For `repeats.answered`: above `least` where people often refuse what they are offered."""
    with ctx.read() as connection:
        scope, since = ctx.scope(connection), datetime.now(UTC) - _MEMORY
        offered = questions.offered_since(connection, ctx.workspace_id, scope, channel_id, since)
    said = [one.outcome for one in offered if one.teaches][-_VERDICTS:]
    excess = max(said.count("refused") - said.count("accepted") - 1, 0)
    return min(1 - (1 - least) * _LEEWAY_LEFT**excess, _STRICTEST)
