"""A pasted block, whatever printed it: which line states its error, and which explain that one."""

import re
from collections.abc import Sequence
from enum import IntEnum

from memory_core import lazy_re
from memory_core.extraction import stack_traces
from memory_core.extraction.error_lines import COMPLAINT, Line, Strength
from memory_core.extraction.error_prose import is_talk
from memory_core.extraction.stack_traces import MAX_LINE_LENGTH, Trace
from memory_core.text import stopwords

# How many lines away from an error its explanation may stand.
REACH = 24
# A line of fewer words, such as `Error: ErrImagePull`, sums up what was said above it.
_FEW_WORDS = 4
# Those at which terminals and tools break lines.
_WIDTHS = range(60, 161)

_TROUBLE = lazy_re.compile(
    r"""(?i:\b(?:not|no|never|não|\w+n't|timeout|insufficient|exceed\w+|unsupported|forbidden
        |unauthori[sz]ed|unavailable|unreachable|incompatible|conflict\w*|violat\w+|fail\w+
        |mismatch\w*|fatal|panic|\w{0,40}exception|too\ (?:many|long|large|low)|out\ of)\b)
      | \bWarning\ +[A-Z]|\bERR(?![a-z])""",
    re.VERBOSE,
)
# What programs write and people seldom type.
_MACHINE_MARK = lazy_re.compile(
    r"""\S:\ |\w[/\\=_@]\w|\w\.\w|[a-z][A-Z]|\b[A-Z]{4}|\S\ {2,}\S|[\[{<]|["'`]\S+["'`]|\d""",
    re.VERBOSE,
)
_PROMPT = lazy_re.compile(r"(?:\S+@\S+ ?)?[$%❯➜λ] |(?:PS )?[A-Z]:\\[^>]*>|\w+=?[>#] |\+ ")
_ROUTINE = lazy_re.compile(
    r"\b(?:INFO|DEBUG|TRACE|NOTICE|WARN(?:ING)?)\b|\[(?:info|debug|warn)\]|npm warn"
)
# With a time and a level of its own, a line is the log's next record.
_RECORD = lazy_re.compile(
    r"\d:\d\d:\d\d.*\b(?:ERROR|FATAL|CRITICAL|SEVERE|WARN|WARNING|INFO|DEBUG)\b"
)
_ROUTINE_TEXT = lazy_re.compile(
    r"(?:\S+ +)?Normal |(?:npm )?(?:warn(?:ing)?|WARN|info|notice|note)\b"
)
# The program's source or data, which an error quotes and which differs from one place to the next.
_EXCERPT = lazy_re.compile(r">? ?\d+ ?\| |LINE \d+:|\[(?:SQL|parameters):|STATEMENT:|[=_-]{3,}+ ")
EXIT = lazy_re.compile(r"\bexit(?:ed with| status| code)\b|\bnon-zero\b")
# Gradle names the step that failed, and says what went wrong further down.
_HEADING = lazy_re.compile(r"(?:> )?Task :\S+ FAILED$")
_ADVICE = lazy_re.compile(
    r"\W*(?:(?:See|Run|Re-run|Try|Use|Check|Please|For more|To|You|If|Learn) "
    r"|(?i:hint|help|note|tip):)"
)
_MID_SENTENCE = lazy_re.compile(r"""[a-z"'`]""")
_SIGNED = lazy_re.compile(r"[a-z/][\w./-]{1,40}(?:\[\d+\])?: \S")
_NUMBERED = lazy_re.compile(r"\d+: ")
_MARGIN = lazy_re.compile(r" *\d+ +\|")
_SOURCE_CODE = lazy_re.compile(
    r"[;{]$|^(?:\S+ ){1,3}[:+]?= |^(?:def|class|import|from|return|if|for|#|//) "
)


class Role(IntEnum):
    """What a line is to the error that it was pasted with."""

    ASIDE = 0  # Talk, advice, a routine record, a build tool's last word.
    DETAIL = 1
    LEAD = 2  # What the error's own line says before it.
    STATEMENT = 3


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
    likeliest = max(among, key=lambda number: _likeness(lines[number]), default=0)
    line = lines[likeliest]
    if best and not (among and _sums_up(lines[best.head]) and is_message(line) and is_output(line)):
        return best
    return error_at(lines, likeliest)


def error_at(lines: Sequence[Line], number: int) -> Trace:
    """Take one line for an error, as it would be read if it stood alone."""
    alone = stack_traces.traces_in(lines[number : number + 1])
    trace = alone[0] if alone else Trace(lines[number].text[:MAX_LINE_LENGTH], Strength.NONE, 0, 0)
    trace.first = trace.head = trace.last = number
    return trace


