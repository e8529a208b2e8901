"""A pasted block, whatever printed it: which line states its error, and which explain that one."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from memory_core.extraction import stack_traces
from memory_core.extraction.error_lines import COMPLAINT, Line, Strength
from memory_core.extraction.error_prose import is_talk
from memory_core.extraction.stack_traces import MAX_LINE_LENGTH, Trace

# How many lines away from an error its explanation may stand.
REACH = 24
# A line of fewer words, such as `Error: ErrImagePull`, sums up what was said above it.
_FEW_WORDS = 4

_TROUBLE = re.compile(
    r"""(?i:\b(?:not|no|never|não|\w+n't|timeout|insufficient|exceed\w+|unsupported|forbidden
        |unauthori[sz]ed|unavailable|unreachable|incompatible|conflict\w*|violat\w+|fail\w+
        |fatal|panic|too\ (?:many|long|large|low)|out\ of)\b)|\bWarning\ +[A-Z]|\bERR(?![a-z])""",
    re.VERBOSE,
)
# What programs write and people seldom type.
_MACHINE_MARK = re.compile(
    r"""\S:\ |\w[/\\=_@]\w|\w\.\w|[a-z][A-Z]|\b[A-Z]{4}|\S\ {2,}\S|[\[{<]|["'`]\S+["'`]|\d""",
    re.VERBOSE,
)
_PROMPT = re.compile(r"(?:\S+@\S+ ?)?[$%❯➜λ] |(?:PS )?[A-Z]:\\[^>]*>|\w+=?[>#] |\+ ")
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE|NOTICE|WARN(?:ING)?)\b|\[(?:info|debug|warn)\]")
# With a time and a level of its own, a line is the log's next record.
_RECORD = re.compile(r"\d:\d\d:\d\d.*\b(?:ERROR|FATAL|CRITICAL|SEVERE|WARN|WARNING|INFO|DEBUG)\b")
_ROUTINE_TEXT = re.compile(r"(?:\S+ +)?Normal |(?:npm )?(?:warn(?:ing)?|WARN|info|notice|note)\b")
# The program's source or data, which an error quotes and which differs from one place to the next.
_EXCERPT = re.compile(r">? ?\d+ ?\| |LINE \d+:|\[(?:SQL|parameters):|STATEMENT:|[=_-]{3,}+ ")
_EXIT = re.compile(r"\bexit(?:ed with)? (?:status|code)\b|\bnon-zero\b")
_EXIT_CODE = re.compile(r"(?:\b\w{1,20}:? ){0,2}\bexit(?:ed with)? (?:status|code):? \d{1,10}\b")
# Gradle names the step that failed, and says what went wrong further down.
_HEADING = re.compile(r"(?:> )?Task :\S+ FAILED$")
# A service's name for a fault, and its sentence about it: `QuotaExceeded: You have asked for…`.
_DIAGNOSIS = re.compile(r"\b(?:[A-Z][a-z]{1,20}){2,8}: (?:[A-Za-z]+ ){4}")
# Where in its configuration Terraform met an error.
_PLACE = re.compile(r"with \S+,$|on \S+ line \d+, in ")
_SIGNED = re.compile(r"[a-z][\w.-]{1,40}(?:\[\d+\])?: \S")
_NUMBERED = re.compile(r"\d+: ")
_MARGIN = re.compile(r" *\d+ +\|")
_SOURCE_CODE = re.compile(
    r"[;{]$|^(?:\S+ ){1,3}[:+]?= |^(?:def|class|import|from|return|if|for|#|//) "
)


def complains(text: str) -> bool:
    text = text[:MAX_LINE_LENGTH]
    return bool(COMPLAINT.search(text) or _TROUBLE.search(text))


def is_signed(line: Line) -> bool:
    """Tell whether a line opens with a program's name, or with a log's time or number."""
    return bool(_SIGNED.match(line.text)) or any(map(str.isdigit, line.prefix))


def is_output(line: Line) -> bool:
    """Tell whether a line outside a code block was printed by a program, rather than typed."""
    if line.prefix.strip(" -") or line.strength:
        return True
    text = line.text[:MAX_LINE_LENGTH]
    marks = len(_MACHINE_MARK.findall(text)) + complains(text) + is_signed(line)
    return marks >= (4 if is_talk(text) else 2) and not text.endswith("?")


def is_message(line: Line) -> bool:
    """Tell whether a line could state an error: it is no command, source code or routine log."""
    return _is_telling(line) and _words(line.text) > 2 and not _SOURCE_CODE.search(line.text)


def main_error(lines: Sequence[Line]) -> Trace:
    """Return the first of the strongest errors, or else the line that most reads as one."""
    found = stack_traces.traces_in(lines)
    best = max(found, key=lambda trace: (trace.strength, bool(trace.frames)), default=None)
    if best and best.strength == Strength.RAISED:
        return best
    if best is None:
        among = range(len(lines))
    elif best.strength == Strength.SUMMARY or not complains(_whole(lines[best.head], best)):
        last = max(trace.last for trace in found if trace.first <= best.last + REACH)
        among = range(max(best.head - REACH, 0), last + 1)
    else:
        among = range(max(best.head - REACH, 0), best.head if _is_stock(best) else 0)
    if (cause := next((n for n in among if _is_cause(lines[n])), None)) is not None:
        return error_at(lines, cause)
    if best:
        return best
    if messages := [number for number in among if is_message(lines[number])]:
        return error_at(lines, max(messages, key=lambda number: _states_fault(lines[number])))
    message = " ".join(line.text for line in lines).strip()
    return Trace(message[:MAX_LINE_LENGTH], Strength.NONE, 0, len(lines) - 1, len(lines) - 1)


def error_at(lines: Sequence[Line], number: int) -> Trace:
    """Take one line for an error, as it would be read if it stood alone."""
    alone = stack_traces.traces_in(lines[number : number + 1])
    trace = alone[0] if alone else Trace(lines[number].text[:MAX_LINE_LENGTH], Strength.NONE, 0, 0)
    trace.first = trace.head = trace.last = number
    return trace


def above(lines: Sequence[Line], trace: Trace) -> Iterator[str]:
    """What went wrong before a line that only sums it up."""
    if trace.strength < Strength.RAISED and _is_stock(trace):
        near = lines[max(trace.head - REACH, 0) : trace.head]
        yield from (line.text for line in near if _is_cause(line))


def below(lines: Sequence[Line], trace: Trace) -> Iterator[str]:
    """The lines that go on to explain an error, and tell it from others that open alike."""
    # An exception's message ends where its frames begin, but a compiler goes on below its own.
    is_exception = trace.strength == Strength.RAISED and not trace.message.startswith("error[")
    near = lines[trace.head + 1 : trace.head + 1 + REACH]
    # A bare "timed out" is told from another only by its place.
    if _DIAGNOSIS.search(trace.message):
        near = [line for line in near if not _PLACE.match(line.text)]
    for line, following in zip_longest(near, near[1:]):
        if is_exception:
            is_over = not line.text or bool(line.strength) or stack_traces.is_frame(line.text)
        else:
            is_over = bool(_RECORD.search(line.prefix)) and not _is_stock(trace)
        if is_over and not stack_traces.is_report(line):
            return
        is_underlined = following is not None and following.text.startswith(("^", "~"))
        is_plain = not is_exception and _words(line.text) > 1 and not is_talk(line.text)
        if _is_telling(line) and not is_underlined and (is_plain or is_output(line)):
            yield line.text


def exits(lines: Sequence[Line], trace: Trace) -> Iterator[str]:
    """The exit codes below an error, each with the words that lead up to it."""
    if trace.strength < Strength.RAISED:
        for line in lines[trace.head + 1 : trace.head + 1 + REACH]:
            if line.strength and (found := _EXIT_CODE.search(line.text[:MAX_LINE_LENGTH])):
                yield found[0]


def _states_fault(line: Line) -> bool:
    return complains(line.text) and not _HEADING.match(line.text)


def _is_cause(line: Line) -> bool:
    introduces = line.text.endswith(":") and not line.prefix
    return is_message(line) and is_output(line) and _states_fault(line) and not introduces


def _is_telling(line: Line) -> bool:
    text = line.text[:MAX_LINE_LENGTH]
    if not text or line.strength == Strength.SUMMARY or _MARGIN.fullmatch(line.prefix):
        return False
    if _NUMBERED.match(text) and not complains(text):
        return False
    is_routine = _ROUTINE.search(line.prefix) or _ROUTINE_TEXT.match(text)
    return not (
        is_routine or _PROMPT.match(text) or _EXCERPT.match(text) or stack_traces.is_frame(text)
    )


def _is_stock(trace: Trace) -> bool:
    sums_up = trace.strength == Strength.SUMMARY or bool(_EXIT.search(trace.message))
    return sums_up or _words(trace.message) < _FEW_WORDS


def _whole(line: Line, trace: Trace) -> str:
    """A report's first line may give only a version, though its prefix says `ERR!`."""
    return line.text if trace.last > trace.head else line.prefix + line.text


def _words(text: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in text[:MAX_LINE_LENGTH].split())
