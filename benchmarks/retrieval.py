"""Measures search on folders in the BEIR format: Relembra, BM25 and mem0 in one run."""

import argparse
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import scale
from searching import beir, runs, tables, trials
from searching.beir import BenchmarkError, Labelled
from searching.markdown import machine, percent
from searching.options import explaining, positive, require
from searching.systems import System
from searching.with_relembra import Relembra

from memory_core import Draft, Hub, InvalidInputError, LimitError

SYSTEMS = ("local", "native", "mem0", "bm25")
PARTS = ("quality", "typos", "mixed", "silence", "saving", "scale")


def group_of(item: dict[str, Any]) -> str:
    return str(item.get("metadata", {}).get("group", beir.NO_GROUP))


def relevant_to(folder: Path) -> dict[str, set[str]]:
    return {query.id: set(query.gains) for query in beir.read(folder).queries}


def store(hub: Hub, folder: Path, model: str) -> None:
    """Save a set under its own ids, without times or threads, for trials of the ranking alone."""
    groups: dict[str, list[Draft]] = {}
    for doc in beir.read(folder).documents:
        draft = Draft(doc.text, title=doc.title[:300], key=doc.id, source_agent=doc.author)
        groups.setdefault(doc.group, []).append(draft)
    for name, drafts in groups.items():
        hub.workspace(name).configure("embedding_model", model)
        hub.workspace(name).save_many(drafts)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, help="sets, or folders of sets")
    add("--sets", nargs="+", metavar="NAME", help="run only these; the rest lend off-topic queries")
    add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="default: all")
    add(
        "--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all; quality always runs"
    )
    add("--groups", type=positive, metavar="N", help="use only the first N groups of a set")
    add("--queries", type=positive, metavar="N", help="use only N queries of a set")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the results in this file")
    scale.add_options(parser)
    return parser


def _read(folders: Sequence[Path]) -> list[Labelled]:
    found = {one.resolve(): one for folder in folders for one in beir.folders_in(folder)}
    names = [path.name for path in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BenchmarkError(
            f"Two of the folders are named {twice}. Rename one, or run them apart."
        )
    return [beir.read(folder) for folder in found.values()]


def _plans(sets: Sequence[Labelled], arguments: argparse.Namespace) -> Iterator[runs.Plan]:
    names = [labelled.name for labelled in sets]
    if unknown := [name for name in arguments.sets or () if name not in names]:
        raise BenchmarkError(f"No set is named {unknown[0]}. There are: {', '.join(names)}.")
    chosen = [labelled for labelled in sets if labelled.name in (arguments.sets or names)]
    for whole in [*chosen, *(trials.mixed(chosen) if "mixed" in arguments.parts else ())]:
        labelled = trials.sampled(whole, groups=arguments.groups, queries=arguments.queries)
        # Judged on the whole set, since a sample may share too little to show its subject.
        others = [other for other in sets if not trials.same_subject(whole, other)]
        off_topic = trials.off_topic(labelled, others) if "silence" in arguments.parts else ((), "")
        yield runs.Plan(labelled, "typos" in arguments.parts, *off_topic)


def _system(name: str, parts: Collection[str]) -> System:
    if name == "bm25":
        require("bm25s", "BM25")
        from searching.with_bm25 import Bm25

        return Bm25()
    if name == "mem0":
        for module in ("mem0", "langchain", "bm25s"):
            require(module, "The comparison with mem0")
        from searching.with_mem0 import Mem0

        return Mem0()
    return Relembra(name, time_saving=name == "local" and "saving" in parts)


def _measure(plans: Sequence[runs.Plan], systems: Sequence[System]) -> tables.Results:
    results: tables.Results = {plan.labelled.name: {} for plan in plans}
    for sharing in runs.by_corpus(plans):
        for system in systems:
            try:
                done = runs.measure(system, sharing)
            except (InvalidInputError, LimitError) as error:
                name = sharing[0].labelled.name
                raise BenchmarkError(f"Relembra refused a text of {name}: {error}") from None
            for run in done:
                name = run.plan.labelled.name
                results[name][system.label] = run
                gain = percent(tables.ndcg(run.asked))
                print(f"Done: {name}, {system.label}, nDCG@10 {gain}", file=sys.stderr)
    return results


def _setup(plans: Sequence[runs.Plan], systems: Sequence[System], parts: Collection[str]) -> str:
    lines = [f"Machine: {machine()}.", *(f"{one.label}: {one.description}" for one in systems)]
    lines += dict.fromkeys(note for plan in plans for note in plan.labelled.notes)
    lines += [
        f"{plan.labelled.name} has no silence figures: add a folder on another subject."
        for plan in plans
        if "silence" in parts and not plan.off_topic
    ]
    return "## Setup\n" + "".join(f"- {line}\n" for line in lines) + "\n"


def _run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    plans = list(_plans(_read(arguments.folders), arguments))
    at_scale = "scale" in arguments.parts and "local" in arguments.systems
    scale.check(parser, arguments.sizes, scale.ROWS if at_scale else ())
    if arguments.chart:
        require("matplotlib", "The chart")
        if arguments.chart.suffix != ".svg" or not arguments.chart.parent.is_dir():
            parser.error(f"--chart needs a .svg file in a folder that exists: {arguments.chart}")
    systems = [_system(name, arguments.parts) for name in SYSTEMS if name in arguments.systems]
    print(_setup(plans, systems, arguments.parts), end="", flush=True)
    results = _measure(plans, systems)
    sections = (
        tables.quality(results),
        tables.categories(results),
        tables.with_typos(results),
        tables.silence(results),
        tables.search_speed(results, ours="Relembra", rival="mem0"),
        tables.saving_speed(results),
    )
    print("".join(sections), end="", flush=True)
    if arguments.chart:
        from searching import chart

        chart.draw(results, arguments.chart)
    if at_scale:
        print(scale.report(arguments.stores, arguments.sizes), end="")


def main() -> None:
    parser = _parser()
    with explaining():
        _run(parser, parser.parse_args())


if __name__ == "__main__":
    main()
