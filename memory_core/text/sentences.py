"""Cuts a conversation into sentences, keeping code, commands, paths and links in one piece."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from memory_core.model import Language, Turn
from memory_core.text import inline_markdown, stopwords, terms

FENCE = re.compile(r"```.*?```", re.DOTALL)

_INLINE = re.compile(r"`[^`\n]{1,500}`|\[[^\]\n]{1,200}\]\([^)\s]{1,2000}\)|\"[^\"\n]{1,120}\"")
_ABBREVIATIONS = (
    "vs ex eg ie etc cf approx aprox incl pág Mr Mrs Ms Dr Dra Sr Sra Prof Profa St".split()
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_BOUNDARY = re.compile(
    rf"""(?<=[^\s.][.!?])(?<!\b[a-zA-Z]\.)(?<!^\d\.)(?<![:.]\s\d\.)
        {_NOT_ABBREVIATED}\s+(?![\s&|/]|--?[^\sA-Z-]|-[A-Z]\b|[:;]-?[()])
        (?!(?<=\b[A-Z][a-z][a-z]\.\s)\d)  # "Feb. 7"
    # After a bracket, a quote, dots or a smile, only a capital shows that a sentence begins.
    | (?:(?<=[.!?][)"”])|(?<=\.\.)|(?<=[:;]\))|(?<=[:;]-\)))\s+(?=[A-ZÀ-Ý])
    # A rule drawn across the text stands alone.
    | (?<=\S)\s+(?=[-_=]{{5}}) | (?<=[-_=]{{5}})\s+""",
    re.VERBOSE,
)
_BULLET = re.compile(rf"^\s*(?!{inline_markdown.CRON.pattern})(?:[-*•]|#{{1,6}})\s+")
_COMMAND = re.compile(
    r"^\s*(?:\$ |(?:sudo|git|npm|pip|docker|kubectl|curl|apt|apt-get|ssh|psql|helm|yarn) [a-z-])"
)
_ADDRESSEE = re.compile(r"^@?([^\s:,]{1,40})[:,]\s+")
_IDLE = stopwords.ALL | stopwords.ASSENT | stopwords.COURTESY


@dataclass(frozen=True)
class Sentence:
    """`turn` counts messages, `place` the sentences within one, and `order` all of them."""

    order: int
    turn: int
    place: int
    author: str
    text: str
    stems: frozenset[str]
    is_code: bool
    # The dash or star before it, if it begins an item of a list.
    bullet: str = ""

    @cached_property
    def words(self) -> int:
        return len(self.text.split())

    @cached_property
    def substance(self) -> frozenset[str]:
        return substance_of(self.text)

    @property
    def asks(self) -> bool:
        return not self.is_code and self.text.rstrip("!()\"' :;-").endswith("?")


def split(turns: Sequence[Turn]) -> list[Sentence]:
    found: list[Sentence] = []
    people = {turn.author.casefold() for turn in turns}
    for number, turn in enumerate(turns):
        text = turn.text.strip()
        if (called := _ADDRESSEE.match(text)) and called[1].casefold() in people:
            text = text[called.end() :]
        author = " ".join(turn.author.split())
        for place, (piece, is_code) in enumerate(_pieces(text)):
            bullet = "" if is_code or not (mark := _BULLET.match(piece)) else mark[0]
            piece = piece.removeprefix(bullet)
            words = (word for word in terms.words(piece) if word not in stopwords.ALL)
            stems = frozenset(terms.stem(word) for word in words)
            bullet = bullet.strip("# \t")
            found.append(Sentence(len(found), number, place, author, piece, stems, is_code, bullet))
    return found


def substance_of(text: str) -> frozenset[str]:
    """Its words, less stop words and those of assent and courtesy."""
    said = frozenset(terms.words(text)) - _IDLE
    return frozenset(word for word in said if not stopwords.INTERJECTION.fullmatch(word))


def by_message(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    return (list(message) for _, message in groupby(sentences, key=lambda one: one.turn))


def language_of(turns: Sequence[Turn], default: Language) -> Language:
    english = portuguese = 0
    for turn in turns:
        for word in terms.words(FENCE.sub("", turn.text)[:2000]):
            english += word in stopwords.ENGLISH
            portuguese += word in stopwords.PORTUGUESE
    return default if english == portuguese else "en" if english > portuguese else "pt-BR"


def shielded(line: str) -> str:
    """The line with nothing to cut at inside its inline code, links and short quotations."""
    return _INLINE.sub(lambda match: re.sub(r"[\s>]", "x", match[0]), line)


def sentence_ends(line: str) -> list[int]:
    cuts = [] if _COMMAND.match(line) else [cut.end() for cut in _BOUNDARY.finditer(shielded(line))]
    return [*cuts, len(line)]


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for block in FENCE.finditer(text):
        yield from _prose(text[position : block.start()])
        yield _own_lines(block.group()), True
        position = block.end()
    yield from _prose(text[position:])


def _own_lines(block: str) -> str:
    """Chats allow code on the fences' own lines, which Markdown would take for a language name."""
    code = inline_markdown.block(block[3:-3])
    return f"```{code.language}\n{code.text}\n```"


def _prose(text: str) -> Iterator[tuple[str, bool]]:
    for line in text.replace("```", "").splitlines():
        line = line.strip()
        item = _BULLET.sub("", line)
        if not item or item.startswith(">"):
            continue
        ends = [len(line) - len(item) + end for end in sentence_ends(item)]
        for start, end in zip([0, *ends], ends, strict=False):
            yield line[start:end].strip(), False
