"""Gives memories the vectors of the workspace's chosen model. Text never waits for this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from memory_core.context import Context
from memory_core.errors import DatabaseError, EmbeddingError
from memory_core.hebbian.learn import search_feedback
from memory_core.search.engine import Progress
from memory_core.search.index import SNAPSHOT_FROM
from memory_core.store.admin import settings
from memory_core.store.memory import index

PART = "embeddings"
_Owed = list[tuple[Context, Sequence[int]]]
# What has been saved in this thread's `embedded_together` block, and in every thread's.
_owed: ContextVar[_Owed | None] = ContextVar("owed", default=None)
_all_owed: dict[int, _Owed] = {}


def embed_saved(ctx: Context, ids: Sequence[int]) -> None:
    """The text is committed, so the save stands whatever happens here; `catch_up` does the rest."""
    if (owed := _owed.get()) is not None:
        owed.append((ctx, ids))
        return
    with suppress(EmbeddingError, DatabaseError):
        catch_up(ctx, among=ids)


@contextmanager
def embedded_together() -> Iterator[None]:
    """What the block saves, all in one workspace, is embedded at its end, in one call."""
    owed: _Owed = []
    _all_owed[id(owed)] = owed
    try:
        token = _owed.set(owed)
        try:
            yield
        finally:
            _owed.reset(token)
        if owed:
            ctx = owed[0][0]
            if len(owed) > 1 and ctx.engine.priority.is_behind:
                # Or a search that comes while these wait for the model would index them all.
                ctx.engine.priority.stand_aside()
                _warm(ctx)
            ctx.engine.priority.turn_to_model()
            embed_saved(ctx, sorted({memory_id for _, some in owed for memory_id in some}))
    finally:
        del _all_owed[id(owed)]


def is_under_way(ctx: Context) -> bool:
    """Whether such a block is about to embed memories of this workspace."""
    savers = (owed[0][0] for owed in [*_all_owed.values()] if owed)
    return any((one.db, one.workspace_id) == (ctx.db, ctx.workspace_id) for one in savers)


def warm(ctx: Context, changed: int) -> None:
    """After a large change, spare the next search, in whatever process, the wait for its index."""
    if changed >= SNAPSHOT_FROM:
        _warm(ctx)


def _warm(ctx: Context) -> None:
    with suppress(DatabaseError):
        ctx.engine.warm(ctx.workspace_id, ctx.settings().embedding_model)


def is_degraded(ctx: Context) -> bool:
    """Say whether what is saved now is found by its words alone, until the model is back."""
    with ctx.read() as connection:
        failing = PART in settings.failing(connection, ctx.workspace_id)
    return failing or bool(ctx.engine.embedders.problem(ctx.settings().embedding_model))


def catch_up(
    ctx: Context,
    *,
    among: Sequence[int] | None = None,
    since: int = 0,
    insist: bool = False,
    progress: Progress | None = None,
) -> int:
    """Of the memories `among` these, or else of all written after the revision `since`."""
    model = ctx.settings().embedding_model
    try:
        done = ctx.engine.embed(
            ctx.workspace_id, model, among=among, since=since, insist=insist, progress=progress
        )
        if among is None:
            search_feedback.embed_cues(ctx, model, insist=insist)
    except EmbeddingError as error:
        ctx.report(PART, str(error), error.cause)
        raise
    if done or among is None:
        ctx.report(PART, None)
    warm(ctx, done)
    return done


def backlog(ctx: Context) -> int:
    """Count the viewer's memories that still await their vectors."""
    model = ctx.engine.embedders[ctx.settings().embedding_model].exact_name
    with ctx.read() as connection:
        return index.count_lacking(connection, ctx.workspace_id, model, ctx.scope(connection))
