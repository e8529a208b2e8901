"""Measures whether a bug report brings back the rule that a chat settled, as it now stands.

The folder holds tasks.jsonl (`id`, `report`, `chats`, `twin`, `rule`), decoys.jsonl (`id`, `chat`)
and, optionally, unrelated.jsonl (`report`). A chat is a list of `role` and `text`.
"""

import argparse
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from common import read_lines
from fastapi.testclient import TestClient

from adapters.web.app import create_app
from memory_core import Workspace
from memory_core.admin import tokens
from memory_core.config import Config
from memory_core.memories import read, vectors
from memory_core.runtime import Runtime

Row = dict[str, Any]
Chats = dict[str, list[Row]]

_ENTRY = re.compile(r"^\[#(\d+)\].*(?:\n>.*)*", re.MULTILINE)
_ROUTES = ("briefing", "context")


class Score(NamedTuple):
    chat: bool
    rule: bool
    # Whether the memories of its chats hold the rule at all.
    kept: bool
    # None if nothing was said.
    on_topic: float | None
    tokens: float


class Team:
    """One workspace, reached as another system and an agent would."""

    def __init__(self, runtime: Runtime, http: TestClient) -> None:
        self._ctx, self._http = runtime.context("default"), http
        secret = tokens.issue(self._ctx, "tracker", replace=True)
        self._http.headers["Authorization"] = f"Bearer {secret}"

    def post(self, chats: Chats) -> None:
        for name, chat in chats.items():
            for at, message in enumerate(chat):
                event = {"type": "comment.added", "comment_id": str(at)} if at else {}
                kind = "person" if message["role"] == "user" else "agent"
                said = {"text": message["text"], "author": message["role"], "author_kind": kind}
                self._call("events", json={"type": "task.created", "task_id": name} | event | said)
            for offer in self._call("offers"):
                self._call(f"offers/{offer['id']}", json={"accept": True, "author": "user"})
        vectors.catch_up(self._ctx)

    def memories_of(self, names: Sequence[str]) -> dict[int, str]:
        ids = (one for name in names for one in self._call(f"threads/{name}")["memory_ids"])
        return {one: read.peek(self._ctx, one).memory.content for one in ids}

    def purge(self, names: Sequence[str]) -> None:
        for memory_id in self.memories_of(names):
            Workspace(self._ctx).forget(memory_id, purge=True)

    def ask(self, route: str, prompt: str) -> str:
        if route == "context":
            return str(self._call("context", params={"q": prompt})["text"])
        asked = {"session": uuid4().hex, "project": "bench", "prompt": prompt}
        return str(self._call("briefing", json=asked)["text"])

    def _call(self, path: str, **sent: Any) -> Any:
        method = "POST" if "json" in sent else "GET"
        return self._http.request(method, f"/api/v1/{path}", **sent).raise_for_status().json()


@contextmanager
def team_at(file: Path) -> Iterator[Team]:
    config = Config(database_url=f"sqlite:///{file}", write_burst=10**6)
    with closing(Runtime(config)) as runtime, TestClient(create_app(runtime, {})) as http:
        yield Team(runtime, http)


def chats_of(tasks: Sequence[Row]) -> Chats:
    return {f"{task['id']}.{at}": chat for task in tasks for at, chat in enumerate(task["chats"])}


def apart(tasks: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Those settled in one chat, and the amended ones."""
    return [t for t in tasks if len(t["chats"]) == 1], [t for t in tasks if len(t["chats"]) > 1]


def build(first: Path, second: Path, tasks: Sequence[Row], decoys: Sequence[Row]) -> None:
    """The second store is the first, with each amended task in the place of its twin."""
    plain, amended = apart(tasks)
    chats = [*chats_of(plain).items()]
    chats += [(f"decoy-{decoy['id']}", decoy["chat"]) for decoy in decoys]
    with team_at(first) as team:
        team.post(dict(Random(0).sample(chats, len(chats))))
    shutil.copy(first, second)
    with team_at(second) as team:
        team.purge([f"{task['twin']}.0" for task in amended if task["twin"]])
        team.post(chats_of(amended))


def holds(texts: Iterable[str], rule: Sequence[str]) -> bool:
    said = " ".join(re.sub(r"(?m)^>", "", "\n".join(texts)).split())
    return all(re.search(pattern, said, re.IGNORECASE) for pattern in rule)


def score(answer: str, ours: dict[int, str], rule: Sequence[str]) -> Score:
    entries = [(int(found[1]) in ours, found[0]) for found in _ENTRY.finditer(answer)]
    own = [text for is_ours, text in entries if is_ours]
    share = sum(map(len, own)) / sum(len(text) for _, text in entries) if entries else None
    return Score(bool(own), holds(own, rule), holds(ours.values(), rule), share, len(answer) / 4)


def scores(team: Team, route: str, tasks: Sequence[Row], *, show: bool) -> Iterator[Score]:
    for task in tasks:
        answer = team.ask(route, task["report"])
        scored = score(answer, team.memories_of([*chats_of([task])]), task["rule"])
        if show:
            print(f"\n## {route} {task['id']} {scored}\n{task['report']}\n{task['rule']}\n{answer}")
        yield scored


def cells(plain: Sequence[Score], amended: Sequence[Score], idle: Sequence[str]) -> list[str]:
    every = [*plain, *amended]
    shares = [one.on_topic for one in every if one.on_topic is not None]
    return [
        f"{mean(one.chat for one in every) * 100:.0f}",
        f"{mean(one.kept for one in every) * 100:.0f}",
        f"{mean(one.rule for one in every) * 100:.0f} of {len(every)}",
        f"{sum(one.rule for one in amended)} of {len(amended)}",
        f"{mean(shares or [0]) * 100:.0f}",
        f"{mean(one.tokens for one in every):.0f}",
        f"{mean(map(len, idle)) / 4:.0f} ({sum(map(bool, idle))} of {len(idle)})" if idle else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stores", type=Path, help="a folder that keeps the stores between runs")
    parser.add_argument("--show", action="store_true", help="print each answer")
    arguments = parser.parse_args()
    try:
        tasks, decoys = (read_lines(arguments.folder / f"{n}.jsonl") for n in ("tasks", "decoys"))
    except OSError as error:
        parser.error(str(error))
    unrelated = arguments.folder / "unrelated.jsonl"
    prompts = [row["report"] for row in read_lines(unrelated)] if unrelated.exists() else []
    with TemporaryDirectory() as scratch:
        stores = arguments.stores or Path(scratch)
        stores.mkdir(parents=True, exist_ok=True)
        first, second = stores / "first.db", stores / "second.db"
        if not second.exists():
            build(first, second, tasks, decoys)
        plain, amended = apart(tasks)
        with team_at(first) as before, team_at(second) as after:
            rows = {
                route: cells(
                    [*scores(before, route, plain, show=arguments.show)],
                    [*scores(after, route, amended, show=arguments.show)],
                    [before.ask(route, prompt) for prompt in prompts],
                )
                for route in _ROUTES
            }
    print("| | Chat % | Kept % | Rule % | Amended | On topic % | Tokens | Unrelated (answered) |")
    print("|---" * 8 + "|")
    for route, row in rows.items():
        print(f"| `/{route}` | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
