"""Measures `answered`: is the stored answer offered for a repeated question, and else nothing?"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from common import read_lines
from searching.scratch import scratch_workspace

from memory_core import Draft
from memory_core.answering import repeats, same_question
from memory_core.embeddings.local import LocalEmbedder
from memory_core.search import chunks

Rows = list[dict[str, Any]]


class Trial(NamedTuple):
    is_repeat: bool
    is_offered: bool
    is_right: bool
    seconds: float = 0


def groups(folder: Path) -> Iterator[tuple[Rows, Rows]]:
    """What is stored and what is asked, for each memory of its own."""
    stored, asked = (read_lines(folder / f"{name}.jsonl") for name in ("stored", "asked"))
    for group in sorted({row["group"] for row in stored}):
        yield [r for r in stored if r["group"] == group], [r for r in asked if r["group"] == group]


def measure(folder: Path, model: str) -> Iterator[Trial]:
    for stored, asked in groups(folder):
        with scratch_workspace(model) as ws:
            saved = ws.save_many(Draft(row["answer"], question=row["question"]) for row in stored)
            names = {memory.id: row["id"] for memory, row in zip(saved, stored, strict=True)}
            for row in asked:
                start = process_time()
                hit = ws.answered(row["question"])
                is_right = hit is not None and names[hit.memory.id] in row["gold"]
                yield Trial(bool(row["gold"]), hit is not None, is_right, process_time() - start)


def figures(trials: Sequence[Trial]) -> str:
    right, others = sum(t.is_right for t in trials), [t for t in trials if not t.is_repeat]
    shares = (
        right / max(sum(t.is_offered for t in trials), 1),
        right / max(len(trials) - len(others), 1),
        sum(t.is_offered for t in others) / max(len(others), 1),
    )
    return " | ".join(f"{100 * share:.1f}" for share in shares)


def fit(folders: Sequence[Path]) -> None:
    """Score each source with weights fitted on the others, and then fit on all.

    A source is a folder's name up to its first hyphen. The rules on words take no part.
    """
    rows = [(one.name.partition("-")[0], *row) for one in folders for row in _nearest(one)]
    source, x, is_right, is_repeat = (np.array(column) for column in zip(*rows, strict=True))
    odds = np.zeros(len(rows))
    for name in set(source) if len(set(source)) > 1 else ():
        out = source == name
        odds[out] = x[out] @ _logistic(x[~out], is_right[~out])
    offered = 1 / (1 + np.exp(-odds)) >= repeats.BAR
    trials = [Trial(*one) for one in zip(is_repeat, offered, offered & is_right, strict=True)]
    print(f"Each source left out (precision | coverage | false alarms): {figures(trials)}")
    print(f"Bias, cosine, crowding: {_logistic(x, is_right).round(2)}")


def _nearest(folder: Path) -> Iterator[tuple[list[float], bool, bool]]:
    for stored, asked in groups(folder):
        theirs, ours = (
            LocalEmbedder().embed([chunks.bare(row["question"]) for row in rows])
            for rows in (stored, asked)
        )
        for row, cosines in zip(asked, ours @ theirs.T, strict=True):
            best, *rivals = sorted(cosines.tolist(), reverse=True)
            is_right = stored[cosines.argmax()]["id"] in row["gold"]
            yield [1, best, same_question.crowding(rivals)], is_right, bool(row["gold"])


def _logistic(x: Any, y: Any) -> Any:
    """By Newton's method."""
    weights = np.zeros(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * p * (1 - p)) @ x, x.T @ (y - p))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=["local", "native"])
    parser.add_argument("--fit", action="store_true", help="fit the weights anew, and print them")
    options = parser.parse_args()
    if not (folders := sorted(file.parent for file in options.data.rglob("stored.jsonl"))):
        parser.error(f"there is no stored.jsonl under {options.data}")
    if options.fit:
        fit(folders)
        return
    print("| Model | Set | Precision | Coverage | False alarms | CPU ms |\n" + "|---" * 6 + "|")
    for model in options.models:
        found = {folder.name: [*measure(folder, model)] for folder in folders}
        for name, trials in (found | {"pooled": [t for s in found.values() for t in s]}).items():
            cost = 1000 * median(trial.seconds for trial in trials)
            print(f"| {model} | {name} | {figures(trials)} | {cost:.0f} |", flush=True)


if __name__ == "__main__":
    main()
