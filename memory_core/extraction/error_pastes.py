"""Errors in chat messages, together with the output that was pasted around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from memory_core.extraction import error_blocks
from memory_core.extraction.error_lines import Line, Strength, plain, read_line, read_lines
from memory_core.extraction.error_prose import is_talk, without_talk
from memory_core.extraction.find_errors import (
    MAX_ERROR_LENGTH,
    errors_in,
    is_command,
    parts_of,
    spans_in,
)
from memory_core.extraction.signatures import Signature, signature
from memory_core.memo import memoised

# People often say that something is broken, and paste it in their next message.
_OPENING_MESSAGES = 2
_LONGEST_SENTENCE = 500
# Words that a person puts before a paste, on its line.
_LEAD = re.compile(r"[^\W\d_]+(?:[ ,'!.?]+[^\W\d_]+){1,30}: +(?=\S)")
# A write-up goes on from its error to what was done about it.
_SECTION = re.compile(r"(?i)\*\*\w|#{1,4} |(?:fix|solution|solução|correção|caus[ae]):")
_QUOTED = re.compile(r'(?<=\w )"((?:[^\s"]{1,100} ){5,50}[^\s"]{1,100})"(?=$|[ ,.?])')
_WARNING = re.compile(r"(?i)^(?:npm )?warn(?:ing)?")
_INTRODUCES = re.compile(
    r"(?i)\b(?:getting|seeing|hitting|says|tomando|deu|dando)\b|\b(?:with|this|com|isso):? +$"
)


@dataclass(frozen=True, slots=True)
class Paste:
    """One error. `pieces` are the parts of the message that are surely not the writer's words."""

    whole: str
    pieces: tuple[str, ...]


def pastes_in(thread: Sequence[str]) -> list[list[Paste]]:
    """Return each message's errors. What a thread opens with is one, whatever printed it."""
    thread = [_set_apart(text) for text in thread]
    found = [_recognised(text, opens=not number) for number, text in enumerate(thread)]
    for number, text in enumerate(thread[:_OPENING_MESSAGES]):
        if found[number]:
            break
        for paste, is_code in _unrecognised(text):
            complains = error_blocks.complains(paste)
            opens = not number and len(thread) > 1
            is_signed = error_blocks.is_signed(read_line(paste.partition("\n")[0]))
            is_marked = is_code or is_signed or f"\n{paste}" in text
            # Beside another error, a wrong guess would leave it unclear which one was solved.
            is_sure = opens and is_code and complains
            if is_sure or (not any(found) and (complains or (opens and is_marked))):
                found[number] = [Paste(paste, (paste,))]
                return found
    return found


@memoised
def readings(text: str) -> list[Signature]:
    """A message as one passage, then each of its errors that is too far off to be part of that."""
    text = _set_apart(text)
    errors = errors_in(text)
    parts = parts_of(text)
    has_code = any(is_code for _, is_code in parts)
    lines = [
        raw
        for part, is_code in parts
        for raw in (part if is_code else _on_own_lines(errors, part)).split("\n")
        if is_code or not _is_typed(raw, beside_code=has_code)
    ]
    whole = signature("\n".join(lines) or text)
    said = {word.text for word in whole.words}
    others = map(signature, errors)
    return [whole, *(one for one in others if not said.issuperset(w.text for w in one.words))]


def _is_typed(raw: str, *, beside_code: bool) -> bool:
    """Whoever fenced their paste typed the rest. Otherwise, only its introduction surely is."""
    if beside_code:
        return "`" not in raw and not _is_printed(raw)
    return raw.endswith(": ") and _introduces(raw) and not _is_printed(raw.rstrip(": "))


def _on_own_lines(errors: Sequence[str], prose: str) -> str:
    """Part each error from the sentence that quotes it."""
    for error in errors:
        before, found, after = prose.partition(error)
        lead = before.rpartition("\n")[2]
        if found and lead.strip() and (lead.endswith("`") or _is_lead(lead)):
            before += "\n"
        prose = before + found + "\n" + after.removeprefix("\n")
    return prose


