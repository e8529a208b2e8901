"""Applies one event to a graph. The same code serves a live record and a rebuild."""

from collections.abc import Sequence
from itertools import chain

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, neurons, sequences, sessions, sums, words
from memory_core.hebbian.graph.sessions import Work
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import RECENT_HALF_LIFE, WINDOW
from memory_core.store.batches import batches
from memory_core.store.graph.events import Event
from memory_core.store.graph.rows import Neuron, Synapse

# What an import or a wiki link is worth: as a weight, and as a part of one shared session.
_SEED_WEIGHT, _SEED_SHARE = 0.5, 0.3


def learn(buffer: WriteBuffer, event: Event) -> None:
    now = event.at.timestamp()
    match event.verb:
        case "seed":
            _seed(buffer, event.items, now)
        case "topic":
            for name, topic in event.items:
                told = Work()
                told.aim_at(topic)
                _tell(buffer, told, neurons.ensure(buffer, [("file", name)], now), 1)
        case "move":
            for old, new in event.items:
                for file in neurons.known(buffer, [("file", old)]):
                    file.gone = not new
        case "sum":
            sums.learn(buffer, event.items)
        case "hear":
            pass
        case _:
            with sessions.resumed(buffer, event) as state:
                _in_session(buffer, state, event, now)


def _in_session(buffer: WriteBuffer, state: Work, event: Event, now: float) -> None:
    if event.verb == "ask":
        for file in neurons.known(buffer, event.items):
            if file.id not in state.offered and file.id not in state.window:
                # Ignored until it is opened, so that no session needs to say that it has ended.
                file.streak += 1
                buffer.graph.suggested += 1
                state.offered.append(file.id)
    elif event.verb == "take":
        for file in neurons.known(buffer, event.items):
            _open(buffer, state, file)
    else:
        ids = {keys.neuron(kind, name) for kind, name in event.items}
        buffer.load_neurons([*ids, *state.window])
        _load_ahead(buffer, state, event)
        size = sum(keys.kind_of(n) == keys.FILE for n in ids | set(state.window))
        if event.verb == "make":
            # It is scratch for all we know, until another session has a use for it.
            standing = {file.id for file in neurons.known(buffer, event.items) if not file.gone}
            state.made += sorted(ids - standing - {*state.made})
        for items in batches(event.items, WINDOW):
            fired = neurons.ensure(buffer, items, now)
            _fire(buffer, state, fired, max(size, 1), now)
            for neuron in fired if event.verb != "find" else ():
                neuron.gone = neuron.id in state.made
            if event.verb in ("edit", "make"):
                _credit(buffer, state, fired)
    if event.verb == "resolve":
        error, *files = neurons.ensure(buffer, event.items, now)
        buffer.load_synapses([error.id], [file.id for file in files])
        for file in files:
            synapse = buffer.synapse(error, file)
            synapse.weight, synapse.fired_at = plasticity.fixed(synapse.weight), now


def _load_ahead(buffer: WriteBuffer, state: Work, event: Event) -> None:
    """One statement for the triggers that the steps below would each ask for."""
    files = {keys.neuron(kind, name): name for kind, name in event.items if kind == "file"}
    if not (buffer.is_stored and 0 < len(files) <= WINDOW):
        return
    said = chain(*_cues(state)) if state.context and files.keys() - state.told else ()
    new = [name for number, name in files.items() if number not in buffer.neurons]
    held = [buffer.neurons[n] for n in state.window if n in buffer.neurons]
    folders = map(words.folder, [*files.values(), *(n.name for n in held if n.kind == "file")])
    buffer.load_triggers([*said, *folders, *chain(*map(words.in_path, new))])


def _fire(buffer: WriteBuffer, state: Work, fired: Sequence[Neuron], size: int, now: float) -> None:
    """`size` is how many files the session has in play: the more, the less each pair means."""
    ids = [neuron.id for neuron in fired]
    buffer.load_neurons(state.window)
    state.window = [n for n in state.window if n in buffer.neurons]
    buffer.load_synapses(ids, {*ids, *state.window})
    files = list({neuron.id: neuron for neuron in fired if neuron.kind == "file"}.values())
    if files and not state.ticked:
        buffer.advance()
        state.ticked = True
    buffer.triggers([words.folder(file.name) for file in files])
    by_folder: list[tuple[int, int]] = []
    for neuron in fired:
        idle = now - neuron.fired_at
        neuron.myelin = plasticity.myelinated(
            plasticity.faded_myelin(neuron.myelin, idle), neuron.accesses
        )
        neuron.accesses += 1
        neuron.fired_at = max(neuron.fired_at, now)
        if neuron.id not in state.window:
            _count(buffer, neuron, size)
            others = [buffer.neurons[n] for n in state.window if keys.kind_of(n) == keys.FILE]
            for other in others if neuron.kind == "file" else ():
                by_folder += [
                    (words.folder(other.name), neuron.id),
                    (words.folder(neuron.name), other.id),
                ]
        _wire(buffer, state.window, neuron, size, now)
        state.window = [*(n for n in state.window if n != neuron.id), neuron.id][-WINDOW:]
        if neuron.kind == "tool":
            _step(buffer, state, neuron)
        _open(buffer, state, neuron)
    for link in buffer.links(by_folder):
        link.level = plasticity.raised(link.level, max(size - 1, 1) ** -0.5, buffer.graph.tick)
    _tell(buffer, state, files, size)


