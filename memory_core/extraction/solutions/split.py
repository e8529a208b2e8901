"""Parts a thread's errors from its talk, and reads a summary's sections as messages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.extraction.error_lines import plain
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import Paste, pastes_in
from memory_core.extraction.signatures import Signature, signature
from memory_core.text import terms
from memory_core.text.sentences import FENCE

_MAX_ERRORS = 32
_LONGEST_TALK = 20_000
_LONGEST_SNIPPET = 500

# Each error gives way to one private-use character, so that its words are never taken for talk.
_FIRST_MARK = 0xF0000
MARK = re.compile(f"[{chr(_FIRST_MARK)}-{chr(_FIRST_MARK + _MAX_ERRORS)}]")
_QUOTED_MARK = re.compile(rf"^>.*?({MARK.pattern}).*", re.MULTILINE)

_HEADING = re.compile(r"^(?:#{1,4} +\**|\*\*)([^*\n:]{1,40}):?(?:\*\*:? *|$)", re.MULTILINE)
_FIX_HEADING = re.compile(r"(?:the )?(?:fix|solution|resolution|workaround)|solucao|correcao")
_CAUSE_HEADING = re.compile(r"(?:root )?cause|causa(?: raiz)?")
_LATER_HEADING = re.compile(r"afterwards|depois disso|last word|como terminou|update|atualizacao")
_SPEAKER = re.compile(r"^- [^\s:`]{1,30}(?: [A-ZÀ-Ú][^\s:`]{0,30}){0,3}:(?=\s)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Pasted:
    """An error as it first appeared."""

    text: str
    signature: Signature


@dataclass(frozen=True, slots=True)
class Message:
    """A message, or a section of a summary, whose heading says whether it is a fix or a cause."""

    text: str
    is_fix: bool = False
    is_cause: bool = False


@dataclass(frozen=True, slots=True)
class Masked:
    """A thread's distinct errors, and its messages with a mark in the place of each."""

    errors: Sequence[Pasted]
    messages: Sequence[Message]


def mask(texts: Sequence[str]) -> Masked:
    errors: list[Pasted] = []
    cleaned = [MARK.sub("", text) for text in texts]
    talk = [_masked(*pair, errors) for pair in zip(cleaned, pastes_in(cleaned), strict=True)]
    return Masked(errors, _sections(talk[0]) if len(talk) == 1 else [*map(Message, talk)])


def marked_in(text: str) -> tuple[int, ...]:
    """The places, in `Masked.errors`, of the errors that `text` holds."""
    return tuple(dict.fromkeys(ord(mark) - _FIRST_MARK for mark in MARK.findall(text)))


def _masked(text: str, pastes: Sequence[Paste], errors: list[Pasted]) -> str:
    """Put a mark in each error's place, adding those that are new to `errors`."""
    for paste in pastes:
        found = signature(paste.whole)
        alike = (n for n, known in enumerate(errors) if similarity(found, known.signature))
        number = next(alike, len(errors))
        if number == len(errors) < _MAX_ERRORS:
            errors.append(Pasted(paste.whole, found))
        if number < len(errors):
            for piece in paste.pieces:
                text = _marked(text, piece, chr(_FIRST_MARK + number))
    # The sentence splitter drops quotations, but an error is often pasted as one.
    return _QUOTED_MARK.sub(r"\1", _abridged(text))


def _marked(text: str, error: str, mark: str) -> str:
    if error not in text:
        text = plain(text)
    if error in text:
        return text.replace(error, mark)
    lines = {line.strip() for line in error.splitlines()} - {""}
    marked = "\n".join(
        mark if line.lstrip("> ").strip() in lines else line for line in text.split("\n")
    )
    return marked if mark in marked else f"{mark}\n{text}"


def _abridged(text: str) -> str:
    """Nobody types this much: of a pasted log, only its errors and the talk around it matter."""
    if len(text) > _LONGEST_TALK:
        text = FENCE.sub(lambda m: _marks(m[0]) if len(m[0]) > _LONGEST_SNIPPET else m[0], text)
    if len(text) <= _LONGEST_TALK:
        return text
    half = _LONGEST_TALK // 2
    return f"{text[:half]}\n{_marks(text[half:-half])}\n{text[-half:]}"


def _marks(text: str) -> str:
    return "".join(dict.fromkeys(MARK.findall(text)))


def _sections(summary: str) -> list[Message]:
    """A summary's sections in the order of events: attempts are often listed below the fix."""
    lead, *rest = _HEADING.split(summary)
    story, ending, later = [Message(lead)], [], []
    for heading, text in zip(rest[::2], rest[1::2], strict=True):
        name, body = terms.fold(heading).strip(), _SPEAKER.sub("-", text)
        if _FIX_HEADING.fullmatch(name):
            ending.append(Message(body, is_fix=True))
        elif _CAUSE_HEADING.fullmatch(name):
            ending.append(Message(body, is_cause=True))
        elif _LATER_HEADING.fullmatch(name):
            later.append(Message(body))
        else:
            story.append(Message(f"{heading}\n{body}"))
    return [*story, *ending, *later]
