"""More threads, made by putting everyday replies after the proposals of the labelled ones."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from labelled_threads import Thread

from memory_core.conversation.labels import Label
from memory_core.model import Turn

_SHARE_SWAPPED = 0.4


class Replies:
    def __init__(self, table: dict[str, str], random: Random) -> None:
        self._pools = {
            name: [one.strip() for one in text.split("|")] for name, text in table.items()
        }
        self._random = random

    def __call__(self, kind: str) -> str:
        """A reply of that kind: bare, or joined to thanks as people join them."""
        said = self._pick(kind)
        thanks, but = self._pick("thanks"), self._pick("but")
        joined = {
            "worked": [f"{said}, {thanks}", f"{thanks}, {said}", f"{said}, {self._pick('also')}"],
            "failed": [f"{thanks}, {but} {said}", f"{said}, {thanks}"],
            "unknown": [f"{thanks}, {said}"],
            "refused": [f"{self._pick('agreed')}, {but} {said}"],
        }.get(kind, [said])
        text = self._random.choice(joined) if self._random.random() < 0.45 else said
        text = text[0].upper() + text[1:] if self._random.random() < 0.3 else text
        return text if text.endswith("?") else text + self._random.choice(["", "", "", ".", "!"])

    def _pick(self, kind: str) -> str:
        return self._random.choice(self._pools[kind])


def more(threads: Sequence[Thread]) -> Iterator[Thread]:
    """Each stays in the batch of the thread that it was made from."""
    random = Random(0)
    tables = tomllib.loads(Path(__file__).with_name("common_replies.toml").read_text("utf-8"))
    replies = {language: Replies(table, random) for language, table in tables.items()}
    for thread in threads:
        reply = replies[thread.language]
        offered = thread.marked(Label.PROPOSES) | thread.marked(Label.SETTLES)
        answers = [at for at in sorted(offered - thread.marked(Label.OBJECTS)) if 0 < at < 4]
        if answers and thread.turns[answers[0]].author != thread.turns[0].author:
            yield _short(thread, answers[0], reply, random)
        if answers and _is_trouble(thread) and random.random() < _SHARE_SWAPPED:
            yield _reported(thread, answers[0], reply, random)
        if random.random() < _SHARE_SWAPPED and (swapped := _swapped(thread, reply)):
            yield swapped


def _short(thread: Thread, at: int, reply: Replies, random: Random) -> Thread:
    """The opening, its first answer, and what came of that."""
    is_settled = bool(thread.labels[at, Label.SETTLES])
    if _is_trouble(thread) and not is_settled:
        endings = [["worked"]] * 4 + [["failed"]] * 3 + [["unknown"]] * 2
        endings += [["thanks"], ["unknown", "worked"], ["worked", "relapsed"]]
        endings += [["worked", "aside"]] * 2
    else:
        endings = [["agreed"], ["agreed"], ["refused"], ["agreed", "refused"]]
    kinds = random.choice(endings)
    does = {
        "worked": Label.SUCCEEDS,
        "failed": Label.FAILS,
        "relapsed": Label.FAILS,
        "thanks": Label.AGREES,
        "agreed": Label.AGREES,
        "refused": Label.OBJECTS,
    }
    labels = np.vstack([thread.labels[[0, at]], np.zeros((len(kinds), len(Label)), np.float32)])
    labels[:, Label.OUTCOME :] = 0
    turns = [replace(thread.turns[n], reactions=()) for n in (0, at)]
    for row, kind in enumerate(kinds, start=2):
        text = reply(kind).replace("{}", turns[0].text[-60:])
        turns.append(Turn("lead" if kind == "refused" else turns[0].author, text))
        if kind in does:
            labels[row, does[kind]] = 1
    last = kinds[-2] if kinds[-1] == "aside" else kinds[-1]
    if last != "unknown":
        fell = does[last] in (Label.FAILS, Label.OBJECTS)
        labels[1, Label.REJECTED if fell else Label.OUTCOME] = 1
    return replace(thread, turns=turns, labels=labels, is_recombined=True)


def _reported(thread: Thread, at: int, reply: Replies, random: Random) -> Thread:
    """The opening, and at once someone's own report of the fix."""
    reports = sorted(thread.marked(Label.SUCCEEDS) & thread.marked(Label.OUTCOME) - {0})
    if reports and random.random() < 0.6:
        report = thread.turns[reports[0]]
    else:
        report = replace(
            thread.turns[at], text=reply("report").replace("{}", thread.turns[at].text.rstrip("?."))
        )
    labels = np.zeros((2, len(Label)), np.float32)
    labels[0, Label.ASKS] = labels[1, [Label.SUCCEEDS, Label.OUTCOME]] = 1
    turns = [thread.turns[0], replace(report, reactions=())]
    return replace(thread, turns=turns, labels=labels, is_recombined=True)


def _is_trouble(thread: Thread) -> bool:
    return bool(thread.marked(Label.SUCCEEDS) | thread.marked(Label.FAILS))


def _swapped(thread: Thread, reply: Replies) -> Thread | None:
    """The same thread, with each bare report of success or failure in everyday words."""
    turns, has_worked = list(thread.turns), False
    for at, labels in enumerate(thread.labels):
        does = set(np.flatnonzero(labels).tolist()) - {Label.AGREES}
        if does == {Label.SUCCEEDS}:
            turns[at] = replace(turns[at], text=reply("worked"))
        elif does == {Label.FAILS}:
            turns[at] = replace(turns[at], text=reply("relapsed" if has_worked else "failed"))
        has_worked = Label.SUCCEEDS in does or (has_worked and Label.FAILS not in does)
    return replace(thread, turns=turns, is_recombined=True) if turns != thread.turns else None
