"""Cuts a conversation into sentences, keeping code, commands, paths and links in one piece."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_core.model import Language, Turn
from memory_core.search import stopwords, terms

FENCE = re.compile(r"```.*?```", re.DOTALL)

_INLINE = re.compile(r"`[^`\n]{1,500}`|\[[^\]\n]{1,200}\]\([^)\s]{1,2000}\)|\"[^\"\n]{1,120}\"")
_BOUNDARY = re.compile(
    r"""(?<=[^\s.][.!?])(?<!\b[a-zA-Z0-9]\.)(?<!\bvs\.)(?<!\bex\.)(?<!\bMr\.)(?<!\bDr\.)
        (?<!\betc\.)\s+(?![-&|/])""",
    re.VERBOSE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|#{1,6})\s+")
_COMMAND = re.compile(
    r"^\s*(?:\$ |(?:sudo|git|npm|pip|docker|kubectl|curl|apt|apt-get|ssh|psql|helm|yarn) [a-z-])"
)
_ADDRESSEE = re.compile(r"^@?([^\s:,]{1,40})[:,]\s+")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`turn` counts messages, `place` the sentences within one, and `order` all of them."""

    order: int
    turn: int
    place: int
    author: str
    text: str
    # Lower case and without accents or inline code: what cues are matched against.
    folded: str
    stems: frozenset[str]
    is_code: bool

    @property
    def words(self) -> int:
        return len(self.text.split())

    @property
    def asks(self) -> bool:
        return not self.is_code and self.text.rstrip("!)\"' ").endswith("?")


def split(turns: Sequence[Turn]) -> list[Sentence]:
    found: list[Sentence] = []
    people = {turn.author.casefold() for turn in turns}
    for number, turn in enumerate(turns):
        text = turn.text.strip()
        if (called := _ADDRESSEE.match(text)) and called[1].casefold() in people:
            text = text[called.end() :]
        author = " ".join(turn.author.split())
        for place, (piece, is_code) in enumerate(_pieces(text)):
            words = (word for word in terms.words(piece) if word not in stopwords.ALL)
            stems = frozenset(terms.stem(word) for word in words)
            folded = (
                "" if is_code else terms.fold(re.sub(r"`[^`]*`", "code", piece)).replace("’", "'")
            )
            found.append(Sentence(len(found), number, place, author, piece, folded, stems, is_code))
    return found


def language_of(turns: Sequence[Turn], default: Language) -> Language:
    english = portuguese = 0
    for turn in turns:
        for word in terms.words(FENCE.sub("", turn.text)[:2000]):
            english += word in stopwords.ENGLISH
            portuguese += word in stopwords.PORTUGUESE
    return default if english == portuguese else "en" if english > portuguese else "pt-BR"


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for block in FENCE.finditer(text):
        yield from _prose(text[position : block.start()])
        yield _own_lines(block.group()), True
        position = block.end()
    yield from _prose(text[position:])


def _own_lines(block: str) -> str:
    """Chats allow code on the fences' own lines, which Markdown would take for a language name."""
    inside = block[3:-3]
    language = named.group() if (named := re.match(r"[a-z+#]{1,12}(?=\n)", inside)) else ""
    code = inside[len(language) :].strip("\n")
    return f"```{language}\n{code}\n```"


def _prose(text: str) -> Iterator[tuple[str, bool]]:
    for line in text.replace("```", "").splitlines():
        line = _BULLET.sub("", line).strip()
        if not line or line.startswith(">"):
            continue
        shielded = _INLINE.sub(lambda match: "x" * len(match.group()), line)
        cuts = [] if _COMMAND.match(line) else [cut.end() for cut in _BOUNDARY.finditer(shielded)]
        for start, end in zip([0, *cuts], [*cuts, len(line)], strict=True):
            yield line[start:end].strip(), False
