"""Bounds the log: old uses become one `sum` for each actor, channel and neuron.

The graphs don't change. A sum is what a later rebuild learns in those events' place, and is erased,
rolled back and exported as any event is.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from memory_core.context import Context
from memory_core.hebbian.graph import apply, bundles, keys, renames, sums
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.database import Connection
from memory_core.store.graph import events, graphs
from memory_core.store.graph.events import Event, Source
from memory_core.store.graph.graphs import Graph

# An event stays whole while it is among its project's latest, or is younger than this.
EVENTS_KEPT, PERIOD = 20_000, timedelta(days=30)
_AT_ONCE = 200
# A synapse goes into the sum of whichever end comes first here. A purge then takes a memory's
# along, and a tool, which is wired to everything, crowds nothing out.
_OWNERS = ("memory", "error", "file", "tool")
# The session of a sum with no items, for events that used nothing. The graph still has the words
# of their questions, and an erasure finds its graphs by the events that it removes.
_BARE = "sum:"


def fold(ctx: Context, project: str) -> None:
    """One work session a transaction."""
    with ctx.read() as connection:
        latest = events.time_back(connection, ctx.workspace_id, project, EVENTS_KEPT)
        if latest is None:
            return
        before = min(latest, datetime.now(UTC) - PERIOD)
        due = events.foldable_sources(connection, ctx.workspace_id, project, before)
    for source in due:
        while ctx.db.retry_conflicts(_fold_some, ctx, source, before):
            ctx.db.give_way()


def _fold_some(ctx: Context, source: Source, before: datetime) -> bool:
    with ctx.write() as connection:
        every = graphs.every(connection, ctx.workspace_id)
        # A rebuild under way might have learned the events, and go on to learn their sums.
        if any(graph.stale and graph.project == source.project for graph in every):
            return False
        if old := events.foldable(connection, ctx.workspace_id, source, before, _AT_ONCE):
            _replace(ctx, connection, source, old)
        return bool(old)


def _replace(ctx: Context, connection: Connection, source: Source, old: Sequence[Event]) -> None:
    moves = renames.heard_in(ctx, connection, source.project, [source.channel_id])

    def named_as_of(at: datetime, some: Sequence[Event]) -> list[Event]:
        final = renames.final_names(move for move in moves if move.at <= at)
        return [renames.followed(event, final) for event in some]

    used = (one for one in named_as_of(old[-1].at, old) if one.verb not in events.SUGGESTING)
    names = {_session(keys.neuron(*item)) for event in used for item in event.items}
    earlier = events.sums(connection, ctx.workspace_id, source, names or [_BARE])
    at = max(event.at for event in (*earlier, *old))
    scratch = WriteBuffer(Graph(0, 0, source.project), None)
    # A rebuild comes to the sums after these moves, so they must say which files were deleted.
    past = [*earlier, *old, *(move for move in moves if move.at <= at)]
    for event in named_as_of(at, sorted(past, key=lambda one: one.moment)):
        apply.learn(scratch, event)
    memories = {str(event.memory_id): event.memory_id for event in (*earlier, *old)}
    own = [neuron for neuron in scratch.neurons.values() if neuron.accesses]
    base = Event("sum", (), at, source.channel_id, source.actor_id, source.project)
    new = [
        base._replace(
            items=sums.items_of(bundles.detach(scratch, neuron), scratch.graph.tick),
            session=_session(neuron.id),
            memory_id=memories.get(neuron.name) if neuron.kind == "memory" else None,
        )
        # Of two files, the less used has the more room.
        for neuron in sorted(own, key=lambda one: (_OWNERS.index(one.kind), one.accesses, one.id))
    ]
    events.remove(connection, [*earlier, *old])
    events.add(connection, ctx.workspace_id, new or [base._replace(session=_BARE)])


def _session(neuron_id: int) -> str:
    """What finds an actor's sum for a neuron."""
    return f"sum:k{neuron_id:x}"
