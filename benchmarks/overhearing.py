"""Replays a chat through the real bot, and lists each answer that it keeps and each hint."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any
from unittest.mock import Mock, patch

from common import read_lines

from adapters.slack import export
from adapters.terminal.platform import SERVER
from adapters.terminal.screen import Screen
from adapters.terminal.session import Session
from bot.answers import hinting, overhearing, vouches
from bot.events import Author, Message, Place
from bot.history.imports.exported import Said
from bot.replies import Reply, Target
from bot.worker import handlers, hints
from memory_core import Workspace
from memory_core.config import Config
from memory_core.runtime import Runtime


class Listener(Screen):
    def __init__(self) -> None:
        super().__init__(decorated=False)
        self.replies: list[Reply] = []

    def show(self, reply: Reply, target: Target) -> None:
        self.replies.append(reply)

    def print(self, text: str, style: str = "") -> None:
        """Only the replies matter."""


def slack_messages(folder: Path) -> list[Message]:
    said: list[Message] = []

    def take(_run: object, rooms: Any) -> None:
        for room in rooms:
            found = (one.message for one in room.entries if isinstance(one, Said))
            said.extend(replace(one, place=Place(SERVER, room.name)) for one in found)

    with patch("bot.history.imports.load", take):
        export.load(Mock(path=folder))
    return sorted(said, key=lambda one: one.sent_at)


def irc_messages(file: Path) -> Iterator[Message]:
    """Each stretch's name starts with its date. The labelled links are not used."""
    last = datetime.min.replace(tzinfo=UTC)
    for number, row in enumerate(sorted(read_lines(file), key=lambda one: one["channel"])):
        at = datetime.fromisoformat(f"{row['channel'][:10]}T{row['clock']}+00:00")
        last = max(at, last + timedelta(seconds=1))
        author, place = Author(row["author"], row["author"]), Place(SERVER, "irc")
        yield Message(place=place, id=str(number), author=author, text=row["text"], sent_at=last)


def timed(spent: dict[str, float], name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*given: Any) -> Any:
        start = process_time()
        try:
            return function(*given)
        finally:
            spent[name] += process_time() - start

    return run


def replay(said: list[Message], runtime: Runtime) -> None:
    screen, ws = Listener(), Workspace(runtime.context("default"))
    ws.configure("proactive_enabled", False)
    ws.answered("Is the model loaded yet?")
    spent = dict.fromkeys(("all", "gates", "keeping", "hinting"), 0.0)
    given = 0
    with ExitStack() as stack:
        session = stack.enter_context(Session(runtime, "default", screen, str))
        # The messages keep their own times, by which talk is cut into runs.
        stack.enter_context(patch.object(hints, "FRESH", timedelta.max))
        for module, function, part in (
            (overhearing, "is_open_question", "gates"),
            (vouches, "consider", "gates"),
            (hinting, "offer", "hinting"),
        ):
            counted = timed(spent, part, getattr(module, function))
            stack.enter_context(patch.object(module, function, counted))
        reading = timed(spent, "keeping", handlers.HANDLERS["vouch"])
        stack.enter_context(patch.dict(handlers.HANDLERS, vouch=reading))
        for message in said:
            session.platform.post(message)
            timed(spent, "all", session.bot.handle)(message)
            timed(spent, "all", session.settle)()
            for reply in screen.replies:
                given += 1
                shown = [reply.text, *(card.body or card.excerpt for card in reply.cards)]
                print(json.dumps({"asked": message.text, "hint": shown}, ensure_ascii=False))
            screen.replies.clear()
    kept = [one for one in ws.list(limit=1000) if one.question]
    for memory in reversed(kept):
        print(json.dumps({"kept": memory.question, "answer": memory.content}, ensure_ascii=False))
    print(
        f"{len(said)} messages, {ws.stats().questions_heard} questions, {len(kept)} answers kept,"
        f" {given} hints: {1000 * given / len(said):.1f} in 1,000 messages"
    )
    rest = spent.pop("all") - sum(spent.values())
    added = ", ".join(f"{name} {seconds / rest:.0%}" for name, seconds in spent.items())
    print(f"To {1000 * rest / len(said):.1f} ms of processor time a message, it adds: {added}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", type=Path, help="a Slack export's folder, or an IRC log's JSONL")
    parser.add_argument("--model", default="local", choices=["local", "native"])
    options = parser.parse_args()
    path = options.chat
    with TemporaryDirectory() as scratch:
        url = f"sqlite:///{scratch}/bench.db"
        config = Config(database_url=url, language="en", embedding_model=options.model)
        with closing(Runtime(config)) as opened:
            replay(slack_messages(path) if path.is_dir() else [*irc_messages(path)], opened)
