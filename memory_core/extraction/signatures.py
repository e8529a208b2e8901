"""Whether two texts tell of the same error."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, dropwhile
from string import digits

from memory_core.extraction.error_blocks import above, below, exits, main_error
from memory_core.extraction.error_clauses import first_sentence, without_incidental_names
from memory_core.extraction.error_lines import Line, Strength, plain, read_lines
from memory_core.extraction.error_tokens import LOOSE, VARIABLE, is_word, read_message
from memory_core.extraction.stack_traces import MAX_LINE_LENGTH, Trace

# Opens every guard. Raise it whenever an error would be read otherwise: those that were stored
# under an earlier one are then read anew. It must sort after them, and after bare hexadecimal.
VERSION = "v03"
MAX_HEADLINE = 300
MAX_TOKENS = 64
MAX_DETAILS = 120
GUARD_BYTES = 14

# What it costs to turn one message into the other, in words.
EXTRA_WORD = 1.0
EXTRA_VARIABLE = 0.25
WORD_FOR_VARIABLE = 0.5
OTHER_LOOSE_NAME = 0.5
OTHER_WORD = 2.0
# The share of their words by which two messages may differ and still be one error.
TOLERANCE = 0.13
# However long the message, one word in place of another makes it another error.
MAX_COST = 1.9
# A message is still the same behind a logger's or a caller's words, if this many are its own.
OWN_WORDS = 5
MAX_LEAD = 16
BEHIND_A_LEAD = 0.9
# How much of the similarity the frames decide: too little to outweigh the message.
FRAME_SHARE = 0.001

# A message made only of these words could come from any bug in any program.
_STOCK_WORDS = frozenset(
    """a address an assert assertion assertionerror assertionfailederror attempt bounds but by
    called core dereference divide division dumped error exception failed false fault for index
    indexerror invalid is len length list memory nil none not null nullpointerexception object of
    on option::unwrap() or out pointer range reference runtime segmentation set instance the to
    true value with zero""".split()
)
# So could these, whatever attribute they name.
_MISSING_VALUE = re.compile(r"'NoneType' object|propert.{1,80} of (?:undefined|null)|\(\) on null")


@dataclass(frozen=True, slots=True)
class Signature:
    """What stays the same when an error happens again."""

    headline: str
    guard: str  # Errors with different guards never match, so it can serve as an index.
    tokens: tuple[str, ...]
    frames: tuple[str, ...]  # Innermost first.
    before: tuple[str, ...] = ()  # The words of the lines that explain it.
    after: tuple[str, ...] = ()
    exits: tuple[str, ...] = ()  # How the lines below it say that the program ended.
    is_clause: bool = False  # It was cut from a longer message, whose first words are missing.


def signature(text: str) -> Signature:
    """Return the signature of a log line, a trace, or the main error in a longer output."""
    lines = read_lines(text)
    trace = main_error(lines)
    message = " ".join((trace.message or plain(text)[:MAX_LINE_LENGTH]).split())
    message = message or ascii(text[:MAX_HEADLINE])
    tokens, guards = read_message(without_incidental_names(first_sentence(message)[0]))
    if not any(map(is_word, tokens)):
        # With no wording to recognise, only the very same text is the same error.
        tokens, guards = [VARIABLE], {message}
    digest = hashlib.blake2b("\n".join(sorted(guards)).encode(), digest_size=GUARD_BYTES)
    headline = message if len(message) <= MAX_HEADLINE else message[: MAX_HEADLINE - 1] + "…"
    guard = VERSION + digest.hexdigest()
    error = Signature(headline, guard, tuple(tokens[:MAX_TOKENS]), trace.places())
    return explained(error, lines, trace)


def explained(error: Signature, lines: Sequence[Line], trace: Trace) -> Signature:
    """Add what the error's line names before the error, and the words of the lines around it."""
    context = "" if trace.strength == Strength.RAISED else trace.context[:MAX_LINE_LENGTH]
    named = sorted(read_message(context)[1] - {"not"})
    rest = first_sentence(" ".join(trace.message.split()))[1]
    before, after = _words(above(lines, trace)), _words([rest, *below(lines, trace)])
    before = (*before, *named)[-MAX_DETAILS:]
    return replace(error, before=before, after=after, exits=tuple(exits(lines, trace)))


def _words(texts: Iterable[str]) -> tuple[str, ...]:
    words: list[str] = []
    for text in texts:
        tokens, guards = read_message(text[:MAX_LINE_LENGTH])
        words += [*filter(is_word, tokens), *sorted(guards.difference(tokens))]
        if len(words) >= MAX_DETAILS:
            break
    # Whether a path is read whole depends on the word before it, which may be on another line.
    return tuple(w.rpartition("/")[2] if w.startswith("/") else w for w in words[:MAX_DETAILS])


