"""Ranks one graph's files by how well they go with a given file."""

import math
from collections import Counter

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import keys, words
from memory_core.hebbian.graph.read_cache import Field, best
from memory_core.hebbian.plasticity import RECENT_HALF_LIFE
from memory_core.hebbian.recall import scoring
from memory_core.hebbian.recall.scoring import NOWHERE, Candidate, Ranking
from memory_core.reasons import Reason
from memory_core.store.graph.rows import Neuron, Synapse

_NEIGHBOURS, _NAMESAKES, _NEARBY = 60, 40, 30
_RELAYS, _FAN_OUT = 5, 10
_REACHED = 20
# A recent session counts for this many old ones; the folder's habits for this many sessions.
_RECENT, _FOLDER_PRIOR = 3, 4


def rank(field: Field, path: str, limit: int) -> Ranking:
    """The less the file itself has been used, the more its name and folder are gone by."""
    number, shape, folder = keys.neuron("file", path), words.shape(path), words.folder(path)
    seed = field.neuron(number) or Neuron(number, "file", path)
    parts = [*map(words.word, shape.stems)]
    field.listen([*parts, folder])
    own = {s.target: s for s in field.synapses(number, max(_NEIGHBOURS, limit))}
    alike = Counter(scoring.in_path(field, [*parts, folder]))
    alike.update(scoring.bm25(field, shape.own))
    nearby = {n: link.level for n, link in field.links[folder].items()}
    field.admit(
        {*own, *best(alike, _NAMESAKES), *best(nearby, _NEARBY), *field.busiest()} - {number}
    )

    first = field.spread([(seed, 1)], len(own))
    relays = {n: reach.activation for n, reach in first.items() if n in field.files}
    second = field.spread(((field.files[n], relays[n]) for n in best(relays, _RELAYS)), _FAN_OUT)
    overlap = scoring.in_path(field, parts)
    most = max([overlap[n] for n in (number, *field.files)]) or 1
    twins = {n: (overlap[n] / most) ** 3 for n in field.files if overlap[n]}
    twins = {n: twins[n] for n in best(twins, _RELAYS)}
    lent = field.spread(
        ((field.files[n], part / sum(twins.values())) for n, part in twins.items()), _FAN_OUT
    )
    for hop in (second, lent):
        field.admit({*best({n: reach.flow for n, reach in hop.items()}, _REACHED)} - {number})

    overlap, bm25 = scoring.in_path(field, parts), scoring.bm25(field, shape.own)
    novelty = 1 / (1 + field.count(seed.level) / 5)
    candidates = []
    for n, file in field.files.items():
        other, hops = words.shape(file.name), (first.get(n, NOWHERE), second.get(n, NOWHERE))
        link = field.links[folder].get(n)
        by_folder = field.ratio(link.level, field.triggers[folder].level) if link else 0
        name = len(shape.own & other.own) / max(len(shape.own | other.own), 1)
        found = scoring.habits(field, file) | {
            "together": math.log(_together(field, seed, own.get(n), by_folder) + 0.001),
            "reverse": math.sqrt(field.ratio(own[n].level, file.level)) if n in own else 0,
            "spread": scoring.activated(field, file, *hops),
            "second": math.log(hops[1].flow + 0.001),
            "by_folder": math.log(by_folder + 0.001),
            "new_folder": novelty * math.log(by_folder + 0.001),
            "twin": name * (other.is_test != shape.is_test),
            "path": novelty * overlap[n] / most,
            "bm25": novelty * bm25[n],
            "lent": novelty * math.log(lent.get(n, NOWHERE).flow + 0.003),
        }
        reasons: list[Reason] = [("together", path)] * (n in own) + [("name", "")] * (name >= 0.5)
        reasons += [("folder", "")] * bool(shape.folder and shape.folder == other.folder)
        candidates.append(Candidate(file, found, reasons, hops))
    return Ranking(
        scoring.RELATED,
        candidates,
        {
            "known": 1 - novelty,
            "seen": float(seed.degree > 0),
            "size": math.log(1 + field.graph.files),
            "history": math.log(1 + field.graph.tick),
        },
    )


def _together(field: Field, seed: Neuron, synapse: Synapse | None, by_folder: float) -> float:
    """The share of the seed's sessions that had the other file too."""

    def sessions(one: Neuron | Synapse) -> float:
        recent = plasticity.counted(one.recent, field.graph.tick, RECENT_HALF_LIFE)
        return field.count(one.level) + _RECENT * recent

    shared = sessions(synapse) if synapse else 0
    return (shared + _FOLDER_PRIOR * by_folder) / (sessions(seed) + _FOLDER_PRIOR)
