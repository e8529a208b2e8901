"""Gives each chosen sentence its section. What is placed first is what a tight budget keeps."""

from collections.abc import Iterable, Sequence

from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading, sounds_final
from memory_core.summaries.cleaning import unsigned
from memory_core.summaries.layout import Layout, Section
from memory_core.summaries.next_steps import still_to_do
from memory_core.text.sentences import Sentence, by_message

# The words that are quoted of an outcome, and of any other message that is quoted whole.
_OUTCOME_WORDS, _MESSAGE_WORDS = 70, 32
# Outside the budget: a longer outcome, and what people told an agent, in one message and in all.
_RULE_WORDS, _INSTRUCTION_WORDS, _INSTRUCTIONS_WORDS = 160, 90, 450
# With fewer words than this, the start of a sentence says nothing.
_STUB = 6
# A message that is less likely than this to be the outcome needs no place as a candidate.
_POSSIBLE = 0.02
_CANDIDATES = 5
# The sentences of a long message that are searched for its point, and what a block of code counts.
_AT_EACH_END, _CODE_WORDS = 10, 15


class Draft:
    """`outcome` are the messages that are claimed, and `heading` is what they stand under."""

    def __init__(
        self,
        layout: Layout,
        sentences: Sequence[Sentence],
        reading: Reading,
        outcome: Sequence[int],
        heading: Section,
    ) -> None:
        self._layout, self._reading = layout, reading
        self._outcome, self._heading = outcome, heading
        self._messages = {one[0].turn: [*unsigned(one)] for one in by_message(sentences)}
        self._objections = {
            option: objection
            for option, objection in reading.objections().items()
            if option not in outcome and objection in self._messages
        }
        self._fallen = {at for at in reading.likely(Label.REJECTED) if at not in outcome}
        self._sections: dict[int, Section] = dict.fromkeys(outcome, heading)
        # The messages that are quoted outside the budget, and at how many words.
        self._extra: dict[int, int] = {}

    def spare_rule(self, instructions: Sequence[int]) -> None:
        """A rule that lacks a part is another rule, so the budget does not cut what states one."""
        for at in instructions[-(_INSTRUCTIONS_WORDS // _MESSAGE_WORDS) :]:
            share = max(_INSTRUCTIONS_WORDS // len(instructions), _MESSAGE_WORDS)
            self._extra[at] = min(share, _INSTRUCTION_WORDS)
        for at in self._outcome:
            words = sum(one.words for one in self._messages.get(at, []))
            if at in self._extra or _OUTCOME_WORDS < words <= _RULE_WORDS:
                self._extra[at] = _RULE_WORDS

    def place_outcome(self) -> None:
        words = min(_OUTCOME_WORDS, max(self._layout.room // 2, _STUB))
        for at in self._outcome:
            self._place_message(at, self._heading, words, vital=True)

    def file_under(self, section: Section, sentences: Iterable[Sentence]) -> None:
        """Whatever is quoted of their messages goes in that section."""
        for sentence in sentences:
            self._sections.setdefault(sentence.turn, section)

    def place_opening(self, opening: Sequence[Sentence]) -> None:
        for sentence in opening:
            self._place(sentence.turn, [sentence], vital=sentence is opening[0])

    def place_loose_ends(self) -> None:
        """What else may have been the outcome, what went against it, and what is left to do."""
        reading, since = self._reading, max(self._outcome, default=0)
        against = [at for at in reading.likely(Label.OBJECTS, Label.FAILS) if at > since]
        for at in against[-1:] if self._outcome else ():
            self._place_message(at, "after")
        if self._heading == "fix" and self._outcome:
            for at in [at for at in reading.likely(Label.EXPLAINS) if at not in self._fallen][-1:]:
                self._place_message(at, "cause")
        possible = sorted(self._messages, key=lambda at: -reading.chance(at, Label.OUTCOME))
        fallen = sorted(self._objections, key=lambda at: -reading.chance(at, Label.REJECTED))
        # Once the outcome is known, what was turned down tells more than what else it might be.
        for at in fallen[:1] if self._outcome else ():
            self._place_message(at)
        for at in possible[:_CANDIDATES]:
            if reading.chance(at, Label.OUTCOME) >= _POSSIBLE:
                self._place_message(at)
        steps = [at for at in reading.likely(Label.LEAVES_OPEN) if at > since]
        for at in still_to_do(steps, self._messages)[-2:]:
            self._place_message(at, "open")
        for at in fallen[:2]:
            self._place_message(at)
        for at in self._extra:
            self._place_message(at)
        # With no outcome to show, the reader of the summary must be able to find it.
        for at in () if self._outcome else possible[: 2 * _CANDIDATES]:
            is_telling = any(len(sentence.substance) > 1 for sentence in self._messages[at])
            if is_telling and reading.chance(at, Label.OUTCOME):
                self._place_message(at)

    def fill(self, ranked: Iterable[Sentence], most: int) -> None:
        """Add up to so many more sentences, as room allows."""
        for sentence in ranked:
            if most and self._layout.room > 0 and not self._layout.holds(sentence):
                most -= self._place(sentence.turn, [sentence], whole=True)

    def _place_message(
        self,
        at: int,
        section: Section | None = None,
        words: int = _MESSAGE_WORDS,
        *,
        vital: bool = False,
    ) -> None:
        if section:
            self._sections.setdefault(at, section)
        self._place(at, self._gist(at, words), vital=vital, words=words)

    def _place(
        self,
        at: int,
        chosen: Sequence[Sentence],
        *,
        vital: bool = False,
        whole: bool = False,
        words: int = _MESSAGE_WORDS,
    ) -> bool:
        """An option is shown with the objection that sank it, or not at all."""
        layout, objection = self._layout, self._objections.get(at)
        is_weighed = at in self._fallen or not layout.strict
        if objection is not None and is_weighed and not layout.quotes(objection):
            said = self._gist(objection, _MESSAGE_WORDS)
            needed = sum(min(one.words, words) for one in (*said, *chosen))
            if needed + (0 if layout.strict else _STUB) > layout.room and not (
                vital or at in self._extra
            ):
                return False
            self._sections.setdefault(objection, self._section_of(at, objection))
            self._add(objection, said, 0 if layout.strict else _MESSAGE_WORDS)
        # A strict budget takes whole sentences, and cuts only what a summary cannot do without.
        if whole or layout.strict:
            placed = self._add(at, chosen, 0)
            if placed or whole or not vital or (layout.room < _STUB and layout.placed):
                return placed
        return self._add(at, chosen, words)

    def _add(self, at: int, chosen: Sequence[Sentence], cut_to: int) -> bool:
        section = self._sections.get(at) or self._section_of(at, at)
        extra = at in self._extra
        cut_to = cut_to and self._extra.get(at, cut_to)
        placed = [self._layout.add(section, one, cut_to=cut_to, extra=extra) for one in chosen]
        if any(placed):
            self._sections[at] = section
        return any(placed)

    def _section_of(self, option: int, at: int) -> Section:
        if not self._outcome:
            return "talk"
        if option in self._fallen:
            return "earlier"
        return "after" if at > max(self._outcome) else "path"

    def _gist(self, at: int, words: int) -> list[Sentence]:
        """A short message whole. Of a long one, what lies around the sentence that settles most."""
        said, words = self._messages.get(at, []), self._extra.get(at, words)
        if sum(one.words for one in said) <= words:
            return said
        ends = [*said[:_AT_EACH_END], *said[-_AT_EACH_END:]]
        is_objection = at in self._objections.values() and at not in self._outcome
        anchor = said[0] if is_objection else max(ends, key=lambda one: sounds_final(one.text))
        kept: list[Sentence] = []
        for sentence in sorted(said, key=lambda one: abs(one.order - anchor.order)):
            words -= min(sentence.words, _CODE_WORDS) if sentence.is_code else sentence.words
            if kept and words < 0:
                break
            kept.append(sentence)
        return sorted(kept, key=lambda one: one.order)
