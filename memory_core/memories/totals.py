"""The figures of a workspace, as far as a viewer may see it."""

from collections import Counter

from memory_core import access
from memory_core.admin import quota
from memory_core.context import Context
from memory_core.embeddings.registry import in_use
from memory_core.hebbian.recall import reports
from memory_core.memories import review, vectors
from memory_core.model import Stats
from memory_core.store.admin import settings
from memory_core.store.chat import offers, questions
from memory_core.store.memory import memories
from memory_core.store.queue import jobs


def stats(ctx: Context) -> Stats:
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        tally = memories.tally(connection, ctx.workspace_id, scope)
        pending = offers.pending(connection, ctx.workspace_id)
        asked = questions.tally(connection, ctx.workspace_id, scope)
        retrying, parked = jobs.troubled(connection, ctx.workspace_id, scope)
        failures = settings.failing(connection, ctx.workspace_id)
    categories: Counter[str] = Counter()
    agents: Counter[str] = Counter()
    for category, agent, _, count, _ in sorted(tally):
        categories[category] += count
        agents[agent] += count
    return Stats(
        memories=categories.total(),
        confirmed=sum(count for _, _, confirmed, count, _ in tally if confirmed),
        accesses=sum(accesses for *_, accesses in tally),
        categories=dict(categories.most_common()),
        agents=dict(agents.most_common()),
        proposals=len(review.waiting(ctx)),
        open_offers=sum(scope.admits(offer.channel_id) for offer in pending),
        embedding_model=in_use(ctx.settings().embedding_model),
        awaiting_vectors=vectors.backlog(ctx),
        retrying_jobs=retrying,
        parked_jobs=parked,
        # A cause can name the operator's folders and providers.
        failures=failures if access.is_admin(ctx.viewer) else dict.fromkeys(failures, ""),
        model_calls_today=quota.spent(ctx) if access.is_admin(ctx.viewer) else 0,
        questions_heard=asked.total(),
        questions_answered=asked.total() - asked[None],
        answers_accepted=asked["accepted"],
        answers_refused=asked["refused"],
        **reports.figures(ctx),
    )
