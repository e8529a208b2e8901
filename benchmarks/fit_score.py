"""Fits the `Odds` of the local model, in `memory_core/embeddings/local.py`."""

import argparse
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import logit
from searching import beir, note_stores, trials
from searching.beir import Document
from searching.note_stores import OFF_TOPIC
from searching.options import explaining
from searching.with_relembra import Relembra

from memory_core.embeddings.embedder import Odds
from memory_core.embeddings.local import LocalEmbedder
from memory_core.search import scoring
from memory_core.search.evidence import Evidence
from memory_core.search.scoring import EVEN, Signs

NOTES = Path(__file__).with_name("note_stores") / "fitting"
# Beside 1 for the notes.
OTHER_SETS = 0.15
# The bias is then set so that this share of the notes' questions on other subjects get a hit.
STRAYS = 0.125
FIRST = 3


class Case(NamedTuple):
    """The rows that should pass for a question or, if it is off topic, that should not."""

    signs: Signs
    is_answered: bool

    def best(self, odds: Odds) -> float:
        return float(scoring.score(self.signs, odds).max())


def cases(
    documents: Sequence[Document], questions: Iterable[tuple[str, Collection[str]]]
) -> Iterator[Case]:
    """A question whose answer is not among the first says nothing of the score."""
    with (
        Relembra("local").holding(documents) as store,
        patch.object(Evidence, "reasons", autospec=True, side_effect=Evidence.reasons) as seen,
    ):
        for text, wanted in questions:
            found = [documents[one.position].id in wanted for one in store.search(text)[:FIRST]]
            _, detail, slots = seen.call_args.args
            seen.reset_mock()
            if len(slots := slots[: len(found)][found] if wanted else slots):
                by_row = (name for name in Signs.__slots__ if name != "size")
                chosen = {name: getattr(detail.signs, name)[slots] for name in by_row}
                yield Case(replace(detail.signs, **chosen), bool(wanted))


def of_notes() -> Iterator[Case]:
    for store in note_stores.read(NOTES):
        asked = [(one.text, one.notes) for one in store.questions if one.kind == "P"]
        strays = [(one.text, ()) for one in store.questions if one.kind in OFF_TOPIC]
        yield from cases(store.notes, [*asked, *strays])


def of_set(folder: Path) -> list[Case]:
    """Its off-topic questions are the notes' that have nothing to do with work."""
    labelled = trials.sampled(beir.read(folder), groups=1, queries=None)
    stores = note_stores.read(NOTES)
    strays = [(one.text, ()) for store in stores for one in store.questions if one.kind == "O"]
    asked = [(query.text, query.gains.keys()) for query in labelled.queries]
    return [*cases(labelled.documents, [*asked, *strays])]


def fitted(notes: Sequence[Case], others: Sequence[Sequence[Case]], free: Sequence[str]) -> Odds:
    shipped = LocalEmbedder.search.odds

    def odds_of(values: Iterable[float]) -> Odds:
        return shipped._replace(**dict(zip(["bias", *free], map(float, values), strict=True)))

    def loss(values: Iterable[float]) -> float:
        total, odds = 0.0, odds_of(values)
        for weight, every in ((1, notes), *((OTHER_SETS, one) for one in others)):
            for sign in (1, -1):
                scores = np.array([c.best(odds) for c in every if c.is_answered == (sign > 0)])
                log_odds = scoring.FLATNESS * (logit(scores) - logit(EVEN))
                total += weight * np.logaddexp(0, -sign * log_odds).mean()
        return total

    start = [getattr(shipped, name) for name in ("bias", *free)]
    odds = odds_of(minimize(loss, start, method="L-BFGS-B", options={"eps": 0.02}).x)

    def excess(bias: float) -> float:
        tried = odds._replace(bias=bias)
        return mean(one.best(tried) >= EVEN for one in notes if not one.is_answered) - STRAYS

    return odds._replace(bias=brentq(excess, odds.bias - 5, odds.bias + 5, xtol=0.01))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="large stores, in the BEIR format")
    parser.add_argument("--free", nargs="*", choices=Odds._fields[1:], default=["smallness"])
    arguments = parser.parse_args()
    with explaining():
        odds = fitted([*of_notes()], [*map(of_set, arguments.sets)], arguments.free)
    print(", ".join(f"{name}={value:.2f}" for name, value in odds._asdict().items()))


if __name__ == "__main__":
    main()
