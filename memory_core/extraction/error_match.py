"""Whether two pastes tell of the same error.

Their words are aligned, and one's cause must be found in the other. What only one of them says is
then free, since people paste more or less. What they say differently in one place sets them apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import fmean

from memory_core.extraction.error_blocks import EXIT, Role
from memory_core.extraction.error_tokens import NEGATION, Kind
from memory_core.extraction.signatures import (
    CLASS_ENDINGS,
    ENOUGH,
    Break,
    Signature,
    Word,
    blames,
    cause_of,
    faults,
    has_name,
    is_common,
    text_of,
    weight,
)

# So few words in the place of others name another thing. More are another wording.
SWAP = 2
# The weight of words that no other error is likely to have.
AMPLE = 10
# The share of a cause's words that the other paste may lack, and that of any other line.
TOLERANCE, STRICT_TOLERANCE = 0.2, 0.13
# How much of the similarity the statements decide, and how much the other lines and the frames.
STATEMENT_SHARE, CONTEXT_SHARE = 0.15, 0.01

_FAILING = re.compile(r"fail\w*|falh\w+|not")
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


class _Side:
    """One paste, and the place in the other of each word that is aligned."""

    def __init__(self, error: Signature) -> None:
        self.words = error.words
        self.vocabulary = {word.text for word in self.words}
        self.statement, self.cause = cause_of(self.words)
        self.is_fault = faults(self.at(self.statement))
        self.is_exit = bool(EXIT.search(text_of(self.at(self.cause))))
        self.aligned: dict[int, int] = {}

    def at(self, places: Iterable[int]) -> list[Word]:
        return [self.words[n] for n in places]

    def shared(self, places: Iterable[int]) -> list[Word]:
        return self.at(n for n in places if n in self.aligned)

    def opens(self, n: int) -> Break:
        return self.words[n].opens if n < len(self.words) else Break.LINE

    def around(self, n: int, size: Break) -> range:
        """The clause or line that holds a word."""
        start = next((k for k in range(n, 0, -1) if self.opens(k) >= size), 0)
        ends = (k for k in range(n + 1, len(self.words) + 1) if self.opens(k) >= size)
        return range(start, next(ends))


def similarity(a: Signature, b: Signature) -> float:
    """Return 0 for different errors, and otherwise up to 1: the closer, the higher."""
    if not all(any(word.kind >= Kind.WORD for word in one.words) for one in (a, b)):
        # With no wording to recognise, only the very same text is the same error.
        return float(a.headline == b.headline)
    # An alignment breaks ties by order, which must not be the caller's.
    x, y = map(_Side, sorted((a, b), key=lambda one: one.words))
    _align(x, y)
    told = [pair for pair in ((x, y), (y, x)) if _is_told(*pair)]
    enough = [pair for pair in told if _is_enough(*pair)]
    if (not enough and len(told) < 2) or _says_too_little(x, y) or _raised_apart(a, b):
        return 0.0
    x, y = max(enough or told, key=lambda pair: weight(pair[0].shared(pair[0].cause)))
    if (_adds(x, y) and _adds(y, x)) or any(_conflicts(x, y, *gap) for gap in _gaps(x, y)):
        return 0.0
    stated = [n in one.aligned for one in (x, y) for n in one.statement]
    around = len(x.aligned) / min(len(x.words), len(y.words)) * _overlap(a.frames, b.frames)
    return (1 - STATEMENT_SHARE * (1 - fmean(stated))) * (1 - CONTEXT_SHARE * (1 - around))


def _align(x: _Side, y: _Side) -> None:
    ours, theirs = ([word.text for word in one.words] for one in (x, y))
    whole = SequenceMatcher(None, ours, theirs, autojunk=False)
    i, j, size = whole.find_longest_match(
        x.statement[0], x.statement.stop, y.statement[0], y.statement.stop
    )
    runs: list[tuple[int, int, int]] = [(0, 0, 0)]
    # Where one statement holds the other, that is its place, though other lines repeat it.
    anchor = (i, j, size) if size == min(len(x.statement), len(y.statement)) else None
    if anchor:
        runs += [*_runs(ours[:i], theirs[:j])[:-1], anchor]
        i, j = i + size, j + size
        runs += [(i + k, j + m, n) for k, m, n in _runs(ours[i:], theirs[j:])]
    else:
        runs += whole.get_matching_blocks()
    near = [max(k - i, m - j) - size <= SWAP for (i, j, size), (k, m, _) in pairwise(runs)]
    for (i, j, size), neighbours in zip(runs[1:], pairwise(near), strict=False):
        # A plain word that stands far from any other is shared by chance.
        if any(neighbours) or (i, j, size) == anchor or weight(x.words[i : i + size]) > 1:
            x.aligned.update((i + n, j + n) for n in range(size))
    y.aligned = {there: here for here, there in x.aligned.items()}


def _runs(ours: Sequence[str], theirs: Sequence[str]) -> Sequence[tuple[int, int, int]]:
    return SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()


def _is_told(x: _Side, y: _Side) -> bool:
    """Whether `y` says what `x` gives as the cause. Of a line with no complaint, all counts."""
    part = x.cause if x.is_fault else x.statement
    found, shared = x.shared(part), x.shared(x.statement)
    missed = x.at(n for n in part if n not in x.aligned)
    missed = [word for word in missed if not (x.is_fault and word.text in y.vocabulary)]
    cost = sum(0.5 if word.kind == Kind.LOOSE else 1 for word in missed)
    if x.is_fault and weight(shared) >= ENOUGH:
        return bool(found) and cost <= TOLERANCE * len(shared) + 0.5
    return bool(found) and cost <= max(STRICT_TOLERANCE * len(shared), 0.5)


def _is_enough(x: _Side, y: _Side) -> bool:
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


def _says_too_little(x: _Side, y: _Side) -> bool:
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


def _adds(x: _Side, y: _Side) -> bool:
    """Whether its statement has a word of its own, from the cause on. If both do, they differ."""
    found = [n for n in x.statement if n in x.aligned] or [0]
    inner = x.at(range(max(x.cause.start, found[0]), found[-1]))
    return any(word.kind >= Kind.WORD and word.text not in y.vocabulary for word in inner)


def _gaps(x: _Side, y: _Side) -> Iterator[tuple[range, range]]:
    for (i, j), (k, m) in pairwise([(-1, -1), *x.aligned.items(), (len(x.words), len(y.words))]):
        if k > i + 1 or m > j + 1:
            yield range(i + 1, k), range(j + 1, m)


def _conflicts(x: _Side, y: _Side, ours: range, theirs: range) -> bool:
    """Whether what stands between two aligned words makes another error. `x` has the cause."""
    if _is_negated(x, ours) != _is_negated(y, theirs):
        return True
    if not ours or not theirs:
        return False
    is_enclosed = ours.start > 0 and ours.stop < len(x.words)
    if (
        is_enclosed
        and y.is_fault
        and not y.is_exit
        and {y.statement[0], y.statement[-1]} <= {*theirs}
    ):
        return True
    (tail, head), (their_tail, their_head) = _ends(x, ours), _ends(y, theirs)
    is_narrow = not ours.start or max(len(ours), len(theirs)) <= 2 * SWAP
    for p, q in ((tail, their_tail), (head, their_head)):
        if not p or not q or not _differ(x, y, p, q):
            continue
        is_swap, follows = max(len(p), len(q)) <= SWAP, 0 < ours.start == p.start
        if p.start < x.cause.start or not ours.start:
            is_parallel = (x.opens(p.stop) == Break.LINE) == (y.opens(q.stop) == Break.LINE)
            if is_swap and is_narrow and (is_parallel or len(ours) == len(theirs)):
                differs = _other_subject(x, y, p, q)
            else:
                differs = _other_lead(x, y, p, q, follows=follows)
        elif p.start < x.cause.stop:
            is_cut = ours.stop == len(x.words) and y.opens(q.start) == Break.LINE
            differs = not is_cut or _explains(y.at(q))
        else:
            differs = (is_swap or follows) and _other_sequel(x, y, p, q)
        if differs:
            return True
    return False


def _ends(x: _Side, gap: range) -> tuple[range, range]:
    """The line that goes on from the aligned word before, and the clause that leads to the next."""
    line, clause = x.around(gap[0], Break.LINE), x.around(gap[-1], Break.CLAUSE)
    tail = range(gap.start, min(gap.stop, line.stop) if gap.start else 0)
    head = range(max(gap.start, clause.start), gap.stop if gap.stop < len(x.words) else 0)
    return tail, head


def _is_negated(x: _Side, gap: range) -> bool:
    words = x.at(gap) if len(gap) <= SWAP + 1 and x.opens(gap.stop) < Break.CLAUSE else []
    return any(word.text == NEGATION and word.role != Role.ASIDE for word in words)


def _differ(x: _Side, y: _Side, p: range, q: range) -> bool:
    """Whether each says something there that counts, and that the other doesn't say elsewhere."""
    u, v = x.at(p), y.at(q)
    if text_of(u).replace(" ", "") == text_of(v).replace(" ", ""):
        return False
    if len(u) == len(v) == 1 and p.start - 1 in x.aligned:
        one, other = sorted((*u, *v), key=lambda word: word.kind)
        if one.kind == Kind.LOOSE:
            is_subject = other.kind == Kind.NAME or blames(
                x.shared(x.around(p.start, Break.CLAUSE))
            )
            is_akin = other.text.startswith(one.text) or one.text.startswith(other.text)
            return is_subject and p.start in x.cause and not is_akin
        counts = Role.ASIDE not in (one.role, other.role)
        if one.kind == Kind.CODE or (counts and max(one.opens, other.opens) < Break.LINE):
            return True
    if y.is_exit and not x.is_exit:
        v = [word for word in v if word.role != Role.STATEMENT]
    return all(
        any(w.kind >= Kind.WORD and w.role != Role.ASIDE and w.text not in known for w in words)
        for words, known in ((u, y.vocabulary), (v, x.vocabulary))
    )


