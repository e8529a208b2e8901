"""Finding errors in chat messages."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from memory_core.extraction.error_lines import Line, Strength, may_hold_error, plain, read_line
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_prose import is_talk, without_talk
from memory_core.extraction.signatures import Signature, signature
from memory_core.extraction.stack_traces import Trace, traces_in
from memory_core.extraction.tool_names import tools_in

MAX_ERRORS = 5
MAX_ERROR_LENGTH = 100_000
# A log that repeats one error thousands of times is not compared line by line.
MAX_EXAMINED = 100

_FENCE = re.compile(r"```(?:[a-z0-9+#-]{1,20}\n)?(.*?)(?:```|\Z)", re.DOTALL)
_QUOTE_MARK = re.compile(r"^ {0,3}(?:>{1,3} ?)+", re.MULTILINE)
_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)([^\n]{1,2000}?)(?<!`)\1(?!`)")
# The writer says that what follows in code is an error, whatever it looks like.
_ANNOUNCED = re.compile(
    r"""\b(?:(?:fail|crash|die|break|error)\w{0,3}\ with|throws|error(?:\ is|\ was)?
    |(?:falh|quebr|cai|morr)\w{0,4}\ com|erro(?:\ é|\ era)?):?\ `([^`\n]{10,500})`""",
    re.VERBOSE | re.IGNORECASE,
)
# Log levels that people also use to head an announcement.
_URGENCY = ("CRITICAL", "[CRITICAL]", "PANIC", "SEVERE")
_CLOSERS = {'"': '"', "'": "'", "(": ")", "*": "*", "_": "_"}


def errors_in(text: str) -> list[str]:
    """Return the first few distinct errors in a Markdown message, cut out of their setting."""
    announced = [said for said in _ANNOUNCED.findall(text) if _is_message(said)]
    if not (announced or may_hold_error(text)):
        return []
    found: dict[str, Signature] = {}
    pieces = chain.from_iterable(_errors_of(part, code) for part, code in parts_of(text))
    for piece in islice(_unique(map(_bounded, chain(pieces, announced))), MAX_EXAMINED):
        error = signature(piece)
        if not any(similarity(error, other) for other in found.values()):
            found[piece] = error
        if len(found) == MAX_ERRORS:
            break
    return list(found)


def is_command(text: str) -> bool:
    return text.split()[:1] == tools_in(f"`{text}`")[:1] or " -" in text


def spans_in(prose: str) -> list[str]:
    """Return what is marked as inline code."""
    return [span[2] for span in _SPAN.finditer(prose)]


def _is_message(span: str) -> bool:
    """Words that no other rule reads as an error, and no command that provokes one."""
    return len(span.split()) > 2 and not is_command(span) and not read_line(span).strength


def parts_of(text: str) -> list[tuple[str, bool]]:
    """Split a message at its code fences, saying of each part whether it is code."""
    parts = _FENCE.split(_QUOTE_MARK.sub("", plain(text)))
    return [(part, bool(number % 2)) for number, part in enumerate(parts) if part.strip()]


def _errors_of(part: str, is_code: bool) -> Iterator[str]:
    if not may_hold_error(part):
        return
    raws = part.split("\n")
    if not is_code:
        raws = [piece for raw in raws for piece in _split_at_spans(raw)]
    lines = [read_line(raw) for raw in raws]
    traces = traces_in(lines)
    # Beside a real error, a line that only sums up or hints is its echo.
    weakest = min(max((trace.strength for trace in traces), default=0), Strength.LOGGED)
    for trace in traces:
        if trace.strength < weakest or _only_introduces(trace, lines):
            continue
        if is_code or trace.last > trace.first:
            *above, last = raws[trace.first : trace.last + 1]
            if not is_code and lines[trace.last].strength == Strength.RAISED and is_talk(last):
                last = _out_of_sentence(last, lines[trace.last], trace)
            yield "\n".join([*above, last]).strip()
        elif error := _out_of_sentence(raws[trace.first], lines[trace.first], trace):
            yield error


def _only_introduces(trace: Trace, lines: list[Line]) -> bool:
    """Tell whether this is the line that a logger writes just above a traceback."""
    following = lines[trace.last + 1 : trace.last + 2]
    return trace.strength < Strength.RAISED and any(
        line.text.startswith("Traceback (") for line in following
    )


def _split_at_spans(raw: str) -> list[str]:
    """Put each code span that holds an error on a line of its own."""
    spans = [span for span in spans_in(raw) if " " in span or "." in span]
    errors = [span for span in spans if read_line(span).strength]
    if not errors or read_line(raw.partition("`")[0] + "x").strength >= Strength.LOGGED:
        return [raw]
    return errors


def _out_of_sentence(raw: str, line: Line, trace: Trace) -> str:
    if line.strength < Strength.LOGGED and trace.strength < Strength.RAISED:
        return "" if is_talk(line.text) else raw.strip()
    if any(map(str.isdigit, line.prefix)):
        return raw.strip()
    if line.prefix.startswith(_URGENCY) and trace.strength < Strength.RAISED:
        return ""
    lead, error = line.text[: line.start], line.text[line.start :]
    if not trace.context:
        lead, error = "", raw.strip()
    if closer := _CLOSERS.get(lead[-1:]):
        inside, closed, _ = error.rpartition(closer)
        if closed:
            return inside.rstrip("*_")
    # What a colon introduces was pasted, and is no part of a sentence.
    return without_talk(error[:MAX_ERROR_LENGTH], "" if lead.rstrip().endswith(":") else lead)


def _bounded(error: str) -> str:
    """Drop the middle of an enormous trace: its error is at one end or the other."""
    if len(error) <= MAX_ERROR_LENGTH:
        return error
    half = MAX_ERROR_LENGTH // 2 - 1
    return f"{error[:half]}\n{error[-half:]}"


def _unique(pieces: Iterable[str]) -> Iterator[str]:
    seen: set[str] = set()
    for piece in pieces:
        if piece not in seen:
            seen.add(piece)
            yield piece
