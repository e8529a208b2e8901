"""What each event does to a graph. The same code serves a live record and a rebuild."""

from collections.abc import Sequence

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, sequences, sessions, words
from memory_core.hebbian.graph.sessions import Work
from memory_core.hebbian.graph.write_buffer import Sheet
from memory_core.hebbian.plasticity import RECENT_HALF_LIFE, WINDOW
from memory_core.store.batches import batches
from memory_core.store.graph.events import Event
from memory_core.store.graph.rows import Neuron, Synapse

_TICKS_KEPT = 10
_CONTEXTS_KEPT, _CONTEXT_LENGTH = 3, 120
# What an import or a wiki link is worth: as a weight, and as a part of one shared session.
_SEED_WEIGHT, _SEED_SHARE = 0.5, 0.3


def learn(sheet: Sheet, event: Event) -> None:
    now = event.at.timestamp()
    match event.verb:
        case "seed":
            _seed(sheet, event.items, now)
        case "topic":
            for name, topic in event.items:
                told = Work()
                told.aim_at(topic)
                _tell(sheet, told, _neurons(sheet, [("file", name)], now), 1)
        case "move":
            for old, new in event.items:
                for file in _known(sheet, [("file", old)]):
                    file.gone = not new
        case _:
            with sessions.resumed(sheet, event) as state:
                _in_session(sheet, state, event, now)


def _in_session(sheet: Sheet, state: Work, event: Event, now: float) -> None:
    if event.verb == "ask":
        for file in _known(sheet, event.items):
            if file.id not in state.offered and file.id not in state.window:
                # Ignored until it is opened, so that no session needs to say that it has ended.
                file.streak += 1
                sheet.graph.suggested += 1
                state.offered.append(file.id)
    elif event.verb == "take":
        for file in _known(sheet, event.items):
            _open(sheet, state, file)
    else:
        ids = {keys.neuron(kind, name) for kind, name in event.items}
        size = sum(keys.kind_of(n) == keys.FILE for n in ids | set(state.window))
        for items in batches(event.items, WINDOW):
            _fire(sheet, state, _neurons(sheet, items, now), max(size, 1), now)
    if event.verb == "resolve":
        error, *files = _neurons(sheet, event.items, now)
        sheet.load_synapses([error.id], [file.id for file in files])
        for file in files:
            synapse = sheet.synapse(error, file)
            synapse.weight, synapse.fired_at = plasticity.fixed(synapse.weight), now


def _fire(sheet: Sheet, state: Work, fired: Sequence[Neuron], size: int, now: float) -> None:
    """`size` is how many files the session has in play: the more, the less each pair means."""
    ids = [neuron.id for neuron in fired]
    sheet.load_neurons(state.window)
    state.window = [n for n in state.window if n in sheet.neurons]
    sheet.load_synapses(ids, {*ids, *state.window})
    files = list({neuron.id: neuron for neuron in fired if neuron.kind == "file"}.values())
    if files and not state.ticked:
        sheet.graph.tick += 1
        state.ticked = True
    sheet.triggers([words.folder(file.name) for file in files])
    by_folder: list[tuple[int, int]] = []
    for neuron in fired:
        idle = now - neuron.fired_at
        neuron.myelin = plasticity.myelinated(
            plasticity.faded_myelin(neuron.myelin, idle), neuron.accesses
        )
        neuron.accesses += 1
        neuron.fired_at, neuron.gone = max(neuron.fired_at, now), False
        if neuron.id not in state.window:
            _count(sheet, neuron, size)
            others = [sheet.neurons[n] for n in state.window if keys.kind_of(n) == keys.FILE]
            for other in others if neuron.kind == "file" else ():
                by_folder += [
                    (words.folder(other.name), neuron.id),
                    (words.folder(neuron.name), other.id),
                ]
        _wire(sheet, state.window, neuron, size, now)
        state.window = [*(n for n in state.window if n != neuron.id), neuron.id][-WINDOW:]
        if neuron.kind == "tool":
            _step(sheet, state, neuron)
        _open(sheet, state, neuron)
    for link in sheet.links(by_folder):
        link.level = plasticity.raised(link.level, max(size - 1, 1) ** -0.5, sheet.graph.tick)
    _tell(sheet, state, files, size)


def _wire(sheet: Sheet, window: Sequence[int], neuron: Neuron, size: int, now: float) -> None:
    """Every access strengthens a pair's weight; their first meeting in a session is counted."""
    meets = neuron.id not in window
    for place, other in enumerate((sheet.neurons[n] for n in window), start=1):
        if other is neuron:
            continue
        synapse = sheet.synapse(neuron, other)
        synapse.weight = plasticity.strengthened(
            plasticity.faded_weight(synapse.weight, now - synapse.fired_at),
            plasticity.position(place, len(window)),
            error="error" in (neuron.kind, other.kind),
            hub=max(neuron.degree, other.degree) > plasticity.HUB_DEGREE,
        )
        synapse.fired_at = max(synapse.fired_at, now)
        synapse.firings += 1
        if meets:
            _meet(synapse, 1 / max(size - 1, 1), sheet.graph.tick)


