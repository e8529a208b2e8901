"""Makes a graph anew from the log: after an erasure, a rename, or a change of privacy."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from heapq import merge

from memory_core.context import Context
from memory_core.hebbian.graph import apply, file_vectors, prune
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.store.graph import events, graphs, rows
from memory_core.store.graph.events import Event
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Link, Neuron, Session, Synapse, Trigger

Audiences = Mapping[int, int]
Moment = tuple[datetime, int]


def settle(ctx: Context) -> None:
    """Rebuild every graph of the workspace that may not be read as it is."""
    while due := _due(ctx):
        ctx.db.retry_conflicts(_rebuild, ctx, due[0])
        ctx.db.scrub()


def audiences(ctx: Context, connection: Connection) -> Audiences:
    """Each channel's audience as it is now."""
    known = directory.all_channels(connection, ctx.workspace_id)
    return {0: 0} | {channel.id: channel.audience for channel in known}


def unsound(ctx: Context, connection: Connection, among: Sequence[Graph]) -> list[Graph]:
    """Those that await a rebuild, or hold a channel whose privacy has changed."""
    now = audiences(ctx, connection) if any(any(graph.channels) for graph in among) else {0: 0}
    return [
        g for g in among if g.stale or any(now[channel] != g.audience for channel in g.channels)
    ]


def _due(ctx: Context) -> list[Graph]:
    with ctx.read() as connection:
        waiting = unsound(ctx, connection, graphs.every(connection, ctx.workspace_id))
    return ctx.db.retry_conflicts(_regroup, ctx) if waiting else []


def _regroup(ctx: Context) -> list[Graph]:
    """Hand each channel's events to the graph of its present audience; return the stale graphs."""
    with ctx.write() as connection:
        every = graphs.every(connection, ctx.workspace_id)
        now = audiences(ctx, connection)
        strays = [(g, n) for g in every for n in g.channels if now[n] != g.audience]
        for old, channel_id in strays:
            for audience in (old.audience, now[channel_id]):
                graph = graphs.ensure(connection, ctx.workspace_id, audience, old.project)
                arriving = {channel_id} if audience == now[channel_id] else set()
                graph.channels = sorted(set(graph.channels) - {channel_id} | arriving)
                graph.label = graph.label or old.label
                graph.expired += 1
                graphs.save(connection, graph)
        return [graph for graph in graphs.every(connection, ctx.workspace_id) if graph.stale]


def _rebuild(ctx: Context, stale: Graph) -> None:
    """The replay holds no lock. Events that come meanwhile are added when the rows are swapped."""
    graph = Graph(stale.id, stale.audience, stale.project)
    buffer, place = WriteBuffer(graph, None), (ctx.workspace_id, stale.project)
    with ctx.read() as connection:
        last = events.last_id(connection, *place)
        shared = {n for n, audience in audiences(ctx, connection).items() if audience == 0}
        moves = list(
            events.in_order(connection, *place, {*stale.channels, *shared}, verbs=["move"])
        )
        for event in followed(events.in_order(connection, *place, stale.channels), moves):
            apply.learn(buffer, event)
    with ctx.write() as connection:
        now = graphs.ensure(connection, ctx.workspace_id, stale.audience, stale.project)
        if not now.stale or (now.expired, now.channels) != (stale.expired, stale.channels):
            return
        for event in events.in_order(connection, *place, stale.channels, after=last):
            apply.learn(buffer, event)
        graph.label, graph.channels = now.label * bool(buffer.neurons), now.channels
        graph.expired = graph.rebuilt = now.expired
        graph.embeddings = now.embeddings and now.embeddings + 1
        for shape in (Neuron, Synapse, Trigger, Link, Session):
            rows.clear(connection, shape, graph.id, 2**31)
        buffer.write(connection)
        if now.pruned_at:
            prune.prune(connection, graph, now.pruned_at)
        file_vectors.drop_outdated(connection, graph)


def final_names(moves: Iterable[Event]) -> Callable[[str, Moment], str]:
    """Tells what the file that had a name at some moment is called now."""
    later: dict[str, list[tuple[Moment, str]]] = defaultdict(list)
    for move in moves:
        for old, new in move.items:
            later[old].append((_moment(move), new))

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


def known_to(ctx: Context, connection: Connection, project: str) -> Callable[[str, Moment], str]:
    """`final_names`, by those of a project's renames that the viewer may know of."""
    scope, every = ctx.scope(connection), graphs.every(connection, ctx.workspace_id)
    seen = {n for g in every if g.project == project for n in g.channels if scope.covers(n)}
    return final_names(events.in_order(connection, ctx.workspace_id, project, seen, verbs=["move"]))


def followed(log: Iterable[Event], moves: Sequence[Event]) -> Iterator[Event]:
    """Put `moves` in their places in the log, and give every file its final name."""
    final = final_names(moves)
    for event in merge((one for one in log if one.verb != "move"), moves, key=_moment):
        since = _moment(event)
        match event.verb:
            case "seed":
                items = [(final(one, since), final(other, since)) for one, other in event.items]
            case "topic" | "move":
                items = [(final(name, since), more) for name, more in event.items]
            case _:
                items = [
                    (k, final(name, since) if k == "file" else name) for k, name in event.items
                ]
        yield event._replace(items=items)


def _moment(event: Event) -> Moment:
    return event.at, event.id
