"""The tables of quality, silence and speed on the labelled sets."""

from collections.abc import Callable, Sequence
from statistics import mean, median
from typing import TypeVar

from . import metrics, typos
from .markdown import milliseconds, percent, section
from .runs import Reply, Run

T = TypeVar("T")
# By set, then by system; every set has the same systems.
Results = dict[str, dict[str, Run]]


def recall(replies: Sequence[Reply]) -> float:
    return mean(metrics.recall(reply.ranked, reply.query.gains) for reply in replies)


def ndcg(replies: Sequence[Reply]) -> float:
    return mean(metrics.ndcg(reply.ranked, reply.query.gains) for reply in replies)


def median_seconds(run: Run) -> float:
    return median(reply.seconds for reply in run.asked)


def quality(results: Results) -> str:
    lead = "Cells are recall@10 / nDCG@10, in percent, with no threshold."
    return section("Quality", lead, *_by_set(results, lambda run: run.asked))


def with_typos(results: Results) -> str:
    lead = f"The same, when {typos.DESCRIPTION}."
    return section("With typos", lead, *_by_set(results, lambda run: run.mistyped))


def categories(results: Results) -> str:
    rows = []
    for name, runs in results.items():
        queries = _any(runs).plan.labelled.queries
        for category in sorted({query.category for query in queries if query.category}):
            among = [
                [r for r in run.asked if r.query.category == category] for run in runs.values()
            ]
            rows.append([name, category, str(len(among[0])), *(percent(recall(r)) for r in among)])
    header = ["Set", "Category", "Queries", *_any(results)]
    return section("By category", "Cells are recall@10, in percent.", header, rows)


def silence(results: Results) -> str:
    lead = (
        "The share of queries that get a hit, in percent: first at the threshold, chosen for each "
        f"set and system, that {metrics.ANSWERED_PERCENT}% of answerable queries pass; then at "
        "the system's default. The off-topic queries:\n"
    )
    rows = []
    for name, runs in results.items():
        plan = _any(runs).plan
        if plan.off_topic:
            lead += f"\n- {name}: {len(plan.off_topic)} from {plan.off_topic_source}"
            rows += [[name, system, *_silence(run)] for system, run in runs.items()]
    header = ["Set", "System", "Threshold", "Off-topic"]
    header += ["Default: off-topic", "Default: answerable", "Default: recall@10"]
    return section("Silence", lead, header, rows)


def search_speed(results: Results, ours: str, rival: str) -> str:
    compared = {ours, rival} <= _any(results).keys()
    rows = []
    for name, runs in results.items():
        times = {system: median_seconds(run) for system, run in runs.items()}
        ratio = [f"{times[rival] / times[ours]:.1f}×"] if compared else []
        rows.append([name, *map(milliseconds, times.values()), *ratio])
    header = ["Set", *_any(results), *([f"{rival} ÷ {ours}"] if compared else [])]
    return section("Search time", "The median, with the query's embedding.", header, rows)


def saving_speed(results: Results) -> str:
    rows = [
        [
            name,
            f"{cost.memories:,}",
            f"{cost.texts:,}",
            milliseconds(cost.saving / cost.memories),
            milliseconds(cost.outside / cost.memories),
            milliseconds(cost.embedding / cost.memories),
            f"{cost.saving / cost.embedding:.2f}×",
        ]
        for name, runs in results.items()
        for cost in (run.saving for run in runs.values())
        if cost.texts
    ]
    lead = "For each memory, against embedding alone every text that `save_many` gave the model."
    header = ["Set", "Memories", "Texts", "`save_many`", "Of that, outside the model"]
    header += ["Embedding alone", "Ratio"]
    return section("Saving time", lead, header, rows)


def _by_set(
    results: Results, replies_of: Callable[[Run], list[Reply]]
) -> tuple[list[str], list[list[str]]]:
    rows = []
    for name, runs in results.items():
        replies = [replies_of(run) for run in runs.values()]
        if replies[0]:
            sizes = (len(_any(runs).plan.labelled.documents), len(replies[0]))
            cells = [f"{percent(recall(some))} / {percent(ndcg(some))}" for some in replies]
            rows.append([name, *(f"{size:,}" for size in sizes), *cells])
    return ["Set", "Documents", "Queries", *_any(results)], rows


def _silence(run: Run) -> list[str]:
    threshold = metrics.passing_threshold([reply.best_score for reply in run.asked])
    shares = (
        metrics.share_passing([reply.best_score for reply in run.off_topic], threshold),
        mean(bool(reply.shown) for reply in run.off_topic),
        mean(bool(reply.shown) for reply in run.asked),
        mean(metrics.recall(reply.shown, reply.query.gains) for reply in run.asked),
    )
    return [f"{max(threshold, 0):.2f}", *map(percent, shares)]


def _any(by_name: dict[str, T]) -> T:
    return next(iter(by_name.values()))
