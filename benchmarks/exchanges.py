"""Measures the finding of questions, their answers, and the asker's vouching.

The public chats are optional. In the model-labelled threads of exchange_threads/, Q marks the
question, V an answer that was vouched for, and R any other answer.
"""

import argparse
import re
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from common import read_lines, scratch_hub

from memory_core import Workspace

THREADS = Path(__file__).with_name("exchange_threads")
_LINE = re.compile(r"(\w+) \[([QRV]?)\]: (.+?)(?: \{(\S+)\})?")
_MIXED, _MIXES = 5, 3
_TIMED = (40, 400, 1200)


class Said(NamedTuple):
    time: float
    thread: int
    author: str
    mark: str
    text: str
    reactions: list[str]


def threads_in(file: Path, language: str) -> list[list[Said]]:
    random, threads = Random(0), []
    for number, block in enumerate(file.read_text(encoding="utf-8").strip().split("\n\n")):
        header, *lines = block.split("\n")
        thread, seconds = [], 0.0
        for author, mark, text, emoji in (_LINE.fullmatch(line).groups("") for line in lines):
            thread.append(Said(seconds, number, author, mark, text, emoji.split()))
            seconds += random.uniform(10, 180)
        if header == f"# {language}":
            threads.append(thread)
    return threads


def mixed(threads: Sequence[list[Said]]) -> Iterator[list[Said]]:
    """Channels in which five threads start within a quarter of an hour, so that they overlap."""
    random = Random(0)
    for _ in range(_MIXES):
        shuffled = random.sample(threads, len(threads))
        for first in range(0, len(shuffled), _MIXED):
            starts = [(one, random.uniform(0, 900)) for one in shuffled[first : first + _MIXED]]
            yield sorted(s._replace(time=s.time + start) for one, start in starts for s in one)


def own_cells(chats: Sequence[list[Said]], workspace: Workspace) -> list[str]:
    """Every pair counts here, wherever it starts. Vouching is right only with the right answer."""
    pairs, vouches, answered, vouched = [], [], 0, 0
    for chat in chats:
        answered += len({one.thread for one in chat if one.mark in ("R", "V")})
        vouched += len({one.thread for one in chat if one.mark == "V"})
        for found in workspace.exchanges((s.author, s.text, s.time, s.reactions) for s in chat):
            question, answer = chat[found.question], chat[found.answer]
            is_linked = question.mark == "Q" and question.thread == answer.thread
            pairs.append(is_linked and answer.mark in ("R", "V"))
            if found.vouched:
                vouches.append(is_linked and answer.mark == "V")
    return [_shares(pairs, answered), _shares(vouches, vouched)]


def public_cell(chats: Sequence[dict[str, Any]], workspace: Workspace) -> str:
    """Only pairs that start at a listed question or counter-question are scored."""
    pairs, answered = [], 0
    for chat in chats:
        replies = {question["message"]: question["replies"] for question in chat["questions"]}
        answered += sum(map(bool, replies.values()))
        replies = {at: [] for at in chat["counter_questions"]} | replies
        found = workspace.exchanges((m["author"], m["text"], m["time"]) for m in chat["messages"])
        pairs += [one.answer in replies[one.question] for one in found if one.question in replies]
    return _shares(pairs, answered)


def public_chats(folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Molweni's dialogues overlap, so they are set aside by their first speaker."""
    ubuntu, molweni = (
        read_lines(folder / n / "conversations.jsonl") for n in ("ubuntu", "molweni")
    )
    aside = [one for one in molweni if crc32(one["messages"][0]["author"].encode()) % 5 >= 3]
    return {"ubuntu": ubuntu, "molweni, set aside": aside}


def seconds(chats: Sequence[list[Said]], workspace: Workspace, length: int) -> float:
    said = [one for chat in chats for one in chat]
    repeated = enumerate(islice(cycle(said), length))
    messages = [(one.author, one.text, at * 60) for at, one in repeated]
    start = time.process_time()
    workspace.exchanges(messages)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds ubuntu/ and molweni/")
    parser.add_argument("--threads", choices=("held-out", "tuning"), default="held-out")
    arguments = parser.parse_args()
    try:
        public = public_chats(arguments.folder) if arguments.folder else {}
    except OSError as error:
        parser.error(str(error))
    print("| Model | Chats | Pairs | Vouched |\n|---|---|---|---|")
    with scratch_hub() as hub:
        for model in ("local", "native"):
            workspace = hub.workspace(model)
            workspace.configure("embedding_model", model)
            for name, chats in public.items():
                print(f"| {model} | {name} | {public_cell(chats, workspace)} | |", flush=True)
            for language in ("en", "pt"):
                threads = threads_in(THREADS / f"{arguments.threads}.txt", language)
                for name, some in (("threads", threads), ("mixed", list(mixed(threads)))):
                    cells = " | ".join(own_cells(some, workspace))
                    print(f"| {model} | {language}, {name} | {cells} |", flush=True)
            timed = (f"{n} in {seconds(threads, workspace, n):.2f} s" for n in _TIMED)
            print(f"| {model} | CPU for messages | {', '.join(timed)} | |", flush=True)


def _shares(found: Sequence[bool], wanted: int) -> str:
    right = sum(found)
    precision, recall = right / max(len(found), 1), right / max(wanted, 1)
    return f"{precision * 100:.0f} / {recall * 100:.0f} ({right} of {len(found)}; {wanted})"


if __name__ == "__main__":
    main()
