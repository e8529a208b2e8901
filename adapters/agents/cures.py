"""Follows each failure of a work session until a command gets past it, and says what differed."""

import re

from adapters.agents import checkouts, differences, invocations, noise, preparations
from adapters.agents.failures import Failure
from adapters.agents.invocations import Invocation
from adapters.agents.outcomes import Outcome
from adapters.agents.shell import Run
from memory_core.extraction import cure_steps
from memory_core.locations import Project

Trial = dict[str, object]

_MAX_PREPARATIONS = 6
_MAX_TRAITS = 100
_MAX_FILES = _MAX_TRIALS = 10
# Each command since a failure makes a coincidence likelier.
_MAX_CHECKS = 25
# This may stand for the very error that `tail` has cut off.
_SUMMARY = r"^ERROR \S+$|^\S+\.py\b|\b\d+ errors?\b|^make|exit (?:code|status)|^ImportError while"
_OUTAGE = r"Connection|[Tt]imed? ?out"


def advance(
    project: Project, failures: list[Failure], edited: list[str], run: Run, outcome: Outcome
) -> tuple[list[Failure], list[Trial]]:
    """The failures that are open after this command, and the trials that it completes."""
    steps = invocations.of_run(run, str(project.root))
    trials: list[Trial] = []
    new = []
    if outcome.error:
        from adapters.agents import blame

        new = blame.failures_in(outcome, steps, edited)
    is_skipped = False
    for number, now in enumerate(steps):
        own = [one for one in new if number in one.blamed]
        is_skipped = is_skipped and now.after in ("&&", "|")
        if is_skipped or (now.after == "||" and not any(one.stops for one in new)):
            continue
        for failure in failures:
            if differences.retries(failure, now):
                trials += _judge(project, failure, now, own, outcome)
            elif own and now.preparation and failure.name and not re.search(_OUTAGE, outcome.error):
                tried = preparations.steps(now.preparation, failure.name)
                trials += _trial(failure, tried, [], worked=False)
            _note(failure, now, has_failed=bool(own))
        failures = [one for one in failures if not one.is_over and one.checks < _MAX_CHECKS]
        known = {one.mark for one in failures if not one.is_past}
        opened = [_opened(project, one, now) for one in own if one.mark not in known]
        marks = {one.mark for one in opened}
        failures = [one for one in failures if one.mark not in marks] + opened
        is_skipped = any(one.stops for one in own)
    return failures, trials[:_MAX_TRIALS]


def _opened(project: Project, failure: Failure, step: Invocation) -> Failure:
    top = failure.name.partition(".")[0]
    places = (top, f"{top}.py", f"src/{top}", f"lib/{top}") if failure.lacks == "module" else ()
    failure.step, failure.tried = step, step.traits
    failure.is_local = any((project.root / place).exists() for place in places)
    return failure


def _note(failure: Failure, now: Invocation, *, has_failed: bool) -> None:
    failure.checks += now.is_check and not now.is_probe
    if now.preparation and not has_failed and not differences.is_same(failure, now):
        failure.preparations = [*failure.preparations, now.preparation][-_MAX_PREPARATIONS:]
    if now.program in ("export", "activate") and not has_failed:
        failure.carried = [*failure.carried, *now.traits][-_MAX_TRAITS:]
    failure.may_be_edited = failure.may_be_edited or now.may_write