def _set_apart(text: str) -> str:
    """Part a paste with no fence from the words that lead into it, and from a closing question."""
    first, *rest = plain(text).split("\n")
    if rest and is_talk(rest[-1]) and not _is_printed(rest[-1]):
        rest[-1] = f"\n{rest[-1]}"
    lead = _LEAD.match(first)
    if lead and _introduces(lead[0]) and any(map(_is_printed, rest[: error_blocks.REACH])):
        first = f"{lead[0]}\n{first[lead.end() :]}"
    return "\n".join([first, *rest])


def _recognised(text: str, *, opens: bool) -> list[Paste]:
    errors = errors_in(text)
    parts = parts_of(text) if errors else []
    found: dict[str, list[str]] = {}
    for error in errors:
        part, is_code = next((one for one in parts if error in one[0]), (error, False))
        whole = part.strip() if is_code else _with_output(error, part)
        raised = [other for other in errors if other in whole and _is_raised(other)]
        if len(whole) > MAX_ERROR_LENGTH or (len(raised) > 1 and not (opens and is_code)):
            found[error] = [error]
        elif is_code:
            found[whole] = [whole]
        else:
            whole = next((known for known in found if error in known), whole)
            found.setdefault(whole, []).append(error)
    return [Paste(whole, tuple(pieces)) for whole, pieces in found.items()]


def _is_raised(error: str) -> bool:
    return error_blocks.main_error(read_lines(error)).strength == Strength.RAISED


def _with_output(error: str, part: str) -> str:
    """An error that was pasted with no fence, and the program's lines above and below it."""
    before, _, after = part.partition(error)
    *above, lead = before.split("\n")
    rest, *below = after.split("\n")
    if not _is_raised(error) and lead and _is_printed(lead) and not _is_lead(lead):
        error = lead + error + ("" if is_talk(rest) else rest)
    elif lead.strip():
        above = []
    if _run(below) and not is_talk(rest) and not error.endswith(rest):
        error += rest
    return "\n".join([*_run(above[::-1])[::-1], error, *_run(below)]).strip()


def _run(raws: Sequence[str]) -> list[str]:
    """The leading lines, as far as the last that a program printed with no talk in between."""
    near = takewhile(lambda raw: not _SECTION.match(raw), raws[: error_blocks.REACH])
    run = list(takewhile(lambda raw: _is_printed(raw) or not is_talk(raw), near))
    while run and not _is_printed(run[-1]):
        run.pop()
    return run


def _is_printed(raw: str) -> bool:
    is_indented = raw.startswith(("  ", "\t")) and bool(raw.strip())
    return is_indented or error_blocks.is_output(read_line(raw))


def _is_lead(words: str) -> bool:
    return _introduces(words) or bool(_LEAD.fullmatch(words) and not error_blocks.complains(words))


def _introduces(words: str) -> bool:
    return is_talk(words) or bool(_INTRODUCES.search(words))


def _unrecognised(text: str) -> Iterator[tuple[str, bool]]:
    """What was pasted into a message, and whether it was marked as code."""
    parts = parts_of(text[:MAX_ERROR_LENGTH])
    prose = "\n".join(part for part, is_code in parts if not is_code)
    for part in (part.strip() for part, is_code in parts if is_code):
        if any(map(_could_be_error, read_lines(part))):
            yield part, True
    for span in (*spans_in(prose), *filter(error_blocks.complains, _QUOTED.findall(prose))):
        if _could_be_error(read_line(span)):
            yield span, False
    raws = prose.split("\n")
    for number, raw in enumerate(raws[: error_blocks.REACH]):
        lead = _LEAD.match(raw)
        said = raw[lead.end() :] if lead and _is_lead(lead[0]) else raw
        below = _run(raws[number + 1 :])
        # A program may say "we" too, and nobody talks in the middle of their paste.
        if not below and len(said) <= _LONGEST_SENTENCE and is_talk(said):
            said = without_talk(said, "")
        line = read_line(said)
        if _is_printed(said) and _could_be_error(line):
            above = _run(raws[:number][::-1])[::-1] if raw.startswith(said) else []
            yield "\n".join([*above, said, *below]).strip(), False


def _could_be_error(line: Line) -> bool:
    # With no other error in sight, a warning or a debug line that tells of a failure is one.
    if error_blocks.complains(line.text):
        return error_blocks.is_message(replace(line, prefix="", text=_WARNING.sub("", line.text)))
    return error_blocks.is_message(line) and not is_command(line.text)
