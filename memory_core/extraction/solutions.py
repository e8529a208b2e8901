"""Which errors a thread's outcome fixed, and the note that says how, in the thread's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading, read
from memory_core.extraction.error_lines import plain
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import Paste, pastes_in
from memory_core.extraction.file_names import paths_in
from memory_core.extraction.signatures import Signature, signature
from memory_core.model import Turn
from memory_core.text import terms
from memory_core.text.excerpts import shorten
from memory_core.text.sentences import FENCE, split, substance_of

MAX_NOTE = 500
MAX_FILES = 10
MAX_SOLUTIONS = 5

_MAX_ERRORS = 32
_LONGEST_TALK = 5000
# Another error alone does not show that the first was fixed.
_PLAINLY = 0.8
_STOPGAP_WORDS, _STOPGAP_BAR = 5, 0.7
_TELLING_A_FIX = (Label.PROPOSES, Label.SETTLES, Label.SUCCEEDS, Label.EXPLAINS)
_EMPTY_CODE = re.compile(r"```\w*\s*```|(?<!`)``(?!`)")
_HEADING = re.compile(r"^(?:#{1,4} +\**|\*\*)([^*\n:]{1,40}):?(?:\*\*:? *|$)", re.MULTILINE)
_FIX_HEADING = re.compile(r"(?:the )?(?:fix|solution|resolution|workaround)|solucao|correcao")
_CAUSE_HEADING = re.compile(r"(?:root )?cause|causa(?: raiz)?")
_FIX_LABEL = re.compile(r"(?:^|(?<=[.!?] ))(Fix|Solution|Solução|Correção): ", re.MULTILINE)
_SPEAKER = re.compile(r"^- [^\s:`]{1,30}(?: [A-ZÀ-Ú][^\s:`]{0,30}){0,3}:\s", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Solution:
    """An error as it was pasted, what the thread says fixed it, and the files concerned."""

    error: str
    note: str
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Error:
    text: str
    signature: Signature
    # The messages that hold it.
    pasted: list[int] = field(default_factory=list)


def solutions_of(turns: Sequence[Turn], outcome: Sequence[int]) -> list[Solution]:
    """`outcome` are the messages that say how the thread ended. Without them nothing is solved."""
    pastes = pastes_in([turn.text for turn in turns]) if outcome else []
    if not (errors := _distinct(pastes)):
        return []
    talk = [_own_words(turn.text, found) for turn, found in zip(turns, pastes, strict=True)]
    reading, end = read(turns), max(outcome)
    errors = [one for one in errors if one.pasted[0] <= end]
    is_alone = len(errors) == 1

    def solved(error: _Error, fix: Sequence[int], until: int) -> Solution:
        fallen = {*reading.likely(Label.REJECTED), *fix}
        causes = [at for at in reading.likely(Label.EXPLAINS) if error.pasted[0] < at <= until]
        cause = next((talk[at] for at in reversed(causes) if at not in fallen), "")
        said = "\n".join(talk[at] for at in sorted(fix))
        return _solution(error.text, said, cause, talk if is_alone else ())

    found = []
    # An error that was reported fixed before the next one came has an ending of its own.
    for error, following in pairwise(errors):
        start, stop = error.pasted[0], following.pasted[0]
        if error.pasted[-1] < stop:
            part = read(
                [
                    turns[start],
                    *(Turn(turns[at].author, talk[at]) for at in range(start + 1, stop + 1)),
                ]
            )
            fix = [start + at for at in part.outcome]
            worked = part.chances[:, Label.SUCCEEDS].max() >= _PLAINLY
            if fix and worked and not set(fix) & set(outcome):
                found.append(solved(error, fix, stop))
    said = " ".join(talk[at] for at in outcome)
    for error in _meant(errors, said, reading):
        # Pasted again with no more ado, it is back.
        if not any(at > end and not substance_of(talk[at]) for at in error.pasted):
            found = [one for one in found if one.error != error.text]
            found.append(solved(error, outcome, len(turns)))
    return [one for one in found if one.note][:MAX_SOLUTIONS]


def solutions_in_summary(content: str) -> list[Solution]:
    """For a summary that a person has corrected, whose headings say what the fix is."""
    lead, *rest = _HEADING.split(_FIX_LABEL.sub(r"\n**\1**\n", content))
    story, fix, cause = [lead], "", ""
    for heading, text in zip(rest[::2], rest[1::2], strict=True):
        name, body = terms.fold(heading).strip(), _SPEAKER.sub("", text).strip()
        if _FIX_HEADING.fullmatch(name):
            fix = body
        elif _CAUSE_HEADING.fullmatch(name):
            cause = body
        else:
            story.append(body)
    story = [part for part in story if part.strip()]
    errors = _distinct(pastes_in(story)) if fix and story else []
    if not errors:
        return []
    # A person's word is taken, unless it is a stopgap such as "none yet".
    reading = read([Turn("asker", story[0]), Turn("helper", fix)])
    if len(fix.split()) <= _STOPGAP_WORDS and reading.chance(1, *_TELLING_A_FIX) < _STOPGAP_BAR:
        return []
    meant = errors if len(errors) == 1 else _named(errors, fix)
    found = [_solution(one.text, fix, cause, story if len(errors) == 1 else ()) for one in meant]
    return [one for one in found if one.note]


def _distinct(pastes: Sequence[Sequence[Paste]]) -> list[_Error]:
    errors: list[_Error] = []
    for at, found in enumerate(pastes):
        for paste in found:
            made = signature(paste.whole)
            known = next((one for one in errors if similarity(made, one.signature)), None)
            if known:
                known.pasted.append(at)
            elif len(errors) < _MAX_ERRORS:
                errors.append(_Error(paste.whole, made, [at]))
    return errors


def _meant(errors: Sequence[_Error], fix: str, reading: Reading) -> Sequence[_Error]:
    """Of several errors: the one that the fix names, or the last if it came of trying something."""
    if len(errors) < 2:
        return errors
    start, stop = errors[-2].pasted[-1], errors[-1].pasted[0]
    tried = any(start < at < stop for at in reading.likely(Label.PROPOSES, Label.SUCCEEDS))
    return _named(errors, fix) or (errors[-1:] if tried else ())


def _named(errors: Sequence[_Error], fix: str) -> list[_Error]:
    words = [substance_of(one.signature.headline) for one in errors]
    said = substance_of(fix) - frozenset.intersection(*words)
    named = [one for one, own in zip(errors, words, strict=True) if own & said]
    return named if len(named) == 1 else []


def _own_words(text: str, pastes: Sequence[Paste]) -> str:
    """A message without its pasted errors, and without what it quotes."""
    for piece in (piece for paste in pastes for piece in paste.pieces):
        text = (text if piece in text else plain(text)).replace(piece, "")
    sentences = split([Turn("", _EMPTY_CODE.sub("", text)[:_LONGEST_TALK])])
    apart = (f"\n{s.bullet} {s.text}" if s.bullet else s.text for s in sentences)
    return re.sub(r" ?(```.*?```) ?", r"\n\1\n", " ".join(apart), flags=re.DOTALL).strip()


def _solution(error: str, fix: str, cause: str, talk: Sequence[str]) -> Solution:
    """The note is the fix, then the cause if there is room. Other talk only lends its files."""
    note = _fitted(fix) if substance_of(fix) else ""
    if note and cause not in note and len(note) + len(cause) < MAX_NOTE:
        note = f"{note}\n{cause}"
    files = paths_in(fix) or [path for text in (cause, *talk, error) for path in paths_in(text)]
    return Solution(error, note, tuple(dict.fromkeys(files))[:MAX_FILES])


def _fitted(note: str) -> str:
    """A command is given whole or not at all."""
    if len(note) <= MAX_NOTE:
        return note
    kept = shorten(note, MAX_NOTE - 1).removesuffix("…")
    closed = FENCE.sub(lambda block: "x" * len(block[0]), kept)
    closed = re.sub(r"(?<!`)`[^`\n]+`", lambda span: "x" * len(span[0]), closed)
    kept = kept[: len(closed.partition("`")[0])].rstrip()
    return f"{kept}…" if len(kept.split()) > 3 else ""
