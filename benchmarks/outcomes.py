"""Measures whether summaries state how a thread ended, on threads whose ending is labelled.

Each line of the file has `messages`, and the positions `outcome_index` and `rejected_index`.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import mean
from typing import Any

from common import read_lines, scratch_hub

from memory_core import Summary, Workspace

_CLAIMING = ("**Decision**", "**Fix**", "**Decisão**", "**Solução**")
_RUN = 4
_TIMED = (50, 500)


def quoted(thread: dict[str, Any], text: str) -> set[int]:
    """The messages that have a few words in a row, which no other message has, in the text."""
    runs = [_runs(message["text"]) for message in thread["messages"]]
    spaced = f" {' '.join(text.split())} "
    own = (one.difference(*runs[:at], *runs[at + 1 :]) or one for at, one in enumerate(runs))
    return {at for at, one in enumerate(own) if any(f" {run} " in spaced for run in one)}


def claimed(thread: dict[str, Any], summary: Summary) -> set[int]:
    blocks = summary.content.split("\n\n")
    return quoted(thread, "\n".join(block for block in blocks if block.startswith(_CLAIMING)))


def measures(threads: Sequence[dict[str, Any]], workspace: Workspace) -> Iterator[float]:
    wrong, named, kept, offered, invented = [], [], [], [], []
    for thread in threads:
        summary = workspace.summarize(_pairs(thread))
        claims, right = claimed(thread, summary), set(thread["outcome_index"])
        wrong.append(bool(claims.intersection(thread["rejected_index"])))
        if right:
            named.append(bool(claims & right) and not wrong[-1])
            kept.append(bool(quoted(thread, summary.content) & right))
            offered.append(bool(right.intersection(summary.candidates[:3])))
        else:
            invented.append(bool(claims))
    return (mean(column or [0]) for column in (wrong, named, kept, offered, invented))


def seconds(threads: Sequence[dict[str, Any]], workspace: Workspace, length: int) -> float:
    messages = list(islice(cycle(chain.from_iterable(map(_pairs, threads))), length))
    start = time.process_time()
    workspace.summarize(messages)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    if not (file := parser.parse_args().file).is_file() or not (threads := read_lines(file)):
        parser.error(f"there are no threads in {file}")
    timed = " | ".join(f"CPU, {length} messages" for length in _TIMED)
    print(f"| {len(threads)} threads | Wrong | Named | Kept | Among three | Invented | {timed} |")
    print("|---" * (6 + len(_TIMED)) + "|")
    with scratch_hub() as hub:
        for model in ("local", "native"):
            workspace = hub.workspace(model)
            workspace.configure("embedding_model", model)
            cells = [f"{share:.1%}" for share in measures(threads, workspace)]
            cells += [f"{seconds(threads, workspace, length):.2f} s" for length in _TIMED]
            print(f"| {model} | {' | '.join(cells)} |", flush=True)


def _pairs(thread: dict[str, Any]) -> list[tuple[str, str]]:
    return [(message["author"], message["text"]) for message in thread["messages"]]


def _runs(text: str) -> set[str]:
    words = text.split()
    return {" ".join(words[at : at + _RUN]) for at in range(max(len(words) - _RUN + 1, 1))}


if __name__ == "__main__":
    main()
