"""What two aligned pastes say differently, and the chance that none of it matters.

A logistic model gives each difference its chance of making another error. Its weights are fitted by
`training/fit_errors.py`, which must be run again whenever a feature changes.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from math import exp, log1p, prod
from pathlib import Path

from memory_core.extraction.error_alignment import Side, gaps
from memory_core.extraction.error_blocks import Role
from memory_core.extraction.error_tokens import Kind
from memory_core.extraction.signatures import (
    CLASS_ENDINGS,
    Break,
    Word,
    blames,
    faults,
    has_name,
    text_of,
    weight,
)

WEIGHTS = Path(__file__).with_name("error_weights.json")
# How many letters of two swapped passages are compared.
_COMPARED = 40
# How many words before a name may say what is wrong with it.
_LEAD_IN = 6
_FAILING = re.compile(r"fail\w*|falh\w+|not")

Features = dict[str, float]


def chance_of_same(found: Iterable[Features], weights: Features | None = None) -> float:
    known = weights or _fitted()
    odds = (exp(sum(known.get(name, 0) * value for name, value in one.items())) for one in found)
    return prod(1 / (1 + one) for one in odds)


def differences(x: Side, y: Side) -> Iterator[Features]:
    """The pastes as wholes, each passage that only one has, and each that they word differently."""
    shared = max((one.shared(one.statement) for one in (x, y)), key=weight)
    agreed = {
        "bias": 1,
        "agreed_weight": log1p(weight(shared)) / 2,
        "agreed_name": has_name(shared),
        "agreed_cause": _has_cause(shared),
    }
    yield _named("whole", {"bias": 1} | _of_both(_whole(x, y), _whole(y, x)))
    for ours, theirs in gaps(x, y):
        if not ours or not theirs:
            one, other, added = (x, y, ours) if ours else (y, x, theirs)
            # People paste more or less, so what is added at either end is free.
            if added.start and added.stop < len(one.words):
                yield _named("added", agreed | _passage(one, other, added))
            continue
        for p, q in dict.fromkeys(zip(_ends(x, ours), _ends(y, theirs), strict=True)):
            u, v = text_of(x.at(p)).replace(" ", ""), text_of(y.at(q)).replace(" ", "")
            if p and q and u != v and not (_is_incidental(x, p) and _is_incidental(y, q)):
                swap = {
                    "contained": u in v or v in u,
                    "spelled_alike": SequenceMatcher(None, u[:_COMPARED], v[:_COMPARED]).ratio(),
                    "follows_aligned": 0 < ours.start == p.start and theirs.start == q.start,
                }
                passages = _of_both(_passage(x, y, p), _passage(y, x, q))
                yield _named("swapped", agreed | swap | passages)


def _ends(x: Side, gap: range) -> tuple[range, range]:
    """The line that goes on from the aligned word before, and the clause that leads to the next."""
    line, clause = x.around(gap[0], Break.LINE), x.around(gap[-1], Break.CLAUSE)
    tail = range(gap.start, min(gap.stop, line.stop) if gap.start else 0)
    head = range(max(gap.start, clause.start), gap.stop if gap.stop < len(x.words) else 0)
    return tail, head


def _is_incidental(x: Side, places: range) -> bool:
    """Talk and advice are, and so is a file's name, unless the words before it blame that file."""
    words = x.at(places)
    if all(word.kind == Kind.LOOSE for word in words):
        return not blames(x.words[max(places.start - _LEAD_IN, 0) : places.start])
    return len(words) > 1 and all(word.role == Role.ASIDE for word in words)


def _whole(x: Side, y: Side) -> Features:
    found = [n for n in x.statement if n in x.aligned]
    inner = x.at(range(max(x.cause.start, found[0]), found[-1])) if found else []
    unaligned = x.at(n for n in range(len(x.words)) if n not in x.aligned)
    return {
        "statement_aligned": len(found) / len(x.statement),
        "own_word_in_cause": any(w.kind >= Kind.WORD and w.text not in y.vocabulary for w in inner),
        "own_cause": _has_cause([word for word in unaligned if word.role != Role.ASIDE]),
    }


def _passage(x: Side, y: Side, places: range) -> Features:
    words, line = x.at(places), x.around(places.start, Break.LINE)
    own = [word for word in words if len(words) == 1 or word.text not in y.vocabulary]
    names = [word.text for word in own if word.kind != Kind.WORD]
    role = max(word.role for word in words)
    return {
        "single": len(words) == 1,
        "own_word": any(word.kind >= Kind.WORD for word in own),
        "own_code": any(word.kind == Kind.CODE for word in own),
        "own_class": any(word.text.endswith(CLASS_ENDINGS) for word in own),
        "repeated_name": any(x.vocabulary[name] > 1 for name in names),
        "gives_cause": _has_cause(words),
        "aside": role == Role.ASIDE,
        "stated": role >= Role.LEAD,
        "before_cause": places.stop <= x.cause.start,
        "in_cause": places.start < x.cause.stop and places.stop > x.cause.start,
        "opens_paste": not places.start,
        "opens_line": places.start == line.start,
        "ends_clause": x.opens(places.stop) >= Break.CLAUSE,
        "line_goes_on": places.stop in x.aligned and x.opens(places.stop) < Break.LINE,
        "line_aligned": len(x.shared(line)) / len(line),
        "line_complains": faults(x.shared(line)),
    }


def _of_both(ours: Features, theirs: Features) -> Features:
    """Whichever paste came first, they are read alike."""
    ends = (("both", min), ("either", max))
    return {f"{end}.{name}": pick(ours[name], theirs[name]) for name in ours for end, pick in ends}


def _named(kind: str, features: Features) -> Features:
    return {f"{kind}.{name}": value for name, value in features.items()}


def _has_cause(words: Sequence[Word]) -> bool:
    """Whether they say more than that something failed."""
    return blames(words) or faults([word for word in words if not _FAILING.fullmatch(word.text)])


@cache
def _fitted() -> Features:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))
