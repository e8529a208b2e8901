"""Lets time pass for memories."""

from datetime import UTC, datetime, timedelta

from memory_core.store.memory import memories


def age(ctx, *ids, days=250):
    then = datetime.now(UTC) - timedelta(days=days)
    with ctx.write() as connection:
        for memory_id in ids:
            memories.change(
                connection, ctx.workspace_id, memory_id, created_at=then, updated_at=then
            )
