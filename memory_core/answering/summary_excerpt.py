"""What is shown of a summary: its outcome, then the part that was asked about, with its replies.

The stored text does not say which line sank which. So a line comes with all that follows it in its
section and, where that is too long, with what the conversation reader takes for objections.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice

from memory_core.answering.topics import Topic, topic_of
from memory_core.conversation.labels import Label
from memory_core.conversation.reader import read
from memory_core.model import Language, Turn
from memory_core.summaries.outline import OUTCOME, Outline, Part, outline_of
from memory_core.text import inline_markdown
from memory_core.text.excerpts import plain, shorten

# Room for an outcome, an option and an objection, each of a sentence or two.
SUMMARY_LENGTH = 600

_NO_OUTCOME: dict[Language, str] = {
    "en": "[No outcome recorded]",
    "pt-BR": "[Sem desfecho registrado]",
}
# The sections that may hold a reply to a line of each. The outcome is shown in any case.
_REPLIES: dict[Part, tuple[Part, ...]] = {
    "problem": ("earlier", "path", "talk"),
    "earlier": ("earlier", "path"),
    "path": ("path",),
    "talk": ("talk", "open"),
    "after": ("after", "open"),
    "open": ("open",),
    "other": ("other",),
}
# The order of the thread, as near as the sections tell, and the order beneath an outcome.
_AS_SAID: tuple[Part, ...] = ("problem", "earlier", "path", "cause")
_AS_SHOWN: tuple[Part, ...] = (*OUTCOME, "after", "cause", "problem", "earlier", "path")
# A line is cut no shorter than the first to make room for one that is needed, and no shorter than
# the second for any other.
_SHORTEST, _COMFORTABLE = 60, 160
_FEW_LINES, _MOST_TRIED, _MOST_READ = 5, 12, 40
_POSSIBLE, _LIKELY = 0.1, 0.25
_WORD = re.compile(r"(?:`[^`]*`|\S)+")


def summary_excerpt(
    content: str,
    question: str = "",
    *,
    length: int = SUMMARY_LENGTH,
    markdown: bool = False,
    whole: bool = False,
) -> str:
    """At most `length` characters, a line for each section. Empty if nothing fits safely.

    `markdown` keeps links and blocks of code as they are. `whole` gives all of one that fits.
    """
    outline = outline_of(content)
    if not outline.lines:
        return shorten(plain(content), length) if length >= _SHORTEST else ""
    draft = _Excerpt(outline, topic_of(question), markdown)
    # With no outcome to lead, there is nothing to gain by cutting prose or a short exchange.
    whole |= not draft.outcome and (not outline.language or len(outline.lines) <= _FEW_LINES)
    if whole and len(content) <= 2 * length:
        everything = draft.text(range(len(outline.lines)), len(content))
        if len(everything) <= length:
            return everything
    shown: set[int] = set()
    for group, shortest in draft.wanted(shown):
        if len(draft.text({*shown, *group}, shortest)) <= length:
            shown.update(group)
        elif draft.outcome and not shown:
            return ""
    caps = range(length, _SHORTEST, -10)
    fitted = (text for cap in caps if len(text := draft.text(shown, cap)) <= length)
    return next(fitted, draft.text(shown, _SHORTEST)) if shown else ""


class _Excerpt:
    def __init__(self, outline: Outline, topic: Topic, markdown: bool) -> None:
        self._outline, self._lines, self._topic = outline, outline.lines, topic
        self._markdown = markdown
        self.outcome = outline.under(*OUTCOME)
        self._flat = [plain(inline_markdown.with_addresses(line.text)) for line in self._lines]
        self._found = [topic.found_in(text) for text in self._flat]
        self._asked = self._best_match()
        self._cuts: dict[tuple[int, int], str] = {}

    def wanted(self, shown: Collection[int]) -> Iterator[tuple[Sequence[int], int]]:
        """Groups of lines to be shown together or not at all, the most needed first.

        Each comes with how short lines may be cut for it. `shown` grows as groups are taken.
        """
        under, asked = self._outline.under, self._asked
        written_in = self._outline.written_in[:_MOST_TRIED]
        if self.outcome:
            # What was said afterwards may have overturned it.
            after = under("after")
            yield [self.outcome[0], self.outcome[-1], *self._likeliest(after)[:2]], _SHORTEST
        yield from (([at], _SHORTEST) for at in written_in[:2])
        if asked is not None:
            yield self._with_replies(asked), _SHORTEST
        if self.outcome:
            rest = [*self.outcome, *written_in, *under("cause", "notes", "after")]
        else:
            yield under("open")[-1:], _SHORTEST
            talk = [at for at in self._read if self._lines[at].part not in ("topics", "notes")]
            endings = sorted(talk, key=lambda at: -self._chance(at, Label.OUTCOME))[:2]
            if not self._outline.language:
                # Prose tells a story, and comes to its point last.
                endings = [len(self._lines) - 1, *endings]
            yield from ((self._with_replies(at), _SHORTEST) for at in endings[:1])
            for at in under("problem")[:1]:
                # The title is taken from the opening, and so may be an option too.
                yield self._with_replies(at), _SHORTEST if self._is_option(at) else _COMFORTABLE
            yield from ((self._with_replies(at), _COMFORTABLE) for at in endings[1:])
            rest = [*written_in, *under("open", "topics", "notes"), *talk[::-1]]
            rest = [at for at in rest if self._lines[at].part != "talk" or self._matters(at)]
        if asked in shown and asked is not None:
            before = [asked - 1] if asked and asked in self._later(asked - 1) else []
            rest = [*before, *filter(self._matters, self._later(asked)), *rest]
        for at in [at for at in dict.fromkeys(rest) if at not in shown][:_MOST_TRIED]:
            yield self._with_replies(at), _COMFORTABLE

    def text(self, shown: Collection[int], cap: int) -> str:
        """With each line cut to `cap` characters, and those of the outcome to twice that."""
        language = self._outline.language
        rows = [_NO_OUTCOME[language]] if language and self._outline.lacks_outcome else []
        ordered = sorted(shown, key=lambda at: (self._rank(at), at))
        for heading, section in groupby(ordered, key=lambda at: self._lines[at].heading):
            row = f"[{heading}]" if heading else ""
            for place, at in enumerate(section):
                line = self._lines[at]
                skips = at and at - 1 not in shown and self._lines[at - 1].heading == heading
                gap = " …" if skips else " ·" if place and line.author else ""
                speaker = f" {line.author}:" if line.author else ""
                row += f"{gap}{speaker} {self._cut(at, cap * (1 + (line.part in OUTCOME)))}"
            rows.append(row.strip())
        return "\n".join(rows)

    def _rank(self, at: int) -> int:
        line = self._lines[at]
        if not self.outcome or (self._outline.language and not line.heading):
            return 0
        return 1 + _place(line.part, _AS_SHOWN)

    def _best_match(self) -> int | None:
        """The first of the lines that say most of the question, unless the outcome says more."""
        found = self._found
        spread = Counter(word for words in found for word in words)
        ends = self.outcome[:1] + self.outcome[-1:]
        told = frozenset().union(*(found[at] for at in ends))
        telling = [
            at
            for at, words in enumerate(found)
            if words and at not in ends and not words < told
            # An opening that asks only says again what was asked.
            if self._lines[at].part != "problem" or words - told
        ]
        # A reply that only repeats a little of the subject is not what was asked about.
        subject = frozenset().union(*(found[at] for at in self._outline.under("problem")))
        replies = [
            at
            for at in telling
            if self._lines[at].part != "problem"
            and (found[at] - subject or 2 * len(found[at]) >= len(subject))
        ]
        openings = [at for at in telling if self._lines[at].part == "problem"]
        return max(
            replies or openings,
            key=lambda at: sum(math.log(1 + len(found) / spread[word]) for word in found[at]),
            default=None,
        )

    def _later(self, at: int) -> list[int]:
        """The lines among which an objection to this one would stand."""
        under, part = self._outline.under, self._lines[at].part
        replies = (one for section in _REPLIES.get(part, ()) for one in under(section))
        later = (one for one in replies if one > at or self._lines[one].part != part)
        return list(islice(later, _MOST_READ))

    def _with_replies(self, at: int) -> list[int]:
        """A line, the next one, and the objections to either."""
        if self.outcome and self._lines[at].part == "problem" and not self._is_option(at):
            return [at]
        group = [at, *self._later(at)[:1]]
        for one in group:
            if one == at or self._is_option(one):
                against = self._likeliest(self._later(one))
                sure = [reply for reply in against[:2] if self._against(reply) >= _LIKELY]
                needed = sure or against[: self._is_option(one)]
                group += [reply for reply in needed if reply not in group]
        return group

    def _matters(self, at: int) -> bool:
        """Anything but small talk."""
        chance = self._chance(at, Label.OUTCOME, Label.OBJECTS, Label.FAILS, Label.SUCCEEDS)
        return chance >= _POSSIBLE or not self._lines[at].author or bool(self._found[at])

    def _is_option(self, at: int) -> bool:
        if at in self._read and self._lines[at].part == "earlier" and self._against(at) < _LIKELY:
            return True
        return self._chance(at, Label.PROPOSES, Label.REJECTED) >= _LIKELY

    def _likeliest(self, among: Sequence[int]) -> list[int]:
        """The likeliest objections first."""
        return sorted(among, key=lambda at: -self._against(at)) if among[1:] else [*among]

    def _against(self, at: int) -> float:
        return self._chance(at, Label.OBJECTS, Label.FAILS)

    def _chance(self, at: int, *labels: Label) -> float:
        return max(self._read[at][label] for label in labels) if at in self._read else 0

    @cached_property
    def _read(self) -> dict[int, Sequence[float]]:
        """Each line's chances. Of a very long text, only around what was asked, or at its end."""
        lines = self._lines
        stop = len(lines) if self._asked is None else min(self._asked + _MOST_READ, len(lines))
        stretch = range(max(stop - _MOST_READ, 0), stop)
        order = sorted(stretch, key=lambda at: _place(lines[at].part, _AS_SAID))
        reading = read([Turn(lines[at].author, lines[at].text) for at in order])
        return dict(zip(order, reading.chances.tolist(), strict=True))

    def _cut(self, at: int, cap: int) -> str:
        if self._markdown and len(self._lines[at].text) <= cap:
            return self._lines[at].text
        if (at, cap) not in self._cuts:
            self._cuts[at, cap] = _cut(self._flat[at], cap, self._topic)
        return self._cuts[at, cap]


def _place(part: Part, order: Sequence[Part]) -> int:
    return order.index(part) if part in order else len(order)


def _cut(text: str, length: int, topic: Topic) -> str:
    """Keep both ends, where a "no" stands, and the words around one that was asked for."""
    if len(text) <= length:
        return text
    words = _WORD.findall(text)
    last = len(words) - 1

    def around(*anchors: int) -> str:
        kept, room = set(), length - 2 * (len(anchors) + 1)
        # The start gets twice as many words as the end.
        distances = [min(at / 2, *(abs(at - one) for one in anchors)) for at in range(len(words))]
        for at in sorted(range(len(words)), key=distances.__getitem__):
            if (room := room - len(words[at]) - 1) < 0:
                break
            kept.add(at)
        runs = groupby(range(len(words)), key=kept.__contains__)
        return " ".join(" ".join(words[at] for at in run) if held else "…" for held, run in runs)

    ends = around(last)
    if lost := topic.found_in(text) - topic.found_in(ends):
        hit = next((at for at, word in enumerate(words) if lost & topic.found_in(word)), 0)
        ends = around(hit, last)
    return ends if len(ends) > length // 3 else shorten(text, length)
