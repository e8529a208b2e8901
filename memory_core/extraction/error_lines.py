"""What one line of output is: its log prefix, and whether and where it states an error."""

import re
from dataclasses import dataclass
from enum import IntEnum

from memory_core import lazy_re

# A prefix is short, so a line of nothing but brackets need not be eaten whole.
MAX_PREFIX_PARTS = 12
# How far around a telltale to look for signs of source code.
CODE_REACH = 200

EXCEPTION_NAME = (
    r"[A-Z][A-Za-z0-9]{0,80}"
    r"(?:Error|Exception|Fault|Failure|Violation|Timeout|NotFound|DoesNotExist|Denied|Interrupt)"
)
# Spelled out because the `errno` module differs between systems, and guards are stored.
ERRNO_NAME = (
    r"E(?:CONN[A-Z]+|ADDR[A-Z]+|HOST[A-Z]+|NET[A-Z]+|NOT[A-Z]+|AI_[A-Z]+|TIMEDOUT|NOENT|NOSPC"
    r"|NOMEM|ACCES|PERM|EXIST|PIPE|[MN]FILE|ISDIR|BUSY|AGAIN|INVAL|ROFS|BADF|PROTO|RESOLVE)"
)
COMPLAINT = lazy_re.compile(
    r"""\b(?:error|fail(?:ed|ure)|can(?:not|'t)|could(?:\ not|n't)|unable|does(?:\ not|n't)
    |not\ (?:found|set|defined|running|installed|recognized|permitted|allowed|an?)
    |denied|refused|rejected|invalid|unknown|unrecognized|unexpected|unbound|undefined|missing
    |required|already|timed\ out|killed|aborted|unterminated|no\ (?:such|rule|module)
    |erro|falh(?:a|ou)|não\ (?:foi|é|está|existe|encontrad[oa])|inválid[oa]|negad[oa]|recusad[oa]
    |inexistente|desconhecid[oa])\b""",
    re.VERBOSE | re.IGNORECASE,
)

# Every telltale holds one of these, and substring search is far cheaper than the patterns.
_CUES = (
    "php |err|exc|fatal|panic|fail|falh|fault|traceback|crit|severe|emerg|not found|notfound|exist"
    "|denied|timeout|violation|interrupt|refused|reset|no such|no space|deadline|in use|exit|dumped"
    "|oomkilled|backoff|ora-|sqlstate|curl:|.go:|.py|econn|eaddr|ehost|enet|enot|eai_|etimedout"
    "|enoent|enospc|enomem|eacces|eperm|epipe|emfile|enfile|eisdir|ebusy|eagain|einval|erofs|ebadf"
    "|eproto|eresolve|e   |assert|make: *|could not compile"
    "|no module named"
).split("|")
_ANSI = lazy_re.compile(r"(?:\x1b|␛|\\u001b|\\x1b)\[[0-9;?]{0,40}[A-Za-z]|\[[0-9;]{1,12}m(?![s\]])")
_UNPRINTABLE = lazy_re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
_BLANK_LINES = lazy_re.compile(r"\n{3,}")
_QUOTES = str.maketrans("‘’“”\xa0", "''\"\" ")

_ALARM = r"ERROR|ERRO|ERR|FATAL|CRITICAL|CRIT|SEVERE|PANIC"
_LEVEL = rf"{_ALARM}|WARNING|WARN|NOTICE|INFO|DEBUG|TRACE"
_ZONE = r"UTC|GMT|BRT|[CEMP][SD]T|[CEW]ES?T|[BIJK]ST"
_TIME = rf"\d\d?:\d\d:\d\d(?:[.,]\d{{1,9}})?(?:Z|\ ?[+-]\d\d:?\d\d|\ [AP]M)?(?:\ (?:{_ZONE})\b)?"
_PREFIX_PART = lazy_re.compile(
    rf"""[ \t]*+(?:
        (?:\w{{3}}\ )?[A-Z][a-z]{{2}}\ +\d\d?\ {_TIME}(?:\ [\w.-]+\ [\w./()-]+(?:\[\d+\])?:)?
      | (?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d[-/]\d\d[-/]\d{{2,4}})(?:[T ]{_TIME})?:?
      | {_TIME}:?
      | [EWIF]\d{{4}}\ {_TIME}\ +\d+\ [\w.]+:\d+\]
      | (?:{_LEVEL}):[\w.]+:(?=\S)
      | (?:\w+\.)?(?:{_LEVEL})(?:\ \d+\ ---|:|(?=\s))(?!\ \d+\ \()
      | npm\ (?:ERR!|error|WARN|warn)
      | (?:\#\#)?\[(?!Errno|WinError|cause\]|signal\ )[^\[\]]{{1,80}}\](?::|(?=[\s\[])|(?<=r\]))
      | \#\#\[error\]
      | [^│╷╵]{{0,60}}[│╷╵]
      | [\w.-]{{1,60}}\ +\|(?=\s|$)
      | (?:\#\d+\ \d+\.\d+|\#\d+(?=\ ERROR)|\d+\.\d{{3}})(?=\s|$)
      | (?!SQLSTATE)\w+\[[\w.]+\]:(?<!E\d{{4}}\]:)
      | E(?=\s{{3}}|$|\ +(?:assert\ |[\w.]{{0,200}}(?:Error|Exception)))
      | (?:remote:|E:|[-|])(?=\s|$)
    )""",
    re.VERBOSE,
)
# A logger's name looks like any other word, except for where it stands.
_SOURCE = lazy_re.compile(rf"[ \t]*+[\w.]++(?= +(?:[-|] )?(?:{_LEVEL})\b)")
_LOGGER = lazy_re.compile(
    r"""[ \t]*+(?![\w.]*(?:Error|Exception))
        (?:(?:[a-z]\w*\.)+[A-Z][\w$]*\ *:|\w+(?:[.:][\w$]+)+\ +[-|:]|(?<=-\ )\w+\ -)(?=\s)""",
    re.VERBOSE,
)
_HAS_LEVEL = lazy_re.compile(rf"\b(?:{_LEVEL})\b")
_ALARMING = lazy_re.compile(rf"\b(?:{_ALARM})\b|\[(?:error|crit|emerg)\]|npm error")


