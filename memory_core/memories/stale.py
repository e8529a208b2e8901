"""Stale facts: confirmed memories that nobody has changed or checked for half a year."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memory_core import access
from memory_core.context import Context, retried
from memory_core.errors import NotAllowedError
from memory_core.model import Memory, Stored, is_imported_message, is_vouched_for
from memory_core.store.batches import batches
from memory_core.store.chat.people import Person
from memory_core.store.memory import memories, servings

STALE_AFTER = timedelta(days=180)
_MONTH = timedelta(days=30)
# So long after it was last served, a memory is still in use.
_IN_USE = timedelta(days=30)
_BETWEEN_REMINDERS, _ASKED_AGAIN_AFTER = timedelta(days=7), timedelta(days=90)
_NOTED_EVERY = timedelta(days=1)


class Due(NamedTuple):
    stored: Stored
    author: Person


def months(memory: Memory, now: datetime) -> int:
    """For how long a stale memory has gone unchecked; 0 for any other. A log only records."""
    is_fact = not (memory.category == "task_log" or is_imported_message(memory))
    age = now - max(memory.updated_at, memory.checked_at or memory.updated_at)
    stands = is_vouched_for(memory) and memory.replaced_by is None
    return age // _MONTH if is_fact and stands and age > STALE_AFTER else 0


def note_served(ctx: Context, ids: Collection[int]) -> None:
    """It writes only for a stale memory, and once a day."""
    if not ids or not access.teaches(ctx.viewer):
        return
    now, here = datetime.now(UTC), ctx.workspace_id
    terms = {"stale_before": now - STALE_AFTER, "since": now - _NOTED_EVERY}
    with ctx.read() as connection:
        if not servings.unnoted(connection, here, ids, **terms):
            return
    with ctx.write() as connection:
        for memory_id in servings.unnoted(connection, here, ids, **terms):
            servings.note(connection, here, memory_id, now)


def in_use(ctx: Context, now: datetime, *, unasked: bool = False) -> Iterator[Due]:
    """Those that the viewer may see, each with its main writer; the last served first."""
    # Every search loads this module, and has no use for the summariser that comes with that one.
    from memory_core.authorship import credit

    with ctx.read() as connection:
        scope = ctx.scope(connection)
        ids = servings.served(
            connection,
            ctx.workspace_id,
            scope,
            stale_before=now - STALE_AFTER,
            since=now - _IN_USE,
            unasked_since=now - _ASKED_AGAIN_AFTER if unasked else None,
        )
    for some in batches(ids):
        with ctx.read() as connection:
            loaded = memories.fetch_many(connection, ctx.workspace_id, scope, [*some])
        found = [loaded[n] for n in some if n in loaded and months(loaded[n].memory, now)]
        is_on = {n: ctx.settings(n).recheck_stale for n in {one.channel_id for one in found}}
        credits = credit.of(ctx, found := [one for one in found if is_on[one.channel_id]])
        yield from (Due(one, by.person) for one in found for by in credits[one.memory.id][:1])


def may_ask(ctx: Context, person: Person, now: datetime) -> bool:
    with ctx.read() as connection:
        last = servings.reminder_of(connection, person.id)
    return not last.stopped and (last.at is None or now - last.at >= _BETWEEN_REMINDERS)


def claim(ctx: Context, due: Due, now: datetime) -> bool:
    """Spend the author's question of the week on it, if it is as it was. Writers take turns."""
    with ctx.write() as connection:
        then, present = due.stored.memory, ctx.find_unchecked(connection, due.stored.memory.id)
        stands = present and not present.forgotten_at and months(present.memory, now)
        if not (stands and may_ask(ctx, due.author, now)):
            return False
        servings.set_reminder(connection, due.author.id, servings.Reminder(now))
        servings.note_asked(connection, ctx.workspace_id, then.id, now)
    return True


@retried
def still_holds(ctx: Context, memory_id: int, version: int) -> bool:
    """Reset its age. False, with nothing done, if it is no longer that version or in force."""
    access.require_unblocked(ctx.viewer)
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if not access.is_member(ctx.viewer):
            raise NotAllowedError("review")
        memory = stored.memory
        if memory.version != version or memory.replaced_by or not is_vouched_for(memory):
            return False
        memories.change(connection, ctx.workspace_id, memory_id, checked_at=datetime.now(UTC))
        ctx.log(connection, "check", stored)
    return True


def has_stopped(ctx: Context) -> bool:
    with ctx.read() as connection:
        return servings.reminder_of(connection, ctx.known_actor(connection) or 0).stopped


@retried
def set_stopped(ctx: Context, *, stopped: bool) -> None:
    """Whether the viewer is no longer to be asked."""
    with ctx.write() as connection:
        last = servings.reminder_of(connection, actor_id := ctx.actor(connection))
        servings.set_reminder(connection, actor_id, last._replace(stopped=stopped))
