"""Measures file recall on commit logs, and what each mechanism adds to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from ablations import LEARNING, Weights, reading, readings
from common import logs_with, scratch_hub
from fit import gather
from replay import SURE, Question, quality, questions, sureness

from memory_core import Suggestion
from memory_core.context import Context
from memory_core.hebbian.graph import event_log, fold
from memory_core.hebbian.recall.suggest import GATE

Answered = list[tuple[Question, list[Suggestion]]]

_PLAIN, _DECAY, _SESSIONS = (
    "as shipped",
    "with `decay` run daily",
    "with anti-recall (asked in a session)",
)
_FOLDED = "with the log folded and the graph rebuilt, before the first question"
_TASKS = ("related", "recall")


def _replay(
    rows: Sequence[dict[str, Any]], variant: str, others: Mapping[str, Weights]
) -> dict[str, Answered]:
    """What only changes how the graph is read shares one replay."""
    answered: dict[str, Answered] = defaultdict(list)
    with ExitStack() as stack:
        brain = stack.enter_context(scratch_hub()).workspace().brain
        if variant in LEARNING:
            stack.enter_context(LEARNING[variant]())
        for asked in questions(brain, rows, daily_decay=variant == _DECAY):
            if variant == _FOLDED and not answered:
                _fold_and_rebuild(brain._ctx)
            in_session = variant == _SESSIONS and asked.task == "recall"
            answered[variant].append((asked, asked.ask(brain, in_session=in_session)))
            for name, weights in others.items():
                with reading(name, weights):
                    answered[name].append((asked, asked.ask(brain)))
    return answered


def _fold_and_rebuild(ctx: Context) -> None:
    with patch.object(fold, "EVENTS_KEPT", 1), patch.object(fold, "PERIOD", timedelta()):
        fold.fold(ctx, "")
    with ctx.write() as connection:
        event_log.reconsider_all(ctx, connection)


def _figures(logs: Sequence[Answered], task: str) -> str:
    each = [quality([one for one in answered if one[0].task == task]) for answered in logs]
    return " / ".join(f"{mean(values):.3f}" for values in zip(*each, strict=True))


def report(folder: Path, *, ablation: bool) -> Iterator[str]:
    logs = logs_with(folder, "files")
    variants = [_PLAIN, *([_DECAY, _SESSIONS, _FOLDED, *LEARNING] if ablation else [])]
    others = readings(gather(folder)) if ablation and logs else {}
    results: dict[str, list[Answered]] = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(_replay, rows, variant, others if variant == _PLAIN else {})
            for variant, rows in product(variants, logs.values())
        ]
        for name, answered in (found for job in jobs for found in job.result().items()):
            results[name].append(answered)
    plain = results[_PLAIN]
    for task in _TASKS if logs else ():
        each = ", ".join(f"{n} {_figures([one], task)}" for n, one in zip(logs, plain, strict=True))
        no_bump = _figures([[one for one in log if not one[0].is_bump] for log in plain], task)
        yield f"{task}, recall@10 / MRR: {_figures(plain, task)} ({each}; no-bump {no_bump})"
        for least in (SURE, GATE):
            right, spoke = sureness(
                [one for log in plain for one in log if one[0].task == task], least
            )
            yield f"{task}, confidence {least}+: {right:.0%} right, for {spoke:.0%} of questions"
    for name, found in results.items() if ablation else ():
        yield f"| {name} | {' | '.join(_figures(found, task) for task in _TASKS)} |"
