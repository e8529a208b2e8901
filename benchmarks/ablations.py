"""Ways to switch off one mechanism of the Hebbian core."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from unittest.mock import patch

from fit import Sample, fit_rank

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import apply
from memory_core.hebbian.graph.read_cache import Field
from memory_core.hebbian.recall import scoring

Switch = Callable[[], AbstractContextManager[object]]

_MODELS = {"recall": scoring.RECALL, "related": scoring.RELATED}
_activated, _raised, _counted = scoring.activated, plasticity.raised, plasticity.counted


def _setting(module: object, **values: object) -> Switch:
    return partial(patch.multiple, module, **values)


# These change what is stored, so each needs a replay of its own.
LEARNING: dict[str, Switch] = {
    "a window of 5": _setting(apply, WINDOW=5),
    "no positional decay": _setting(plasticity, position=lambda *_: 1),
    "no SNAP": _setting(plasticity, snap=lambda _: 1),
    "no hub penalty": _setting(plasticity, HUB_PENALTY=1),
    "no fading by the clock": _setting(plasticity, WEIGHT_KEPT=1, MYELIN_KEPT=1),
    "weights fading 2% a day": _setting(plasticity, WEIGHT_PERIOD=plasticity.DAY),
    "no fading by event count": _setting(
        plasticity,
        raised=lambda level, amount, *_: _raised(level, amount, 0),
        counted=lambda level, *_: _counted(level, 0),
    ),
}

_FILE_SYNAPSES = {"together", "reverse", "spread", "second", "lent"}
_OTHER_SYNAPSES = {"word", "phrase", "by_folder", "new_folder"}
_HABITS = {"base_level", "uses", "focus", "myelin", "idle"}
_NAMES = {"path", "spelling", "folder", "named", "twin"}
# The other signals are fitted again without these, so that they take over whatever they can.
_SIGNALS = {
    "BM25 and names alone": _FILE_SYNAPSES | _OTHER_SYNAPSES | _HABITS | {"confidence"},
    "no synapses of any kind": _FILE_SYNAPSES | _OTHER_SYNAPSES,
    "no file synapses": _FILE_SYNAPSES,
    "no word or folder synapses": _OTHER_SYNAPSES,
    "no BM25": {"bm25"},
    "no matching of names": _NAMES,
    "no base level": {"base_level", "uses", "focus"},
    "no myelin": {"myelin"},
    "no multiplicative confidence": {"confidence"},
    "no spreading by weight": {"spread"},
}
_ALSO: dict[str, list[Switch]] = {
    **{
        name: [_setting(Field, synapses=lambda *_: [])]
        for name, off in _SIGNALS.items()
        if off >= _FILE_SYNAPSES
    },
    "no myelin": [_setting(Field, myelin=lambda *_: 0)],
    "no second hop": [
        _setting(scoring, activated=lambda field, file, first, _: _activated(field, file, first)),
        partial(patch.dict, scoring.RELATED.weights, second=0),
    ],
    "no fan effect": [_setting(plasticity, spread=lambda parent, weight, _: parent * weight / 5)],
}

# By task.
Weights = Mapping[str, Mapping[str, float]]


def readings(samples: Sequence[Sample]) -> dict[str, Weights]:
    """The variants that only change how the graph is read, each with the weights that it uses."""
    by_task = {task: [one for one in samples if one.task == task] for task in _MODELS}
    refitted: dict[str, Weights] = {
        name: {
            task: dict(zip(found[0].names, fit_rank(found, off).round(2).tolist(), strict=True))
            for task, found in by_task.items()
        }
        for name, off in _SIGNALS.items()
    }
    return refitted | {name: {} for name in _ALSO if name not in refitted}


@contextmanager
def reading(name: str, weights: Weights) -> Iterator[None]:
    with ExitStack() as stack:
        for task, refitted in weights.items():
            stack.enter_context(patch.dict(_MODELS[task].weights, refitted))
        for switch in _ALSO.get(name, ()):
            stack.enter_context(switch())
        yield
