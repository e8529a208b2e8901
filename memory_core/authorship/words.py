"""A text as a list of words, each with its writer, and what is left when some are taken out."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from memory_core.model import Writer
from memory_core.text import stopwords
from memory_core.text.terms import fold

# In Thai, Chinese, Japanese and their like, which put no space between words, each sign is one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"\s*+(?:[^\s,;{_UNSPACED}]++[,;]*+|\S)")
_LINE = re.compile(r"\s*+[^\n]+")
_CORE = re.compile(r"\w(?:.*\w)?")
_GAP = "…"


class Word(NamedTuple):
    """`text` begins with the white space before it. One that is being taken out has no `writer`."""

    text: str
    writer: Writer | None
    # Without its letter case, accents or punctuation.
    key: str = ""

    @property
    def is_telling(self) -> bool:
        return bool(self.key) and self.key not in stopwords.ALL

    @property
    def lead(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]

    def by(self, writer: Writer | None) -> "Word":
        return Word(self.text, writer, self.key)


Text = Sequence[Word]


def split(text: str, writer: Writer | None, *, by_line: bool = False) -> list[Word]:
    found = (_LINE if by_line else _WORD).findall(text.rstrip())
    return [
        Word(one, writer, fold(core[0]) if (core := _CORE.search(one)) else "") for one in found
    ]


def join(text: Text) -> str:
    return "".join(word.text for word in text)


def keys(text: Text) -> tuple[str, ...]:
    return tuple(word.key or word.text.strip() for word in text)


def lines(text: Text) -> list[list[Word]]:
    return _cut(text, lambda _, word: "\n" in word.lead)


def sentences(text: Text) -> list[list[Word]]:
    def ends(sentence: Text, word: Word) -> bool:
        last = sentence[-1]
        is_bullet = len(sentence) == 1 and last.key.isdigit()
        closed = bool(last.key and word.lead) and last.text.endswith((".", "!", "?"))
        return (closed and not is_bullet) or "\n" in word.lead or last.text.endswith("。")

    return _cut(text, ends)


def marked(text: Text, takes: Callable[[Writer], bool]) -> list[Word]:
    return [one.by(None) if one.writer and takes(one.writer) else one for one in text]


def is_marked(text: Text) -> bool:
    return any(word.writer is None for word in text)


def without_marked(text: Text, *, before: Text = (), undone: Text = ()) -> list[Word]:
    """A sentence that mixes marked words with others keeps those, with gaps.

    `before` is the version before this one, and `undone` is that version with its own marked words
    out. With these, a sentence that a marked one had replaced comes back.
    """
    if not is_marked(text):
        return list(text)
    old, new = sentences(undone), sentences(text)
    stood = {keys(one) for one in sentences(before)}
    standing = {keys(one) for one in new if not is_marked(one)}
    left: list[Text] = []
    for between, changed in _changes(old, new):
        replaced = [one for one in between if keys(one) not in standing]
        known = {word.key for word in chain(*replaced)}
        lost = [one for one in changed if is_marked(one) and not _adds(one, known)]
        # Where the marked sentences stood already, what is missing was this editor's to remove.
        is_new = any(keys(one) not in stood for one in lost)
        back = [one for one in replaced if lost and (is_new or keys(one) not in stood)]
        if back:
            left += [_led(back[0], changed[0][0].lead), *back[1:]]
        for one in changed:
            if not is_marked(one) or _adds(one, known):
                left.append(list(_with_gaps(one)))
            elif not back:
                left.append([Word(one[0].lead, None)])
    return _closed_up(left)


def _changes(
    old: Sequence[Text], new: Sequence[Text]
) -> Iterator[tuple[Sequence[Text], list[Text]]]:
    """`new` in stretches, each with what `old` has in its place. In one pass, unlike a diff."""
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, sentence in enumerate(old):
        places[keys(sentence)].append(at)
    start, changed = 0, list[Text]()
    for sentence in new:
        same = [] if is_marked(sentence) else places.get(keys(sentence), [])
        if (number := bisect_left(same, start)) == len(same):
            changed.append(sentence)
            continue
        yield old[start : same[number]], changed
        yield (), [sentence]
        start, changed = same[number] + 1, []
    yield old[start:], changed


def _adds(sentence: Text, known: set[str]) -> bool:
    return any(word.writer and word.is_telling and word.key not in known for word in sentence)


def _with_gaps(sentence: Text) -> Iterator[Word]:
    keeper = next(word.writer for word in sentence if word.writer)
    for at, word in enumerate(sentence):
        if word.writer:
            yield word
        elif at == 0 or sentence[at - 1].writer:
            yield Word(word.lead + _GAP, keeper)


def _closed_up(left: Iterable[Text]) -> list[Word]:
    """A sentence that went leaves only its white space, so that the next keeps its own line."""
    text: list[Word] = []
    owed = ""
    for sentence in left:
        lead = sentence[0].lead
        if sentence[0].writer is None:
            owed = max(owed, lead, key=lambda space: space.count("\n"))
            continue
        if "\n" not in lead:
            lead = owed or lead or (" " if text and text[-1].text[-1].isascii() else "")
        text += _led(sentence, lead if text else "")
        owed = ""
    return text


def _led(sentence: Text, lead: str) -> list[Word]:
    return [sentence[0]._replace(text=lead + sentence[0].text.lstrip()), *sentence[1:]]


def _cut(text: Text, ends: Callable[[Text, Word], bool]) -> list[list[Word]]:
    parts: list[list[Word]] = []
    for word in text:
        if not parts or ends(parts[-1], word):
            parts.append([])
        parts[-1].append(word)
    return parts
