"""Finds a graph's neurons by kind and name, and makes those that are new."""

from collections.abc import Sequence

from memory_core.hebbian.graph import keys, words
from memory_core.hebbian.graph.write_buffer import WriteBuffer
from memory_core.store.graph.rows import Neuron

TICKS_KEPT = 10
_CONTEXTS_KEPT, _CONTEXT_LENGTH = 3, 120


def known(buffer: WriteBuffer, items: Sequence[Sequence[str]]) -> list[Neuron]:
    ids = [keys.neuron(kind, name) for kind, name in items]
    buffer.load_neurons(ids)
    return [buffer.neurons[n] for n in ids if n in buffer.neurons]


def ensure(buffer: WriteBuffer, items: Sequence[Sequence[str]], now: float) -> list[Neuron]:
    """A new file can be found by its path at once."""
    ids = [keys.neuron(kind, name) for kind, name in items]
    buffer.load_neurons(ids)
    parts: list[tuple[int, int]] = []
    for number, (kind, name) in zip(ids, items, strict=True):
        if number not in buffer.neurons:
            neuron = buffer.neurons[number] = Neuron(number, kind, name, fired_at=now)
            if kind == "file":
                parts += [(trigger, number) for trigger in words.in_path(name)]
                lengthen(buffer, neuron, len(words.shape(name).stems))
                buffer.graph.files += 1
    triggers = buffer.triggers([trigger for trigger, _ in parts])
    for link, trigger in zip(buffer.links(parts), triggers, strict=True):
        link.in_path = True
        trigger.paths += 1
    return [buffer.neurons[number] for number in ids]


def lengthen(buffer: WriteBuffer, file: Neuron, by: float) -> None:
    file.words += by
    buffer.graph.words += by


def words_told(neuron: Neuron) -> float:
    """The length of its description, without its path."""
    return neuron.words - len(words.shape(neuron.name).stems) if neuron.kind == "file" else 0


def line_of(context: str) -> str:
    return " ".join(context.split())[:_CONTEXT_LENGTH]


def describe(file: Neuron, lines: Sequence[str]) -> None:
    """Say what it was used for, the latest first."""
    file.contexts = "\n".join([*filter(None, dict.fromkeys(lines))][:_CONTEXTS_KEPT])
