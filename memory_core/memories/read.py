"""Finding, opening and listing what a viewer may see."""

from collections.abc import Sequence
from dataclasses import replace

from memory_core import access, validation
from memory_core.access import Scope
from memory_core.context import Context, retried
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import stale
from memory_core.model import Filters, Hit, Memory, Stored
from memory_core.reasons import explain_hit
from memory_core.redaction import redact
from memory_core.search.engine import Ranking
from memory_core.search.probes import Probe
from memory_core.search.ranking import Match
from memory_core.store.memory import index, memories
from memory_core.timezones import Zone

_CLOSEST = 3


def search(
    ctx: Context,
    query: str,
    filters: Filters,
    *,
    limit: int,
    threshold: float | None = None,
    closest: bool = False,
    model: str | None = None,
) -> Ranking:
    """With `closest`, a few that come near are given if none reaches the threshold."""
    text = redact(validation.line("query", query, validation.MAX_QUERY))
    settings = ctx.settings()
    with ctx.engine.priority.on(), ctx.engine.stopwatch():
        return ctx.engine.search(
            ctx.workspace_id,
            _scope(ctx),
            text,
            model=model or settings.embedding_model,
            zone=Zone(settings.timezone),
            filters=filters,
            threshold=settings.similarity_threshold if threshold is None else threshold,
            limit=limit,
            closest=_CLOSEST * closest,
        )


def search_words(ctx: Context, text: str, filters: Filters, *, limit: int) -> list[Stored]:
    """The memories nearest in wording, however far. No model is asked."""
    found = ctx.engine.search(
        ctx.workspace_id,
        _scope(ctx),
        text,
        model="native",
        zone=ctx.zone(),
        filters=filters,
        threshold=0,
        limit=limit,
    )
    return load(ctx, [match.entry.id for match in found.matches])


def sharing_words(ctx: Context, scope: Scope, text: str, *, limit: int) -> dict[int, str]:
    """By id, the texts in scope that have the most of its very words: to compare, not to show."""
    if not (ids := ctx.engine.sharing_words(ctx.workspace_id, scope, text, limit)):
        return {}
    with ctx.read() as connection:
        return {one.id: one.content for one in index.texts(connection, ctx.workspace_id, ids)}


def nearest(ctx: Context, probe: Probe, text: str, filters: Filters, *, limit: int) -> list[int]:
    """The ids of the memories nearest to a vector that is at hand. No model is asked."""
    return ctx.engine.nearest(ctx.workspace_id, _scope(ctx), probe, text, filters, limit)


def replaced_summaries(ctx: Context, *, limit: int) -> list[Stored]:
    """The newest of those that have a successor. No search finds them."""
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        return memories.replaced_summaries(connection, ctx.workspace_id, scope, limit)


def _scope(ctx: Context) -> Scope:
    if ctx.viewer is None:
        return access.EVERYTHING
    with ctx.read() as connection:
        return ctx.scope(connection)


def load(ctx: Context, ids: list[int]) -> list[Stored]:
    """Fetch memories in this order. The database, not the index, has the last word on access."""
    with ctx.read() as connection:
        found = memories.fetch_many(connection, ctx.workspace_id, ctx.scope(connection), ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]


def hits(ctx: Context, matches: Sequence[Match]) -> list[Hit]:
    by_id = {match.entry.id: match for match in matches}
    found = (stored.memory for stored in load(ctx, list(by_id)))
    return [Hit(one, by_id[one.id].score, explain_hit(by_id[one.id].reasons)) for one in found]


def peek(ctx: Context, memory_id: int) -> Stored:
    with ctx.read() as connection:
        return ctx.find(connection, memory_id)


@retried
def open_memory(ctx: Context, memory_id: int, session: str = "", channel_id: int = 0) -> Stored:
    """Return a memory and count the access. A guest's clicks count for nothing."""
    stored = peek(ctx, memory_id)
    if not access.teaches(ctx.viewer):
        return stored
    with ctx.db.unit_of_work():
        if session and not stored.memory.proposed:
            search_feedback.opened(ctx, stored, session, channel_id)
        with ctx.write() as connection:
            memories.count_access(connection, ctx.workspace_id, memory_id)
            stale.note_served(ctx, [memory_id])
    opened = replace(stored.memory, access_count=stored.memory.access_count + 1)
    return replace(stored, memory=opened)


def latest(ctx: Context, filters: Filters, *, limit: int, offset: int = 0) -> list[Stored]:
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        return memories.latest(
            connection, ctx.workspace_id, scope, filters, limit=limit, offset=offset
        )


def related(ctx: Context, memory: Memory, *, limit: int) -> list[Stored]:
    """Those that people opened with it, then the closest in meaning."""
    about = f"{memory.title} {memory.content[:300]}"
    matches = search(ctx, about, Filters(), limit=limit + 1).matches
    ids = [
        *search_feedback.companions(ctx, memory.id, limit),
        *(match.entry.id for match in matches),
    ]
    return load(ctx, [one for one in dict.fromkeys(ids) if one != memory.id])[:limit]