def _meet(synapse: Synapse, share: float, tick: int) -> None:
    synapse.level = plasticity.raised(synapse.level, share, tick)
    synapse.recent = plasticity.raised(synapse.recent, share**0.5, tick, RECENT_HALF_LIFE)


def _count(sheet: Sheet, neuron: Neuron, size: int) -> None:
    """One more session has this neuron in it."""
    tick = sheet.graph.tick
    neuron.level = plasticity.raised(neuron.level, 1, tick)
    neuron.recent = plasticity.raised(neuron.recent, 1, tick, RECENT_HALF_LIFE)
    neuron.sessions += 1
    neuron.share += 1 / size
    first, *latest = neuron.ticks.split() or [str(tick)]
    neuron.ticks = " ".join([first, *[*latest, str(tick)][-_TICKS_KEPT:]])
    for folder in sheet.triggers([words.folder(neuron.name)] if neuron.kind == "file" else []):
        folder.level = plasticity.raised(folder.level, 1, tick)


def _tell(sheet: Sheet, state: Work, files: Sequence[Neuron], size: int) -> None:
    """Link files to the words of what the session is doing, once for each thing that it does."""
    untold, tick = [file for file in files if file.id not in state.told], sheet.graph.tick
    if not (untold and state.context):
        return
    said, purpose = words.wording(state.context), words.wording(state.purpose)
    stems = {*said.words, *purpose.words}
    triggers = [*map(words.word, sorted(stems)), *said.pairs]
    for trigger in sheet.triggers([] if state.told else triggers):
        trigger.firings += 1
        trigger.level = plasticity.raised(trigger.level, 1, tick)
    for link in sheet.links([(trigger, file.id) for trigger in triggers for file in untold]):
        link.firings += size**-0.5
        link.level = plasticity.raised(link.level, 1, tick)
    line = " ".join(state.context.split())[:_CONTEXT_LENGTH]
    for file in untold:
        _lengthen(sheet, file, len(stems) * size**-0.5)
        lines = dict.fromkeys([line, *file.contexts.split("\n")])
        file.contexts = "\n".join([*filter(None, lines)][:_CONTEXTS_KEPT])
    state.told = [*state.told, *(file.id for file in untold)][-4 * WINDOW :]


def _step(sheet: Sheet, state: Work, tool: Neuron) -> None:
    links = sheet.links([(run, tool.id) for run in sequences.runs(state.tools)])
    for link, amount in zip(links, sequences.novelty(state.tools, tool.id), strict=True):
        link.firings += amount
    state.tools = [*state.tools, tool.id][-sequences.REMEMBERED :]


def _open(sheet: Sheet, state: Work, neuron: Neuron) -> None:
    neuron.streak = 0
    if neuron.id in state.offered:
        state.offered.remove(neuron.id)
        sheet.graph.taken += 1


def _seed(sheet: Sheet, pairs: Sequence[Sequence[str]], now: float) -> None:
    """A seed never lowers what use has taught."""
    for pair in pairs:
        one, other = _neurons(sheet, [("file", name) for name in pair], now)
        if one is not other:
            sheet.load_synapses([one.id], [other.id])
            synapse = sheet.synapse(one, other)
            weight = plasticity.faded_weight(synapse.weight, now - synapse.fired_at)
            synapse.weight, synapse.fired_at = max(weight, _SEED_WEIGHT), now
            _meet(synapse, _SEED_SHARE, sheet.graph.tick)


def _known(sheet: Sheet, items: Sequence[Sequence[str]]) -> list[Neuron]:
    ids = [keys.neuron(kind, name) for kind, name in items]
    sheet.load_neurons(ids)
    return [sheet.neurons[n] for n in ids if n in sheet.neurons]


def _neurons(sheet: Sheet, items: Sequence[Sequence[str]], now: float) -> list[Neuron]:
    """Made if need be. A new file can be found by its path at once."""
    ids = [keys.neuron(kind, name) for kind, name in items]
    sheet.load_neurons(ids)
    parts: list[tuple[int, int]] = []
    for number, (kind, name) in zip(ids, items, strict=True):
        if number not in sheet.neurons:
            neuron = sheet.neurons[number] = Neuron(number, kind, name, fired_at=now)
            if kind == "file":
                shape = words.shape(name)
                found_by = {*map(words.word, shape.stems), *map(words.prefix, shape.own)}
                parts += [(trigger, number) for trigger in (*found_by, words.folder(name))]
                _lengthen(sheet, neuron, len(shape.stems))
                sheet.graph.files += 1
    triggers = sheet.triggers([trigger for trigger, _ in parts])
    for link, trigger in zip(sheet.links(parts), triggers, strict=True):
        link.in_path = True
        trigger.paths += 1
    return [sheet.neurons[number] for number in ids]


def _lengthen(sheet: Sheet, file: Neuron, by: float) -> None:
    file.words += by
    sheet.graph.words += by
