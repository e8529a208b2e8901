"""Gives each chosen sentence its section. What is placed first is what a tight budget keeps."""

from collections.abc import Iterator, Sequence

from memory_core.summaries.cleaning import unsigned
from memory_core.summaries.decisions import Outcome, suggests
from memory_core.summaries.layout import Layout, Section
from memory_core.text import decision_cues
from memory_core.text.sentences import Sentence, by_message

_SHORT_MESSAGE = 20
# In a longer thread, the very last line is more often a goodbye than a verdict.
_SHORT_THREAD = 20
# With fewer words than this, the start of a sentence says nothing.
_STUB = 6


class Draft:
    def __init__(
        self,
        layout: Layout,
        sentences: Sequence[Sentence],
        outcome: Outcome,
        opening: Sequence[Sentence],
    ) -> None:
        self._layout, self._sentences = layout, sentences
        self._outcome, self._opening = outcome, opening
        self._share = max(layout.room // 3, 12)
        self._undone = {*outcome.dropped, *outcome.overtaken}
        self._dropped_turns = {sentence.turn for sentence in outcome.dropped}
        self._decided_turns = {sentence.turn for sentence in outcome.decided}
        self._short_turns = {
            message[0].turn
            for message in by_message(sentences)
            if sum(one.words for one in message) <= _SHORT_MESSAGE
        }
        self._lead: Section = "problem"

    def place_outcome(self, lead: Section) -> None:
        self._lead = lead
        latest_first = self._outcome.decided[::-1]
        self._place("decision", sorted(latest_first[:2], key=_secondary))
        self._place("fix", self._outcome.fixed)
        if self._outcome.objection:
            self._place("after", [self._outcome.objection])
        self._place(lead, self._opening[:1])
        self._place("decision", latest_first[:6])

    def place_loose_ends(self, quotable: Sequence[Sentence], *, last_word: bool) -> None:
        outcome, first = self._outcome, self._opening[0]
        causes = [s for s in quotable if decision_cues.CAUSES.search(s.folded) and not s.asks]
        self._place(
            "cause", [s for s in causes if s.turn not in {first.turn, *self._dropped_turns}][-1:]
        )

        settled = max((s.order for s in [*outcome.decided, *outcome.fixed]), default=None)
        since = first.order if settled is None else settled
        later = [s for s in self._telling(quotable) if s.order > since and s not in self._undone]
        subject = frozenset().union(*(s.stems for s in self._layout.placed))
        end = self._sentences[-1].turn
        unanswered = [s for s in later if s.asks and s.turn == end and s.stems & subject]
        self._place(
            "open",
            [*(s for s in later if decision_cues.LEAVES_OPEN.search(s.folded)), *unanswered][-2:],
        )

        # However the last word was put, it is shown: it may undo the decision in words we miss.
        told = [s for s in later if last_word and not s.asks and s.turn != first.turn]
        told = [
            s for s in told if end < _SHORT_THREAD or (len(s.substance) > 2 and s.stems & subject)
        ]
        last = sorted(
            (s for s in told if s.turn == told[-1].turn), key=lambda s: len(s.substance) < 3
        )
        if settled is not None:
            self._place("after", last[:1])
        # With nothing to undo, a long message has to earn its part of a strict budget.
        elif last and (not self._layout.strict or last[0].turn in self._short_turns):
            self._place("end", last[:1])
        if not self._layout.strict:
            self._place(self._lead, self._opening[1:])

    def fill(self, ranked: Sequence[Sentence], most: int) -> None:
        """Add up to so many more sentences, as room allows."""
        for sentence in self._outcome.overtaken[-3:]:
            if sentence.substance:
                self._layout.add("earlier", sentence)
        for sentence in ranked:
            if most and (section := self._section_for(sentence)):
                revised = section == self._lead and sentence.turn in self._dropped_turns
                most -= self._layout.add(
                    section, sentence, revised=revised and not sentence.is_code
                )

    def _telling(self, quotable: Sequence[Sentence]) -> Iterator[Sentence]:
        """A fragment may be all that a short message says. In a long one it is an aside."""
        whole = set(quotable)
        for message in by_message(self._sentences):
            short = message[0].turn in self._short_turns
            yield from (s for s in unsigned(message) if s in whole or (short and s.substance))

    def _section_for(self, sentence: Sentence) -> Section | None:
        decided = self._outcome.decided
        if sentence in self._undone:
            return None
        if sentence.turn == self._opening[0].turn:
            return self._lead
        if sentence.turn in self._decided_turns:
            return "decision"
        # Without its answer, a short question tells nothing.
        aside = sentence.asks and sentence.words < 15 and sentence.turn in self._short_turns
        if aside or sentence.turn in self._dropped_turns:
            return None
        if decided and sentence.order < decided[-1].order:
            return "earlier" if suggests(sentence) else "path"
        return "after" if decided else "talk"

    def _place(self, section: Section, chosen: Sequence[Sentence]) -> None:
        for sentence in chosen:
            revised = sentence in self._undone
            if not self._add(section, sentence, revised=revised) and self._layout.strict:
                continue
            for companion in [] if revised else self._companions(sentence):
                stale = companion in self._undone and not decision_cues.REVERSES.search(
                    companion.folded
                )
                self._layout.add(section, companion, revised=stale)

    def _add(self, section: Section, sentence: Sentence, *, revised: bool) -> bool:
        """A strict budget takes whole sentences, and cuts only what a summary cannot do without."""
        layout = self._layout
        if layout.strict:
            if layout.add(section, sentence, revised=revised):
                return True
            vital = section in ("decision", "fix", "after", self._lead)
            if not vital or (layout.room < _STUB and layout.placed):
                return False
        return layout.add(section, sentence, cut_to=self._share, revised=revised)

    def _companions(self, sentence: Sentence) -> list[Sentence]:
        """What a sentence needs beside it: the rest of a short message, or its code."""
        near = self._sentences[max(0, sentence.order - 4) : sentence.order + 5]
        same = [one for one in near if one.turn == sentence.turn]
        if sum(one.words for one in same) <= _SHORT_MESSAGE:
            return [one for one in unsigned(same) if one.substance]
        wanted = sentence.order + (-1 if sentence.is_code else 1)
        return [one for one in same if one.order == wanted and one.is_code != sentence.is_code]


def _secondary(part: Sentence) -> tuple[bool, ...]:
    """A decision's own statement goes before a bare yes, an addition or a consequence."""
    adds, declares = (
        decision_cues.ADDS.search(part.folded),
        decision_cues.DECIDES.search(part.folded),
    )
    return not part.substance, bool(adds), not declares
