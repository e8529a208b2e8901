"""Refits the weights by which two errors' differences are judged, and writes them in the package.

First it scores each file of pasted errors with weights that were fitted without that file.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from memory_core.embeddings.embedder import Floats
from memory_core.extraction.error_alignment import align
from memory_core.extraction.error_differences import WEIGHTS, Features, chance_of_same, differences
from memory_core.extraction.error_match import BAR, share_a_cause
from memory_core.extraction.error_pastes import pastes_in, readings
from memory_core.extraction.error_tokens import Kind
from memory_core.extraction.signatures import Signature, cause_of, signature
from tests.memory_core.extraction.pasted_errors import CASES
from tests.memory_core.extraction.test_error_pastes import SETTINGS
from tests.memory_core.extraction.test_signatures import DIFFERENT, SAME

PENALTY = 0.3
# How much a pair counts, beside a pasted error with its recurrence or its look-alike.
ALTERED, REARRANGED, TESTED = 0.15, 0.3, 6.0


class Pair(NamedTuple):
    is_same: bool
    weight: float
    shares_a_cause: bool
    differences: list[Features]


def paired(stored: Signature, asked: Signature, is_same: bool, weight: float) -> Iterator[Pair]:
    if stored.words and asked.words:
        x, y = align(stored, asked)
        # A pair that is told apart before the model is asked still shows what matters.
        is_asked = share_a_cause(x, y)
        yield Pair(is_same, weight if is_asked else weight / 2, is_asked, [*differences(x, y)])


def posted(first: str, second: str, is_same: bool, weight: float) -> Iterator[Pair]:
    for paste in pastes_in([first, "Restart it", "Fixed"])[0][:1]:
        yield from paired(signature(paste.whole), readings(second)[0], is_same, weight)


def pasted(cases: Sequence[dict[str, str]]) -> Iterator[Pair]:
    for case in cases:
        yield from posted(case["error"], case["recurrence"], True, 1)
        yield from posted(case["error"], case["look_alike"], False, 1)


def rearranged(cases: Sequence[dict[str, str]]) -> Iterator[Pair]:
    """A look-alike often keeps the lines around its error, which the model must not count on."""
    for case in cases:
        yield from posted(case["recurrence"], case["error"], True, REARRANGED)
        yield from posted(case["recurrence"], case["look_alike"], False, REARRANGED)
    for change in (_wrapped, lambda text: text.replace("```", "").strip()):
        changed = [
            case | {key: change(case[key]) for key in ("recurrence", "look_alike")}
            for case in cases
        ]
        yield from (pair._replace(weight=pair.weight * REARRANGED) for pair in pasted(changed))


def altered(cases: Sequence[dict[str, str]]) -> Iterator[Pair]:
    """With no evidence to the contrary, another word in the cause or after it is another error."""
    for case in cases:
        error = readings(case["error"])[0]
        statement, cause = cause_of(error.words)
        places = [n for n in range(cause.start, statement.stop) if error.words[n].kind >= Kind.WORD]
        for n in places[::-3][:4]:
            words = (*error.words[:n], error.words[n]._replace(text="?"), *error.words[n + 1 :])
            yield from paired(error, replace(error, words=words), False, ALTERED)


def tested() -> Iterator[Pair]:
    for is_same, pairs in ((True, SAME), (False, DIFFERENT)):
        for first, second in pairs:
            yield from paired(signature(first), signature(second), is_same, TESTED)
    for case, taught, asked in product(CASES.values(), SETTINGS, SETTINGS):
        error, weight = taught.format(case.error), 2 * TESTED / len(SETTINGS) ** 2
        # A recurrence has the further to go, since the bar is above one half.
        yield from posted(error, asked.format(case.recurrence), True, 2.5 * weight)
        yield from posted(error, asked.format(case.look_alike), False, weight)


def fit(pairs: Sequence[Pair]) -> Features:
    """Only pairs are labelled: one is the same error if none of its differences matters."""
    rows = [one for pair in pairs for one in pair.differences]
    names = sorted({name for row in rows for name in row})
    table = sparse.csr_array([[float(row.get(name, 0)) for name in names] for row in rows])
    owner = np.repeat(range(len(pairs)), [len(pair.differences) for pair in pairs])
    is_same, weight = np.array([pair[:2] for pair in pairs]).T
    penalty = np.array([0.01 if name.endswith("bias") else PENALTY for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = table @ weights
        surprise = np.bincount(owner, np.logaddexp(0, logits)) + 1e-9
        other = -np.expm1(-surprise)
        total = weight @ np.where(is_same, surprise, -np.log(other)) + penalty @ weights**2 / 2
        slope = weight * np.where(is_same, 1, 1 - 1 / other)
        return total, (slope[owner] * special.expit(logits)) @ table + penalty * weights

    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    return {name: round(float(value), 2) for name, value in zip(names, best.x, strict=True)}


def _wrapped(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(fill(one, 80, break_long_words=False, break_on_hyphens=False) for one in lines)


def _read(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="as benchmarks/recurrences.py reads")
    arguments = parser.parse_args()
    always = [*tested()]
    cases = {file: _read(file) for file in arguments.files}
    scored = {file: [*pasted(rows)] for file, rows in cases.items()}
    taught = {
        file: [*scored[file], *rearranged(rows), *altered(rows)] for file, rows in cases.items()
    }

    def fitted(without: Path | None = None) -> Features:
        return fit([*always, *(pair for file in cases if file != without for pair in taught[file])])

    for file, pairs in scored.items():
        weights = fitted(without=file)
        asked = [pair for pair in pairs if pair.shares_a_cause]
        chances = [(pair.is_same, chance_of_same(pair.differences, weights)) for pair in asked]
        print(f"{file.name}: recurrences / look-alikes that match, of {len(cases[file])} each")
        for bar in (BAR - 0.1, BAR - 0.05, BAR, BAR + 0.05, BAR + 0.1):
            matched = [is_same for is_same, chance in chances if chance >= bar]
            print(f"  from {bar:.2f}: {matched.count(True)} / {matched.count(False)}")
    WEIGHTS.write_text(json.dumps(fitted(), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
