"""Measures `who_knows`: does it name whoever answers next in a channel's logs?"""

import argparse
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

from common import read_lines
from searching.scratch import shipped_defaults

from memory_core import Viewer, Workspace
from memory_core.answering import experts
from memory_core.config import Config
from memory_core.context import Context
from memory_core.runtime import Runtime
from memory_core.text import terms

Row = dict[str, Any]

_NAMED, _HITS = 3, 20
_K1, _B = 1.2, 0.75


class Asked(NamedTuple):
    asker: str
    question: str
    at: datetime
    answerers: set[str]


class Answer(NamedTuple):
    author: str
    question: str
    text: str
    at: datetime


def happenings(log: Row) -> Iterator[Asked | Answer]:
    """In the log's order, so that no question sees an answer that came after it."""
    day, said = datetime.fromisoformat(log["id"][:10]).replace(tzinfo=UTC), log["messages"]
    found: list[tuple[int, Asked | Answer]] = []
    for one in (one for one in log["questions"] if one["replies"]):
        question, by_author = said[one["message"]], defaultdict(list)
        for place in one["replies"]:
            by_author[said[place]["author"]].append(place)
        at = day + timedelta(seconds=question["time"])
        found.append(
            (one["message"], Asked(question["author"], question["text"], at, {*by_author}))
        )
        for author, places in by_author.items():
            text = "\n".join(said[place]["text"] for place in places)
            at = day + timedelta(seconds=said[max(places)]["time"])
            found.append((max(places), Answer(author, question["text"], text, at)))
    return (one for _, one in sorted(found, key=lambda pair: pair[0]))


def bm25(past: Sequence[tuple[Answer, Counter[str]]], question: str) -> dict[str, float]:
    """Each person's scores, summed over the best answers."""
    mean = fmean(words.total() for _, words in past) if past else 1
    scores: dict[int, float] = defaultdict(float)
    for word in stems(question):
        holding = [(n, words) for n, (_, words) in enumerate(past) if word in words]
        idf = math.log(1 + (len(past) - len(holding) + 0.5) / (len(holding) + 0.5))
        for n, words in holding:
            norm = _K1 * (1 - _B + _B * words.total() / mean)
            scores[n] += idf * words[word] * (_K1 + 1) / (words[word] + norm)
    people: dict[str, float] = defaultdict(float)
    for n in sorted(scores, key=lambda n: -scores[n])[:_HITS]:
        people[past[n][0].author] += scores[n]
    return people


def stems(text: str) -> Counter[str]:
    return Counter(min(terms.stems(word)) for word in terms.keywords(text))


def best(scores: Mapping[str, float], asker: str) -> list[str]:
    return sorted(scores.keys() - {asker}, key=lambda name: (-scores[name], name))[:_NAMED]


def replay(ctx: Context, logs: Sequence[Row]) -> Iterator[tuple[set[str], dict[str, list[str]]]]:
    """For each question: who answered it, and whom each method named."""

    def seen_by(name: str) -> Context:
        return ctx.seen_by(Viewer(f"irc:{name}", name=name))

    past: list[tuple[Answer, Counter[str]]] = []
    for log in logs:
        today = Counter[str]()
        for one in happenings(log):
            if isinstance(one, Answer):
                saving = Workspace(seen_by(one.author))
                saving.save(one.text, question=one.question, created_at=one.at)
                past.append((one, stems(f"{one.question} {one.text}")))
                today[one.author] += 1
                continue
            ever = Counter(answer.author for answer, _ in past)
            ours = experts.who_knows(seen_by(one.asker), one.question, at=one.at)
            named = {
                "Relembra": [expert.name for expert in ours],
                "BM25": best(bm25(past, one.question), one.asker),
                "Most answers ever": best(ever, one.asker),
                "Most answers that day": best(today, one.asker),
                "Anyone who had answered before": sorted(one.answerers & ever.keys()),
            }
            yield one.answerers, named


def report(trials: Sequence[tuple[set[str], dict[str, list[str]]]]) -> None:
    spoke = [trial for trial in trials if trial[1]["Relembra"]]
    print(f"{len(trials)} questions; Relembra named someone for {len(spoke)}.\n")
    print("| Method | First | Among three | First, of those | Among three, of those |")
    print("|---" * 5 + "|")
    for method in trials[0][1]:
        shares = (
            fmean([bool(right.intersection(named[method][:top])) for right, named in some] or [0])
            for some in (trials, spoke)
            for top in (1, _NAMED)
        )
        print(f"| {method} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")


def cost(url: str) -> None:
    with closing(Runtime(Config(database_url=url))) as runtime:
        channels = [one.ref for one in runtime.context("default").own_channels()]
        ws = Workspace(runtime.context("default", Viewer("irc:newcomer", "member", channels)))
        subjects = [" ".join(one.content.split()[:6]) for one in ws.list(limit=200)]
        ws.search(subjects[0])
        times = defaultdict(list)
        for subject in subjects:
            for verb in (ws.search, ws.who_knows):
                start = process_time()
                verb(subject)
                times[verb.__name__].append(1000 * (process_time() - start))
        medians = {name: round(median(some), 1) for name, some in times.items()}
        print(f"{ws.stats().memories:,} memories, median CPU ms: {json.dumps(medians)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="*", help="conversations.jsonl files")
    parser.add_argument("--part", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--model", default="local")
    parser.add_argument("--off-topic", type=Path, help="JSON lines with an unrelated `question`")
    parser.add_argument("--cost", metavar="URL", help="time it beside a search, in this database")
    options = parser.parse_args()
    if options.cost:
        cost(options.cost)
        return
    logs = sorted((row for file in options.logs for row in read_lines(file)), key=lambda r: r["id"])
    # Runs of logs stay together, since the same people are around for some years.
    half = len(logs) // 2
    with TemporaryDirectory() as scratch, shipped_defaults(Path(scratch)):
        config = Config.load().model_copy(update={"embedding_model": options.model})
        with closing(Runtime(config)) as runtime:
            ctx = runtime.context("default")
            report([*replay(ctx, logs[:half] if options.part == "tuning" else logs[half:])])
            if options.off_topic:
                asked = [row["question"] for row in read_lines(options.off_topic)[::4]]
                named = sum(bool(experts.who_knows(ctx, question)) for question in asked)
                print(f"\nIt named someone for {named} of {len(asked)} unrelated questions.")


if __name__ == "__main__":
    main()
