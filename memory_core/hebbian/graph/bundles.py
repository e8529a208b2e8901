"""A neuron with its synapses and links, as it is moved to another name or another graph."""

from collections.abc import Sequence
from typing import NamedTuple

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import neurons, words
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import NEVER, together
from memory_core.store.graph.rows import Link, Neuron, Synapse


class Bundle(NamedTuple):
    """Only kinds and names say who is meant; the rows' own numbers are not read."""

    neuron: Neuron
    # With the kind and name of each one's far end.
    synapses: Sequence[tuple[Sequence[str], Synapse]]
    links: Sequence[Link]
    # `neurons.words_told`, which does not change with the name.
    words: float


def detach(buffer: WriteBuffer, neuron: Neuron) -> Bundle:
    """Take it out of its graph."""
    synapses, links = buffer.wiring(neuron.id)
    ends = (buffer.neurons[s.target if s.source == neuron.id else s.source] for s in synapses)
    wired = [((end.kind, end.name), one) for end, one in zip(ends, synapses, strict=True)]
    buffer.drop_neuron(neuron)
    for folder in buffer.triggers([words.folder(neuron.name)] if neuron.kind == "file" else []):
        folder.level = plasticity.shifted(folder.level, neuron.level, NEVER)
    taught = [link for link in links if link.firings or link.level > NEVER]
    return Bundle(neuron, wired, taught, neurons.words_told(neuron))


def attach(buffer: WriteBuffer, bundle: Bundle) -> None:
    """Add it to what the graph has of that name. Counts add up, and the stronger weight stands."""
    given = bundle.neuron
    own, *ends = neurons.ensure(
        buffer, [(given.kind, given.name), *(end for end, _ in bundle.synapses)], given.fired_at
    )
    _add_uses(own, given)
    neurons.lengthen(buffer, own, bundle.words)
    for folder in buffer.triggers([words.folder(own.name)] if own.kind == "file" else []):
        folder.level = together(folder.level, given.level)
    buffer.load_synapses([own.id], [end.id for end in ends])
    for end, (_, more) in zip(ends, bundle.synapses, strict=True):
        if end is not own:
            _add_firings(buffer.synapse(own, end), more)
    links = buffer.links([(link.source, own.id) for link in bundle.links])
    for link, other in zip(links, bundle.links, strict=True):
        link.firings += other.firings
        link.level = together(link.level, other.level)


def _add_uses(own: Neuron, given: Neuron) -> None:
    latest = max(own.fired_at, given.fired_at) if own.accesses else given.fired_at
    own.gone = given.gone if latest == given.fired_at else own.gone
    own.myelin = max(plasticity.faded_myelin(n.myelin, latest - n.fired_at) for n in (own, given))
    own.fired_at, own.streak = latest, max(own.streak, given.streak)
    own.accesses += given.accesses
    own.sessions += given.sessions
    own.share += given.share
    own.level, own.recent = together(own.level, given.level), together(own.recent, given.recent)
    if ticks := [[*map(int, one.ticks.split())] for one in (own, given) if one.ticks]:
        last = sorted(tick for some in ticks for tick in some[1:])[-neurons.TICKS_KEPT :]
        own.ticks = " ".join(map(str, [min(some[0] for some in ticks), *last]))
    neurons.describe(own, [*given.contexts.split("\n"), *own.contexts.split("\n")])


def _add_firings(own: Synapse, given: Synapse) -> None:
    latest = max(own.fired_at, given.fired_at)
    own.weight = max(plasticity.faded_weight(s.weight, latest - s.fired_at) for s in (own, given))
    own.fired_at = latest
    own.firings += given.firings
    own.level, own.recent = together(own.level, given.level), together(own.recent, given.recent)
