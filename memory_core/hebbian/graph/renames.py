"""Follows files that were renamed: in the log as it is read, and in a graph as it stands."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from memory_core.context import Context
from memory_core.hebbian.graph import bundles, neurons
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import events, graphs
from memory_core.store.graph.events import Event

Moment = tuple[datetime, int]
Namer = Callable[[str, Moment], str]


def final_names(moves: Iterable[Event]) -> Namer:
    """Tells what the file that had a name at some moment is called now."""
    later: dict[str, list[tuple[Moment, str]]] = defaultdict(list)
    for move in moves:
        for old, new in move.items:
            later[old].append((move.moment, new))

    def final(name: str, since: Moment) -> str:
        while name in later:
            place = bisect_right(later[name], since, key=lambda step: step[0])
            # A path that is deleted and comes back is still the same file.
            step = next((step for step in later[name][place:] if step[1]), None)
            if step is None:
                break
            since, name = step
        return name

    return final


def known_to(ctx: Context, connection: Connection, project: str) -> Namer:
    """`final_names`, by those of a project's renames that the viewer may know of."""
    scope, every = ctx.scope(connection), graphs.every(connection, ctx.workspace_id)
    seen = {n for g in every if g.project == project for n in g.channels if scope.covers(n)}
    return final_names(events.in_order(connection, ctx.workspace_id, project, seen, verbs=["move"]))


def heard_in(
    ctx: Context, connection: Connection, project: str, channel_ids: Iterable[int]
) -> list[Event]:
    """The moves that bear on these channels' events: their own, and those made in public."""
    known = directory.all_channels(connection, ctx.workspace_id)
    heard = {0, *channel_ids, *(channel.id for channel in known if channel.audience == 0)}
    return events.in_order(connection, ctx.workspace_id, project, heard, verbs=["move"])


def followed(event: Event, final: Namer) -> Event:
    """With every file under its final name."""
    since = event.moment
    match event.verb:
        case "seed":
            items = [(final(one, since), final(other, since)) for one, other in event.items]
        case "topic" | "move":
            items = [(final(name, since), more) for name, more in event.items]
        case _:
            items = [(k, final(name, since) if k == "file" else name) for k, name in event.items]
    return event._replace(items=items)


def carry_out(buffer: WriteBuffer, moves: Sequence[Sequence[str]]) -> None:
    """The moves of one event are made at once, so two files may swap their names."""
    names = {old: new for old, new in moves if new and new != old}
    for old, new in moves:
        for file in neurons.known(buffer, [] if old in names else [("file", old)]):
            file.gone = not new
    files = neurons.known(buffer, [("file", old) for old in names])
    for bundle in [bundles.detach(buffer, file) for file in files]:
        synapses = [
            ((kind, names.get(name, name) if kind == "file" else name), synapse)
            for (kind, name), synapse in bundle.synapses
        ]
        renamed = replace(bundle.neuron, name=names[bundle.neuron.name])
        bundles.attach(buffer, bundle._replace(neuron=renamed, synapses=synapses))
