"""What fixed the errors of a thread that says they were solved, in the thread's own words."""

from collections.abc import Sequence

from memory_core.extraction.solutions.note import MAX_FILES, MAX_NOTE, Solution, solution
from memory_core.extraction.solutions.remarks import remarks_in
from memory_core.extraction.solutions.split import mask
from memory_core.extraction.solutions.timeline import follow

__all__ = ["MAX_FILES", "MAX_NOTE", "MAX_SOLUTIONS", "Solution", "solutions_of"]

MAX_SOLUTIONS = 5


def solutions_of(texts: Sequence[str]) -> list[Solution]:
    """Return the errors that a thread, or one summary of it, says were solved, and how."""
    thread = mask(texts)
    if not thread.errors:
        return []
    cases = follow(thread.errors, remarks_in(thread.messages))
    found = (solution(case, thread) for case in cases if case.fix)
    return [one for one in found if one.note][:MAX_SOLUTIONS]
