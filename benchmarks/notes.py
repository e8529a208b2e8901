"""Measures how short notes are found in other words, and what other subjects get."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from searching import note_stores
from searching.markdown import percent
from searching.note_stores import ANSWERED, KINDS, OFF_TOPIC, NoteStore
from searching.options import explaining
from searching.with_relembra import Relembra

FIRST = 3


def outcomes(system: Relembra, store: NoteStore) -> Iterator[tuple[str, bool]]:
    """For each question, its kind, and whether its note is among the first or else anything is."""
    with system.holding(store.notes) as held:
        for kind, wanted, text in store.questions:
            shown = [store.notes[one.position].id for one in held.search_by_default(text)]
            yield kind, bool(wanted.intersection(shown[:FIRST]) if kind in ANSWERED else shown)


def report(system: Relembra, stores: Sequence[NoteStore]) -> Iterator[str]:
    rows: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for store in stores:
        rows[store.name.rpartition("-")[2]] += outcomes(system, store)
    rows["all"] = [one for row in rows.values() for one in row]
    columns = KINDS | {OFF_TOPIC: "any other subject"}
    yield f"| Stores | {' | '.join(columns.values())} |\n{'|---' * (len(columns) + 1)}|"
    for name, row in rows.items():
        cells = ([hit for kind, hit in row if kind in kinds] for kinds in columns)
        yield f"| {name} | {' | '.join(percent(mean(one)) if one else '' for one in cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a NAME-LANGUAGE.txt for each store")
    parser.add_argument("--model", default="local")
    arguments = parser.parse_args()
    with explaining():
        print(*report(Relembra(arguments.model), note_stores.read(arguments.folder)), sep="\n")


if __name__ == "__main__":
    main()
