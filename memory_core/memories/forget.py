"""Forgetting, which can be undone for 30 days, and purging, which can't."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial

from memory_core import access
from memory_core.admin import retraction_log
from memory_core.context import Context
from memory_core.errors import MemoryNotFoundError, NotAllowedError
from memory_core.hebbian import hook_events
from memory_core.hebbian.graph import event_log
from memory_core.memories import save, successors
from memory_core.model import Stored
from memory_core.store.admin import settings
from memory_core.store.chat import directory, gaps, threads, transcripts
from memory_core.store.database import Connection, bump_revision
from memory_core.store.graph import hook_attempts
from memory_core.store.memory import memories, replacements
from memory_core.store.privacy import delete
from memory_core.store.queue import jobs

EXPIRED = "expired"
UNDO_PERIOD = timedelta(days=30)
GAP_DAYS = 90
TRANSCRIPT_PERIOD = timedelta(days=30)
# A platform redelivers for minutes; a week also leaves time to mend what made a job fail.
JOB_PERIOD, OWED_PERIOD = timedelta(days=7), timedelta(days=90)


def forget(ctx: Context, memory_id: int) -> Stored:
    with ctx.write() as connection:
        stored = _own(ctx, connection, memory_id, forgotten=False)
        save.touch(ctx, connection, memory_id, forgotten_at=datetime.now(UTC), live_key=None)
        ctx.log(connection, "forget", stored)
        earlier = replacements.predecessors(connection, ctx.workspace_id)
        successors.step_aside(ctx, connection, stored, earlier)
        event_log.follow_forgetting(ctx, connection, memory_id, forgotten=True)
        # Where no server runs its upkeep, this is what ends the earlier ones' 30 days.
        _expire_forgotten(ctx, connection, datetime.now(UTC))
    return stored


def restore(ctx: Context, memory_id: int) -> Stored:
    with ctx.write() as connection:
        stored = _own(ctx, connection, memory_id, forgotten=True)
        if stored.forgotten_at is None:
            return stored
        if stored.forgotten_at < datetime.now(UTC) - UNDO_PERIOD:
            raise MemoryNotFoundError(memory_id)
        key = None if stored.memory.proposed else stored.memory.key
        if key:
            save.claim_key(ctx, connection, stored.channel_id, key)
        successors.step_back(ctx, connection, stored)
        save.touch(ctx, connection, memory_id, forgotten_at=None, live_key=key)
        ctx.log(connection, "restore", stored)
        event_log.follow_forgetting(ctx, connection, memory_id, forgotten=False)
        save.embed_later(ctx, [memory_id])
        return ctx.find(connection, memory_id)


def require_purgeable(ctx: Context, connection: Connection, memory_id: int) -> Stored:
    access.require_unblocked(ctx.viewer)
    stored = _own(ctx, connection, memory_id, forgotten=True)
    if stored.memory.confirmed and ctx.viewer and ctx.viewer.role == "agent":
        raise NotAllowedError("purge")
    return stored


def erase(
    ctx: Context,
    connection: Connection,
    ids: Iterable[int],
    *,
    expired: bool = False,
    spare_messages: bool = False,
) -> None:
    """Delete memories, whoever asks: the caller has decided that they may.

    Nobody objected to the message of an `expired` capture, so a summary may still draw on it.
    With `spare_messages`, the caller sees to the messages that they came from.
    """
    if not (doomed := _with_amendments(ctx, connection, list(ids))):
        return
    _step_aside(ctx, connection, doomed)
    tokens = [] if spare_messages else _let_go_of_messages(ctx, connection, doomed, expired=expired)
    revision = bump_revision(connection, ctx.workspace_id)
    event_log.purge(ctx, connection, [*doomed])
    delete.remove_memories(connection, ctx.workspace_id, [*doomed], revision)
    logged = [(stored.channel_id, memory_id) for memory_id, stored in doomed.items()]
    settings.log_memories(
        connection, ctx.workspace_id, ctx.actor(connection), "purge", logged, imported=ctx.importing
    )
    tokens += map(jobs.memory_token, doomed)
    jobs.cancel_holding(connection, ctx.workspace_id, tokens, spare=ctx.job_id)
    ctx.db.after_commit(ctx.scrub)


def expire(ctx: Context, now: datetime) -> None:
    """Purge whatever has outlived its period."""
    with ctx.write() as connection:
        for channel in directory.all_channels(connection, ctx.workspace_id):
            if days := ctx.settings(channel.id).capture_retention_days:
                cutoff = now - timedelta(days=days)
                old = memories.captured_before(connection, ctx.workspace_id, channel.id, cutoff)
                # A member who marks a capture as outdated has reviewed it, as by confirming it.
                kept = replacements.outdated(connection, ctx.workspace_id) if old else set()
                erase(ctx, connection, [one for one in old if one not in kept], expired=True)
                short = transcripts.imported_before(connection, channel.id, cutoff)
                transcripts.erase(connection, channel.id, short)
                threads.amend_all(connection, channel.id, short, outcome=EXPIRED)
        for channel_id in gaps.channels_with_any(connection, ctx.workspace_id):
            days = min(ctx.settings(channel_id).capture_retention_days or GAP_DAYS, GAP_DAYS)
            gaps.remove_before(connection, channel_id, now - timedelta(days=days))
        _expire_forgotten(ctx, connection, now)
        transcripts.erase_before(connection, ctx.workspace_id, now - TRANSCRIPT_PERIOD)
        # A receipt outlives the age at which its event would be refused anyway.
        hook_attempts.erase_before(
            connection, ctx.workspace_id, now - hook_events.MAX_AGE - timedelta(1)
        )
        jobs.prune(connection, ctx.workspace_id, now - JOB_PERIOD, untried_before=now - OWED_PERIOD)
        ctx.db.after_commit(ctx.scrub)
        ctx.db.after_commit(partial(retraction_log.sync, ctx))


def require_own(ctx: Context, memory_id: int) -> Stored:
    """Return a memory, forgotten or not, that this viewer may forget."""
    with ctx.read() as connection:
        return _own(ctx, connection, memory_id, forgotten=True)


def may_forget(ctx: Context, stored: Stored) -> bool:
    with ctx.read() as connection:
        return _is_own(ctx, connection, stored)


def _is_own(ctx: Context, connection: Connection, stored: Stored) -> bool:
    return access.is_admin(ctx.viewer) or stored.actor_id == ctx.known_actor(connection)


def _expire_forgotten(ctx: Context, connection: Connection, now: datetime) -> None:
    due = memories.forgotten_before(connection, ctx.workspace_id, now - UNDO_PERIOD)
    retraction_log.record_gone(ctx, connection, "expire", due)
    erase(ctx, connection, due)


def _own(ctx: Context, connection: Connection, memory_id: int, *, forgotten: bool) -> Stored:
    stored = ctx.find(connection, memory_id, forgotten=forgotten)
    if _is_own(ctx, connection, stored):
        return stored
    raise MemoryNotFoundError(memory_id) if stored.forgotten_at else NotAllowedError("forget")


def _with_amendments(ctx: Context, connection: Connection, ids: list[int]) -> dict[int, Stored]:
    """A proposal to change a memory is a copy of it."""
    every = [*delete.amendments(connection, ctx.workspace_id, ids), *ids]
    found = memories.unchecked(connection, ctx.workspace_id, every)
    return {memory_id: found[memory_id] for memory_id in every if memory_id in found}


def _step_aside(ctx: Context, connection: Connection, doomed: Mapping[int, Stored]) -> None:
    # A proposal replaces nothing, and a forgotten memory has stepped aside already.
    standing = [n for n, one in doomed.items() if not (one.memory.proposed or one.forgotten_at)]
    earlier = replacements.predecessors(connection, ctx.workspace_id) if standing else {}
    for memory_id in standing:
        # Read anew, since one that left before it may have changed its place.
        if memory_id in earlier and (stored := ctx.find_unchecked(connection, memory_id)):
            successors.step_aside(ctx, connection, stored, earlier)


def _let_go_of_messages(
    ctx: Context, connection: Connection, doomed: Mapping[int, Stored], *, expired: bool
) -> list[str]:
    """Deal with the messages that these came from. Return the tokens of those that are gone."""
    drawn_on: dict[int, list[str]] = defaultdict(list)
    kept: dict[int, list[str]] = defaultdict(list)
    for memory_id, message in delete.sources_of(connection, ctx.workspace_id, [*doomed]):
        stored = doomed[memory_id]
        if not stored.memory.proposed:
            drawn_on[stored.channel_id].append(message)
        if stored.memory.origin in ("captured", "imported"):
            kept[stored.channel_id].append(message)
    if expired:
        for channel_id, messages in kept.items():
            threads.amend_all(connection, channel_id, messages, outcome=EXPIRED)
        return []
    for channel_id, messages in drawn_on.items():
        transcripts.erase(connection, channel_id, messages)
    for channel_id, messages in kept.items():
        # Otherwise the next edit, a catch-up or an import would keep it again.
        threads.mark_gone(connection, channel_id, messages, datetime.now(UTC))
    return [jobs.message_token(channel_id, one) for channel_id in kept for one in kept[channel_id]]
