"""Whether two pastes tell of the same error.

Their words are aligned, and one's cause must be found in the other. What they say differently is
then weighed, and they match only if it is unlikely to matter.
"""

import re
from collections.abc import Sequence
from statistics import fmean

from memory_core.extraction.error_alignment import NEAR, Side, align, gaps
from memory_core.extraction.error_blocks import Role
from memory_core.extraction.error_differences import chance_of_same, differences
from memory_core.extraction.error_tokens import NEGATION, Kind
from memory_core.extraction.signatures import (
    CLASS_ENDINGS,
    ENOUGH,
    Break,
    Signature,
    is_common,
    weight,
)

# The least chance of being the same error. A wrong hint costs more than silence.
BAR = 0.79
# The weight of words that no other error is likely to have.
AMPLE = 10
# The share of a cause's words that the other paste may lack, and that of any other line.
TOLERANCE, STRICT_TOLERANCE = 0.2, 0.13
# How much of the similarity the statements decide, and how much the other lines and the frames.
STATEMENT_SHARE, CONTEXT_SHARE = 0.15, 0.01

# A message made only of these words could come from any bug in any program.
_STOCK_WORDS = frozenset(
    """address assert assertion assertionerror assertionfailederror attempt bounds but by called
    core dereference divide division dumped exception failed false fault for index indexerror
    invalid len length list memory nil none not null nullpointerexception object of on
    option::unwrap() or out panic pointer range reference runtime segmentation set instance to true
    value with zero""".split()
)
# So could these, whatever attribute they name.
_MISSING_VALUE = re.compile(r"'NoneType' object|propert.{1,80} of (?:undefined|null)|\(\) on null")


def similarity(a: Signature, b: Signature) -> float:
    """Return 0 for different errors, and otherwise up to 1: the closer, the higher."""
    if not all(any(word.kind >= Kind.WORD for word in one.words) for one in (a, b)):
        # With no wording to recognise, only the very same text is the same error.
        return float(a.headline == b.headline)
    x, y = align(a, b)
    if _raised_apart(a, b) or not share_a_cause(x, y) or chance_of_same(differences(x, y)) < BAR:
        return 0.0
    stated = [n in one.aligned for one in (x, y) for n in one.statement]
    around = len(x.aligned) / min(len(x.words), len(y.words)) * _overlap(a.frames, b.frames)
    return (1 - STATEMENT_SHARE * (1 - fmean(stated))) * (1 - CONTEXT_SHARE * (1 - around))


def share_a_cause(x: Side, y: Side) -> bool:
    told = [pair for pair in ((x, y), (y, x)) if _is_told(*pair)]
    if (len(told) < 2 and not any(_is_enough(*pair) for pair in told)) or _says_too_little(x, y):
        return False
    return all(_is_negated(x, ours) == _is_negated(y, theirs) for ours, theirs in gaps(x, y))


def _is_told(x: Side, y: Side) -> bool:
    """Whether `y` says what `x` gives as the cause. Of a line with no complaint, all counts."""
    part = x.cause if x.is_fault else x.statement
    found, shared = x.shared(part), x.shared(x.statement)
    missed = x.at(n for n in part if n not in x.aligned)
    missed = [word for word in missed if not (x.is_fault and word.text in y.vocabulary)]
    cost = sum(0.5 if word.kind == Kind.LOOSE else 1 for word in missed)
    if x.is_fault and weight(shared) >= ENOUGH:
        return bool(found) and cost <= TOLERANCE * len(shared) + 0.5
    return bool(found) and cost <= max(STRICT_TOLERANCE * len(shared), 0.5)


def _is_enough(x: Side, y: Side) -> bool:
    """Whether what `x` states makes it the same error, whichever line seems to state `y`'s."""
    shared = x.shared(x.statement)
    if x.is_exit or len(shared) < 2:
        return False
    there = [x.aligned[n] for n in x.statement if n in x.aligned]
    start, end = there[0], there[-1] + 1
    unsaid = [n for n in y.statement if n not in y.aligned]
    is_set_off = bool(y.opens(start) and y.opens(end))
    if y.opens(start) == y.opens(end) == Break.MARK and len(shared) >= ENOUGH:
        return True
    if not x.is_fault:
        if all(n < start for n in unsaid):
            return is_set_off or len(shared) > ENOUGH
        return weight(shared) >= AMPLE and start not in y.statement
    if weight(shared) >= ENOUGH and len(shared) > 2:
        return bool(y.opens(end)) or end not in unsaid or weight(shared) >= AMPLE
    says_more = any(n in y.cause and (n >= end or y.words[n].kind == Kind.NAME) for n in unsaid)
    return is_set_off and not says_more


def _says_too_little(x: Side, y: Side) -> bool:
    """A bare "permission denied" or exit code is not every error that ends so."""
    exits = {
        n
        for n in x.aligned
        if (x.is_exit and n in x.statement) or (y.is_exit and x.aligned[n] in y.statement)
    }
    if not all(map(is_common, x.at(x.aligned.keys() - exits))):
        return False
    rest = (word for one in (x, y) for n, word in enumerate(one.words) if n not in one.aligned)
    return weight(word for word in rest if word.role != Role.ASIDE) >= 2


def _is_negated(x: Side, gap: range) -> bool:
    words = x.at(gap) if len(gap) <= NEAR and x.opens(gap.stop) < Break.CLAUSE else []
    return any(word.text == NEGATION and word.role != Role.ASIDE for word in words)


def _raised_apart(a: Signature, b: Signature) -> bool:
    if not a.frames or not b.frames or not (_is_vague(a) and _is_vague(b)):
        return False
    (file_a, _, function_a), (file_b, _, function_b) = (s.frames[0].partition(":") for s in (a, b))
    return file_a != file_b or bool(function_a and function_b and function_a != function_b)


def _is_vague(error: Signature) -> bool:
    words = [word.text for word in error.words if word.role == Role.STATEMENT]
    if words and words[0].endswith(CLASS_ENDINGS):
        del words[0]
    return _STOCK_WORDS.issuperset(words) or bool(_MISSING_VALUE.search(error.headline))


def _overlap(a: Sequence[str], b: Sequence[str]) -> float:
    if not a or not b:
        return 0.5 if a or b else 1.0
    return (len(set(a) & set(b)) / len({*a, *b}) + (a[0] == b[0])) / 2
