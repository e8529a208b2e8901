"""Takes a memory's events out of a graph, or puts them in among earlier ones, with no rebuild.

An event bears only on its own work session. So the stretch around it is learned twice in memory,
as it was and as it now is, and the graph is changed by the difference.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memory_core.context import Context
from memory_core.hebbian.graph import apply, difference, keys, neurons, renames, sessions
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import WINDOW
from memory_core.store.database import Connection
from memory_core.store.graph import events, neighbours, rows
from memory_core.store.graph.events import Event
from memory_core.store.graph.graphs import Graph
from memory_core.store.graph.rows import Neuron

# Past this many events in all the stretches, a rebuild holds the lock for less at a time.
_MOST = 2000
# How many of the messages that are wired to an error are asked for their spelling of it.
_TELLERS = 50


@dataclass(frozen=True, slots=True)
class _Stretch:
    before: Sequence[Event]
    after: Sequence[Event]
    # Whether it reaches the end of its session.
    is_last: bool


class _Scratch(WriteBuffer):
    """Its clock is set for each event, to where the real one stood."""

    ticked = False

    def advance(self) -> None:
        self.ticked = True


def revise(
    ctx: Context,
    connection: Connection,
    buffer: WriteBuffer,
    gone: Sequence[Event],
    come: Sequence[Event],
) -> bool:
    """The log is as it shall be already. False, with nothing done, if it takes a rebuild."""
    graph = buffer.graph
    by_session: dict[tuple[str, int], list[Event]] = defaultdict(list)
    for event in (*gone, *come):
        if graph.has_learned(event.moment):
            by_session[event.session, _session_of(event)].append(event)
    stretches, left = list[_Stretch](), _MOST
    for (name, number), changed in by_session.items():
        logged = (
            events.of_session(connection, ctx.workspace_id, graph.project, name) if name else come
        )
        after = [
            one
            for one in logged
            if one.channel_id in graph.channels and graph.has_learned(one.moment)
            if _session_of(one) == number
        ]
        stretches.append(_stretch(after, changed))
        before, session = stretches[-1].before, buffer.load_session(number)
        # An earlier release learned a late opening message last, so it taught something else.
        is_amiss = session and before and session.started_at != before[0].at.timestamp()
        if is_amiss or (left := left - len(before)) < 0:
            return False
    if (spellings := _spellings(ctx, connection, buffer, stretches)) is None:
        return False
    for number, name in spellings.items():
        buffer.neurons[number].name = name
    final = renames.final_names(renames.heard_in(ctx, connection, graph.project, graph.channels))
    for stretch in stretches:
        before, after = (
            [renames.followed(one, final) for one in side]
            for side in (stretch.before, stretch.after)
        )
        _revise(buffer, _Stretch(before, after, stretch.is_last))
    return True


def _spellings(
    ctx: Context, connection: Connection, buffer: WriteBuffer, stretches: Sequence[_Stretch]
) -> dict[int, str] | None:
    """New names for the errors that are spelt as a removed event had them, with its values.

    None if such an error is still in use, and no message is found that names it.
    """
    graph, after = buffer.graph, [one for stretch in stretches for one in stretch.after]
    kept = {one.id for one in after}
    lost = _errors(one for stretch in stretches for one in stretch.before if one.id not in kept)
    found = {}
    for number, names in lost.items():
        buffer.load_neurons([number])
        if (error := buffer.neurons.get(number)) is None or error.name not in names:
            continue
        wired = neighbours.strongest(connection, graph.id, number, keys.MEMORY, _TELLERS)
        tellers = rows.by_id(connection, Neuron, graph.id, [one.target for one in wired])
        ids = [int(one.name) for one in tellers.values()]
        told = [
            one
            for one, stands in events.of_memories(connection, ctx.workspace_id, ids)
            if stands and graph.holds(one)
        ]
        if standing := _errors([*after, *told]).get(number):
            found[number] = error.name if error.name in standing else standing[0]
        elif error.accesses > len(names):
            return None
    return found


def _errors(some: Iterable[Event]) -> dict[int, list[str]]:
    """How each error is spelt, once for each use."""
    found = defaultdict(list)
    for kind, name in (item for event in some for item in event.items):
        if kind == "error":
            found[keys.neuron(kind, name)].append(name)
    return found


def _session_of(event: Event) -> int:
    """An event with no session is one by itself."""
    return sessions.number_of(event) if event.session else event.id


def _stretch(after: list[Event], changed: Sequence[Event]) -> _Stretch:
    """A full window each way from the change, and the first event, a thread's purpose."""
    both = {one.id: one for one in (*after, *changed)}
    every = sorted(both.values(), key=lambda one: one.moment)
    ids, standing = {one.id for one in changed}, {one.id for one in after}
    places = [at for at, one in enumerate(every) if one.id in ids]
    start = places[0] - _to_fill(reversed(every[: places[0]]))
    end = places[-1] + 1 + _to_fill(every[places[-1] + 1 :])
    if places[0] == 0 and every[0].verb == "mention":
        end = len(every)
    part = [*every[: min(start, 1)], *every[start:end]]
    return _Stretch(
        [one for one in part if not (one.id in ids and one.id in standing)],
        [one for one in part if one.id in standing],
        end == len(every),
    )


def _to_fill(some: Iterable[Event]) -> int:
    """How many of these it takes to fill a window."""
    seen, count = set[int](), 0
    for event in some:
        if len(seen) >= WINDOW:
            break
        seen.update(keys.neuron(*item) for item in event.items)
        count += 1
    return count


def _revise(buffer: WriteBuffer, stretch: _Stretch) -> None:
    ticks = _ticks(buffer, stretch)
    was, now = (_taught(side, ticks) for side in (stretch.before, stretch.after))
    said, says = (
        {neurons.line_of(one.context) for one in side} for side in (stretch.before, stretch.after)
    )
    difference.apply(buffer, was, now, said - says)
    if now.ticked and not was.ticked:
        buffer.advance()
    for number in {*was.sessions, *now.sessions}:
        own, old, new = (
            buffer.load_session(number),
            was.sessions.get(number),
            now.sessions.get(number),
        )
        if new and own:
            last = new if stretch.is_last else own
            count = max(own.events + new.events - (old.events if old else 0), new.events)
            buffer.sessions[number] = replace(
                new, events=count, last_at=last.last_at, state=last.state
            )
        elif new and not old:
            buffer.sessions[number] = new
        elif own:
            del buffer.sessions[number]


def _ticks(buffer: WriteBuffer, stretch: _Stretch) -> dict[int, int]:
    """Where the clock stood for each event.

    A capture's own neuron first fired then. For another event, it is no later than any of its
    neurons last did.
    """
    found, learned = {}, {one.id for one in stretch.before}
    every = {one.id: one for one in (*stretch.before, *stretch.after)}.values()
    buffer.load_neurons(keys.neuron(*item) for one in every for item in one.items)
    for event in every:
        fired = [one for one in neurons.known(buffer, event.items) if one.ticks]
        own = [int(one.ticks.split()[0]) for one in fired if one.kind == "memory"]
        others = [int(one.ticks.split()[-1]) for one in fired if event.id in learned]
        found[event.id] = min(own or others or [buffer.graph.tick])
    return found


def _taught(some: Sequence[Event], ticks: dict[int, int]) -> _Scratch:
    scratch = _Scratch(Graph(0, 0, ""), None)
    for event in some:
        scratch.graph.tick = ticks[event.id]
        apply.learn(scratch, event)
    return scratch
