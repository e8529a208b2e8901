"""Stack traces: the errors in a program's output, each with the code that raised it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memory_core import lazy_re
from memory_core.extraction.error_lines import Line, Strength

MAX_FRAMES = 5
MAX_FRAME_LENGTH = 120
MAX_LINE_LENGTH = 2000
# Lines that may stand between two parts of one trace: source excerpts, blanks, a long message.
MAX_GAP = 8

_PYTHON_FRAME = lazy_re.compile(
    r'File "(?P<file>[^"]{1,300})", line \d+(?:, in (?P<function>[\w<>.]+))?'
)
_PYTEST_FRAME = lazy_re.compile(r"(?P<file>\S+\.py):\d+:(?: in (?P<function>\S+)| \w+)?$")
_GO_FILE = lazy_re.compile(r"(?P<file>\S+\.go):\d+(?: \+0x\w+.*)?$")
_GO_CALL = lazy_re.compile(r"(?:created by )?(?P<function>\S+?)(?:\([^()]*\)| in goroutine \d+)?$")
_CALLERS = (
    lazy_re.compile(  # Java
        r"\bat (?P<function>[\w.$/<>@]{1,300})\((?P<file>[\w$. ]{1,100})(?::\d+)?\)"
    ),
    lazy_re.compile(  # JavaScript
        r"\bat (?:async |new )?(?P<function>[^\s()]{1,200})(?: \[as \w+\])?"
        r" \((?P<file>.{1,300}?):\d+:\d+\)"
    ),
    lazy_re.compile(r"^at (?:async )?(?P<file>\S{1,300}?):\d+:\d+(?: \{)?$"),
    lazy_re.compile(r"^#\d+ (?P<file>\S{1,300}\.php)\(\d+\): "),
    lazy_re.compile(r"^--> (?P<file>\S{1,300}?):\d+:\d+$"),
)
_PHP_PLACE = lazy_re.compile(r" in (?P<file>\S{1,300}\.php)(?::| on line )\d+")
_COMPILER_PLACE = lazy_re.compile(
    r"(?P<file>[\w./\\-]{1,200}\.[a-z]{1,5})(?::\d+(?::\d+)?|\(\d+,\d+\))(?::| -) "
)
_RUST_PANIC = lazy_re.compile(
    r"thread '[^']*' (?:\(\d+\) )?panicked at (?:'(?P<old>.*)', )?"
    r"(?P<file>\S+\.rs):\d+(?::\d+)?:?(?P<new>.*)"
)
_LIBRARY = lazy_re.compile(
    r"(?:site|dist)-packages|[/\\][Ll]ib[/\\](?:python|unittest)|<frozen|node_modules|node:"
    r"|/vendor/|/rustc/|/src/(?:runtime|testing)/"
    r"|\bat (?:javax?|jdk|sun|kotlin|scala|org\.junit)\."
)
_PYTHON_HEADER = "Traceback (most recent call last)"
_PYTHON_CHAIN = ("During handling of the above exception", "The above exception was the direct")
_CLASS_LINE = lazy_re.compile(r"(?:(?:[\w<>]+\.)*[A-Z][\w$]*[a-z]\w*(?::|$)|(?:\w+\.)+\w+: )")
_CAUSE = lazy_re.compile(r"(?:Caused by:|\[?cause\]?:|Next(?= [A-Z])) +")
_FILLER = lazy_re.compile(r"goroutine \d+ \[|\[signal |Stack trace:|\.\.\. \d+ |stack backtrace:")
_WRAPPING = lazy_re.compile(
    r"""^(?:Exception\ in\ thread\ "[^"]*"\ |(?:PHP\ )?Fatal\ error:\ +(?=Uncaught)|PHP\ )?
        (?:Uncaught\ (?:\(in\ promise\)\ )?)?|\ \[recovered\]$|\ \{$""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Frame:
    name: str
    in_library: bool


@dataclass(slots=True)
class Trace:
    """One error, while and after it is read. `first` and `last` number the lines it spans."""

    message: str
    strength: Strength
    first: int
    last: int
    head: int = 0  # The line that states the error.
    context: str = ""  # What the line says before the error.
    frames: list[Frame] = field(default_factory=list)  # Innermost first.

    def places(self) -> tuple[str, ...]:
        """Return the innermost frames, of the program's own code if it has any."""
        own = [frame for frame in self.frames if not frame.in_library]
        return tuple(frame.name for frame in (own or self.frames)[:MAX_FRAMES])


def traces_in(lines: Sequence[Line]) -> list[Trace]:
    """Return the errors in order. A chain of exceptions is one error: the one printed last."""
    reader = _Reader(lines)
    for number in range(len(lines)):
        reader.read(number)
    return [trace for trace in reader.traces if trace.message]


def is_frame(text: str) -> bool:
    """Tell whether a line, less its prefix, is a frame or one of a trace's fixed phrases."""
    patterns = (_PYTHON_FRAME, _PYTEST_FRAME, _GO_FILE, _FILLER, *_CALLERS)
    is_phrase = text.startswith((_PYTHON_HEADER, *_PYTHON_CHAIN))
    return is_phrase or any(pattern.match(text) for pattern in patterns)


def is_report(line: Line) -> bool:
    """Tell whether pytest or npm marks the line as part of an error."""
    return _is_pytest_error(line) or "npm " in line.prefix


class _Reader:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.traces: list[Trace] = []
        # Python prints frames before their error; the other languages print them after it.
        self.pending: Trace | None = None
        self.chained = False

    def read(self, number: int) -> None:
        text = self.lines[number].text[:MAX_LINE_LENGTH]
        if self.traces and self.traces[-1].last >= number:
            return
        if self._continues_report(number):
            self.traces[-1].last = number
            self.traces[-1].frames += _callers(text)
        elif text.startswith(_PYTHON_CHAIN):
            self.chained = True
        elif text:
            self._read_python_frames(number, text)
            if strength := self._strength(number):
                self._open(number, strength)
            else:
                self._extend(number, text)

    def _continues_report(self, number: int) -> bool:
        """Tell whether pytest or npm is still explaining the error on the line above."""
        if not self.traces or self.traces[-1].last != number - 1:
            return False
        above, line = self.lines[number - 1], self.lines[number]
        if "npm e" in above.prefix.lower() and "npm e" in line.prefix.lower():
            return line.strength <= self.traces[-1].strength != Strength.SUMMARY
        return _is_pytest_error(above) and _is_pytest_error(line)

    def _read_python_frames(self, number: int, text: str) -> None:
        if self.pending and number - self.pending.last > MAX_GAP:
            self.pending = None
        frames = [_frame(found) for found in _PYTHON_FRAME.finditer(text)]
        if (found := _PYTEST_FRAME.match(text)) and found["function"]:
            frames.append(_frame(found))
        if frames or _PYTHON_HEADER in text:
            self.pending = self.pending or Trace("", Strength.NONE, number, number)
            self.pending.frames += frames
            self.pending.last = number

    def _strength(self, number: int) -> Strength:
        line = self.lines[number]
        if _is_pytest_error(line) and not _PYTHON_FRAME.match(line.text):
            return Strength.RAISED
        if self.pending and self.pending.last < number:
            return Strength.RAISED if _CLASS_LINE.match(line.text) else Strength.NONE
        if cause := _CAUSE.match(line.text):
            return Strength.RAISED if _CLASS_LINE.match(line.text, cause.end()) else line.strength
        if _PYTHON_HEADER in line.text and line.strength < Strength.RAISED:
            return Strength.NONE
        if self._text(number + 1).startswith("at ") and _callers(self._text(number + 1)):
            is_head = line.strength or _CLASS_LINE.match(line.text)
            return Strength.RAISED if is_head else Strength.NONE
        if line.strength < Strength.RAISED and line.text.startswith("at ") and _callers(line.text):
            return Strength.NONE
        is_listed_name = line.text.isidentifier() and self._text(number - 1).endswith(("(", ","))
        return Strength.NONE if is_listed_name else line.strength

    def _open(self, number: int, strength: Strength) -> None:
        line = self.lines[number]
        cause = _CAUSE.match(line.text)
        start = max(cause.end() if cause else 0, line.start)
        message = line.text[start : start + MAX_LINE_LENGTH]
        trace = Trace(message, strength, number, number, number, "" if cause else line.text[:start])
        _lift_places(trace)
        if self._runs_on(trace):
            trace.message = f"{trace.message} {self._text(number + 1)}".strip()
            trace.last += 1
        if self.pending:
            trace.first, trace.frames = self.pending.first, self.pending.frames[::-1]
            trace.context = ""
        if self.traces and (self.chained or (cause and self._is_near(number))):
            trace.first = self.traces.pop().first
        self.traces.append(trace)
        self.pending, self.chained = None, False

    def _runs_on(self, trace: Trace) -> bool:
        """Tell whether an error's message is on the line below it."""
        following = self._text(trace.last + 1)
        if not following or _callers(following) or _PYTHON_HEADER in following:
            return False
        return trace.message.endswith(":") and not (trace.context and " " in trace.message)

    def _extend(self, number: int, text: str) -> None:
        if self.pending or not self._is_near(number):
            return
        trace = self.traces[-1]
        frames = _callers(text)
        if found := _GO_FILE.match(text):
            call = _GO_CALL.match(self._text(number - 1))
            frames = [_frame(found, call["function"] if call else "")]
        elif found := _PYTEST_FRAME.match(text):
            frames = [_frame(found)]
        if frames or _FILLER.match(text):
            trace.frames += frames
            trace.last = number

    def _is_near(self, number: int) -> bool:
        return bool(self.traces) and number - self.traces[-1].last <= MAX_GAP

    def _text(self, number: int) -> str:
        return self.lines[number].text[:MAX_LINE_LENGTH] if 0 <= number < len(self.lines) else ""


def _is_pytest_error(line: Line) -> bool:
    return "E" in line.prefix.split()


def _lift_places(trace: Trace) -> None:
    """Move the places that an error's own line names from its message to its frames."""
    message = _WRAPPING.sub("", trace.message)
    if found := _RUST_PANIC.match(message):
        trace.frames = [_frame(found)]
        message = f"panic: {found['old'] or found['new'].strip()}"
    elif found := _COMPILER_PLACE.match(message):
        trace.frames, message = [_frame(found)], message[found.end() :]
    elif found := _PHP_PLACE.search(message):
        trace.frames, message = [_frame(found)], message[: found.start()]
    elif inline := list(_caller_matches(message)):
        trace.frames, message = [_frame(found) for found in inline], message[: inline[0].start()]
    trace.message = message.strip()


def _caller_matches(text: str) -> Iterator[re.Match[str]]:
    for pattern in _CALLERS:
        if pattern.search(text):
            yield from pattern.finditer(text)
            return


def _callers(text: str) -> list[Frame]:
    return [_frame(found) for found in _caller_matches(text[:MAX_LINE_LENGTH])]


def _frame(found: re.Match[str], function: str = "") -> Frame:
    file = re.split(r"[/\\]", found["file"])[-1]
    function = found.groupdict().get("function") or function
    # Compilers number closures and bundlers hash file names, differently in each build.
    function = re.sub(r"\$\d+|\.func\d+", "", function).rpartition(".")[2]
    file = re.sub(r"[.-](?=[a-zA-Z]*\d)\w{6,20}(?=\.)|\?.*", "", file)
    name = f"{file}:{function}" if function else file
    return Frame(name[:MAX_FRAME_LENGTH], bool(_LIBRARY.search(found[0])))
