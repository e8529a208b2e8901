"""Errors that say only that something is missing. Each shell and tool words them in its own way,
and the one name in them decides whether two are the same.

Standard library only: the editor hook loads it.
"""

from memory_core.memo import memoised
from memory_core.redaction.patterns import lazy

# Its kind, and the name of what is missing.
Lack = tuple[str, str]

_MAX_LINE = 600
_WORDING = {
    "program": "{}: command not found",
    "module": "ModuleNotFoundError: No module named '{}'",
    "file": "error: can't open file '{}'",
    "option": "error: unrecognized arguments: {}",
    "variable": "Error: missing environment variable {}",
}
_PROGRAM = r"[\w.+/\\~-]+"
_SHELL = r"(?:\S*sh|\(eval\))(?::\ ?(?:line\ |eval:\ line\ )?\d+)?:\ "
_VARIABLE = r"[A-Z][A-Z0-9]*_[A-Z0-9_]+"
# A pattern is compiled only for a line that holds its cue.
_PATTERNS = [
    (kind, cue, lazy(pattern))
    for kind, cue, pattern in (
        ("program", "command not found: ", rf"^{_SHELL}command\ not\ found:\ ({_PROGRAM})$"),
        ("program", "command not found", rf"(?:^|:\ )({_PROGRAM}):\ command\ not\ found$"),
        ("program", ": not found", rf"^{_SHELL}({_PROGRAM}):\ not\ found$"),
        (
            "program",
            "o such file",
            rf"""^(?:timeout:\ failed\ to\ run\ command|\S*env:|xargs:|make(?:\[\d\])?:)
                \ ['‘]?({_PROGRAM})['’]?:\ No\ such\ file\ or\ directory$
              | ^{_SHELL}({_PROGRAM}/bin/[\w.-]+):\ No\ such\ file\ or\ directory$
              | ^{_SHELL}no\ such\ file\ or\ directory:\ ({_PROGRAM}/bin/[\w.-]+)$""",
        ),
        ("program", "is not recognized", rf"'({_PROGRAM})'\ is\ not\ recognized\ as\ "),
        ("program", "Failed to spawn", rf"^error:\ Failed\ to\ spawn:\ `({_PROGRAM})`"),
        ("program", "Python was not", r"^(Python)\ was\ not\ found;\ run\ without\ arguments"),
        (
            "module",
            "No module named",
            r"""^(?!.*(?:SKIP|Warning|WARN|print\())(?:.*Error|\S*[Pp]ython[\w.]*):\ (?:.*\ )?
                No\ module\ named\ '?(\w+(?:\.\w+)*)""",
        ),
        ("file", "can't open", r"^\S+:\ can't\ open\ file\ '(?:[^']*[/\\])?([^'/\\]+)'"),
        (
            "option",
            " -",
            r"""(?:unrecognized\ (?:arguments|option)|[Nn]o\ such\ option
                |[Uu]nknown\ (?:option|flag)|unexpected\ argument):?[ ]
                ['"`]?(-[A-Za-z](?=\d)|--?[A-Za-z][\w-]*)""",
        ),
        (
            "variable",
            "variable",
            rf"""^(?:E\ +)?[\w.]+:\ .*\b(?:define|[Ss]et|[Mm]issing)\ (?:the\ |required\ )?
                (?:environment\ variable:?\ ['"]?({_VARIABLE})|({_VARIABLE})\ environment)""",
        ),
    )
]
# If an output has none of these, it states no lack.
CUES = (
    *("not found", "o such file", "not recognized", "Failed to spawn", "No module named"),
    *("nrecognized", "such option", "nknown option", "nknown flag", "unexpected argument"),
    *("environment variable", "can't open"),
)


def lack_in(line: str) -> Lack | None:
    line = line[:_MAX_LINE].strip()
    if not any(cue in line for cue in CUES):
        return None
    for kind, cue, pattern in _PATTERNS:
        if cue in line and (found := pattern.search(line)):
            name = next(filter(None, found.groups()))
            return kind, _program(name) if kind == "program" else name
    return None


@memoised
def lacks_in(text: str) -> list[Lack]:
    return [*dict.fromkeys(filter(None, map(lack_in, text.splitlines())))]


def wording(lack: Lack) -> str:
    """The one way in which it is stored."""
    return _WORDING[lack[0]].format(lack[1])


def _program(path: str) -> str:
    """The folders above a virtual environment differ from one clone to the next."""
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    return "python" if path == "Python" else "/".join(parts[-3:]).removesuffix(".exe")
