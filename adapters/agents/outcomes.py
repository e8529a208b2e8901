"""How a command ended. Its exit status alone can't say: `pytest | tail` ends with 0."""

import re
from itertools import pairwise

from adapters.agents import noise
from adapters.agents.shell import Run
from adapters.agents.tool_calls import error_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_core.extraction.error_lacks import Lack

_MAX_OUTPUT = 120_000
_TAIL_LINES = 80
_LAST_LINES = 5
_PROSE = (".log", ".txt", ".out", ".output", ".md", ".rst")
_NAME_ONE = ("-m", "source", "run")
# Only a line that holds one of these is worth a pattern, which costs a passing run too much.
_LACK_WORDS = ("not found", "o such", "No module", "ecognized", "nknown ", "variable", "spawn")
_ERROR_WORDS = ("rror", "ERR", "xception", "FAIL", "failed", "panic", "fatal", "denied", "E: ")
_WORDS = (*_ERROR_WORDS, *_LACK_WORDS)
_ERROR_LINE = r"""(?x) (?:E\ +|Uncaught\ )? [\w.]*(?:Error|Exception)(?:\ \[\w+\])?(?::|$)
    | E\ {3} | (?:---\ )?FAIL(?:ED)?\b | ERROR\b | (?:panic|fatal|error(?:\[\w+\])?): | npm\ ERR
    | \S+\ (?:-\ |fatal\ )?error(?::|\ TS\d) | make.{0,200}\ (?:Error\ \d|Stop\.)
    | [\w.]+\.(?:exceptions|errors)\.\w+: | \S+:\ .{0,200}Permission\ denied
    | E:\ \S | [\w./-]+:\ (?![Ww]arn|note).{0,200}(?:not\ found|No\ such\ file)
    | .{0,80}\b[1-9]\d*\ (?:failed|errors?)\b"""
_NO_FOLDER = (
    r"\bcd:(?:\d+:)? .*(?:[Nn]o such file|can't cd)|(?:cd|Set-Location) ?: Cannot find path"
)


class Outcome:
    """`error` is what may be sent of a failure. With no error, it may still not have `passed`."""

    def __init__(self, lines: list[str]) -> None:
        self.lines, self.error, self.passed = lines, "", False
        self.lacks: list[Lack] = []
        # The lines that may state an error, noise included.
        self.suspects: list[str] = []
        # Whether an error would have shown, and whether the command never left a failed `cd`.
        self.is_seen, self.is_void = False, False

    @property
    def ran_tests(self) -> bool:
        verdict = r"\b[1-9]\d* (?:passed|failed|passing)\b|^Ran [1-9]\d* tests? in|^(?:--- )?FAIL:"
        return any(re.search(verdict, line) for line in self.lines[-_TAIL_LINES:])


def read(run: Run, project_key: str) -> Outcome:
    texts = run.streams if run.failure is None else [run.failure]
    printed = [line.rstrip() for text in texts for line in text[-_MAX_OUTPUT:].splitlines()]
    # That `ls` found nothing is no error of the command that follows it.
    chores = tuple(f"{s.program}: " for s in run.steps if not s.is_check and s.program != "cd")
    printed = [one for one in printed if not one.startswith(chores) or "not found" in one]
    outcome = Outcome(lines := noise.without_ignored(printed))
    exited_well = run.failure is None
    if suspects := _holding(_WORDS, lines):
        known = noise.Noise(project_key)
        named = _named_lacks(run, lines)
        outcome.lines = known.without(lines, suspects)
        outcome.suspects = [lines[number] for number in suspects if "SKIP" not in lines[number]]
        if _never_started(run, outcome.suspects):
            outcome.is_void = True
            return outcome
        if named or not exited_well or _shows_failure(run, outcome.lines):
            _read_failure(run, outcome, named)
            return outcome
        is_one_run = run.status_tells or (len(run.checks) == 1 and _says_passed(lines))
        if run.checks and is_one_run and not run.shows_files:
            known.learn(lines, suspects)
    elif not exited_well:
        _read_failure(run, outcome, [])
        return outcome
    outcome.passed = run.status_tells or run.output_tells or _says_passed(outcome.lines)
    outcome.is_seen = outcome.passed or run.shows_the_end or any(outcome.lines)
    return outcome


