"""Fits the weights in `likely_files/ranking.py`, and shows how each gate would fare.

Agents' runs have long prompts and little history, and commit logs the reverse. Chat messages stand
for the prompts that want no file.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np
from agent_replay import Run, listed, load, share
from common import logs_with, read_lines, scratch_hub

from memory_core.context import Context
from memory_core.hebbian.learn import prompts, record
from memory_core.hebbian.learn.record import Occasion
from memory_core.hebbian.recall import for_prompt
from memory_core.likely_files import names, ranking
from memory_core.likely_files.names import File, Names
from memory_core.likely_files.ranking import Candidate
from memory_core.store.graph.events import Use

_COMMITS, _MESSAGES = 300, 60
_WEIGHT = {"runs": 1.0, "commits": 0.06, "chat": 0.25}
_USES: dict[str, Use] = {"Read": "fire", "Edit": "edit", "Write": "make"}
_RIDGE = 0.15


@dataclass(frozen=True)
class Case:
    kind: str
    project: str
    partial: bool
    candidates: list[Candidate]
    wanted: set[str]


def _asked(
    ctx: Context, kind: str, on: Occasion, prompt: str, checkout: Names, wanted: set[str]
) -> Iterator[Case]:
    """As a hook sees it, and as the server does by itself."""
    found = for_prompt.evidence(ctx, on, prompt, every_name=True)
    if on.session:
        prompts.hear(ctx, on, found.prompt, [])
    for partial, among in ((False, checkout), (True, names.index(found.known))):
        votes = {path: vote for path, vote in found.votes.items() if path in among}
        candidates = ranking.candidates(found.prompt.subject, among, votes, partial=partial)
        yield Case(kind, on.project, partial, candidates, wanted)


def _on(project: str, session: object = "") -> Occasion:
    return Occasion(at=datetime.now(UTC), project=project, session=str(session))


def _runs(ctx: Context, runs: Sequence[Run], lists: Path, chat: Sequence[str]) -> Iterator[Case]:
    chance = random.Random(0)
    for project in dict.fromkeys(run.project for run in runs):
        paths = set(listed(lists, project))
        for run in (run for run in runs if run.project == project):
            checkout, on = names.index(paths := paths | run.opened), _on(project, run.number)
            yield from _asked(ctx, "runs", on, run.prompt, checkout, run.opened)
            for step in (step for step in run.steps if step.files):
                record.record(ctx, "file", {on: step.files}, "", _USES.get(step.tool, "find"))
        for message in chance.sample(chat, _MESSAGES):
            yield from _asked(ctx, "chat", _on(project), message, checkout, set())


def _commits(ctx: Context, folder: Path) -> Iterator[Case]:
    for project, rows in logs_with(folder, "files").items():
        code = [
            (row["subject"], files)
            for row in rows
            if len(row["files"]) <= 5
            and (files := [path for path in row["files"] if File(path).kind == "source"])
        ][-_COMMITS:]
        checkout = names.index(path for row in rows[-4 * _COMMITS :] for path in row["files"])
        for number, (subject, files) in enumerate(code):
            on = _on(project, number)
            yield from _asked(ctx, "commits", on, subject, checkout, set(files))
            record.record(ctx, "file", {on: files}, "", "edit" if number % 2 else "fire")


def _table(case: Case) -> np.ndarray:
    """Its last row stands for none of the files."""
    signals = [*(one.signals for one in case.candidates), {}]
    return np.array([[one.get(name, 0) for name in ranking.WEIGHTS] for one in signals], float)


def fit(cases: Sequence[Case]) -> dict[str, float]:
    """The weights for a checkout come first. The others then only correct them."""
    weights = np.array([-4.0 * (name == "bias") for name in ranking.WEIGHTS])
    for partial in (False, True):
        free = np.array([name.startswith("partial") == partial for name in ranking.WEIGHTS])
        weights = _regress([case for case in cases if case.partial == partial], weights, free)
    return dict(zip(ranking.WEIGHTS, weights.round(2).tolist(), strict=True))


def _regress(cases: Sequence[Case], start: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Conditional logistic regression, by Newton's method."""
    tables, weights = [*map(_table, cases)], start.copy()
    for _ in range(14):
        slope, curve = _RIDGE * (weights - start), _RIDGE * np.eye(len(start))
        for case, table in zip(cases, tables, strict=True):
            right = [one.path in case.wanted for one in case.candidates]
            target, chances = np.array([*right, not any(right)], float), _chances(table, weights)
            middle, counts = chances @ table, _WEIGHT[case.kind]
            slope += counts * (middle - target @ table / target.sum())
            curve += counts * (table - middle).T * chances @ (table - middle)
        step = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        weights[free] -= step / max(1, np.abs(step).max())
    return weights


def _chances(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.exp(table @ weights)
    return np.array(odds / odds.sum())


def report(cases: Sequence[Case]) -> Iterator[str]:
    """Each project is judged by weights that were fitted without it."""
    for project in {case.project for case in cases}:
        weights = fit([case for case in cases if case.project != project])
        for case in (case for case in cases if case.project == project):
            ranking.weighed(case.candidates, weights)
    for partial, kind in product((False, True), _WEIGHT):
        for gate in (0.2, 0.25, 0.3, 0.4):
            said = [
                [one.path in case.wanted for one in case.candidates if one.chance >= gate]
                for case in cases
                if (case.partial, case.kind) == (partial, kind)
            ]
            yield (
                f"{kind}{', no checkout' * partial}, at {gate}:"
                f" right {share(right for one in said for right in one)},"
                f" tasks helped {share(map(any, said))}, told {share(said)}"
            )
    yield str(fit(cases))


def gather(data: Path, lists: Path, projects: Sequence[str]) -> list[Case]:
    runs = load(data / "agent-runs" / "runs.jsonl", projects)
    chat = [row["text"] for row in read_lines(data / "chat" / "ubuntu-irc.jsonl")]
    with scratch_hub() as hub:
        ctx = hub.workspace()._ctx
        return [*_runs(ctx, runs, lists, chat), *_commits(ctx, data / "history")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("lists", type=Path, metavar="LISTS")
    parser.add_argument("--projects", nargs="+", required=True, help="those to fit on")
    arguments = parser.parse_args()
    print("\n".join(report(gather(arguments.data, arguments.lists, arguments.projects))))


if __name__ == "__main__":
    main()
