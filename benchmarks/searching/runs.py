"""Puts each set's queries to a system, and keeps what came back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from .beir import Document, Labelled, Query
from .saving_cost import SavingCost
from .systems import Store, System
from .typos import mistyped

_WARM_UP = "What does the first search load?"


@dataclass(frozen=True, slots=True)
class Plan:
    """A set, and what is asked of it besides its own queries."""

    labelled: Labelled
    typos: bool = False
    off_topic: Sequence[Query] = ()
    off_topic_source: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    """`ranked` ignores the default threshold, and `shown` obeys it."""

    query: Query
    ranked: list[str]
    best_score: float | None
    seconds: float
    shown: list[str]


@dataclass(slots=True)
class Run:
    """One system on one set."""

    plan: Plan
    system: str
    asked: list[Reply] = field(default_factory=list)
    mistyped: list[Reply] = field(default_factory=list)
    off_topic: list[Reply] = field(default_factory=list)
    saving: SavingCost = field(default_factory=SavingCost)


def by_corpus(plans: Sequence[Plan]) -> Iterator[list[Plan]]:
    """Sets with the same documents share a store, since filling one is the slow part."""
    for at, plan in enumerate(plans):
        documents = plan.labelled.documents
        if all(earlier.labelled.documents != documents for earlier in plans[:at]):
            yield [other for other in plans if other.labelled.documents == documents]


def measure(system: System, plans: Sequence[Plan]) -> list[Run]:
    """Run plans that have the same documents."""
    runs = [Run(plan, system.label) for plan in plans]
    groups: dict[str, list[Document]] = {}
    for document in plans[0].labelled.documents:
        groups.setdefault(document.group, []).append(document)
    for group, documents in groups.items():
        with system.holding(documents) as store:
            store.search(_WARM_UP)
            for run in runs:
                run.saving += getattr(store, "saving", None) or SavingCost()
                own = [query for query in run.plan.labelled.queries if query.group == group]
                foreign = [query for query in run.plan.off_topic if query.group == group]
                run.asked += [_ask(store, documents, q, q.text) for q in own]
                run.off_topic += [_ask(store, documents, q, q.text) for q in foreign]
                if run.plan.typos:
                    run.mistyped += [_ask(store, documents, q, mistyped(q.text)) for q in own]
    return runs


def _ask(store: Store, documents: Sequence[Document], query: Query, text: str) -> Reply:
    start = perf_counter()
    found = store.search(text)
    seconds = perf_counter() - start
    return Reply(
        query,
        [documents[one.position].id for one in found],
        max((one.score for one in found), default=None),
        seconds,
        [documents[one.position].id for one in store.search_by_default(text)],
    )