def _other_subject(x: _Side, y: _Side, p: range, q: range) -> bool:
    """A swap before the cause counts, unless it is only of what was being worked on."""
    swapped = [*x.at(p), *y.at(q)]
    clause, line = x.around(p.start, Break.CLAUSE), x.around(p.start, Break.LINE)
    if all(word.kind == Kind.CODE for word in swapped) or p.start in x.cause:
        return True
    if line.stop <= x.statement.start and all(word.role < Role.LEAD for word in swapped):
        return faults(x.shared(line)) or (p.start > 0 and not _is_settled(x))
    stated = [word.text for word in x.at(x.statement) if word.kind == Kind.NAME]
    if blames(x.shared(clause)) or any(stated.count(word.text) > 1 for word in x.at(p)):
        return True
    rest = x.shared(range(clause.stop, x.cause.stop))
    is_program = p == clause and not p.start and not q.start
    if is_program or any(word.text.endswith(CLASS_ENDINGS) for word in swapped):
        are_names = has_name(x.at(p)) and has_name(y.at(q)) and not faults(swapped)
        return weight(rest) < (AMPLE if are_names else ENOUGH + 2)
    if not has_name(swapped) and faults(x.shared(clause)):
        return weight(x.shared(range(clause.stop, len(x.words)))) < AMPLE + 2
    is_far = sum(word.opens >= Break.CLAUSE for word in rest) > 1 and weight(rest) > ENOUGH + 1
    return not is_far or (blames(rest) and not has_name(rest))


