"""Keeps of a program's output only its errors and their traces.

A line stays for what it is, never for where it stands, since a file may be printed between any two.
Standard library only: the editor hook loads it.
"""

import re
from collections.abc import Iterator, Sequence

from memory_core.extraction import stack_traces
from memory_core.extraction.error_lines import COMPLAINT, Line, Strength, plain, read_line

MAX_OUTPUT = 100_000
# A program that words its failure freely does so as it ends.
_LAST_WORDS = 2

# A setting, comment or JSON, bare or as `cat -n`, `grep -n` or a diff shows it.
_DATA = re.compile(
    r"""[\s+<>-]*+(?:(?:[\w./-]+:)?\d+[:\t]\s*+)?
    (?: (?:(?:export|set|const|let|var|ENV|declare\ -\w+)\ +)?[\w.$:-]++\s*+\+?=(?!=)
      | \#(?!\d|\#\[) | // | /\* | <!-- | ["{] )""",
    re.VERBOSE,
)
_LOG_RECORD = re.compile(
    r"""(?=.*\blevel"?[=:]\ ?"?(?:error|fatal)\b).*[\s"](?:msg|message)"?[=:]""", re.VERBOSE
)
_HUNK = re.compile(r"diff --git |@@ -\d")
# What test runners and linters say of a failure.
_VERDICT = re.compile(
    r"""(?:---\ )?FAIL(?:ED)?\b | [=\s]*+(?:Tests?:\ +|Found\ )?[1-9]\d*\ (?:failed|errors?)\b
      | \s*+(?:●\ |expect\(received\)|\d+:\d+\ +error\ ) | error(?:\[\w+\])?:\ \S
      | \s*+(?:from\ )?\S+\.rb:\d+:in\ """,
    re.VERBOSE,
)
_GO_CALL = re.compile(r"created by \S|[^\s.]+\.\S+\([^()]*\)$")
_SIGNED = re.compile(r"\S+: \S+ \S")
_SENTENCE = re.compile(r"[\w'`(]\S*(?<!:) \S")


def errors_only(output: str) -> str:
    """Empty if it states no error."""
    raws = _lines(output)
    lines = [read_line(raw) for raw in _without_data(raws)]
    found = stack_traces.traces_in(lines)
    kept = {n for n, line in enumerate(lines) if _VERDICT.match(raws[n]) and line.text}
    for trace in found:
        kept.update(_message_of(trace, lines))
    if all(trace.strength == Strength.SUMMARY for trace in found):
        kept.update(_complaints(raws, lines))
    if kept:
        kept.update(_frames(raws, lines))
    return "\n".join(raws[number] for number in sorted(kept))


def as_error(text: str) -> str:
    """For what someone calls an error, which may be in words that no rule knows."""
    if "\n" not in text.strip():
        return text
    return errors_only(text) or "\n".join(filter(None, _without_data(_lines(text))))


def _lines(output: str) -> list[str]:
    if len(output) > MAX_OUTPUT:
        output = output[-MAX_OUTPUT:].partition("\n")[2]
    return [raw.rstrip() for raw in plain(output).split("\n")]


def _without_data(raws: Sequence[str]) -> Iterator[str]:
    """A file's line may speak of errors too, as `ON_ERROR=…` does. It becomes a blank one."""
    in_hunk = False
    for whole in raws:
        raw = whole[: stack_traces.MAX_LINE_LENGTH]
        in_hunk = bool(_HUNK.match(raw)) or (in_hunk and raw[:1] in " +-\\i")
        is_data = _DATA.match(raw) or _DATA.match(read_line(raw).text)
        yield "" if in_hunk or (is_data and not _LOG_RECORD.match(raw)) else raw


def _message_of(trace: stack_traces.Trace, lines: Sequence[Line]) -> Iterator[int]:
    head = lines[trace.head]
    yield trace.head
    for number in range(trace.first, trace.last + 1):
        line = lines[number]
        runs_on = number == trace.head + 1 and trace.message.endswith(line.text)
        # What follows a message's colon may be the file that it speaks of.
        is_message = runs_on and ("panicked at" in head.text or _SENTENCE.match(line.text))
        if line.text and (line.strength or stack_traces.is_report(line) or is_message):
            yield number


def _complaints(raws: Sequence[str], lines: Sequence[Line]) -> Iterator[int]:
    last = [number for number, raw in enumerate(raws) if raw][-_LAST_WORDS:]
    for number, (raw, line) in enumerate(zip(raws, lines, strict=True)):
        is_own = number in last or _SIGNED.match(raw)
        if is_own and not raw[:1].isspace() and COMPLAINT.search(line.text):
            yield number


def _frames(raws: Sequence[str], lines: Sequence[Line]) -> Iterator[int]:
    for number, line in enumerate(lines):
        if not stack_traces.is_frame(line.text):
            continue
        yield number
        # Go names the function above its file, and Python quotes the source below.
        if ".go:" in line.text and number and _GO_CALL.match(lines[number - 1].text):
            yield number - 1
        below = raws[number + 1] if number + 1 < len(raws) else ""
        if line.text.startswith('File "') and _indent(below) == _indent(raws[number]) + 2:
            yield number + 1


def _indent(raw: str) -> int:
    return len(raw) - len(raw.lstrip())
