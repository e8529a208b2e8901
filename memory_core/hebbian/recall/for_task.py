"""Ranks one graph's files for a task that is put in words."""

import math
from collections import Counter
from collections.abc import Mapping

from memory_core.hebbian import plasticity
from memory_core.hebbian.graph import words
from memory_core.hebbian.graph.read_cache import Field, best
from memory_core.hebbian.graph.words import Wording
from memory_core.hebbian.recall import scoring
from memory_core.hebbian.recall.scoring import NOWHERE, Candidate, Ranking, Signals
from memory_core.reasons import Reason
from memory_core.store.graph.rows import Neuron

_CANDIDATES = 70
_SOURCES, _FAN_OUT = 10, 20
_RELAYS, _RELAY_FAN_OUT = 3, 10
_REACHED = 30
# How much more than its chance a leading file passes on.
_SHARPNESS = 1.5


def rank(field: Field, query: Wording, meanings: Mapping[int, float], limit: int) -> Ranking:
    """`meanings` holds the files that are close to the query by their vectors."""
    said, prefixes = [*map(words.word, query.words)], {*map(words.prefix, query.words)}
    field.listen([*said, *query.pairs, *prefixes])
    rough = Counter(scoring.bm25(field, query.words))
    for more in (scoring.in_path(field, {*said, *prefixes}), scoring.followed(field, query.pairs)):
        rough.update({number: value / 2 for number, value in more.items()})
    field.admit([*best(rough, max(_CANDIDATES, limit)), *field.busiest(), *meanings])

    direct = _direct(field, query, meanings, {})
    scores = {number: scoring.RECALL.score(found) for number, found in direct.items()}
    sources = scoring.softmax({n: _SHARPNESS * scores[n] for n in best(scores, _SOURCES)})
    first = field.spread(((field.files[n], part) for n, part in sources.items()), _FAN_OUT)
    field.admit(best({n: reach.flow for n, reach in first.items()}, _REACHED))
    relays = {n: first[n].activation for n in first if n in field.files and n not in sources}
    second = field.spread(
        ((field.files[n], relays[n]) for n in best(relays, _RELAYS)), _RELAY_FAN_OUT
    )
    field.admit(second)

    candidates = []
    for number, found in _direct(field, query, meanings, direct).items():
        file, hops = field.files[number], (first.get(number, NOWHERE), second.get(number, NOWHERE))
        found["together"] = math.log(hops[0].flow + 0.3 * sources.get(number, 0) + 0.003)
        found["spread"] = scoring.activated(field, file, *hops)
        candidates.append(
            Candidate(
                file, found, _reasons(field, query, file, found), hops, meanings.get(number, 0)
            )
        )
    known = max(_contexts(field, query, meanings).values(), default=0)
    return Ranking(
        scoring.RECALL,
        candidates,
        {
            "known": known,
            "size": math.log(1 + field.graph.files),
            "history": math.log(1 + field.graph.tick),
        },
    )


def _direct(
    field: Field, query: Wording, meanings: Mapping[int, float], known: Mapping[int, Signals]
) -> dict[int, Signals]:
    """Every candidate's signals before any spreading; `known` spares working some out again."""
    said, stems = [*map(words.word, query.words)], frozenset(query.words)
    bm25, in_path = scoring.bm25(field, stems), scoring.in_path(field, said)
    by_word, by_pair = scoring.followed(field, said), scoring.followed(field, query.pairs)
    contexts, found = _contexts(field, query, meanings), {}
    for number, file in field.files.items():
        if number in known:
            found[number] = known[number] | {"bm25": bm25[number]}
            continue
        shape = words.shape(file.name)
        context = contexts[number]
        idle, path = field.now - file.fired_at, scoring.share(shape.stems, stems)
        found[number] = scoring.habits(field, file) | {
            "confidence": math.log(
                plasticity.confidence(context, field.myelin(file), idle, path) + 0.1
            ),
            "bm25": bm25[number],
            "path": in_path[number],
            "word": math.log(by_word[number] + 0.01),
            "phrase": math.sqrt(by_pair[number]),
            "spelling": scoring.share(query.grams, shape.grams),
            "folder": scoring.share(stems, shape.folder_stems),
            "named": float(shape.name in query.names),
        }
    return found


def _contexts(field: Field, query: Wording, meanings: Mapping[int, float]) -> dict[int, float]:
    """How much of the query each file accounts for. An unknown word counts against every file."""
    said = [*map(words.word, query.words)]
    rarity = {
        n: field.rarity(field.triggers[n].targets if n in field.triggers else 1) for n in said
    }
    total = sum(rarity.values()) or 1
    return {
        number: max(
            sum(rarity[n] for n in said if number in field.links[n]) / total,
            meanings.get(number, 0),
        )
        for number in field.files
    }


def _reasons(field: Field, query: Wording, file: Neuron, found: Signals) -> list[Reason]:
    telling = [stem for stem in query.words if stem not in words.CHORES] or query.words
    links = {query.words[stem]: field.links[words.word(stem)].get(file.id) for stem in telling}
    used = [typed for typed, link in links.items() if link and link.firings]
    named = [typed for typed, link in links.items() if link and link.in_path]
    reasons = [
        (key, ", ".join(which[:4])) for key, which in (("words", used), ("path", named)) if which
    ]
    return reasons + [("name", "")] * (not named and found["spelling"] > 0.5)
