"""Replays labelled tasks through the real hook, and counts the failures that are told their cure.

TASKS has a task on each line, in time order: `project`, `prompt` and `steps`. A step is a `command`
with its `exit` and `output`, or a file tool's `path`. One that fails has the id of its `failure`,
and as its `cure` the strings of which a useful hint holds one, or null.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_replay import Checkout, Machine, machine, share
from common import read_lines

Row = dict[str, Any]


@dataclass
class Tally:
    told: list[bool] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    repeated: list[bool] = field(default_factory=list)
    spared: int = 0
    steps: int = 0


def _event(step: Row, root: Path) -> Row:
    event = {"hook_event_name": "PostToolUse", "tool_name": step["tool"]}
    if step["tool"] != "Bash":
        return event | {"tool_input": {"file_path": str(root / step["path"])}, "tool_response": {}}
    command, output = (
        re.sub(r"(?<![\w.])/repo\b", str(root), step[name]) for name in ("command", "output")
    )
    event["tool_input"] = {"command": command}
    if step["exit"]:
        failure = f"Exit code {step['exit']}\n{output}"
        return event | {"hook_event_name": "PostToolUseFailure", "error": failure}
    return event | {"tool_response": {"stdout": output, "stderr": ""}}


def _folder_after(step: Row, folder: Path, root: Path) -> Path:
    """The agent's shell stays where a command has taken it."""
    moved = re.match(r"cd ([\w./-]+)", step.get("command", ""))
    if not moved or "cd: " in step["output"]:
        return folder
    target = (folder / re.sub(r"^/repo\b", str(root), moved[1])).resolve()
    if not target.is_relative_to(root):
        return folder
    target.mkdir(parents=True, exist_ok=True)
    return target


def _hints(on: Machine, checkout: Checkout, task: Row, session: str) -> Iterator[str]:
    """For each step, what it was advised, without the heading that quotes its error."""
    folder = checkout.root
    checkout.track(step["path"] for step in task["steps"] if step["tool"] in ("Read", "Edit"))
    for step in task["steps"]:
        folder = _folder_after(step, folder, checkout.root)
        told = on.hook({"session_id": session, "cwd": str(folder)} | _event(step, checkout.root))
        yield "\n".join(line for line in told.split("\n") if line.startswith(">"))
    on.settle()


def _count(tally: Tally, task: Row, hints: list[str], earlier: set[str], *, show: bool) -> None:
    """A failure counts once a task, and as told if its first step was, or one before that."""
    told: dict[str, bool] = {}
    heard: set[tuple[str, str]] = set()
    for number, (step, hint) in enumerate(zip(task["steps"], hints, strict=True)):
        cures, failure = step.get("cure") or [], step.get("failure", "")
        is_new = bool(cures) and failure in earlier and failure not in told
        if is_new:
            told[failure] = any(cure in one for cure in cures for one in hints[: number + 1])
        else:
            tally.spared += told.get(failure, False)
        if hint:
            tally.right.append(any(cure in hint for cure in cures))
            tally.repeated.append((failure, hint) in heard)
            heard.add((failure, hint))
        if show and ((is_new and not told[failure]) or (hint and not tally.right[-1])):
            print(
                f"{task['project']}: {failure} {cures}\n$ {step['command']}\n{hint or 'No hint'}\n"
            )
    tally.told += told.values()
    tally.steps += len(hints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, metavar="TASKS")
    parser.add_argument("--show", action="store_true", help="print each miss and each wrong hint")
    arguments, tally = parser.parse_args(), Tally()
    tasks = list(read_lines(arguments.tasks))
    with machine("native") as on:
        projects = {task["project"] for task in tasks}
        checkouts = {project: Checkout(on, project, "clone") for project in projects}
        earlier: dict[str, set[str]] = {project: set() for project in projects}
        for number, task in enumerate(tasks):
            hints = list(_hints(on, checkouts[task["project"]], task, f"task-{number}"))
            _count(tally, task, hints, earlier[task["project"]], show=arguments.show)
            earlier[task["project"]] |= {
                one["failure"] for one in task["steps"] if "failure" in one
            }
    print(f"| {len(tasks)} tasks | |\n|---|---|")
    print(f"| Repeated failures that are told their cure | {share(tally.told)} |")
    print(f"| Hints that hold a cure | {share(tally.right)} |")
    print(f"| Hints repeated | {share(tally.repeated)} |")
    print(f"| Failed tries after a right hint | {tally.spared} of {tally.steps} steps |")
    print("\nThe last is a ceiling on the tries saved: the agent is a recording.")


if __name__ == "__main__":
    main()
