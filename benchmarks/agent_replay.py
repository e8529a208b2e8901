"""Replays a coding agent's runs through the real hook, each seeing what the earlier ones taught.

RUNS has a run on each line: `project`, `number` (its place in time), `prompt`, and `steps`, each an
`action` and its `output` as SWE-agent writes them. LISTS has a file for each project, like
`pytest.txt` for `pytest-dev/pytest`, with the paths of one of its releases.
"""

import argparse
import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from common import read_lines

from memory_core.hebbian.recall.suggest import tokens_in

_PROGRAMS = Path(sys.executable).parent
_SHOWN = re.compile(r"\[File: (\S+) \(")
_NAMED = re.compile(r"^\[file\] (.+?) \(\d+%", re.MULTILINE)
_FAILED = re.compile(r"^Traceback |^[\w.]*Error\b|: command not found|No such file", re.MULTILINE)
_FILE_TOOLS = {"open": "Read", "create": "Write", "edit": "Edit"}
_SEARCHES = {"find_file": "Glob", "search_dir": "Grep", "search_file": "Grep"}
_UNSEEN = ("goto", "scroll_up", "scroll_down", "submit")
CHECKOUTS = ("clone", "folder", "bare")


@dataclass
class Step:
    """One tool call, in Claude Code's terms. `told` is what the hook answered to it."""

    tool: str
    argument: str
    output: str
    files: list[str] = field(default_factory=list)
    told: str = ""

    @property
    def failed(self) -> bool:
        return self.tool == "Bash" and bool(_FAILED.search(self.output))


@dataclass
class Run:
    project: str
    number: int
    prompt: str
    steps: list[Step]
    told: str = ""

    def files(self, *tools: str) -> set[str]:
        return {file for step in self.steps if step.tool in tools for file in step.files}

    @property
    def opened(self) -> set[str]:
        """Of the project's own files, and not those that the agent made."""
        return self.files("Read", "Edit") - self.files("Write")

    @property
    def edited(self) -> set[str]:
        return self.files("Edit") - self.files("Write")

    @property
    def named(self) -> list[str]:
        return _NAMED.findall(self.told)


def load(file: Path, projects: Sequence[str]) -> list[Run]:
    runs = [
        Run(row["project"], int(row["number"]), row["prompt"], list(_steps(row)))
        for row in read_lines(file)
        if not projects or row["project"].rpartition("/")[2] in projects
    ]
    return sorted(runs, key=lambda run: (run.project, run.number))


def listed(lists: Path, project: str) -> list[str]:
    return (lists / f"{project.rpartition('/')[2]}.txt").read_text("utf-8").splitlines()


def _steps(row: dict[str, Any]) -> Iterator[Step]:
    root = f"/{row['project'].replace('/', '__')}/"
    for step in row["steps"]:
        action, output = step["action"].strip(), step["output"] or ""
        verb, _, argument = action.partition(" ")
        if verb in _FILE_TOOLS:
            shown = _SHOWN.search(output)
            if shown and (path := posixpath.normpath(shown[1])).startswith(root):
                yield Step(_FILE_TOOLS[verb], "", output, [path.removeprefix(root)])
        elif verb in _SEARCHES:
            found = re.findall(rf"^{re.escape(root)}(\S+)", output, re.MULTILINE)
            yield Step(_SEARCHES[verb], argument.strip('"').partition('"')[0], output, found)
        elif verb not in _UNSEEN:
            yield Step("Bash", action.replace(root, ""), output)


class Machine:
    """An agent's machine, with a scratch home and nothing of this one's environment."""

    def __init__(self, home: Path, model: str) -> None:
        self.home, self.data = home, home / "data"
        self.environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(Path(shutil.which("git") or "").parent), os.defpath]),
            "RELEMBRA_DATA_DIR": str(self.data),
            "RELEMBRA_EMBEDDING_MODEL": model,
        }

    def run(self, *command: str | Path, stdin: bytes = b"") -> bytes:
        done = subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.home, capture_output=True
        )
        if done.returncode or done.stderr:
            raise SystemExit(f"{command[0]} failed: {done.stderr.decode()}")
        return done.stdout

    def hook(self, event: dict[str, object]) -> str:
        answer = self.run(_PROGRAMS / "relembra-hook", stdin=json.dumps(event).encode())
        return json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""

    def settle(self) -> None:
        """Wait until the server has heard everything."""
        for _ in range(600):
            self.run(_PROGRAMS / "relembra-hook", "--flush")
            if not any(self.data.glob("agent/*/*.jsonl")):
                return
            time.sleep(0.1)
        raise SystemExit("The local server did not take the events.")


class Checkout:
    """Of empty files. A `clone` tracks them, a `folder` doesn't, and a `bare` one lacks them."""

    def __init__(self, machine: Machine, project: str, kind: str) -> None:
        self.root, self._machine, self._kind = machine.home / "code" / project, machine, kind
        machine.run("git", "init", "-q", "-b", "main", self.root)
        self._git("remote", "add", "origin", f"https://example.com/{project}")

    def make(self, paths: Iterable[str]) -> list[str]:
        new = [path for path in paths if self._kind != "bare" and not (self.root / path).exists()]
        for path in new:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).touch()
        return new

    def track(self, paths: Iterable[str]) -> None:
        if (new := self.make(paths)) and self._kind == "clone":
            self._git("update-index", "--add", "--stdin", stdin="\n".join(new).encode())

    def _git(self, *arguments: str, stdin: bytes = b"") -> None:
        self._machine.run("git", "-C", self.root, *arguments, stdin=stdin)


