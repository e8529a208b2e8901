"""An error's signature: the words of its whole paste, with what changes each time masked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from memory_core.extraction.error_blocks import Role, complains, main_error, roles
from memory_core.extraction.error_lines import plain, read_lines
from memory_core.extraction.error_tokens import Kind, read_tokens
from memory_core.extraction.stack_traces import MAX_LINE_LENGTH
from memory_core.text import stopwords

MAX_HEADLINE = 300
# These bound the cost of an alignment.
MAX_WORDS, MAX_WORDS_BEFORE = 160, 50
# The weight of words that say by themselves what went wrong.
ENOUGH = 4
CLASS_ENDINGS = ("error", "exception")

# Any error may have these words.
_COMMON = stopwords.ALL | frozenset(
    """failed failure fail exception build execution task command process code status exit response
    request daemon server file directory message warning occurred went wrong finished""".split()
)
_OF_THE_SYSTEM = frozenset(
    "permission access denied connection refused timed timeout found".split()
)
# A cause in these words lies in the thing that was named before it.
_BLAME = re.compile(
    r"""not\ ?found|not\ (?:such|match|find)|exist|unknown|denied|unauthori[sz]ed|forbidden|refused
      | unavailable|deadline|timed\ out|timeout|in\ use""",
    re.VERBOSE,
)


class Break(IntEnum):
    """What parts a word from the one before it."""

    NONE = 0
    MARK = 1
    CLAUSE = 2
    SENTENCE = 3
    LINE = 4


_BREAKS = {
    Break.SENTENCE: re.compile(r"[.?!]['\"`)]? |\s[(\[]| [-—–] "),
    Break.CLAUSE: re.compile(r"[:;]\s"),
    Break.MARK: re.compile(r"[,'\"`)\]]"),
}


class Word(NamedTuple):
    text: str
    kind: Kind
    role: Role
    opens: Break


@dataclass(frozen=True, slots=True)
class Signature:
    """What stays the same when an error happens again."""

    headline: str
    words: tuple[Word, ...]
    frames: tuple[str, ...]  # Innermost first.


def signature(text: str) -> Signature:
    """Return the signature of a log line, a trace, or the main error in a longer output."""
    lines = read_lines(text)
    trace = main_error(lines)
    message = " ".join((trace.message or plain(text)[:MAX_LINE_LENGTH]).split())
    message = message or ascii(text[:MAX_HEADLINE])
    headline = message if len(message) <= MAX_HEADLINE else message[: MAX_HEADLINE - 1] + "…"
    words = [*_words(roles(lines, trace))]
    start = next((n for n, word in enumerate(words) if word.role == Role.STATEMENT), 0)
    kept = words[max(start - MAX_WORDS_BEFORE, 0) :][:MAX_WORDS]
    return Signature(headline, tuple(kept), trace.places())


def cause_of(words: Sequence[Word]) -> tuple[range, range]:
    """Where the statement stands, and in it the cause: less wrappers before and advice after."""
    stated = [n for n, word in enumerate(words) if word.role == Role.STATEMENT]
    statement = range(stated[0], stated[-1] + 1) if stated else range(len(words))
    start, end = statement.start, statement.stop
    for n in statement:
        before = words[start:n] if words[n].opens >= Break.SENTENCE else ()
        if weight(before) > ENOUGH + 1 and faults(before):
            end = n
            break
    for n in range(end - 3, start, -1):
        cause = words[n:end] if words[n].opens >= Break.CLAUSE else ()
        if weight(cause) >= ENOUGH and (has_name(cause) or not blames(cause)):
            return statement, range(n, end)
    return statement, range(start, end)


def weight(words: Iterable[Word]) -> float:
    """How much they say. A plain word weighs 1, a name or a code 2, and a common word half."""
    return sum(
        0.5 if word.kind == Kind.LOOSE or word.text in _COMMON else 1 + (word.kind > Kind.WORD)
        for word in words
    )


def is_common(word: Word) -> bool:
    return word.text in _COMMON or word.text in _OF_THE_SYSTEM


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def has_name(words: Iterable[Word]) -> bool:
    return any(word.kind == Kind.NAME for word in words)


def faults(words: Sequence[Word]) -> bool:
    """Tell whether they say that something is wrong."""
    is_coded = any(word.kind == Kind.CODE or word.text.endswith(CLASS_ENDINGS) for word in words)
    return is_coded or complains(text_of(words))


def blames(words: Iterable[Word]) -> bool:
    """Tell whether they put the fault in a thing itself, as "not found" does."""
    return bool(_BLAME.search(text_of(words)))


def _words(lines: Iterable[tuple[str, Role]]) -> Iterator[Word]:
    has_lead = False
    for text, role in lines:
        opens, has_lead = Break.CLAUSE if has_lead else Break.LINE, False
        for (word, kind), marks in read_tokens(" ".join(text.split())):
            found = next((size for size, mark in _BREAKS.items() if mark.search(marks)), Break.NONE)
            # A variable hands its break on to the next word, unless it stood in brackets.
            opens = found if (opens, found) == (Break.SENTENCE, Break.CLAUSE) else max(opens, found)
            if kind != Kind.VARIABLE:
                yield Word(word, kind, role, opens)
                opens, has_lead = Break.NONE, role == Role.LEAD or text.endswith(":")
