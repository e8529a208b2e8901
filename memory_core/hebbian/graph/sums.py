"""A `sum` event: all that one actor's old events in one channel taught about one neuron.

Its items are the neuron and its counts, each partner and its synapse's counts, and the links.
Levels are written as if the graph's clock stood at 0.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import pairwise

from memory_core.hebbian.graph import bundles, keys
from memory_core.hebbian.graph.bundles import Bundle
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.hebbian.plasticity import HALF_LIFE, NEVER, together
from memory_core.store.batches import batches
from memory_core.store.graph.rows import Link, Neuron, Synapse

PARTNERS_KEPT, LINKS_KEPT = 50, 500
_LINKS_AN_ITEM = 20
_COUNTS, _LINKS = "counts", "links"
# What a number may be at most: a count, a time, and a level.
_MANY, _LATE, _HIGH = 2**30, 2**37, 40


def items_of(bundle: Bundle, tick: int) -> list[list[str]]:
    own, shift = bundle.neuron, -tick / HALF_LIFE
    counts = (own.accesses, own.sessions, own.share, own.myelin, own.fired_at, bundle.words)
    items = [[own.kind, own.name], [_COUNTS, _text(*counts, own.gone, _moved(own.level, shift))]]
    for end, one in nlargest(PARTNERS_KEPT, bundle.synapses, key=lambda pair: pair[1].level):
        counted = _text(one.firings, one.weight, one.fired_at, _moved(one.level, shift))
        items += [[*end], [_COUNTS, counted]]
    # The letter keeps a key from being masked as a card's number when an export is read.
    links = (
        f"k{link.source:x};{_text(link.firings, _moved(link.level, shift))}"
        for link in nlargest(LINKS_KEPT, bundle.links, key=lambda one: (one.firings, one.level))
    )
    return items + [[_LINKS, " ".join(some)] for some in batches(links, _LINKS_AN_ITEM)]


def read(items: Sequence[Sequence[str]]) -> Bundle | None:
    """Raises `ValueError` if it is malformed. An import leaves out the memories that it lacks."""
    counted = [
        (end, text)
        for end, (kind, text) in pairwise(items)
        if kind == _COUNTS and end[0] in keys.KINDS
    ]
    if not counted or counted[0][0] is not items[0]:
        return None
    ((kind, name), text), *partners = counted
    accesses, sessions, share, myelin, at, told, gone, level = _numbers(
        text, _MANY, _MANY, _MANY, 1, _LATE, _MANY, 1, _HIGH
    )
    own = Neuron(0, kind, name, int(accesses), myelin, at, gone=bool(gone), level=level)
    own.sessions, own.share = int(sessions), share
    synapses = []
    for end, text in partners:
        firings, weight, at, level = _numbers(text, _MANY, 1, _LATE, _HIGH)
        synapses.append((end, Synapse(0, 0, 0, weight, at, int(firings), level)))
    links = [_link(one) for kind, text in items if kind == _LINKS for one in text.split()]
    return Bundle(own, synapses, links, told)


def named(items: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """The items that should be neurons."""
    return [item for item in items if item[0] not in (_COUNTS, _LINKS)]


def learn(buffer: WriteBuffer, items: Sequence[Sequence[str]]) -> None:
    if (bundle := read(items)) is None:
        return
    own, tick = bundle.neuron, buffer.graph.tick
    shift = tick / HALF_LIFE
    own.level, own.ticks = _moved(own.level, shift), f"{tick} {tick}" if own.sessions else ""
    for _, synapse in bundle.synapses:
        synapse.level = _moved(synapse.level, shift)
    links = [replace(link, level=_moved(link.level, shift)) for link in bundle.links]
    bundles.attach(buffer, bundle._replace(links=links))
    # A word was said once for all the files of a session, so each has its share of that.
    part = own.share / own.sessions if own.sessions and own.share else 1
    said = [link for link in links if link.firings and link.level > NEVER]
    for link, trigger in zip(said, buffer.triggers([one.source for one in said]), strict=True):
        trigger.firings += link.firings * part**0.5
        trigger.level = together(trigger.level, link.level + math.log2(part))


def _moved(level: float, by: float) -> float:
    return level + by if level > NEVER else NEVER


def _text(*numbers: float) -> str:
    return ";".join(f"{one:.0f}" if abs(one) >= 1e4 else f"{one:.4g}" for one in numbers)


def _numbers(text: str, *limits: float) -> list[float]:
    """The last is a level, which alone may be negative."""
    found = [float(one) for one in text.split(";")]
    floors = [*[0.0] * (len(limits) - 1), NEVER]
    if len(found) != len(limits) or not all(
        floor <= one <= limit for floor, one, limit in zip(floors, found, limits, strict=False)
    ):
        raise ValueError("a sum's counts are out of range")
    return found


def _link(text: str) -> Link:
    key, _, counts = text.partition(";")
    if not 0 <= (source := int(key.removeprefix("k"), 16)) < 2**63:
        raise ValueError("a sum's link has no key")
    firings, level = _numbers(counts, _MANY, _HIGH)
    return Link(source, 0, firings, level)
