"""Times whole `relembra-hook` processes against `python -c pass`, with a large memory behind."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from cost import _WORDS, _path, _task

from adapters.agents import destination, local, spool, status
from memory_core import Draft, Hub, locations

_HOOK = [str(Path(sys.executable).with_name("relembra-hook"))]
_PROJECT = "example.com/team/shop"
_BASELINE = "python -c pass"
_AFTER_TOOL, _PROMPT = 3, 6
_SESSION = 12


def _isolate(scratch: Path, model: str) -> None:
    for name in [name for name in os.environ if name.startswith(("RELEMBRA_", "PYTHON"))]:
        del os.environ[name]
    os.environ.update(
        XDG_CONFIG_HOME=str(scratch / "config"),
        XDG_DATA_HOME=str(scratch / "data"),
        RELEMBRA_EMBEDDING_MODEL=model,
        # An installed package has its bytecode, which a checkout may lack.
        PYTHONPYCACHEPREFIX=str(scratch / "bytecode"),
    )


def _fill(root: Path, size: int) -> None:
    subprocess.run(["git", "init", "-q", root], check=True)
    subprocess.run(["git", "remote", "add", "origin", f"https://{_PROJECT}"], cwd=root, check=True)
    chance = random.Random(0)
    with Hub.open() as hub:
        ws = hub.workspace()
        ws.save_many([Draft(" ".join(chance.choices(_WORDS, k=30))) for _ in range(size)])
        for start in range(0, size, _SESSION):
            files = [_path(number) for number in range(start, min(start + _SESSION, size))]
            for file in files:
                (root / file).parent.mkdir(parents=True, exist_ok=True)
                (root / file).touch()
            ws.brain.record(files, session="growing", project=_PROJECT, context=_task(chance))
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    subprocess.run([Path(_HOOK[0]).with_name("relembra"), "embed"], check=True, capture_output=True)


def _timed(command: list[str], event: dict[str, object]) -> tuple[float, bytes]:
    sent = json.dumps(event).encode()
    start = time.perf_counter()
    done = subprocess.run(command, input=sent, capture_output=True, check=True)
    if done.stderr:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start, done.stdout


def _until(ready: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not ready():
        if time.monotonic() > deadline:
            raise SystemExit(f"The local server failed: {status.outage(destination.folder(None))}")
        time.sleep(0.05)


def _tool_calls(file: Path) -> dict[str, tuple[str, dict[str, str], dict[str, object]]]:
    text = "total = price * quantity\n" * 400
    passed = {"stdout": "....\n4 passed in 0.31s", "stderr": ""}
    return {
        "Read": ("Read", {"file_path": str(file)}, {"file": {"content": text}}),
        "Edit": ("Edit", {"file_path": str(file), "new_string": "x"}, {"originalFile": text}),
        "Grep for a name": ("Grep", {"pattern": "total_price"}, {"filenames": [str(file)]}),
        "Grep for a pattern": ("Grep", {"pattern": r"def \w+_price"}, {"filenames": [str(file)]}),
        "Bash": ("Bash", {"command": f"pytest -q {file} 2>&1 | tail -20"}, passed),
    }


def _other_clients(root: Path, number: int) -> dict[str, dict[str, object]]:
    """Their events cost more: Codex has a transcript to read, and Cursor duplicates to drop."""
    call, transcript = f"call_{number}", root.with_name("transcript.jsonl")
    ended = {"payload": {"item": {"id": call, "exit_code": 0}}}
    transcript.write_text(f"{'x' * 999}\n" * 3000 + json.dumps(ended))
    common = {"tool_input": {"command": "pytest -q"}, "tool_use_id": call}
    codex = {"turn_id": "t", "transcript_path": str(transcript), "tool_response": "4 passed"}
    cursor = {"workspace_roots": [str(root)], "tool_output": '{"exitCode": 0}'}
    return {
        "Codex": {"hook_event_name": "PostToolUse", "tool_name": "Bash", **common, **codex},
        "Cursor": {"hook_event_name": "postToolUse", "tool_name": "Shell", **common, **cursor},
    }


def _measure(root: Path, size: int, rounds: int) -> bool:
    folder, chance = destination.folder(None), random.Random(1)
    times: dict[str, list[float]] = defaultdict(list)
    briefed = 0
    # In turns, so that whatever else the machine is doing slows all alike. Three rounds warm up.
    for number in range(-3, rounds):
        common = {"session_id": f"session-{number // 5}", "cwd": str(root)}
        took = {_BASELINE: _timed([sys.executable, "-c", "pass"], {})[0]}
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": f"Please {_task(chance)} today"}
        took["prompt"], told = _timed(_HOOK, common | prompt)
        for name, call in _tool_calls(root / _path(chance.randrange(size))).items():
            fields = dict(zip(("tool_name", "tool_input", "tool_response"), call, strict=True))
            event = common | fields | {"hook_event_name": "PostToolUse"}
            took[f"after {name}"] = _timed(_HOOK, event)[0]
        for name, event in _other_clients(root, number).items():
            took[f"after a command in {name}"] = _timed(_HOOK, common | event)[0]
        took["stop"] = _timed(_HOOK, common | {"hook_event_name": "Stop"})[0]
        _until(lambda: not spool.parts(folder))
        if number >= 0:
            briefed += bool(told)
            for name, seconds in took.items():
                times[name].append(seconds)
    base, within = median(times[_BASELINE]), briefed > rounds / 2
    for name, taken in times.items():
        ratio = median(taken) / base
        limit = _PROMPT if name == "prompt" else _AFTER_TOOL if name.startswith("after") else None
        within = within and (limit is None or ratio <= limit)
        target = f", at most {limit}×" if limit else ""
        print(f"{name}: {ratio:.2f}× ({1000 * median(taken):.1f} ms{target})")
    print(f"prompts that were told something: {briefed} of {rounds}")
    return within and not status.losses(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="how many files, and memories")
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--model", default="local")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        _isolate(Path(scratch), arguments.model)
        root, folder = Path(scratch, "shop").resolve(), destination.folder(None)
        _fill(root, arguments.size)
        assert (project := locations.project_at(root)) and project.key == _PROJECT
        with subprocess.Popen([Path(_HOOK[0]).with_name("relembra"), "local-server"]) as server:
            try:
                _until(lambda: local.running(folder))
                within = _measure(root, arguments.size, arguments.rounds)
            finally:
                server.terminate()
    sys.exit(0 if within else 1)


if __name__ == "__main__":
    main()
