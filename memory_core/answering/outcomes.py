"""What a discussion came to, in its own words: not the complaint, nor what was first proposed.

One closing message may sum it all up. Failing that, the rule was built up along the way, in what
people told an agent (which only a summary keeps) and in what the agent said back.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from memory_core.answering.discussions import Discussion
from memory_core.answering.summary_excerpt import summary_excerpt
from memory_core.answering.topics import topic_of
from memory_core.memo import cached
from memory_core.model import Stored, Turn
from memory_core.statements.revisions import revision_in
from memory_core.summaries.outline import OUTCOME, Line, Outline, is_summary, outline_of
from memory_core.text import terms
from memory_core.text.excerpts import excerpt
from memory_core.text.sentences import split, substance_of

# Room for a rule of half a dozen parts, and how much of it one message may take.
LENGTH, _CLOSING = 1700, 1000
SHORTEST = 80
_MOST_MESSAGES, _MOST_READ = 24, 12_000
# A recap takes up so many words of about half of the messages that have so many words of substance.
_TAKEN_UP, _MOST_OF, _WEIGHTY = 3, 0.45, 7
# With fewer words of substance than this, what was chosen states no rule.
_THIN = 5
# A sentence with less than this part of its words new says nothing more.
_NEW = 0.3
_VALUE = re.compile(r"\d|`|\w[_./]\w|\b[A-Z]{2,}|[a-z][A-Z]|[<=>]|\"\S")
_CUT = "…"


class Part(NamedTuple):
    """Words of one memory."""

    stored: Stored
    text: str


class _Said(NamedTuple):
    """A sentence of a message, or of the `line` of a summary that quotes one."""

    stored: Stored
    line: Line | None
    place: int
    is_last: bool
    text: str
    stems: frozenset[str]
    asks: bool


def outcome_of(
    discussion: Discussion, query: str = "", length: int = LENGTH, *, amends: bool = False
) -> list[Part]:
    """About `length` characters, what counts most first. Empty if that is too little.

    A thread that `amends` another may say what changes in its very first message.
    """
    parts: list[Part] = []
    for stored in reversed(discussion.kept):
        parts += _excerpt(stored, query, length - _size(parts))
    room, summary, messages = length - _size(parts), discussion.summary, discussion.messages
    if discussion.memories[-1] in discussion.kept and not summary:
        return parts
    if len(discussion.memories) == 1 and messages:
        return _excerpt(messages[0], query, room)
    if (summary or messages) and room >= SHORTEST:
        thread = _Thread(discussion, query, "\n".join(part.text for part in parts))
        parts += thread.outcome(min(room, LENGTH), amends=amends)
    return parts


def lead_of(discussion: Discussion) -> Stored:
    """The memory that stands for it, when a member is to say that it replaces another."""
    parts = outcome_of(discussion)
    return discussion.summary or (parts[-1].stored if parts else discussion.memories[-1])


def words_of(discussion: Discussion) -> str:
    """Its outcome without the headings and names that any other's would have too."""
    text = "\n".join(part.text for part in outcome_of(discussion))
    lines = outline_of(discussion.summary.memory.content).lines if discussion.summary else ()
    for label in {label for line in lines for label in (f"[{line.heading}]", f" {line.author}:")}:
        text = text.replace(label, " ") if len(label) > 2 else text
    return text.strip()


def opening_of(discussion: Discussion) -> str:
    """The words that say what it is about."""
    if discussion.messages:
        return discussion.messages[0].memory.question or discussion.messages[0].memory.content
    first = discussion.memories[0].memory
    lines = outline_of(first.content).lines if is_summary(first) else ()
    return " ".join(
        [first.question or first.title, *(n.text for n in lines if n.part == "problem")]
    )


