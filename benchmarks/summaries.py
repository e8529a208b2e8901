"""Measures how much of a summary is made of the sentences that people marked as key."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from common import read_lines, scratch_hub

from memory_core import Workspace

FLAT_BUDGET = 120


@dataclass(frozen=True, slots=True)
class Thread:
    """All that a method may read."""

    title: str
    messages: list[tuple[str, list[str]]]

    @property
    def sentences(self) -> list[str]:
        return [sentence for _, sentences in self.messages for sentence in sentences]


Method = Callable[[Thread, int], str]
Labelled = tuple[Thread, list[str]]


def load(file: Path) -> list[Labelled]:
    labelled = []
    for row in read_lines(file):
        thread = Thread(row["title"], [(m["author"], m["sentences"]) for m in row["messages"]])
        labelled.append((thread, [thread.sentences[place] for place in row["key"]]))
    return labelled


def relembra(workspace: Workspace, joint: str, thread: Thread, budget: int) -> str:
    messages = [(author, joint.join(sentences)) for author, sentences in thread.messages]
    return workspace.summarize(messages, title=thread.title, max_words=budget).content


def lead(thread: Thread, budget: int) -> str:
    return _fill(_cleaned(thread), budget)


def longest(thread: Thread, budget: int) -> str:
    return _fill(sorted(_cleaned(thread), key=_words, reverse=True), budget)


def key_words(method: Method, thread: Thread, key: Sequence[str], budget: int) -> int:
    """The words of the key sentences that a summary holds whole. No word of it counts twice."""
    content = method(thread, budget)
    if _words(content) > budget:
        raise SystemExit(f"A summary of {thread.title!r} is over its budget of {budget} words.")
    rest, found = _spaced(content), 0
    for sentence in sorted(key, key=len, reverse=True):
        if _spaced(sentence) in rest:
            rest = rest.replace(_spaced(sentence), " \n ", 1)
            found += _words(sentence)
    return found


def measure(method: Method, thread: Thread, key: Sequence[str]) -> tuple[float, float, float]:
    """Precision and recall at a quarter of the words, and precision at the flat budget."""
    quarter = max(sum(map(_words, thread.sentences)) // 4, 1)
    found = key_words(method, thread, key, quarter)
    flat = key_words(method, thread, key, FLAT_BUDGET)
    return found / quarter, found / max(sum(map(_words, key)), 1), flat / FLAT_BUDGET


def row(name: str, method: Method, threads: Sequence[Labelled]) -> str:
    precision, recall, flat = zip(*(measure(method, *one) for one in threads), strict=True)
    columns = (precision, precision[::2], precision[1::2], recall, flat)
    figures = [f"{100 * mean(column):.1f}" if column else "" for column in columns]
    return f"| {' | '.join([name, *figures])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds threads.jsonl")
    file = parser.parse_args().folder / "threads.jsonl"
    if not file.is_file() or not (threads := load(file)):
        parser.error(f"there are no threads in {file}")
    print(
        f"| {len(threads)} threads | Precision at 25% | 1st, 3rd… thread | 2nd, 4th… thread "
        f"| Recall at 25% | Precision at {FLAT_BUDGET} words |\n|---|---|---|---|---|---|"
    )
    with scratch_hub() as hub:
        methods: dict[str, Method] = {
            "Relembra, sentences joined by line breaks": partial(relembra, hub.workspace(), "\n"),
            "Relembra, sentences joined by spaces": partial(relembra, hub.workspace(), " "),
            "Longest sentences": longest,
            "First sentences": lead,
        }
        for name, method in methods.items():
            print(row(name, method, threads), flush=True)


def _cleaned(thread: Thread) -> list[str]:
    """The baselines skip quotations, repeats, fragments and what is not prose."""
    return [
        sentence
        for sentence in dict.fromkeys(thread.sentences)
        if not sentence.startswith(">")
        and sum(any(map(str.isalpha, word)) for word in sentence.split()) >= 4
        and sum(char.isalpha() or char == " " for char in sentence) > 0.7 * len(sentence)
    ]


def _fill(ranked: Iterable[str], room: int) -> str:
    chosen = []
    for sentence in ranked:
        if _words(sentence) <= room:
            chosen.append(sentence)
            room -= _words(sentence)
    return "\n".join(chosen)


def _words(text: str) -> int:
    return len(text.split())


def _spaced(text: str) -> str:
    return f" {' '.join(text.split())} "


if __name__ == "__main__":
    main()
