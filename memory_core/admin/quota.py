"""The daily quota of a workspace's requests to language models."""

from memory_core.context import Context
from memory_core.errors import SummaryError
from memory_core.store.admin import settings


class CapReachedError(SummaryError):
    """Nothing is broken, so nothing is retried and no alert is raised."""


def spent(ctx: Context) -> int:
    with ctx.read() as connection:
        return settings.model_calls_made(connection, ctx.workspace_id, ctx.zone().today())


def is_used_up(ctx: Context) -> bool:
    cap = ctx.settings().daily_model_calls
    return bool(ctx.language_models.names) and cap is not None and spent(ctx) >= cap


def may_ask(ctx: Context) -> bool:
    return bool(ctx.language_models.names) and not is_used_up(ctx)


def spend(ctx: Context) -> None:
    """Count a request before it is made. One that fails, or whose job does, may be billed too."""

    def count() -> None:
        with ctx.write() as connection:
            if is_used_up(ctx):
                raise CapReachedError("Today's daily_model_calls are used up.")
            settings.set_model_calls(
                connection, ctx.workspace_id, ctx.zone().today(), spent(ctx) + 1
            )

    with ctx.db.outside_unit():
        ctx.db.retry_conflicts(count)
