"""Questions and stores derived from the labelled sets. Nothing here goes by a set's name."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from .beir import Labelled, Query

T = TypeVar("T")

_FROM_EACH_SET = 100


def sampled(labelled: Labelled, *, groups: int | None, queries: int | None) -> Labelled:
    """The first `groups` groups, and `queries` of their queries drawn by a fixed seed."""
    kept = list(dict.fromkeys(query.group for query in labelled.queries))[:groups]
    return replace(
        labelled,
        documents=[document for document in labelled.documents if document.group in kept],
        queries=_some([query for query in labelled.queries if query.group in kept], queries),
    )


def mixed(sets: Sequence[Labelled]) -> Iterator[Labelled]:
    """A store with half of its documents in each of two languages, for each language that asks.

    Sets are translations of one another if their ids and labels agree and their texts do not.
    """
    for at, first in enumerate(sets):
        family = [other for other in sets if _parallel(first, other)]
        second = next((other for other in family if other.documents != first.documents), None)
        if second is None or any(_parallel(first, earlier) for earlier in sets[:at]):
            continue
        translated = {document.id: document for document in second.documents}
        swapped = {document.id for document in _some(first.documents, len(translated) // 2)}
        documents = [translated[one.id] if one.id in swapped else one for one in first.documents]
        askers: dict[frozenset[str], Labelled] = {}
        for member in family:
            askers.setdefault(frozenset(query.text for query in member.queries), member)
        for asker in askers.values():
            note = (
                f"The mixed store has half of {first.name}'s documents and half of {second.name}'s."
            )
            yield Labelled(f"mixed, {asker.name}'s queries", documents, asker.queries, [note])


def off_topic(labelled: Labelled, others: Sequence[Labelled]) -> tuple[list[Query], str]:
    """Queries that the set's documents have no answer to, and where they come from.

    `others` are sets on other subjects, which only a set of one group needs.
    """
    groups = sorted({query.group for query in labelled.queries})
    if len(groups) > 1:
        rng = random.Random(0)
        moved = [
            Query(query.id, query.text, {}, rng.choice([g for g in groups if g != query.group]))
            for query in labelled.queries
        ]
        return moved, "its other groups"
    texts = dict.fromkeys(q.text for other in others for q in _some(other.queries, _FROM_EACH_SET))
    foreign = [Query("", text, {}, groups[0]) for text in texts]
    return foreign, ", ".join(other.name for other in others)


def same_subject(one: Labelled, other: Labelled) -> bool:
    """Whether most labels or most texts are shared. Unrelated sets may both count ids from 0."""
    labels = _labels(one), _labels(other)
    texts = {d.text for d in one.documents}, {d.text for d in other.documents}
    return any(2 * len(a & b) > min(len(a), len(b)) for a, b in (labels, texts))


def _some(items: Sequence[T], count: int | None) -> list[T]:
    """A seeded sample, in the items' own order."""
    if count is None or count >= len(items):
        return list(items)
    return [items[at] for at in sorted(random.Random(0).sample(range(len(items)), count))]


def _labels(labelled: Labelled) -> set[tuple[str, str]]:
    return {(query.id, document_id) for query in labelled.queries for document_id in query.gains}


def _parallel(one: Labelled, other: Labelled) -> bool:
    same_ids = {d.id for d in one.documents} == {d.id for d in other.documents}
    return same_ids and _labels(one) == _labels(other)
