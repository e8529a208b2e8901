"""How sure a fix is: from people's verdicts, and from how it has fared when agents tried it."""

from collections.abc import Sequence

from memory_core.extraction import cure_steps
from memory_core.hebbian import plasticity
from memory_core.store.graph.fixes import Recorded

# How many people's verdicts the first report is worth.
_PRIOR = 2
_OTHER_PROJECT = 0.8
# What a try counts for if it was on someone else's machine, and if it was in another project.
_BY_OTHERS, _ELSEWHERE = 0.6, 0.5
# A wrong hint costs more than silence.
_FAILURE = 2


def of_report(fix: Recorded, verdicts: Sequence[bool], project: str) -> float:
    trust = (_PRIOR * plasticity.FIX_WEIGHT + sum(verdicts)) / (_PRIOR + len(verdicts))
    return trust * (_OTHER_PROJECT if _is_elsewhere(fix, project) else 1)


def of_cure(
    tries: Sequence[Recorded], verdicts: Sequence[bool], project: str, actor_id: int | None
) -> float:
    """Laplace's rule of succession, over each person's tries of one cure."""
    worked, failed = float(sum(verdicts)), float(verdicts.count(False))
    for one in tries:
        weight = 1 if one.actor_id == actor_id else _BY_OTHERS
        weight *= _ELSEWHERE if _is_elsewhere(one, project) else 1
        worked += weight * one.worked
        failed += weight * one.failed * _FAILURE
    is_foreign = all(_is_elsewhere(one, project) for one in tries if one.worked)
    return (worked + 1) / (worked + failed + 2) * (_OTHER_PROJECT if is_foreign else 1)


def applies(cure: Recorded, project: str, actor_id: int | None) -> bool:
    """Paths belong to their project, and those in /tmp to the machine where they were made."""
    if project and cure.actor_id != actor_id and any("/tmp/" in name for _, name in cure.steps):
        return False
    is_portable = not cure.files and all(cure_steps.is_portable(*step) for step in cure.steps)
    return is_portable or not _is_elsewhere(cure, project)


def _is_elsewhere(fix: Recorded, project: str) -> bool:
    return bool(project and fix.project and project != fix.project)
