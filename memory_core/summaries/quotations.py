"""Takes out of each message what it only quotes, so that no one is given another's words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_core.model import Turn
from memory_core.text.sentences import FENCE, sentence_ends, shielded

_MARK = re.compile(r"(?<!\S)>+(?:\s+>+)*(?:\s+|$)|^\s*>+")
_ENDED = re.compile(r"""(?:[.!?:]|[:;]-)[)"]?$""")
_WORD = re.compile(r"\S+")
# So many words in a row, said before, are no coincidence.
_RUN = 3
# Characters enough for the words on either side of a mark.
_NEAR = 100

_Runs = set[tuple[str, ...]]


def without_quotations(turns: Sequence[Turn]) -> list[Turn]:
    said: _Runs = set()
    own = []
    for turn in turns:
        own.append(replace(turn, text=_own_words(turn.text.strip(), said)))
        for words in (turn.text.split(), _MARK.sub("", turn.text).split()):
            said.update(tuple(words[at : at + _RUN]) for at in range(len(words)))
    return own


def _own_words(text: str, said: _Runs) -> str:
    """Where there are line breaks, they end each quotation, and `split` leaves those lines out."""
    if ">" not in text or "\n" in text or FENCE.search(text):
        return text
    return "\n".join(filter(str.strip, _between_quotations(text, said)))


def _between_quotations(line: str, said: _Runs) -> Iterator[str]:
    """In text that lost its line breaks, `>` may also be an arrow, a comparison or a redirect."""
    marks = list(_MARK.finditer(shielded(line)))
    own_from = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        passage = line[mark.end() : following.start() if following else None]
        repeated = _repeated(passage, said)
        before = line[max(own_from, mark.start() - _NEAR) : mark.start()].split()
        if before and not _ENDED.search(before[-1]):
            after = line[mark.start() : mark.end() + _NEAR].split()
            said_with_its_mark = (before[-1], *after[: _RUN - 1]) in said
            if said_with_its_mark or not repeated:
                continue
        yield line[own_from : mark.start()]
        unbroken = len(marks) == 1 and not mark.start() and not repeated
        own_from = mark.end() + (len(passage) if unbroken else _quoted(passage, repeated))
    yield line[own_from:]


def _repeated(passage: str, said: _Runs) -> int:
    """How many of its first characters were said before."""
    words = list(_WORD.finditer(passage))
    end = 0
    for at in range(len(words) - _RUN + 1):
        if tuple(word[0] for word in words[at : at + _RUN]) not in said:
            break
        end = words[at + _RUN - 1].end()
    return end


def _quoted(passage: str, repeated: int) -> int:
    """A quotation ends where it stops repeating, or else with the sentence that it is in."""
    if repeated and passage[repeated:].lstrip()[:1].isupper():
        return repeated
    return next((end for end in sentence_ends(passage) if end >= repeated), len(passage))