class Strength(IntEnum):
    """How surely a line is the error that matters in the output around it."""

    NONE = 0
    SUMMARY = 1
    SYMPTOM = 2
    LOGGED = 3
    RAISED = 4


@dataclass(frozen=True, slots=True)
class Line:
    prefix: str
    text: str
    strength: Strength
    start: int  # Where in `text` the error begins.


_QUALIFIED = rf"(?<![\w.$\\])(?:\w{{1,60}}[.$\\]){{0,12}}{EXCEPTION_NAME}"
_RAISED = lazy_re.compile(
    rf"""{_QUALIFIED}(?:\ \[\w+\])?:\ +\S
      | {_QUALIFIED}(?=\ +at\ [\w.$/<>]+\ ?\()
      | ^{_QUALIFIED}:?$
      | (?<![\w.])(?:[a-z]\w{{0,60}}\.){{2,12}}{EXCEPTION_NAME}(?=:?$|[,?!]|\ [a-z])
      | (?<![\w.])(?:\w{{1,60}}\.){{1,12}}(?:errors|exceptions|exc)\.[A-Z]\w{{0,80}}:\ \S
      | \bException\ in\ thread\ "
      | \b(?:PHP\ )?(?:Fatal|Parse)\ error:\ +\S
      | \bthread\ '[^']{{0,200}}'\ (?:\(\d+\)\ )?panicked\ at
      | \berror\[E\d{{4}}\]:
      | (?:^(?:panic|fatal\ error):\ +\S|\bpanic:\ (?:runtime\ error|assignment|interface))
    """,
    re.VERBOSE,
)
_LOGGED = lazy_re.compile(
    rf"""(?<![\w./\\-])[\w./\\-]{{1,200}}\.\w{{1,5}}(?::\d+(?::\d+)?|\(\d+,\d+\))
            (?::|\ -)\ (?:fatal\ )?error\b
      | ^[\w./-]{{1,200}}\.go:\d+:\d+:\ \S
      | (?<![\w.])(?<![Tt]rial\ and\ )(?:Error|Exception|ERROR|ERRO|FATAL)(?:\ \[\w+\])?:\ +\S
      | \bPHP\ (?:Warning|Notice|Deprecated):|^\w{{1,200}}_test\.go:\d+:\ \S
      | ^(?:[a-z][\w.-]{{1,30}}:\ )?(?:error|fatal|Erro):\ +\S+\ +\S
      | \b(?:fatal:\ (?:not|unable|refusing|could)|error:\ (?:failed|cannot|could|unable))\b
      | \bError\ (?:response\ from\ daemon|from\ server)\b
      | \b(?:error\ [A-Z]{{2,3}}\d{{4}}:|ERROR\ \d{{4}}\ \(|ORA-\d{{5}}:|SQLSTATE\[|curl:\ \(\d+\))
      | \bnpm\ ERR!|\bNo\ module\ named\ '
      | \b(?:(?:ba|z)?sh:\ (?:line\ \d+:\ )?)?(?<![\w.-])[\w.-]{{1,60}}:\ command\ not\ found
      | \b(?:(?:connect|listen|read|write|getaddrinfo)\ {ERRNO_NAME}\b|{ERRNO_NAME}(?::\ \w|\ \d))
    """,
    re.VERBOSE,
)
_SYMPTOM = lazy_re.compile(
    rf"""(?<![\w'".])(?:{ERRNO_NAME}|OOMKilled|CrashLoopBackOff|ImagePullBackOff)\b
      | \blevel"?[=:]\ ?"?(?:error|fatal)\b
      | ^Segmentation\ fault|\(core\ dumped\)|\bPermission\ denied\ \(
      | (?i::\ (?:permission\ denied|no\ such\ (?:file|host)|connection\ (?:refused|reset)
            |no\ space\ left|i/o\ timeout|context\ deadline\ exceeded|address\ already\ in\ use))
      | (?i:\b(?:failed|falha|falhou)\b.{{0,80}}\b(?:http|status|status\ code)\ [45]\d\d\b)
    """,
    re.VERBOSE,
)
_SUMMARY = lazy_re.compile(
    r"""^make(?:\[\d+\])?:\ \*\*\*|^(?:code|errno|syscall|path)\ \S+$|^BUILD\ FAIL
      | (?:completed|failed|exited)\ with\ (?:exit\ )?code:?\ [1-9]|^exit\ status\ [1-9]
      | did\ not\ complete\ successfully|could\ not\ compile|aborting\ due\ to
      | A\ complete\ log\ of|COMPILATION\ ERROR|subprocess-exited-with-error
    """,
    re.VERBOSE,
)
_CODE_BEFORE = lazy_re.compile(
    r"""(?:^|[}:;]\s)(?:except|rescue|catch|raise|throw|class|def|import|case)\ [\w.,( ]*$
      | \b(?:except|throws?|catch|raise|handle)\ (?:an?\ |\()?$
      | [\w!]\(f?["'`]|^(?:\#\s|//|/\*|:raises?\ |\*\ @)|\s=\s|^(?:return|echo)\ ["']
    """,
    re.VERBOSE,
)
_DOCSTRING_LINE = lazy_re.compile(r"\w+: (?:[Ii]f|[Ww]hen|[Ss]e|[Qq]uando) ")
_CODE_LINE = lazy_re.compile(
    r"\w+: (?:[\w.<>\[\]| ]{1,60}(?:[;,]| = .*)|.*(?:=>|\{$).*|.* \| None)$"
)