def _judge(
    project: Project, failure: Failure, now: Invocation, own: list[Failure], outcome: Outcome
) -> list[Trial]:
    """`own` are the errors of `now`."""
    recurs = any(one.mark == failure.mark for one in own)
    steps = differences.between(failure, now, [] if recurs else failure.carried)
    is_same = differences.is_same(failure, now)
    files = checkouts.paths_in(project, failure.edits)[-_MAX_FILES:]
    if failure.is_past:
        # The first stand-in met another lack, so the one that ends them all is a cure too.
        if any(one.lacks for one in own) or not outcome.is_seen or now.is_install:
            return []
        failure.is_over = True
        return _trial(failure, steps, [], worked=True)
    if recurs:
        failure.carried = []
        if any(len(one.blamed) > 1 for one in own):
            return []
        failure.tried = [*failure.tried, *now.traits][-_MAX_TRAITS:]
        failure.preparations = [one for one in failure.preparations if "venv" in one[1]]
        tried = [] if steps or failure.is_assertion or failure.is_own else files
        return _trial(failure, steps, tried, worked=False)
    if any(one.lacks == "program" and one.stops for one in own):
        return _trial(failure, steps, [], worked=False)
    if not _is_past(failure, steps, own, outcome):
        return []
    is_edited = bool(failure.may_be_edited or set(files) - _written(project, failure))
    is_edited = is_edited or (bool(failure.edits) and not failure.of_machine)
    is_plain = failure.lacks or all(_is_mentioned(failure, *step) for step in steps)
    if not is_plain and failure.of_import:
        # Only an edit of a file on the way to the import could have cured it instead.
        is_plain = not any(file.rpartition("/")[2] in failure.error for file in files)
        is_plain = is_plain and all(kind not in ("set", "add", "cd") for kind, _ in steps)
    if steps and (is_plain or not is_edited):
        is_blocked = failure.lacks == "program" and any(one.lacks for one in own)
        failure.is_past, failure.is_over = is_blocked, not is_blocked
        return _trial(failure, steps, [], worked=True)
    if is_same or (failure.stops and now.is_check):
        failure.is_over = True
    is_repro = now.is_inline and not failure.of_import
    is_knowledge = not (failure.is_assertion or failure.is_own or is_repro or steps)
    is_same = is_same and now.folder == failure.step.folder
    if is_same and outcome.passed and is_knowledge and not _written(project, failure) & set(files):
        return _trial(failure, [], files, worked=True)
    return []


def _is_past(
    failure: Failure, steps: list[list[str]], own: list[Failure], outcome: Outcome
) -> bool:
    """An error that is gone may only be hidden: by `tail`, or by another that comes before it."""
    if not outcome.is_seen:
        return False
    if failure.lacks == "program" and failure.stops:
        return True
    said = f"named '{failure.name}'" if failure.lacks == "module" else failure.mark
    is_there = any(noise.steady(said) in noise.steady(line) for line in outcome.suspects)
    if is_there and not failure.stops:
        return False
    if not own:
        return bool(outcome.passed or failure.of_machine)
    if failure.is_assertion or any(one.stops for one in own):
        return False
    # Options and scripts are read before anything else can fail.
    if failure.stops or failure.lacks in ("option", "file"):
        return True
    is_aimed = any(_is_mentioned(failure, *step) for step in steps)
    if failure.lacks == "module" and not outcome.ran_tests:
        is_aimed = is_aimed or any(_finds_modules(*step) for step in steps)
        if any(one.lacks == "module" for one in own):
            return is_aimed
    # Another interpreter may stop at an earlier import.
    if failure.of_import and not is_aimed and any(one.lacks == "module" for one in own):
        return False
    is_stated = outcome.ran_tests or not all(re.search(_SUMMARY, one.mark) for one in own)
    return is_stated and (is_aimed or failure.of_machine)


def _finds_modules(kind: str, name: str) -> bool:
    """Another of the system's interpreters may only lack an earlier import."""
    is_environment = kind == "use" and (" run" in name or "env" in name)
    return is_environment or kind in ("install", "activate") or name == "PYTHONPATH"


def _is_mentioned(failure: Failure, kind: str, name: str) -> bool:
    if name.startswith("source ./.env"):
        return bool(re.search(r"KeyError: '[A-Z_]+'|environ", failure.error))
    word = preparations.bare(name.rpartition(" ")[2])
    return kind not in ("use", "cd") and len(word) > 2 and word in failure.error.lower()


def _written(project: Project, failure: Failure) -> set[str]:
    """The files that the session had edited before the failure, which are the task's own work."""
    return set(checkouts.paths_in(project, set(failure.edited_before) & set(failure.edits)))


def _trial(
    failure: Failure, steps: list[list[str]], files: list[str], *, worked: bool
) -> list[Trial]:
    """Nothing if it was sent before, or if nothing of it may be sent."""
    valid = [step for step in steps if cure_steps.is_valid(*step)][-cure_steps.MAX_STEPS :]
    if not (valid or files) or [valid, worked] in failure.sent:
        return []
    failure.sent = [*failure.sent, [valid, worked]]
    return [{"error": failure.error, "steps": valid, "files": files, "worked": worked}]
