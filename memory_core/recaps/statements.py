"""What a memory comes to, and what it leaves open, each in one line."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from zlib import crc32

from memory_core.model import Memory, Turn
from memory_core.store.memory.provenance import Generated
from memory_core.summaries.outline import OUTCOME, Line, Outline, is_summary, outline_of
from memory_core.summaries.title import outcome_within
from memory_core.text import sentences, terms, titles
from memory_core.text.excerpts import plain, shorten

LENGTH, SUBJECT_LENGTH = 180, 70
# The item that stands for a whole thread.
THREAD = 0

_MOST_READ = 20_000
_LARGEST_ITEM = 999_999
_NOTHING = frozenset("none nothing nada nenhum nenhuma open aberto pending pendente".split())


class Step(NamedTuple):
    item: int
    text: str
    owner: str


def outline(content: str) -> Outline:
    return outline_of(content[:_MOST_READ])


def is_settled(found: Outline, content: str, category: str, made: Generated | None) -> bool:
    """Prose may state an outcome anywhere, so there its writer's word counts, or an editor's."""
    if _concluding(found):
        return True
    if found.language:
        return False
    if made and made.ending.as_of and made.summary.content == content:
        return bool(made.ending.outcome)
    return category != "context" or (made is not None and made.summary.content != content)


def outcome(memory: Memory, made: Generated | None, length: int = LENGTH) -> str:
    found = outline(memory.content)
    said = [line.text for line in _concluding(found)]
    if not is_summary(memory):
        return _line(" ".join(said) or memory.content[:_MOST_READ], length)
    if not said and made and made.summary.content == memory.content:
        said = [made.quotes[name].text for name in made.ending.outcome]
    said = said or [line.text for line in found.lines if line.part != "open"]
    split = sentences.split([Turn("", text) for text in said])
    return outcome_within(split, length) if split else _line(memory.title, length)


def subject(memory: Memory) -> str:
    """Empty if its title only repeats its text."""
    if memory.question:
        return _line(memory.question, SUBJECT_LENGTH)
    if titles.is_title_from(memory.title, memory.content):
        return ""
    return _line(memory.title.partition(" → ")[0], SUBJECT_LENGTH)


def problem(memory: Memory) -> str:
    """What a thread with no outcome set out to settle."""
    found = outline(memory.content)
    opening = [found.lines[at].text for at in found.under("problem")[:1]]
    return _line(opening[0]) if opening else subject(memory)


def last_word(memory: Memory) -> str:
    """Of a thread with no outcome, since it may have one that was not recognised."""
    found = outline(memory.content)
    return "".join(_line(found.lines[at].text, SUBJECT_LENGTH) for at in found.under("talk")[-1:])


def steps(found: Outline, made: Generated | None) -> list[Step]:
    """Each is numbered after the message that it comes from, so rewording keeps its number."""
    lines = [found.lines[at] for at in found.under("open")]
    lines = [line for line in lines if not _NOTHING.issuperset(sentences.substance_of(line.text))]
    by_item: dict[int, list[Line]] = {}
    for line in lines:
        name = _source(line, made.quotes if made else {})
        by_item.setdefault(crc32(name.encode()) % _LARGEST_ITEM + 1, []).append(line)
    return [
        Step(item, _line(" ".join(line.text for line in some)), some[0].author)
        for item, some in by_item.items()
    ]


def _concluding(found: Outline) -> list[Line]:
    """What stands under an outcome's heading or, failing that, what people wrote in."""
    written_in: Iterable[int] = (at for at in found.written_in if found.lines[at].part != "open")
    return [found.lines[at] for at in found.under(*OUTCOME) or written_in]


def _source(line: Line, quotes: Mapping[str, Turn]) -> str:
    """The id of the message that it quotes or rewords or, with none, its own words."""
    for name, quote in reversed([*quotes.items()]):
        if quote.author == line.author and quote.text.split() == line.text.split():
            return name
    own = _stems(line.text)
    shared = {name: len(own & _stems(quote.text)) for name, quote in quotes.items()}
    nearest = max(reversed(shared), key=shared.__getitem__, default="")
    return nearest if nearest and 2 * shared[nearest] >= len(own) else " ".join(sorted(own))


def _stems(text: str) -> set[str]:
    return {terms.stem(word) for word in sentences.substance_of(text)}


def _line(text: str, length: int = LENGTH) -> str:
    """A backtick that lost its pair would turn the rest of a line into code."""
    line = shorten(plain(text), length)
    return line.replace("`", "") if line.count("`") % 2 else line
