"""Lets time pass for what is failing, without waiting."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from memory_core.store import tables
from memory_core.store.admin import health


def let_pass(ctx, minutes):
    """Every spell grows older, and every job that waits to be retried falls due."""
    gap = timedelta(minutes=minutes)
    with ctx.write() as connection:
        for spell in ctx.health.spells().values():
            times = {name: getattr(spell, name) for name in ("since", "failed_at", "worked_at")}
            earlier = {name: at - gap for name, at in times.items() if at}
            health.put_spell(connection, ctx.workspace_id, replace(spell, **earlier))
        waiting = update(tables.jobs).filter_by(state="pending")
        connection.execute(waiting.values(due_at=datetime.now(UTC)))