class _Thread:
    def __init__(self, discussion: Discussion, query: str, given: str) -> None:
        self._query, self._topic, self._hit = query, topic_of(query), discussion.hit
        self._summary, self._given = discussion.summary, stems_of(given)
        self._vouched = (
            self._summary if self._summary and not self._summary.memory.inferred else None
        )
        content = self._summary.memory.content if self._summary else ""
        self._outline = outline_of(content) if content else Outline((), None)
        self._opening = opening_of(discussion)
        self._first, self._replies = discussion.messages[:1], discussion.messages[1:]
        self._answered = discussion.answered
        self._is_answered = any(one.memory.id in self._answered for one in self._replies[-1:])
        self._ends_in_answer = any(one.memory.question for one in discussion.kept) and all(
            one.memory.created_at < discussion.kept[-1].memory.created_at for one in self._replies
        )
        self._whole = {one: _flat(one.memory.content) for one in discussion.messages}
        self._sources = {line: self._source(line) for line in self._outline.lines if line.author}
        # An agent's messages are kept whole, so its lines in the summary add nothing.
        self._quoted = [
            line
            for line in self._outline.lines
            if line.author and line.part not in ("problem", "topics") and not self._sources[line]
            if _flat(line.text) not in _flat(given)
        ]

    def outcome(self, length: int, *, amends: bool) -> list[Part]:
        if self._summary and (not self._replies or not self._outline.language):
            return self._of_summary(self._summary, length)
        recap, stated = self._recap(), self._stated()
        chosen = self._best(self._of_lines(stated), length)
        if recap:
            chosen += self._gist(recap, min(length - _size(chosen), _CLOSING))
        for more in self._further(chosen, recap, amends=amends):
            chosen += self._best(more, length - _size(chosen), beside=chosen)
        parts = self._set_out(chosen, [recap] if recap and not stated else [])
        if self._hit in self._whole and self._is_asked(self._hit.memory.content, parts):
            parts = [part for part in parts if part.stored != self._hit]
            parts += _excerpt(self._hit, self._query, max(length - _size(parts), length // 3))
        return parts or _excerpt((self._replies or self._first)[-1], self._query, length)

    def _of_summary(self, summary: Stored, length: int) -> list[Part]:
        """An option is safe to show only with what was said against it, so sections go whole."""
        outline = self._outline
        if outline.language and (stated := self._stated()) and outline.under(*OUTCOME):
            path = [outline.lines[at] for at in outline.under("path")]
            is_whole = any(self._is_recap(line.text) for line in stated)
            for lines in [stated] if is_whole else [[*stated, *path], stated]:
                parts = [Part(summary, _sections((line, line.text) for line in lines))]
                if _size(parts) <= length and not self._is_asked(summary.memory.content, parts):
                    return parts
        return _excerpt(summary, self._query, length)

    def _stated(self) -> list[Line]:
        """The summary's outcome, what may have overturned it, and what people added."""
        outline = self._outline
        added = [*outline.written_in, *outline.under("notes")]
        places = outline.under(*OUTCOME)
        places += outline.under("after", "cause") if places else []
        lines = [outline.lines[at] for at in dict.fromkeys([*places, *added])]
        if self._replies and not self._vouched:
            # A guess at one message of a long exchange is no better than the rest of it.
            return [line for line in lines if not line.author]
        return lines

    def _recap(self) -> Stored | None:
        """The agent's last message of any weight, if it sums up the thread."""
        weighty = [one for one in self._replies if len(stems_of(one.memory.content)) >= _WEIGHTY]
        if not weighty or self._has_fallen(last := weighty[-1]):
            return None
        if summary := self._vouched:
            # A member has said how it ended, and that may not be what the agent made of it.
            vouched = (self._sources.get(line) for line in self._stated())
            if last not in vouched and last.memory.created_at < summary.memory.updated_at:
                return None
        is_last = last is self._replies[-1]
        asks = any(said.asks for said in self._of_message(last))
        goes_on = (self._quoted and not is_last) or (asks and (self._is_answered or not is_last))
        return last if not goes_on and self._is_recap(last.memory.content) else None

    def _further(
        self, chosen: Sequence[_Said], recap: Stored | None, *, amends: bool
    ) -> Iterable[list[_Said]]:
        """Where the rest of the rule may be, likeliest first. `chosen` grows meanwhile."""
        if recap:
            yield self._of_lines(self._quoted[-1:] if self._is_answered else [])
            yield self._statements(self._replies[self._replies.index(recap) + 1 :])
            return
        replies = [one for one in self._replies if not self._has_fallen(one)]
        closing = self._statements(replies[-1:])
        if self._vouched and any(self._is_recap(line.text) for line in self._stated()):
            since = self._vouched.memory.updated_at
            yield [said for said in closing if said.stored.memory.created_at > since]
            return
        # The agent's last word gets room before the people's, which might take it all.
        is_overtaken = self._quoted and self._is_answered
        if not (is_overtaken and self._ends_in_answer):
            yield self._best(closing, _CLOSING // 4 if is_overtaken else _CLOSING)
        yield self._of_lines(self._quoted)
        if amends and revision_in(self._opening):
            yield self._statements(self._first)
        # The first reply is a guess, made before anyone had said what the rule is.
        guess, middle = self._replies[:-1][:1], self._replies[1:-1]
        yield self._statements([one for one in middle[-_MOST_MESSAGES:] if one in replies])
        # With no more than a word said to it, and no second try, it stood.
        stood = [one for one in guess if one in replies and one.memory.id not in self._answered]
        yield self._statements(stood if not middle and self._is_thin(chosen) else [])
        yield self._statements(self._first if self._is_thin(chosen) else [])

    def _is_thin(self, chosen: Sequence[_Said]) -> bool:
        return len(self._given.union(*(said.stems for said in chosen))) < _THIN

    def _gist(self, message: Stored, room: int) -> list[_Said]:
        said = self._of_message(message)
        return said if _size(said) <= room else self._best(self._statements([message]), room)

    def _best(
        self, among: Sequence[_Said], room: int, *, beside: Sequence[_Said] | None = None
    ) -> list[_Said]:
        """As many as fit. With `beside`, only those that say something which it does not."""
        subject = stems_of(f"{self._query}\n{self._opening}")
        texts = [*self._whole.values()][-_MOST_MESSAGES:] + [line.text for line in self._quoted]
        spread = Counter(stem for text in texts for stem in stems_of(text))

        def worth(said: _Said) -> float:
            # What settles a point is short, names a value, comes first, and is taken up by others.
            shared = sum(
                (stem in subject) / 2 + min(spread[stem] - 1, 2) / 2 for stem in said.stems
            )
            values = min(len(_VALUE.findall(said.text)), 3)
            place = 0.4 / (1 + said.place) + 0.1 * said.is_last
            return (shared + 2 * values) / (len(said.stems) + 6) + place

        known, taken = set(self._given.union(*(one.stems for one in beside or ()))), []
        for said in among if _size(among) <= room else sorted(among, key=worth, reverse=True):
            is_new = beside is None or (said not in beside and _is_new(said, known))
            if len(said.text) < room and is_new:
                taken.append(said)
                known |= said.stems
                room -= len(said.text) + 1
        return taken

    def _set_out(self, chosen: Collection[_Said], first: Sequence[Stored]) -> list[Part]:
        """The summary, then the messages as they were said."""
        order = [*dict.fromkeys([*first, *filter(None, [self._summary]), *self._whole])]
        lines = [*dict.fromkeys([*self._stated(), *self._quoted])]
        parts = []
        for stored in order:
            own = sorted({one for one in chosen if one.stored is stored}, key=lambda s: s.place)
            if own and stored is self._summary:
                said = ((line, [one for one in own if one.line == line]) for line in lines)
                text = _sections((line, _joined(some)) for line, some in said if some)
                parts.append(Part(stored, text))
            elif own:
                is_whole = len(own) == len(split([Turn("", stored.memory.content[:_MOST_READ])]))
                parts.append(Part(stored, stored.memory.content if is_whole else _joined(own)))
        return parts

    def _is_recap(self, text: str) -> bool:
        flat, telltale, opening = _flat(text), _telltale(text), stems_of(self._opening)
        replies = [self._whole[one] for one in self._replies[-_MOST_MESSAGES:]]
        others = [
            stems_of(one) - opening
            for one in (*replies, *(line.text for line in self._quoted))
            if _telltale(one) not in flat and telltale not in _flat(one)
        ]
        own = stems_of(text) - opening
        taken = [len(stems & own) >= _TAKEN_UP for stems in others if len(stems) >= _WEIGHTY]
        return len(own) >= 2 * _WEIGHTY and sum(taken) >= max(_MOST_OF * len(taken) + 0.5, 2)

    def _is_asked(self, text: str, parts: Sequence[Part]) -> bool:
        """Whether the query is about something on the way, which the outcome does not name."""
        told = self._topic.found_in("\n".join([self._opening, *(part.text for part in parts)]))
        return 2 * len(self._topic.found_in(text) - told) >= max(len(self._topic.words), 1)

    def _has_fallen(self, message: Stored) -> bool:
        lines = [line for line, source in self._sources.items() if source is message]
        return bool(lines) and all(line.part == "earlier" for line in lines)

    def _source(self, line: Line) -> Stored | None:
        """The kept message that a line of the summary quotes."""
        telltale = _telltale(line.text)
        signed = (one for one in self._whole if one.memory.source_agent == line.author)
        return next((one for one in signed if telltale in self._whole[one]), None)

    def _statements(self, messages: Iterable[Stored]) -> list[_Said]:
        """Neither a question nor a bare "noted"."""
        said = (one for message in messages for one in self._of_message(message))
        return [one for one in said if not one.asks and len(one.stems) >= _TAKEN_UP]

    def _of_message(self, message: Stored) -> list[_Said]:
        return _sentences(message, None, message.memory.content[:_MOST_READ])

    def _of_lines(self, lines: Iterable[Line]) -> list[_Said]:
        summary = self._summary
        return [said for line in lines if summary for said in _sentences(summary, line, line.text)]


def _sentences(stored: Stored, line: Line | None, text: str) -> list[_Said]:
    """Without the code and output that fill a long message, and the words that lead to them."""
    said = split([Turn("", text)])
    code = {one.place for one in said if one.is_code and len(text) > _CLOSING}
    prose = [
        one
        for one in said
        if one.place not in code and not (one.place + 1 in code and one.text.endswith(":"))
    ]
    return [
        _Said(
            stored,
            line,
            one.place,
            one in prose[-2:],
            f"{one.bullet} {one.text}".strip(),
            stems_of(one.text),
            one.asks,
        )
        for one in prose or said
    ]


def _joined(said: Sequence[_Said]) -> str:
    text, last = "", -1
    for one in said:
        gap = f" {_CUT} " if one.place > last + 1 else " "
        is_block = "```" in one.text or text.endswith("```")
        text, last = text + (f"{gap.rstrip()}\n" if is_block else gap) + one.text, one.place
    return text.strip()


def _sections(lines: Iterable[tuple[Line, str]]) -> str:
    """As `summary_excerpt` sets them out: a row for each section, and a dot between messages."""
    rows = []
    for heading, section in groupby(lines, key=lambda one: one[0].heading):
        row, speaker = f"[{heading}]" if heading else "", ""
        for place, (line, text) in enumerate(section):
            row += " ·" if place and line.author else ""
            row += f" {line.author}:" if line.author not in ("", speaker) else ""
            row, speaker = f"{row} {text}", line.author
        rows.append(row.strip())
    return "\n".join(rows)


def _excerpt(stored: Stored, query: str, length: int) -> list[Part]:
    """A memory whole if it fits, and otherwise its best part."""
    content = stored.memory.content
    if is_summary(stored.memory):
        content = summary_excerpt(content, query, length=length, markdown=True, whole=True)
    elif len(content) > length:
        content = excerpt(content, query, length=length) if length >= SHORTEST else ""
    return [Part(stored, content)] if content else []


def _is_new(said: _Said, known: Collection[str]) -> bool:
    if said.line:
        # A person's verdict is no repeat of an agent's words, however alike they are.
        return bool(said.stems) and not said.asks
    new = [stem for stem in said.stems if stem not in known]
    is_value = any(char.isdigit() for stem in new for char in stem)
    return bool(new) and (is_value or len(new) >= _NEW * len(said.stems))


@cached(500)
def _telltale(quote: str) -> str:
    """By which a quote is known: a summary may leave sentences out, and cut the last one short."""
    said = split([Turn("", quote[:_CLOSING])])
    return _flat(max((one.text for one in said), key=len, default=quote).removesuffix(_CUT))


def _flat(text: str) -> str:
    return " ".join(text[:_MOST_READ].split())


@cached(500)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(terms.stem, substance_of(text)))


def _size(parts: Iterable[Part | _Said]) -> int:
    return sum(len(part.text) + 1 for part in parts)
