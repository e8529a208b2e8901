"""Picks the part of a memory that answers a question."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from memory_core.answering.summary_excerpt import summary_excerpt
from memory_core.answering.topics import Topic
from memory_core.model import Memory, Turn
from memory_core.summaries.outline import is_summary
from memory_core.text import sentences, terms
from memory_core.text.excerpts import LENGTH, excerpt

# Which of some texts is nearest in meaning to the question; None if no model can tell.
Nearest = Callable[[Sequence[str]], int | None]

_LINE_OR_CODE = re.compile(r"```.*?```|(?:(?!```)[^\n])+", re.DOTALL)
_HEADING = re.compile(r"#{1,6} +(.{1,80})|\*\*([^*]{1,60}?):?\*\*:?")
_QUOTED = re.compile(r"^[>\s]+")
_MOST_COMPARED = 16
_COMPARED_LENGTH = 600
_SHORTEST = 60
_MOST_READ = 20_000


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence or a block of code, with the heading that it stands under."""

    heading: str
    text: str
    asks: bool


def excerpt_of(memory: Memory, query: str = "", *, length: int = LENGTH) -> str:
    """For a list of results. A summary has its own length, since it has several parts to show."""
    if is_summary(memory):
        return summary_excerpt(memory.content, query)
    return excerpt(memory.content, query, length=length)


def pieces_of(memory: Memory, topic: Topic) -> list[Piece]:
    """Of a very long memory, only those of the stretch that has most of the topic's words."""
    return list(_pieces(memory, _stretch(memory.content, topic)))


def asks_about(pieces: Sequence[Piece], topic: Topic) -> bool:
    """Say whether a text raises the topic in a question, more than it says anything of it."""
    asked, told = (" ".join(p.text for p in pieces if p.asks is asks) for asks in (True, False))
    return bool(asked) and len(topic.found_in(asked)) >= len(topic.found_in(told))


def passage(pieces: Sequence[Piece], topic: Topic, length: int, nearest: Nearest) -> str:
    """About `length` characters at most, in the text's own order, with every gap marked."""
    everything = range(len(pieces))
    if sum(len(piece.text) + 1 for piece in pieces) <= length:
        return _joined(pieces, {at: pieces[at].text for at in everything})
    chosen: dict[int, str] = {}
    room = length
    for at in _by_worth(pieces, topic, nearest):
        text = pieces[at].text
        if len(text) > room and not chosen:
            text = excerpt(text, topic.question, length=max(room, _SHORTEST))
        if len(text) <= room or not chosen:
            chosen[at], room = text, room - len(text) - 1
    return _joined(pieces, chosen)


def _stretch(content: str, topic: Topic) -> str:
    if len(content) <= _MOST_READ:
        return content
    stems = {terms.stem(word) for word in topic.words}

    def held(start: int) -> int:
        return sum(map(terms.fold(content[start : start + _MOST_READ]).__contains__, stems))

    start = max(range(0, len(content), _MOST_READ // 2), key=held)
    text = "```\n" * (content.count("```", 0, start) % 2) + content[start : start + _MOST_READ]
    return "…" * bool(start) + text + "\n```" * (text.count("```") % 2)


def _pieces(memory: Memory, content: str) -> Iterator[Piece]:
    heading, any_text = "", False
    for line in _LINE_OR_CODE.findall(content):
        line = _QUOTED.sub("", line).strip()
        if named := _HEADING.fullmatch(line):
            heading = (named[1] or named[2]).strip("* ")
            continue
        found = sentences.split([Turn("", line)])
        any_text = any_text or bool(found)
        yield from (Piece(heading, one.text, one.asks) for one in found)
    if not any_text:
        yield Piece("", heading or memory.title, False)


def _by_worth(pieces: Sequence[Piece], topic: Topic, nearest: Nearest) -> list[int]:
    """The best piece, what adds to the topic, and what follows the best."""
    found = [topic.found_in(f"{piece.heading} {piece.text}") for piece in pieces]
    spread = Counter(word for words in found for word in words)

    def worth(words: frozenset[str]) -> float:
        return sum(math.log(1 + len(pieces) / spread[word]) for word in words)

    ranked = sorted(range(len(pieces)), key=lambda at: -worth(found[at]))
    best = ranked[0]
    if 2 * len(found[best]) < len(topic.words):
        meant = _nearest_among(pieces, range(len(pieces)), nearest)
        best = best if meant is None else meant
    after = list(range(best + 1, min(best + 3, len(pieces))))
    leads_on = pieces[best].asks or pieces[best].text.endswith(":")
    order = [*after[:1], best] if leads_on else [best]
    covered = found[best]
    for at in ranked:
        if found[at] - covered and not pieces[at].asks:
            order.append(at)
            covered |= found[at]
    same_section = [at for at in after if pieces[at].heading == pieces[best].heading]
    return list(dict.fromkeys([*order, *same_section[: 1 + leads_on]]))


def _nearest_among(pieces: Sequence[Piece], among: range, nearest: Nearest) -> int | None:
    """A long text is narrowed down stretch by stretch, so that few parts of it are embedded."""
    while len(among) > 1:
        step = math.ceil(len(among) / _MOST_COMPARED)
        stretches = [among[start : start + step] for start in range(0, len(among), step)]
        texts = [" ".join(pieces[at].text for at in one)[:_COMPARED_LENGTH] for one in stretches]
        if (closest := nearest(texts)) is None:
            return None
        among = stretches[closest]
    return among[0]


def _joined(pieces: Sequence[Piece], chosen: dict[int, str]) -> str:
    text, last, heading = "", -1, ""
    for at in sorted(chosen):
        if pieces[at].heading != heading:
            heading = pieces[at].heading
            text += f"\n{heading} — "
        elif at != last + 1 and not chosen[at].startswith("…"):
            text += "… "
        text, last = f"{text}{chosen[at]} ", at
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))