def _wire(
    buffer: WriteBuffer, window: Sequence[int], neuron: Neuron, size: int, now: float
) -> None:
    """Every access strengthens a pair's weight; their first meeting in a session is counted."""
    meets = neuron.id not in window
    for place, other in enumerate((buffer.neurons[n] for n in window), start=1):
        if other is neuron:
            continue
        synapse = buffer.synapse(neuron, other)
        synapse.weight = plasticity.strengthened(
            plasticity.faded_weight(synapse.weight, now - synapse.fired_at),
            plasticity.position(place, len(window)),
            error="error" in (neuron.kind, other.kind),
            hub=max(neuron.degree, other.degree) > plasticity.HUB_DEGREE,
        )
        synapse.fired_at = max(synapse.fired_at, now)
        synapse.firings += 1
        if meets:
            _meet(synapse, 1 / max(size - 1, 1), buffer.graph.tick)


def _meet(synapse: Synapse, share: float, tick: int) -> None:
    synapse.level = plasticity.raised(synapse.level, share, tick)
    synapse.recent = plasticity.raised(synapse.recent, share**0.5, tick, RECENT_HALF_LIFE)


def _count(buffer: WriteBuffer, neuron: Neuron, size: int) -> None:
    """One more session has this neuron in it."""
    tick = buffer.graph.tick
    neuron.level = plasticity.raised(neuron.level, 1, tick)
    neuron.recent = plasticity.raised(neuron.recent, 1, tick, RECENT_HALF_LIFE)
    neuron.sessions += 1
    neuron.share += 1 / size
    first, *latest = neuron.ticks.split() or [str(tick)]
    neuron.ticks = " ".join([first, *[*latest, str(tick)][-neurons.TICKS_KEPT :]])
    for folder in buffer.triggers([words.folder(neuron.name)] if neuron.kind == "file" else []):
        folder.level = plasticity.raised(folder.level, 1, tick)


def _tell(buffer: WriteBuffer, state: Work, files: Sequence[Neuron], size: int) -> None:
    """Link files to the words of what the session is doing, once for each thing that it does."""
    untold, tick = [file for file in files if file.id not in state.told], buffer.graph.tick
    if not (untold and state.context):
        return
    stems, pairs = _cues(state)
    triggers = [*stems, *pairs]
    for trigger in buffer.triggers([] if state.told else triggers):
        trigger.firings += 1
        trigger.level = plasticity.raised(trigger.level, 1, tick)
    for link in buffer.links([(trigger, file.id) for trigger in triggers for file in untold]):
        link.firings += size**-0.5
        link.level = plasticity.raised(link.level, 1, tick)
    line = neurons.line_of(state.context)
    for file in untold:
        neurons.lengthen(buffer, file, len(stems) * size**-0.5)
        neurons.describe(file, [line, *file.contexts.split("\n")])
    state.told = [*state.told, *(file.id for file in untold)][-4 * WINDOW :]


def _cues(state: Work) -> tuple[frozenset[int], tuple[int, ...]]:
    stems, pairs = words.cues(state.context)
    return stems | words.cues(state.purpose)[0], pairs


def _credit(buffer: WriteBuffer, state: Work, edited: Sequence[Neuron]) -> None:
    """An agent opens many files for a prompt, and those that it changes say most about it."""
    new, tick = [file.id for file in edited if file.id not in state.edited], buffer.graph.tick
    triggers = [*map(words.edited_for, words.wording(state.purpose).words)] if new else []
    for trigger in buffer.triggers([] if state.edited else triggers):
        trigger.level = plasticity.raised(trigger.level, 1, tick)
    for link in buffer.links([(trigger, file) for trigger in triggers for file in new]):
        link.firings += 1
        link.level = plasticity.raised(link.level, 1, tick)
    state.edited += new


def _step(buffer: WriteBuffer, state: Work, tool: Neuron) -> None:
    links = buffer.links([(run, tool.id) for run in sequences.runs(state.tools)])
    for link, amount in zip(links, sequences.novelty(state.tools, tool.id), strict=True):
        link.firings += amount
    state.tools = [*state.tools, tool.id][-sequences.REMEMBERED :]


def _open(buffer: WriteBuffer, state: Work, neuron: Neuron) -> None:
    neuron.streak = 0
    if neuron.id in state.offered:
        state.offered.remove(neuron.id)
        buffer.graph.taken += 1


def _seed(buffer: WriteBuffer, pairs: Sequence[Sequence[str]], now: float) -> None:
    """A seed never lowers what use has taught."""
    for pair in pairs:
        one, other = neurons.ensure(buffer, [("file", name) for name in pair], now)
        if one is not other:
            buffer.load_synapses([one.id], [other.id])
            synapse = buffer.synapse(one, other)
            weight = plasticity.faded_weight(synapse.weight, now - synapse.fired_at)
            synapse.weight, synapse.fired_at = max(weight, _SEED_WEIGHT), now
            _meet(synapse, _SEED_SHARE, buffer.graph.tick)
