"""Fits the local model's `MeaningAlone`, in `memory_core/embeddings/local.py`.

Its bias and smallness are those at which set shares of off-topic questions get a hit: in stores of
notes, and in large ones. The weight of closeness stays, since other rules depend on how fast
scores rise.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from scipy.optimize import brentq
from searching import beir, note_stores, trials
from searching.beir import Document
from searching.note_stores import OFF_TOPIC
from searching.options import explaining
from searching.with_relembra import Relembra

from memory_core.embeddings.embedder import MeaningAlone
from memory_core.embeddings.local import LocalEmbedder
from memory_core.search import scoring
from memory_core.search.scoring import EVEN, Signs

NOTES = Path(__file__).with_name("note_stores") / "fitting"
AMONG_NOTES, IN_LARGE_STORES = 0.125, 0.1


def signs_of(documents: Sequence[Document], questions: Iterable[str]) -> Iterator[Signs]:
    """For each question, those of the memories that come nearest."""
    with (
        Relembra("local").holding(documents) as store,
        patch.object(scoring, "score", side_effect=scoring.score) as scored,
    ):
        for question in questions:
            store.search(question)
            yield scored.call_args.args[0]


def share_hit(asked: Sequence[Signs], alone: MeaningAlone) -> float:
    fit = replace(LocalEmbedder.search, alone=alone)
    return mean(bool(scoring.score(signs, fit).max() >= EVEN) for signs in asked)


def fitted(among_notes: Sequence[Signs], in_large: Sequence[Signs]) -> MeaningAlone:
    def with_bias(smallness: float) -> MeaningAlone:
        start = LocalEmbedder.search.alone._replace(smallness=smallness)

        def excess(bias: float) -> float:
            return share_hit(among_notes, start._replace(bias=bias)) - AMONG_NOTES

        return start._replace(bias=brentq(excess, -20, 0, xtol=0.005))

    def excess(smallness: float) -> float:
        return share_hit(in_large, with_bias(smallness)) - IN_LARGE_STORES

    return with_bias(brentq(excess, 0, 2, xtol=0.005))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="large stores, in the BEIR format")
    arguments = parser.parse_args()
    among_notes: list[Signs] = []
    in_large: list[Signs] = []
    with explaining():
        stores = note_stores.read(NOTES)
        for store in stores:
            strays = [one.text for one in store.questions if one.kind in OFF_TOPIC]
            among_notes += signs_of(store.notes, strays)
        # A question about work may well be on a large store's subject.
        strays = [one.text for store in stores for one in store.questions if one.kind == "O"]
        for folder in arguments.sets:
            labelled = trials.sampled(beir.read(folder), groups=1, queries=None)
            in_large += signs_of(labelled.documents, strays)
    alone = fitted(among_notes, in_large)
    print(", ".join(f"{name}={value:.2f}" for name, value in alone._asdict().items()))


if __name__ == "__main__":
    main()