def _never_started(run: Run, suspects: list[str]) -> bool:
    said = (line for line in suspects if "cd" in line or "Set-Location" in line)
    goes_on = any(step.after in (";", "||") for step in run.checks)
    return not goes_on and any(re.search(_NO_FOLDER, line) for line in said)


def _read_failure(run: Run, outcome: Outcome, named: "list[Lack]") -> None:
    from memory_core.extraction.error_lacks import lacks_in, wording

    lines, is_named_only = outcome.lines, not run.checks
    if run.shows_files and run.failure is None:
        is_named_only = is_named_only or not _shows_failure(run, lines)
        lines = _not_of_files(run, lines)
    found = [] if is_named_only else lacks_in("\n".join(lines))
    outcome.lacks = [*dict.fromkeys([*found, *named])][-3:]
    if not is_named_only and not (run.shows_files and run.failure is None):
        outcome.error = error_in("\n".join(lines))
    told = lacks_in(outcome.error)
    if unsaid := [wording(lack) for lack in outcome.lacks if lack not in told]:
        outcome.error = "\n".join(filter(None, [outcome.error, *map(error_in, unsaid)]))
    # A failure in silence may be the same one.
    outcome.is_seen = bool(outcome.error) or outcome.ran_tests


def _named_lacks(run: Run, lines: list[str]) -> "list[Lack]":
    """That the command's own program is missing is never noise, nor a line of some file."""
    if not (suspects := _holding(_LACK_WORDS, lines)):
        return []
    from memory_core.extraction.error_lacks import lacks_in

    names = {step.program.removeprefix("git-") for step in run.steps}
    for step in run.steps:
        pairs = pairwise(step.words)
        names |= {word.rpartition("/")[2] for before, word in pairs if before in _NAME_ONE}
    lacks = lacks_in("\n".join(lines[number] for number in suspects[-_TAIL_LINES:]))
    return [
        (kind, name)
        for kind, name in lacks
        if kind in ("program", "module") and name.rpartition("/")[2] in names
    ]


def _shows_failure(run: Run, lines: list[str]) -> bool:
    """For a command that ended with 0."""
    if not run.checks or (_says_passed(lines) and (run.status_tells or len(run.checks) == 1)):
        return False
    end = [line for line in lines if line][-(1 if run.status_tells else _TAIL_LINES) :]
    if run.shows_files:
        end = _not_of_files(run, end)
    elif any(re.match(_ERROR_LINE, end[number]) for number in _holding(_WORDS, end)):
        return True
    if not _holding(_LACK_WORDS, end):
        return False
    from memory_core.extraction.error_lacks import lack_in

    return any(map(lack_in, end))


def _not_of_files(run: Run, lines: list[str]) -> list[str]:
    """Where a lack can be believed, although the command printed files too."""
    printing = [s for s in run.steps if s.is_check or (s.is_viewer and s.after != "|")]
    last = lines[-_LAST_LINES:] if printing[-1].is_check else []
    if any(word.endswith(_PROSE) for step in printing if step.is_viewer for word in step.words):
        return last
    return [line for line in lines if line.startswith(("ModuleNotFound", "E   "))] + last


def _says_passed(lines: list[str]) -> bool:
    """By the last verdict of a test runner or an installer."""
    for line in reversed(lines[-_TAIL_LINES:]):
        words = line.replace(",", " ").split()
        counted = {b for a, b in pairwise(words) if a.isdigit() and a != "0"}
        if counted & {"failed", "failing", "error", "errors"} or line.startswith("FAILED"):
            return False
        if counted & {"passed", "passing"} or line.startswith(("OK (", "Successfully installed")):
            return True
        if line == "OK":
            return any(one.startswith("Ran ") for one in lines[-_TAIL_LINES:])
    return False


def _holding(words: tuple[str, ...], lines: list[str]) -> list[int]:
    text = "\n".join(lines)
    there = [word for word in words if word in text]
    return [n for n, line in enumerate(lines) if any(w in line for w in there)] if there else []