def plain(text: str) -> str:
    """Return `text` without colours, curly quotes, control characters or odd line ends."""
    text = _UNPRINTABLE.sub("", _ANSI.sub("", text)).translate(_QUOTES)
    return _BLANK_LINES.sub("\n\n", "\n".join(text.splitlines()))


def may_hold_error(text: str) -> bool:
    """Rule out most talk at a glance."""
    return any(map(text.lower().__contains__, _CUES))


def read_lines(text: str) -> list[Line]:
    return [read_line(raw) for raw in plain(text).split("\n")]


def read_line(raw: str) -> Line:
    cut = _prefix_length(raw)
    prefix, text = raw[:cut], raw[cut:].strip()
    if not may_hold_error(raw):
        return Line(prefix, text, Strength.NONE, 0)
    strength, start = _telltale(text)
    if strength < Strength.LOGGED and text and _ALARMING.search(prefix):
        strength, start = Strength.LOGGED, 0
    if strength < Strength.RAISED and _SUMMARY.search(text):
        strength = Strength.SUMMARY
    return Line(prefix, text, strength, start)


def _prefix_length(raw: str) -> int:
    end = 0
    for _ in range(MAX_PREFIX_PARTS):
        part = _PREFIX_PART.match(raw, end)
        if not part and end:
            part = (_LOGGER if _HAS_LEVEL.search(raw, 0, end) else _SOURCE).match(raw, end)
        if not part:
            break
        end = part.end()
    return end


def _telltale(text: str) -> tuple[Strength, int]:
    for strength, pattern in ((Strength.RAISED, _RAISED), (Strength.LOGGED, _LOGGED)):
        if found := pattern.search(text):
            return (
                (Strength.NONE, 0) if _is_code(text, found.start()) else (strength, found.start())
            )
    if (found := _SYMPTOM.search(text)) and not _is_code(text, found.start()):
        return Strength.SYMPTOM, 0
    return Strength.NONE, 0


def _is_code(text: str, start: int) -> bool:
    # A traceback that lost its line breaks has its source lines just before its error.
    if "Traceback (most recent" in text[:start]:
        return False
    if start:
        return bool(_CODE_BEFORE.search(text[max(start - CODE_REACH, 0) : start]))
    if _DOCSTRING_LINE.match(text):
        return True
    return len(text) < CODE_REACH and text[0].islower() and bool(_CODE_LINE.match(text))
