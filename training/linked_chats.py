"""Chats whose links are known, for the linker: public ones, and our own threads mixed together."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from zlib import crc32

from labelled_threads import Thread

from memory_core.conversation.labels import Label
from memory_core.conversation.link_features import ADDRESS
from memory_core.model import Turn

FOLDS = 3
_ANSWERING = [Label.PROPOSES, Label.SETTLES, Label.EXPLAINS, Label.OUTCOME]
_FOLLOW_UP = 15
_SHORT = 6
_GREETING_FIRST = 0.12
_GREETINGS = {
    "en": "hi|hey team|morning!|hello everyone|hey folks 👋|quick question|sorry to bother you",
    "pt": "oi|fala, pessoal|boa tarde!|e aí, gente|olá a todos 👋|uma dúvida|bom dia, time",
}
# The only real chat in which nobody is named is a hundredth of all that is fitted on.
_NAMELESS_WEIGHT = 12


@dataclass(slots=True)
class Line:
    """A message. `opens` is None where no label says, and `thread` where it is not known."""

    turn: Turn
    time: float | None
    key: object
    opens: bool | None = None
    replies_to: set[object] = field(default_factory=set)
    thread: object = None


@dataclass(frozen=True, slots=True)
class Sample:
    lines: list[Line]
    fold: int
    weight: float = 1


def public(folder: Path) -> Iterator[Sample]:
    """Leaves out what benchmarks/exchanges.py scores: `ubuntu`, and two fifths of `molweni`."""
    for name in ("ubuntu-train", "molweni"):
        with (folder / name / "conversations.jsonl").open(encoding="utf-8") as file:
            for number, chat in enumerate(map(json.loads, file)):
                group = crc32(chat["messages"][0]["author"].encode()) % 5
                if name == "ubuntu-train":
                    yield Sample(_lines(chat), number % FOLDS)
                elif group < FOLDS:
                    yield Sample(_lines(chat), group, _NAMELESS_WEIGHT)


def _lines(chat: dict) -> list[Line]:
    lines = [
        Line(Turn(message["author"], message["text"]), message["time"], at)
        for at, message in enumerate(chat["messages"])
    ]
    authors = {line.turn.author for line in lines}
    for line in lines:
        if _without_name(line.turn.text, authors) != line.turn.text:
            line.opens = False
    for at in chat["counter_questions"]:
        lines[at].opens = False
    for question in chat["questions"]:
        asker = lines[question["message"]].turn.author
        for at in question["replies"]:
            lines[at].replies_to.add(question["message"])
            lines[at].opens = False
            for line in lines[at : at + _FOLLOW_UP]:
                if line.turn.author == asker:
                    line.opens = False
    for question in chat["questions"]:
        lines[question["message"]].opens = True
    return lines


def _without_name(text: str, authors: set[str]) -> str:
    start = ADDRESS.match(text)
    return text[start.end() :] if start and start[2] in authors else text


def windows(sample: Sample, random: Random) -> Iterator[Sample]:
    """A long log in pieces that start anywhere, with fewer names and question marks."""
    authors, start = {line.turn.author for line in sample.lines}, 0
    while start < len(sample.lines):
        end, nameless = start + random.randint(30, 120), random.choice([0, 0.5, 1])
        lines = []
        for line in sample.lines[start:end]:
            text = line.turn.text
            text = _without_name(text, authors) if random.random() < nameless else text
            text = text.replace("?", "") if random.random() < 0.4 else text
            lines.append(replace(line, turn=replace(line.turn, text=text)))
        yield Sample(lines, sample.fold)
        start = end


def own(threads: Sequence[Thread], random: Random) -> Iterator[Sample]:
    """Each thread alone, and in a channel with others of its language: short ones several times."""
    batches = sorted({thread.batch for thread in threads})
    for fold in range(FOLDS):
        for language in ("en", "pt"):
            some = [
                thread
                for thread in threads
                if thread.language == language and batches.index(thread.batch) % FOLDS == fold
            ]
            short = [thread for thread in some if len(thread.turns) <= _SHORT]
            for chosen, sizes in ((some, (1, 1)), (some, (2, 6)), *[(short, (2, 8))] * 4):
                left = random.sample(chosen, len(chosen))
                while left:
                    size = random.randint(*sizes)
                    yield Sample(_channel(left[:size], random), fold)
                    del left[:size]


def _channel(threads: Sequence[Thread], random: Random) -> list[Line]:
    pace, spread = random.choice([10, 30, 60, 200, 1000]), random.choice([1, 2, 4, 10, 30])
    naming = random.choice([0, 0, 0.2, 0.7])
    team = sorted({turn.author for thread in threads for turn in thread.turns})
    shares_people = len(threads) > 1 and random.random() < 0.4
    lines, start = [], 0.0
    for number, thread in enumerate(threads):
        people = sorted({turn.author for turn in thread.turns})
        cast = random.sample(team, len(people)) if shares_people else people
        names, time = dict(zip(people, cast, strict=True)), start
        asker, previous, answered = thread.turns[0].author, None, set()
        if random.random() < _GREETING_FIRST:
            greeting = Turn(names[asker], random.choice(_GREETINGS[thread.language].split("|")))
            lines.append(Line(greeting, time, (number, -1), opens=False, thread=number))
            time += random.uniform(2, pace)
        for at, (turn, labels) in enumerate(zip(thread.turns, thread.labels, strict=True)):
            text = turn.text
            to = previous if turn.author == asker else asker
            if to and random.random() < naming:
                text = f"@{names[to].split()[0]} {text}"
            line = Line(Turn(names[turn.author], text), time, (number, at), thread=number)
            # A later message that asks may or may not open an exchange of its own.
            is_unsure = bool(labels[Label.ASKS]) == bool(at) and (at or labels.any())
            line.opens = None if is_unsure else bool(labels[Label.ASKS])
            if turn.author != asker:
                previous = turn.author
                if labels[_ANSWERING].any() and turn.author not in answered:
                    answered.add(turn.author)
                    line.replies_to.add((number, 0))
            lines.append(line)
            time += pace * random.lognormvariate(0, 1)
        start += pace * spread * random.expovariate(1)
    lines.sort(key=lambda line: line.time or 0)
    return [replace(line, time=None) for line in lines] if random.random() < 0.2 else lines
