"""Measures how well a mention is told for what it asks, on JSON Lines of labelled mentions."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import read_lines

from bot.dispatch import mentions
from memory_core.conversation import reader
from memory_core.conversation.intents import FOLLOW_UPS, SAVES, Intent
from memory_core.embeddings.local import LocalEmbedder

WRITES = ("save", "correction")
_LABELS = {
    **dict.fromkeys(FOLLOW_UPS, "followup"),
    **dict.fromkeys(SAVES, "save"),
    Intent.EXPERT: "who",
    Intent.SEEN: "seen_before",
    Intent.CHAT: "small_talk",
}
_COMMANDS = {
    **dict.fromkeys(("save", mentions.NOTE), "save"),
    **dict.fromkeys(("search", "get", "fix"), "question"),
    "update": "correction",
    "digest": "recap",
}


def taken_for(case: dict[str, Any], encode: reader.Encoder | None) -> tuple[str, bool]:
    """Its label, and whether that is acted on with no button."""
    meant = mentions.parse(
        case["text"],
        "memory",
        in_thread=case["in_thread"],
        after_answer=case["after_answer"],
        encode=encode,
    )
    if isinstance(meant, mentions.Order):
        return _COMMANDS.get(meant.name, meant.name), True
    return _LABELS.get(meant.intent, meant.intent.value), False


def report(file: Path, encode: reader.Encoder | None, *, misses: bool) -> Iterator[str]:
    cases = read_lines(file)
    read = [(case, *taken_for(case, encode)) for case in cases]
    wrong = [(case, label, is_done) for case, label, is_done in read if label != case["intent"]]
    reads = sum(case["intent"] not in WRITES for case in cases)
    written = [
        done for case, label, done in wrong if label in WRITES and case["intent"] not in WRITES
    ]
    yield (
        f"{file.name}, {'local' if encode else 'native'}: {1 - len(wrong) / len(cases):.1%} of "
        f"{len(cases)} right; of {reads} that ask for no write, {len(written)} taken for one and "
        f"{sum(written)} written"
    )
    missed = Counter(case["intent"] for case, _, _ in wrong)
    totals = Counter(case["intent"] for case in cases)
    yield "  " + ", ".join(f"{name} {n - missed[name]}/{n}" for name, n in sorted(totals.items()))
    if misses:
        yield from (f"  {case['intent']} as {label}: {case['text']}" for case, label, _ in wrong)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the mentions that it got wrong")
    options = parser.parse_args()
    for one in options.files:
        for encoder in (LocalEmbedder().embed, None):
            print(*report(one, encoder, misses=options.misses), sep="\n")
