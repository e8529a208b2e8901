"""The errors of one command, each with the step that it came from."""

import re

from adapters.agents import noise, spool
from adapters.agents.failures import Failure
from adapters.agents.invocations import Invocation, digest, family
from adapters.agents.outcomes import Outcome
from memory_core.extraction import stack_traces
from memory_core.extraction.error_lacks import lacks_in, wording
from memory_core.extraction.error_lines import Strength, read_lines

_MAX_ERRORS = 3
_MAX_TEXT = 4000
_ASSERTION = r"Assertion|^assert |^Failed: |^(?:--- )?FAIL|\b\d+ failed\b|^expect\("
_OF_AN_INSTALL = r"externally.managed|No matching dist|Could not (?:find a v|install|build)|wheel"
_OF_AN_IMPORT = ("ImportError: ", "AttributeError: module ", " was removed in ")
# What the machine, rather than the code, is likely to be blamed for.
_OF_THE_MACHINE = r"""(?ix) import | config | connect | operational | permission | denied | refused
    | not\ found | no\ such | version | externally | module | syntax | unicode | locale | display
    | for\ \| | subscriptable | registry | plugin | library | environ | (?-i:'[A-Z_]+'$)
    | read-only | ownership"""


def failures_in(outcome: Outcome, steps: list[Invocation], edited: list[str]) -> list[Failure]:
    found = []
    for kind, name in outcome.lacks:
        text = spool.masked(wording((kind, name)), _MAX_TEXT)
        found.append(Failure(text, text, kind, spool.masked(name, _MAX_TEXT)))
    found += [Failure(text, noise.steady(mark)) for text, mark in _others(outcome)]
    names = {file.replace("\\", "/").rpartition("/")[2] for file in edited}
    for one in found[:_MAX_ERRORS]:
        one.blamed, one.stops = _blamed(steps, one.lacks, one.name, one.error)
        one.is_assertion = bool(re.search(_ASSERTION, one.mark) or "_test.go:" in one.error)
        one.of_machine = bool(one.lacks or re.search(_OF_THE_MACHINE, one.mark))
        one.of_import = _is_of_an_import(one, names)
        one.of_machine = one.of_machine or one.of_import
        subjects = {subject for number in one.blamed for subject in steps[number].subjects}
        is_traced = any(name in outcome.error or digest(name) in subjects for name in names)
        is_traced = is_traced and not one.lacks
        one.is_own = is_traced or one.lacks == "file" or (bool(edited) and "." in one.name)
        one.edited_before = edited
    return [one for one in found if one.blamed]


def _is_of_an_import(failure: Failure, written: set[str]) -> bool:
    # unittest says the same of a test's name that was mistyped.
    if "test module" in failure.mark or not any(cue in failure.mark for cue in _OF_AN_IMPORT):
        return False
    frames = re.findall(r'(?m)File "([^"]+)"|^(\S+\.py):\d+: in ', failure.error)
    innermost = "".join(frames[-1] if frames else "").replace("\\", "/").rpartition("/")[2]
    return innermost not in ("<string>", "<stdin>", *written)


def _others(outcome: Outcome) -> list[tuple[str, str]]:
    """The text and the message of each error that is no lack, the last first."""
    raws = outcome.error.split("\n")
    traces = stack_traces.traces_in(read_lines(outcome.error))
    least = Strength.RAISED if outcome.lacks else max((t.strength for t in traces), default=0)
    found = {
        trace.message[:200]: "\n".join(raws[trace.first : trace.last + 1])[-_MAX_TEXT:]
        for trace in reversed(traces)
        if trace.strength >= least or re.search(_OF_AN_INSTALL, trace.message)
    }
    # pip's refusal is a single word, which is no error to the reader of traces.
    found |= {raw: raw for raw in raws if raw.startswith("error: externally-managed")}
    if not (found or outcome.lacks):
        found = {raws[-1][:200]: outcome.error[-_MAX_TEXT:]}
    return [(text, mark) for mark, text in found.items() if text and not lacks_in(text)]


def _blamed(steps: list[Invocation], kind: str, name: str, text: str) -> tuple[list[int], bool]:
    """With whether that step is known not to have got as far as its work."""
    numbered, base = [*enumerate(steps)], name.rpartition("/")[2]
    starts = []
    if kind == "program":
        starts = [n for n, one in numbered if one.program == base]
        starts = starts or [n for n, one in numbered if one.tool == family(base)]
    elif kind == "module":
        starts = [n for n, one in numbered if one.is_module and one.tool == name]
    elif re.search(_OF_AN_INSTALL, text):
        starts = [n for n, one in numbered if one.is_install]
    checks = [(n, one) for n, one in numbered if one.is_check]
    work = [n for n, one in checks if not (one.preparation or one.is_probe or one.tool == "git")]
    if kind == "module":
        work = [n for n in work if digest(name) in steps[n].subjects][:1] or work
    return starts[:1] or work or [n for n, _ in checks], bool(starts)
