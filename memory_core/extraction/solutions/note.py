"""Words a solved error's note, and names the files concerned."""

import re
from dataclasses import dataclass

from memory_core.extraction.file_names import paths_in
from memory_core.extraction.solutions.remarks import Remark
from memory_core.extraction.solutions.split import MARK, Masked, marked_in
from memory_core.extraction.solutions.timeline import Case
from memory_core.text.excerpts import shorten
from memory_core.text.sentences import FENCE

MAX_NOTE = 500
MAX_FILES = 10

_QUOTED_ERROR = 80


@dataclass(frozen=True, slots=True)
class Solution:
    """An error as it was pasted, what the thread says fixed it, and the files concerned."""

    error: str
    note: str
    files: tuple[str, ...]


def solution(case: Case, thread: Masked) -> Solution:
    """The note is the fix, then the cause if there is room."""
    note = _fitted("\n".join(dict.fromkeys(_worded(remark, thread) for remark in case.fix)))
    cause = _worded(case.cause, thread) if case.cause else ""
    if note and cause not in note and len(note) + len(cause) < MAX_NOTE:
        note = f"{note}\n{cause}"
    return Solution(case.error.text, note, _files(case, thread))


def _worded(remark: Remark, thread: Masked) -> str:
    def headline(mark: re.Match[str]) -> str:
        [number] = marked_in(mark[0])
        return shorten(thread.errors[number].signature.headline, _QUOTED_ERROR)

    return MARK.sub(headline, remark.sentence.text)


def _fitted(note: str) -> str:
    """A command is given whole or not at all."""
    if len(note) <= MAX_NOTE:
        return note
    kept = shorten(note, MAX_NOTE - 1).removesuffix("…")
    closed = FENCE.sub(lambda block: "x" * len(block[0]), kept)
    closed = re.sub(r"(?<!`)`[^`\n]+`", lambda span: "x" * len(span[0]), closed)
    kept = kept[: len(closed.partition("`")[0])].rstrip()
    return f"{kept}…" if len(kept.split()) > 3 else ""


def _files(case: Case, thread: Masked) -> tuple[str, ...]:
    named = paths_in("\n".join(remark.sentence.text for remark in case.fix))
    if not named:
        cause = [case.cause.sentence.text] if case.cause else []
        # With several errors, the rest of the talk may be about any of them.
        talk = [message.text for message in thread.messages] if len(thread.errors) == 1 else []
        named = [path for text in (*cause, *talk, case.error.text) for path in paths_in(text)]
    return tuple(dict.fromkeys(named))[:MAX_FILES]
