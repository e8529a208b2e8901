"""Picks the sentences of a memory that answer a question."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from memory_core.answering.topics import Topic
from memory_core.model import Memory, Turn
from memory_core.summaries.layout import gist
from memory_core.text import sentences, terms
from memory_core.text.excerpts import excerpt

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
    # It is among what a summary gives as decided, fixed or found.
    concludes: bool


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
        if len(text) > room and (not chosen or (pieces[at].concludes and room >= 2 * _SHORTEST)):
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
    outcome = gist(memory.content) if memory.origin == "summary" else ""
    heading, any_text = "", False
    for line in _LINE_OR_CODE.findall(content):
        line = _QUOTED.sub("", line).strip()
        if named := _HEADING.fullmatch(line):
            heading = (named[1] or named[2]).strip("* ")
            continue
        found = sentences.split([Turn("", line)])
        any_text = any_text or bool(found)
        if memory.origin == "summary" and found:
            # A line is one speaker's, and may end by saying that it was revised later.
            text = " ".join(one.text for one in found)
            yield Piece(heading, text, all(one.asks for one in found), line in outcome)
        else:
            yield from (Piece(heading, one.text, one.asks, False) for one in found)
    if not any_text:
        yield Piece("", heading or memory.title, False, False)


def _by_worth(pieces: Sequence[Piece], topic: Topic, nearest: Nearest) -> list[int]:
    """The best piece, a summary's outcome, what adds to the topic, and what follows the best."""
    found = [topic.found_in(f"{piece.heading} {piece.text}") for piece in pieces]
    spread = Counter(word for words in found for word in words)

    def worth(words: frozenset[str]) -> float:
        return sum(math.log(1 + len(pieces) / spread[word]) for word in words)

    outcome = [at for at, piece in enumerate(pieces) if piece.concludes]
    # A summary opens with the problem, which only says again what was asked.
    ranked = sorted(
        (at for at, one in enumerate(pieces) if not outcome or one.concludes or at),
        key=lambda at: (-worth(found[at]), not pieces[at].concludes, at),
    )
    best = ranked[0]
    if not outcome and 2 * len(found[best]) < len(topic.words):
        meant = _nearest_among(pieces, range(len(pieces)), nearest)
        best = best if meant is None else meant
    after = list(range(best + 1, min(best + 3, len(pieces))))
    leads_on = pieces[best].asks or pieces[best].text.endswith(":")
    order = [*after[:1], best] if leads_on else [best]
    covered = found[best]
    for at in ranked:
        if found[at] - covered and not pieces[at].asks and not outcome:
            order.append(at)
            covered |= found[at]
    same_section = [at for at in after if pieces[at].heading == pieces[best].heading]
    return list(dict.fromkeys([*order, *outcome, *same_section[: 1 + leads_on]]))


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