def _other_lead(x: _Side, y: _Side, p: range, q: range, *, follows: bool) -> bool:
    """Another wrapper is free, unless it gives another code or cause, or what it wraps is short."""
    u, v = x.at(p), y.at(q)
    in_line = follows and max(u[0].opens, v[0].opens) < Break.LINE
    if in_line and faults(u) and faults(v) and (_has_cause(u) or _has_cause(v)):
        return True
    if min(u[-1].role, v[-1].role) >= Role.LEAD:
        other_code = all(
            any(word.kind == Kind.CODE and word.text not in known for word in words)
            for words, known in ((u, y.vocabulary), (v, x.vocabulary))
        )
        runs_on = max(x.opens(p.stop), y.opens(q.stop)) < Break.CLAUSE
        in_cause = runs_on and p.stop > x.cause.start and q.stop > y.cause.start
        rest = x.shared(range(p.stop, x.statement.stop))
        return other_code or in_cause or weight(rest) < ENOUGH + 2
    lines = x.at(x.around(p.start, Break.LINE)), y.at(y.around(q.start, Break.LINE))
    return all(map(faults, lines)) and (in_line or not _is_settled(x))


def _other_sequel(x: _Side, y: _Side, p: range, q: range) -> bool:
    """After the cause, other words count if they go on to explain it."""
    u, v = x.at(p), y.at(q)
    is_single, stated = len(u) == len(v) == 1, [w.role == Role.STATEMENT for w in (u[0], v[0])]
    least, most = sorted((u[0].opens, v[0].opens))
    shared, both_explain = x.shared(x.statement), _explains(u) and _explains(v)
    if is_single and all(stated):
        return True
    if least < Break.SENTENCE and (is_single or most < Break.LINE):
        gives_cause = _has_cause(x.shared(x.around(p.start, Break.LINE))) and not _has_cause(shared)
        return any(stated) or both_explain or gives_cause or not _is_settled(x)
    if weight(shared) < (ENOUGH if _has_cause(shared) else AMPLE):
        return min(weight(u), weight(v)) >= 2
    return both_explain or (min(weight(u), weight(v)) >= ENOUGH + 2 and not _is_settled(x))


def _explains(words: Sequence[Word]) -> bool:
    return _has_cause(words) or (faults(words) and weight(words) >= ENOUGH)


def _has_cause(words: Sequence[Word]) -> bool:
    """Whether they say more than that something failed."""
    return blames(words) or faults([word for word in words if not _FAILING.fullmatch(word.text)])


def _is_settled(x: _Side) -> bool:
    """Whether the statement says what is wrong with what, so that other lines add nothing."""
    shared = x.shared(x.statement)
    signs = _has_cause(shared) + has_name(shared)
    return weight(shared) >= (AMPLE + 2, AMPLE - 1, ENOUGH)[signs]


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
