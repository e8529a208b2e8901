"""Changes a graph by the difference between two small ones: what was taught, and what now is.

Counts are exact, and a row goes with its last count. Weights and myelin don't add up, so they are
estimated from the counts.
"""

from collections.abc import Collection
from itertools import groupby

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import neurons
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import FIRST_WEIGHT, NEVER, shifted
from memory_core.store.graph.rows import Link, Neuron, Synapse, Trigger

# What is left of a sum of floats when every term has been taken out again.
_DUST = 1e-6


def apply(buffer: WriteBuffer, was: WriteBuffer, now: WriteBuffer, unsaid: Collection[str]) -> None:
    """`unsaid` are the lines that no file may be described by any more."""
    spent = _neurons(buffer, was, now, unsaid)
    _synapses(buffer, was, now)
    _links(buffer, was, now)
    for neuron in spent:
        buffer.drop_neuron(neuron)


def _neurons(
    buffer: WriteBuffer, was: WriteBuffer, now: WriteBuffer, unsaid: Collection[str]
) -> list[Neuron]:
    """Return those that nothing has used any more."""
    buffer.load_neurons({*was.neurons, *now.neurons})
    spent = []
    for number, named in (was.neurons | now.neurons).items():
        unused = Neuron(number, named.kind, named.name)
        unused.words = named.words - neurons.words_told(named)
        old, new = was.neurons.get(number, unused), now.neurons.get(number, unused)
        if new.accesses > old.accesses:
            neurons.ensure(buffer, [(new.kind, new.name)], new.fired_at)
        # Otherwise it has been pruned since.
        if own := buffer.neurons.get(number):
            _uses(own, old, new)
            told = neurons.words_told(new) - neurons.words_told(old)
            neurons.lengthen(buffer, own, max(told, -neurons.words_told(own)))
            lines = [line for line in own.contexts.split("\n") if line not in unsaid]
            neurons.describe(own, [*lines, *new.contexts.split("\n")])
            spent += [own] if own.accesses <= 0 < old.accesses and not new.accesses else []
    return spent


def _uses(own: Neuron, old: Neuron, new: Neuron) -> None:
    uses = max(own.accesses + new.accesses - old.accesses, min(new.accesses, 1))
    own.myelin = plasticity.remyelinated(own.myelin, own.accesses, uses)
    own.accesses, own.fired_at = uses, max(own.fired_at, new.fired_at)
    own.gone &= new.accesses <= old.accesses
    own.sessions = max(own.sessions + new.sessions - old.sessions, min(uses, 1))
    own.share = max(own.share + new.share - old.share, 0)
    own.level = shifted(own.level, old.level, new.level)
    own.recent = shifted(own.recent, old.recent, new.recent)
    if old.ticks != new.ticks:
        first, *latest = map(int, own.ticks.split() or (new.ticks or old.ticks).split()[:1])
        for one in map(int, old.ticks.split()[1:]):
            if one in latest:
                latest.remove(one)
        latest = sorted([*latest, *map(int, new.ticks.split()[1:])]) or [first]
        first = latest[0] if own.sessions <= len(latest) else min(first, latest[0])
        latest = latest[-min(neurons.TICKS_KEPT, own.sessions) :]
        own.ticks = " ".join(map(str, [first, *latest]))


def _synapses(buffer: WriteBuffer, was: WriteBuffer, now: WriteBuffer) -> None:
    before, after = was.held_synapses, now.held_synapses
    pairs = sorted(
        pair
        for pair in before.keys() | after.keys()
        if before.get(pair) != after.get(pair) and all(end in buffer.neurons for end in pair)
    )
    for source, some in groupby(pairs, key=lambda pair: pair[0]):
        buffer.load_synapses([source], [target for _, target in some])
    for pair in pairs:
        old, new = (side.get(pair) or Synapse(*pair, 0) for side in (before, after))
        more = new.firings - old.firings
        if pair not in buffer.held_synapses and more <= 0:
            continue
        own = buffer.synapse(*(buffer.neurons[end] for end in pair))
        if own.firings + more <= 0:
            buffer.drop_synapse(own)
            continue
        own.weight = _weight(own, old, new)
        own.firings, own.fired_at = own.firings + more, max(own.fired_at, new.fired_at)
        own.level = shifted(own.level, old.level, new.level)
        own.recent = shifted(own.recent, old.recent, new.recent)


def _weight(own: Synapse, old: Synapse, new: Synapse) -> float:
    """Each firing after the first gets an equal part of the gain, unless it is known to be more."""
    if own.firings == old.firings:
        return new.weight
    more = new.firings - old.firings
    moved = own.weight + max(new.weight, FIRST_WEIGHT) - max(old.weight, FIRST_WEIGHT)
    even = own.weight
    for _ in range(more):
        even = plasticity.strengthened(even, 0.5, error=False, hub=False)
    if more < 0:
        even += (own.weight - FIRST_WEIGHT) * more / (own.firings - 1)
    estimate = max(even, moved) if more > 0 else min(even, moved) if more else moved
    return min(max(estimate, FIRST_WEIGHT), max(own.weight, new.weight, even))


def _links(buffer: WriteBuffer, was: WriteBuffer, now: WriteBuffer) -> None:
    changed = {
        pair: (old, new)
        for pair in was.held_links.keys() | now.held_links.keys()
        for old, new in [[side.held_links.get(pair) or Link(*pair) for side in (was, now)]]
        if (old.firings, old.level) != (new.firings, new.level) and pair[1] in buffer.neurons
    }
    buffer.load_triggers({*was.held_triggers, *now.held_triggers})
    buffer.load_links(changed)
    buffer.links([pair for pair, (old, new) in changed.items() if _gains(old, new)])
    unspoken = set()
    for number in (was.held_triggers.keys() | now.held_triggers) & buffer.held_triggers.keys():
        trigger = buffer.held_triggers[number]
        if _count(trigger, *(s.held_triggers.get(number) or Trigger(0) for s in (was, now))):
            unspoken.add(number)
    for pair, (old, new) in changed.items():
        if link := buffer.held_links.get(pair):
            # A word that nobody says any more leads nowhere, whatever was rounded or estimated.
            if _count(link, old, new) or link.source in unspoken:
                link.firings, link.level = 0, NEVER
            if not (link.in_path or link.firings or link.level > NEVER):
                buffer.drop_link(link)


def _gains(old: Link, new: Link) -> bool:
    return (new.firings, new.level) > (old.firings, old.level)


def _count(own: Link | Trigger, old: Link | Trigger, new: Link | Trigger) -> bool:
    """Whether that took its last firing."""
    own.firings += new.firings - old.firings
    own.level = shifted(own.level, old.level, new.level)
    if spent := bool(old.firings) and own.firings < _DUST:
        own.firings, own.level = 0, NEVER
    return spent