def similarity(a: Signature, b: Signature) -> float:
    """Return 0 for different errors, and otherwise up to 1: the closer, the higher."""
    if a.guard != b.guard or _raised_apart(a, b) or _ended_apart(a, b):
        return 0.0
    closeness = _closeness(a.tokens, b.tokens) or _behind_lead(a, b) or _behind_lead(b, a)
    closeness = closeness or _wrapped(a, b) or _wrapped(b, a)
    if not closeness or _explained_apart(a, b):
        return 0.0
    overlap = _overlap(a.frames, b.frames)
    if a.after and b.after:
        overlap *= _overlap(a.after, b.after)
    return closeness * (1.0 - FRAME_SHARE * (1.0 - overlap))


def _behind_lead(longer: Signature, shorter: Signature) -> float:
    own = tuple(dropwhile(lambda token: not is_word(token), shorter.tokens))
    if shorter.is_clause or sum(map(is_word, own)) < OWN_WORDS:
        return 0.0
    starts = (at for at, token in enumerate(longer.tokens[:MAX_LEAD]) if token == own[0])
    return BEHIND_A_LEAD * max((_closeness(longer.tokens[at:], own) for at in starts), default=0.0)


def _wrapped(longer: Signature, shorter: Signature) -> float:
    """A terminal or a tool may break a message, so that it ends on the next line."""
    whole, start = ([*filter(is_word, one.tokens)] for one in (longer, shorter))
    is_broken = len(start) < len(whole) and whole == [*start, *shorter.after][: len(whole)]
    return BEHIND_A_LEAD if is_broken else 0.0


def _explained_apart(a: Signature, b: Signature) -> bool:
    """People paste more or less of an error, so only another word in the same place counts."""
    said_a, said_b = ({*one.before, *one.tokens, *one.after} for one in (a, b))
    if said_a <= said_b or said_b <= said_a:
        return False
    for ours, theirs in ((a.before, b.before), (a.after, b.after)):
        for _, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            if not said_b.issuperset(ours[i:j]) and not said_a.issuperset(theirs[k:m]):
                return True
    return False


def _ended_apart(a: Signature, b: Signature) -> bool:
    """Each wrapper has exit codes of its own, so only those in the same words are compared."""
    ours, theirs = (
        {ending.rstrip(digits) for ending in set(one.exits).difference(other.exits)}
        for one, other in ((a, b), (b, a))
    )
    return not ours.isdisjoint(theirs)


def _raised_apart(a: Signature, b: Signature) -> bool:
    if not a.frames or not b.frames or not (_is_vague(a) and _is_vague(b)):
        return False
    (file_a, _, function_a), (file_b, _, function_b) = (s.frames[0].partition(":") for s in (a, b))
    return file_a != file_b or bool(function_a and function_b and function_a != function_b)


def _is_vague(error: Signature) -> bool:
    words = [token.removeprefix(LOOSE) for token in error.tokens if token != VARIABLE]
    if words and words[0].endswith(("error", "exception")):
        del words[0]
    return _STOCK_WORDS.issuperset(words) or bool(_MISSING_VALUE.search(error.headline))


def _overlap(a: Sequence[str], b: Sequence[str]) -> float:
    if not a or not b:
        return 0.5 if a or b else 1.0
    return (len(set(a) & set(b)) / len({*a, *b}) + (a[0] == b[0])) / 2


def _closeness(a: Sequence[str], b: Sequence[str]) -> float:
    """Return 1 less the cheapest alignment's cost per word, or 0 if that is too dear."""
    if a == b:
        return 1.0
    extra_a, extra_b = [_extra(token) for token in a], [_extra(token) for token in b]
    size = (sum(extra_a) + sum(extra_b)) / 2
    budget = min(TOLERANCE * size, MAX_COST)
    row = list(accumulate(extra_b, initial=0.0))
    for token, dropped in zip(a, extra_a, strict=True):
        above, row = row, [row[0] + dropped]
        for at, (other, added) in enumerate(zip(b, extra_b, strict=True)):
            row.append(
                min(above[at] + _swap(token, other), above[at + 1] + dropped, row[at] + added)
            )
        if min(row) > budget:
            return 0.0
    return 1.0 - row[-1] / size if row[-1] <= budget and not _has_other_word(a, b) else 0.0


def _has_other_word(a: Sequence[str], b: Sequence[str]) -> bool:
    """An alignment can hide one word in place of another, by pairing each with a variable."""
    names_a, names_b = ([token.removeprefix(LOOSE) for token in one] for one in (a, b))
    changes = SequenceMatcher(None, names_a, names_b, autojunk=False).get_opcodes()
    return any(
        change == "replace" and any(map(is_word, a[i:j])) and any(map(is_word, b[k:m]))
        for change, i, j, k, m in changes
    )


def _extra(token: str) -> float:
    return EXTRA_WORD if is_word(token) else EXTRA_VARIABLE


def _swap(a: str, b: str) -> float:
    if a.removeprefix(LOOSE) == b.removeprefix(LOOSE):
        return 0.0
    if is_word(a) and is_word(b):
        return OTHER_WORD
    if is_word(a) or is_word(b):
        return WORD_FOR_VARIABLE
    return 0.0 if VARIABLE in (a, b) else OTHER_LOOSE_NAME
