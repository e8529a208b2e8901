"""How well the reader does on labelled threads, beside rules that read nothing."""

from collections.abc import Iterator, Sequence

import numpy as np
from labelled_threads import Thread
from sklearn.metrics import average_precision_score

from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading
from memory_core.embeddings.embedder import Floats

_BARS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def shallow_rules(threads: Sequence[Thread]) -> Iterator[str]:
    ended = [thread for thread in threads if thread.marked(Label.OUTCOME)]
    batches = len({thread.batch for thread in threads})
    yield f"{len(threads)} threads in {batches} batches; {len(ended)} have an outcome. It is:"
    rules = {
        "the longest reply": lambda turns: max(
            range(len(turns)), key=lambda at: at and len(turns[at].text)
        ),
        "the last message": lambda turns: len(turns) - 1,
        "the asker's last": lambda turns: max(
            at for at, turn in enumerate(turns) if turn.author == turns[0].author
        ),
    }
    for name, rule in rules.items():
        share = np.mean([rule(one.turns) in one.marked(Label.OUTCOME) for one in ended])
        yield f"  {name} in {share:.0%}"


def of(threads: Sequence[Thread], chances: Sequence[Floats]) -> Iterator[str]:
    labels, said = np.vstack([thread.labels for thread in threads]), np.vstack(chances)
    for label in Label:
        precision = average_precision_score(labels[:, label], said[:, label])
        yield f"  {label.name.lower()}: average precision {precision:.0%}"
    right, rejected = ([one.marked(n) for one in threads] for n in (Label.OUTCOME, Label.REJECTED))
    for bar in _BARS:
        readings = [Reading.of(one, sure=bar) for one in chances]
        claims = [set(reading.outcome) for reading in readings]
        rows = [*zip(claims, right, rejected, strict=True)]
        wrong = np.mean([bool(claim & bad) for claim, _, bad in rows])
        named = np.mean(
            [bool(claim & good and not claim & bad) for claim, good, bad in rows if good]
        )
        invented = np.mean([bool(claim) for claim, good, _ in rows if not good])
        yield f"  sure from {bar}: wrong {wrong:.1%}, named {named:.1%}, invented {invented:.1%}"
    for first in (1, 3):
        pairs = zip(readings, right, strict=True)
        found = [bool(good.intersection(one.candidates[:first])) for one, good in pairs if good]
        yield f"  among the first {first}: {np.mean(found):.1%}"