def roles(lines: Sequence[Line], trace: Trace) -> list[tuple[str, Role]]:
    """The lines around an error, less its frames and the commands and source code among them."""
    first = max(trace.head - REACH, 0)
    near = lines[first : trace.head + 1 + REACH]
    width = max(len(line.text) for line in near)
    found: list[tuple[str, Role]] = []
    for number, line in enumerate(near, first):
        text = line.text[:MAX_LINE_LENGTH]
        is_underlined = number + 1 < len(lines) and lines[number + 1].text.startswith(("^", "~"))
        is_read = number == trace.head + 1 and trace.message.endswith(text)
        is_wrapped = number > first and _runs_on(lines[number - 1], line, width)
        if number == trace.head:
            lead = f"{found.pop()[0]} " if found and is_wrapped else ""
            found += [(trace.context[-MAX_LINE_LENGTH:], Role.LEAD)]
            found += [(lead + trace.message, Role.STATEMENT)]
        elif not text or is_read or is_underlined or _is_quoted(line):
            continue
        elif found and is_wrapped and not found[-1][0].endswith(":"):
            found[-1] = (f"{found[-1][0]} {text}", found[-1][1])
        else:
            is_next = number > trace.head and _RECORD.search(line.prefix) and not _is_stock(trace)
            is_announced = found and found[-1][0].endswith(":") and " " not in text
            is_aside = is_next or (_is_aside(line, lines[trace.head]) and not is_announced)
            found.append((text, Role.ASIDE if is_aside else Role.DETAIL))
    return found


def _runs_on(above: Line, line: Line, width: int) -> bool:
    """Tell whether a line goes on with the one above it, which had no room for its first word."""
    word, last = line.text.partition(" ")[0], above.text.rpartition(" ")[2]
    is_full = width in _WIDTHS and len(above.text) + len(word) >= width - 1
    if not is_full or _is_quoted(above) or last.endswith((".", "?", "!")) or not word:
        return False
    if line.strength or above.text.startswith(word):
        return last in stopwords.ENGLISH and not is_signed(line)
    return last in stopwords.ENGLISH or last.endswith((",", ":")) or bool(_MID_SENTENCE.match(word))


def _is_aside(line: Line, head: Line) -> bool:
    text = line.text[:MAX_LINE_LENGTH]
    if _sums_up(line) or _ADVICE.match(text):
        return True
    if _is_routine(line) and not _is_routine(head):
        return not ("warn" in (line.prefix + text[:10]).lower() and complains(text))
    return not is_output(line) and (is_talk(text) or _words(text) < 3)


def _likeness(line: Line) -> tuple[bool, ...]:
    """How much a line reads as an error, where none surely is one."""
    is_printed = not _is_quoted(line) and (is_output(line) or not is_talk(line.text))
    is_sentence = _words(line.text) > 2 and not _sums_up(line) and not _ADVICE.match(line.text)
    states_fault = _states_fault(line) and not _SOURCE_CODE.search(line.text)
    return bool(line.text), is_printed, is_sentence, states_fault, is_output(line), is_message(line)


def _states_fault(line: Line) -> bool:
    return complains(line.text) and not _HEADING.match(line.text)


def _is_cause(line: Line) -> bool:
    introduces = line.text.endswith(":") and not line.prefix
    return is_message(line) and is_output(line) and _states_fault(line) and not introduces


def _is_telling(line: Line) -> bool:
    is_said = line.text and line.strength != Strength.SUMMARY
    return bool(is_said) and not (_is_routine(line) or _is_quoted(line))


def _is_routine(line: Line) -> bool:
    return bool(_ROUTINE.search(line.prefix) or _ROUTINE_TEXT.match(line.text[:MAX_LINE_LENGTH]))


def _is_quoted(line: Line) -> bool:
    text = line.text[:MAX_LINE_LENGTH]
    if _MARGIN.fullmatch(line.prefix) or (_NUMBERED.match(text) and not complains(text)):
        return True
    return bool(_PROMPT.match(text) or _EXCERPT.match(text) or stack_traces.is_frame(text))


def _sums_up(line: Line) -> bool:
    return line.strength == Strength.SUMMARY or bool(EXIT.search(line.text[-40:]))


def _is_stock(trace: Trace) -> bool:
    sums_up = trace.strength == Strength.SUMMARY or bool(EXIT.search(trace.message))
    return sums_up or _words(trace.message) < _FEW_WORDS


def _whole(line: Line, trace: Trace) -> str:
    """A report's first line may give only a version, though its prefix says `ERR!`."""
    return line.text if trace.last > trace.head else line.prefix + line.text


def _words(text: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in text[:MAX_LINE_LENGTH].split())
