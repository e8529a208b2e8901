"""Fits the weights and the calibration in `memory_core/hebbian/recall/scoring.py` to commit logs.

The rows that the benchmark scores are left out. Spreading starts from the leading files, so its
signals move with the weights: paste the result, and run it once more.
"""

import argparse
import random
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from common import logs_with, scratch_hub
from replay import SCORED, Question, questions

from memory_core import Brain
from memory_core.hebbian.recall import suggest

_LONG = 1200
# A team's first days, and questions that are about something else, must be calibrated too.
_COLD_STARTS, _COLD_LENGTH = 25, 20
_OFF_TOPIC_EVERY = 10
_RIDGE = 1.0
# A commit names a file once, so no log can show what repeated use within a session is worth.
_PINNED = {"related": {"spread": 0.25}}


@dataclass(frozen=True)
class Sample:
    task: str
    log: str
    names: tuple[str, ...]
    signals: np.ndarray
    right: np.ndarray
    targets: int
    setting: dict[str, float]
    ranks: bool


def observe(brain: Brain, asked: Question, log: str, *, ranks: bool) -> Iterable[Sample]:
    with patch.object(suggest, "_judged", wraps=suggest._judged) as judged:
        asked.ask(brain)
    for ranking in (call.args[1] for call in judged.call_args_list):
        if found := ranking.candidates:
            names = tuple(found[0].signals)
            signals = np.array([[one.signals[name] for name in names] for one in found], "f")
            right = np.array([one.file.name in asked.targets for one in found])
            targets, setting = len(asked.targets), dict(ranking.setting)
            yield Sample(asked.task, log, names, signals, right, targets, setting, ranks)


def collect(log: str, rows: Sequence[dict[str, Any]], strangers: Sequence[str]) -> list[Sample]:
    chance, samples = random.Random(0), []
    starts = chance.sample(range(len(rows) - _COLD_LENGTH), _COLD_STARTS)
    with scratch_hub() as hub:
        for number, part in enumerate([rows, *(rows[at : at + _COLD_LENGTH] for at in starts)]):
            brain = hub.workspace(str(number)).brain
            for asked in questions(brain, part, scored=_LONG):
                samples += observe(brain, asked, log, ranks=number == 0)
                if strangers and asked.task == "recall" and not chance.randrange(_OFF_TOPIC_EVERY):
                    stray = replace(asked, query=chance.choice(strangers), targets=frozenset())
                    samples += observe(brain, stray, log, ranks=False)
    return samples


def fit_rank(samples: Sequence[Sample], without: Collection[str] = ()) -> np.ndarray:
    """Newton's method on the likelihood of each question's targets among its candidates."""
    names = samples[0].names
    pinned = _PINNED.get(samples[0].task, {}) | dict.fromkeys(without, 0.0)
    weights = np.array([pinned.get(name, 0.0) for name in names])
    free = np.flatnonzero([name not in pinned for name in names])
    for _ in range(12):
        slope, curve = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for one in (one for one in samples if one.ranks and one.right.any()):
            p, share = np.exp(_lead(one.signals @ weights)), one.right.sum() / one.targets
            centred = one.signals - p @ one.signals
            slope -= share * centred[one.right].mean(0)
            curve += share * (centred.T * p) @ centred
        step = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        weights[free] -= step / max(1, np.abs(step).max())
    return weights


def fit_calibration(samples: Sequence[Sample], weights: np.ndarray) -> dict[str, float]:
    """Logistic regression over each question's first ten."""
    rows, right = [], []
    for one in samples:
        scores = one.signals @ weights
        lead = _lead(scores)
        for n in np.argsort(-scores)[:10]:
            rows.append([1, scores[n], lead[n], *one.setting.values()])
            right.append(one.right[n])
    terms, found = np.array(rows), np.zeros(len(rows[0]))
    for _ in range(12):
        p = 1 / (1 + np.exp(-terms @ found))
        curve = (terms.T * p * (1 - p)) @ terms + _RIDGE * np.eye(len(found))
        found -= np.linalg.solve(curve, terms.T @ (p - right) + _RIDGE * found)
    return dict(
        zip(["bias", "score", "lead", *samples[0].setting], found.round(2).tolist(), strict=True)
    )


def _lead(scores: np.ndarray) -> np.ndarray:
    return scores - np.logaddexp.reduce(scores)


def gather(folder: Path) -> list[Sample]:
    logs = {name: rows[:-SCORED] for name, rows in logs_with(folder, "files").items()}
    others = [[r["subject"] for n in logs if n != name for r in logs[n]] for name in logs]
    with ProcessPoolExecutor() as pool:
        return [one for found in pool.map(collect, logs, logs.values(), others) for one in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    every = gather(parser.parse_args().folder)
    for task in ("recall", "related"):
        samples = [one for one in every if one.task == task]
        weights = fit_rank(samples).round(2)
        print(task, dict(zip(samples[0].names, weights.tolist(), strict=True)))
        print(task, fit_calibration(samples, weights))


if __name__ == "__main__":
    main()