@contextmanager
def machine(model: str) -> Iterator[Machine]:
    with TemporaryDirectory() as scratch:
        made = Machine(Path(scratch).resolve(), model)
        command = [_PROGRAMS / "relembra", "local-server"]
        with subprocess.Popen(
            command, env=made.environment, cwd=scratch, stderr=subprocess.DEVNULL
        ) as server:
            try:
                while server.poll() is None and not any(made.data.rglob("server.json")):
                    time.sleep(0.1)
                yield made
            finally:
                server.terminate()


def replay(on: Machine, checkout: Checkout, run: Run) -> None:
    """Fills in what the run was told. What it makes is left lying, unless it removes it."""
    common = {"session_id": f"{run.project}-{run.number}", "cwd": str(checkout.root)}
    # The list is of one release, and the run was on another.
    checkout.track(run.opened)
    on.hook(common | {"hook_event_name": "SessionStart", "source": "startup"})
    run.told = on.hook(common | {"hook_event_name": "UserPromptSubmit", "prompt": run.prompt})
    for step in run.steps:
        if step.tool == "Write":
            checkout.make(step.files)
        elif step.tool == "Bash" and step.argument.startswith("rm "):
            for path in run.files("Write").intersection(step.argument.split()):
                (checkout.root / path).unlink(missing_ok=True)
        step.told = on.hook(common | _event(step, checkout.root))
    on.hook(common | {"hook_event_name": "Stop"})
    on.settle()


def _event(step: Step, root: Path) -> dict[str, object]:
    paths = [str(root / file) for file in step.files]
    event: dict[str, object] = {"hook_event_name": "PostToolUse", "tool_name": step.tool}
    if step.tool in _FILE_TOOLS.values():
        return event | {"tool_input": {"file_path": paths[0]}, "tool_response": {}}
    if step.tool != "Bash":
        given = {"pattern": step.argument}
        return event | {"tool_input": given, "tool_response": {"filenames": paths}}
    event["tool_input"] = {"command": step.argument}
    if step.failed:
        failure = f"Exit code 1\n{step.output}"
        return event | {"hook_event_name": "PostToolUseFailure", "error": failure}
    return event | {"tool_response": {"stdout": step.output, "stderr": ""}}


def share(outcomes: Iterable[object]) -> str:
    each = [bool(outcome) for outcome in outcomes]
    return f"{mean(each):.0%} ({sum(each)} of {len(each)})" if each else "none to count"


def file_rows(runs: Sequence[Run]) -> dict[str, str]:
    scratch = {(run.project, file) for run in runs for file in run.files("Write")}
    named = [(run, file) for run in runs for file in run.named]
    return {
        "Named files that the agent went on to open": share(f in run.opened for run, f in named),
        "Tasks in which a file that it edited was named": share(
            run.edited.intersection(run.named) for run in runs if run.edited
        ),
        "Scratch files among those named": share((run.project, f) in scratch for run, f in named),
        "Tokens for a prompt": f"{mean(tokens_in(run.told) for run in runs):.0f}",
    }


def _searches_spared(run: Run) -> int:
    """The searches that came before the agent opened a named file, since it last opened another."""
    spared = searches = 0
    ahead = set(run.named)
    for step in run.steps:
        searches += step.tool in _SEARCHES.values() or step.argument.split()[:1] == ["ls"]
        if step.tool == "Read":
            spared += searches * (step.files[0] in ahead)
            ahead.discard(step.files[0])
            searches = 0
    return spared


def report(runs: Sequence[Run]) -> Iterator[str]:
    spared, steps = sum(map(_searches_spared, runs)), sum(len(run.steps) for run in runs)
    rows = file_rows(runs)
    rows["Steps saved, at most"] = f"{spared / steps:.1%} ({spared} of {steps})"
    yield f"| {len(runs)} runs | |\n|---|---|"
    yield from (f"| {name} | {figure} |" for name, figure in rows.items())
    yield (
        "\nSteps saved is a ceiling, and no measured saving: the agent is a recording. It assumes"
        " that the agent takes every right hint at once, and that a wrong one costs it nothing."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, metavar="RUNS")
    parser.add_argument("lists", type=Path, metavar="LISTS")
    parser.add_argument("--projects", nargs="+", default=[], help="like pytest; all by default")
    parser.add_argument("--checkout", choices=CHECKOUTS, default="clone", help=Checkout.__doc__)
    parser.add_argument("--model", default="native")
    parser.add_argument("--show", action="store_true", help="print what each prompt was told")
    arguments = parser.parse_args()
    if not (runs := load(arguments.runs, arguments.projects)):
        parser.error("there are no runs of those projects")
    with machine(arguments.model) as on:
        for project in dict.fromkeys(run.project for run in runs):
            checkout = Checkout(on, project, arguments.checkout)
            checkout.track(listed(arguments.lists, project))
            for run in (run for run in runs if run.project == project):
                replay(on, checkout, run)
                if arguments.show:
                    print(f"{project} {run.number} opened {sorted(run.opened)}\n{run.told}")
    print("\n".join(report(runs)))


if __name__ == "__main__":
    main()
