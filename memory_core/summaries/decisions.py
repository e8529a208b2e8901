"""Works out what a conversation decided in the end, and which decisions it took back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory_core.text import decision_cues, terms
from memory_core.text.sentences import Sentence

# How many messages back a bare "fechou" or "that worked" can reach.
_REACH = 4
_SHORT = 3
# A decision that people go on adding to is remembered by its latest sentences.
_MOST_PARTS = 20


@dataclass(slots=True)
class Outcome:
    """`decided` stands. `overtaken` was decided, then something else was. `dropped` was undone."""

    decided: list[Sentence] = field(default_factory=list)
    overtaken: list[Sentence] = field(default_factory=list)
    dropped: list[Sentence] = field(default_factory=list)
    fixed: list[Sentence] = field(default_factory=list)
    # The latest thing said against what stands.
    objection: Sentence | None = None
    # The authors of the decisions that it is about.
    contested: frozenset[str] = frozenset()

    # Where someone last said that the trouble goes on: nothing tried before that was the fix.
    persisted_at: int = -1
    dropped_subjects: set[str] = field(default_factory=set)

    def discard(self, sentences: Sequence[Sentence]) -> None:
        self.dropped += sentences
        self.dropped_subjects.update(*(sentence.subject for sentence in sentences))

    def contest(self, sentence: Sentence) -> None:
        about = (one for one in self.decided if one.subject & sentence.stems)
        self.objection, self.contested = sentence, frozenset(one.author for one in about)

    def drop(self) -> None:
        self.discard(self.decided)
        self.decided, self.objection = [], None


def suggests(sentence: Sentence) -> bool:
    return bool(
        decision_cues.PROPOSES.search(sentence.folded)
        or decision_cues.ADVISES.search(sentence.folded)
    )


def trace(sentences: Sequence[Sentence], *, crowded: bool = False) -> Outcome:
    """Where conversations cross, a bare "yes" or "that worked" may answer any of them."""
    outcome = Outcome()
    for sentence in sentences:
        if sentence.is_code or decision_cues.HEDGES.search(sentence.folded):
            continue
        if crowded and len(sentence.substance) <= (_SHORT if _reports_fix(sentence) else 0):
            continue
        if _reverses(sentence, outcome):
            _reverse(outcome, sentence, sentences)
        elif grounds := _decision(sentence, sentences, outcome):
            _decide(outcome, grounds, sentences)
        elif decision_cues.PERSISTS.search(sentence.folded) and not sentence.asks:
            outcome.discard(outcome.fixed)
            outcome.fixed, outcome.persisted_at = [], sentence.order
        elif _reports_fix(sentence):
            tried = _what_was_tried(sentence, sentences, after=outcome.persisted_at)
            outcome.fixed = [*tried, sentence]
        elif outcome.fixed and decision_cues.FIXES.search(sentence.folded) and not sentence.asks:
            outcome.fixed = []
        elif outcome.objection and _concedes(sentence, outcome):
            outcome.drop()
        elif _objects(sentence, outcome):
            outcome.contest(sentence)
    standing = set(outcome.decided)
    outcome.dropped = [one for one in outcome.dropped if one not in standing]
    return outcome


def _reverses(sentence: Sentence, outcome: Outcome) -> bool:
    if sentence.asks or not decision_cues.REVERSES.search(sentence.folded):
        return False
    return outcome.decided[-1].turn != sentence.turn if outcome.decided else bool(outcome.dropped)


def _reverse(outcome: Outcome, sentence: Sentence, sentences: Sequence[Sentence]) -> None:
    """A reversal names what takes the old decision's place, or follows the message that does."""
    objection, undone_at = outcome.objection, max((s.turn for s in outcome.decided), default=-1)
    outcome.drop()
    if not sentence.subject:
        outcome.discard([sentence])
        rest = sentences[sentence.order + 1 : sentence.order + 2]
        outcome.decided = [
            s for s in rest if s.turn == sentence.turn and s.substance and not s.asks
        ]
        return
    outcome.decided = [sentence]
    said = (s for s in _before(sentence, sentences) if s.turn != sentence.turn and s.substance)
    last = next(said, None)
    if (
        sentence.subject <= outcome.dropped_subjects
        and last
        and objection
        and last.turn > max(objection.turn, undone_at)
    ):
        outcome.decided.insert(0, last)


def _objects(sentence: Sentence, outcome: Outcome) -> bool:
    if not outcome.decided or outcome.decided[-1].turn == sentence.turn:
        return False
    about_it = any(decision.subject & sentence.stems for decision in outcome.decided)
    at_once = sentence.turn - outcome.decided[-1].turn <= 2
    return bool(
        ((about_it or at_once) and decision_cues.NEGATES.search(sentence.folded))
        or (
            at_once
            and (
                decision_cues.OBJECTS.search(sentence.folded)
                or decision_cues.REFUSES.search(sentence.folded)
            )
        )
    )


def _concedes(sentence: Sentence, outcome: Outcome) -> bool:
    """Whoever decided grants an objection to that very decision."""
    assert outcome.objection is not None
    at_once = sentence.turn - outcome.objection.turn == 1
    about_it = sentence.author in outcome.contested
    return at_once and about_it and bool(decision_cues.CONCEDES.search(sentence.folded))


def _decision(
    sentence: Sentence, sentences: Sequence[Sentence], outcome: Outcome
) -> list[Sentence]:
    """The sentences that state a decision taken here: this one, or the one that it assents to."""
    if sentence.asks:
        return []
    declared = decision_cues.DECIDES.search(sentence.folded)
    if sentence.substance:
        short = decision_cues.SETTLES.search(sentence.folded) and not decision_cues.NEGATES.search(
            sentence.folded
        )
        return [sentence] if declared or (short and sentence.turn) else []
    following = sentences[sentence.order + 1 : sentence.order + 2]
    if declared and following and following[0].turn == sentence.turn and not following[0].asks:
        return list(following) if following[0].substance else []
    if not declared and not decision_cues.ASSENT.intersection(terms.words(sentence.text)):
        return []
    said = [earlier for earlier in _before(sentence, sentences) if earlier.substance]
    last = next((earlier for earlier in said if earlier.author != sentence.author), None)
    if last is None or last in outcome.decided or (last is outcome.objection and not declared):
        return []
    # While a decision is in doubt, whatever gets a yes is what takes its place.
    in_doubt = outcome.objection or (outcome.dropped and not outcome.decided)
    offered = decision_cues.PROPOSES.search(last.folded) or decision_cues.SETTLES.search(
        last.folded
    )
    return [last, sentence] if declared or offered or in_doubt else []


def _decide(outcome: Outcome, grounds: list[Sentence], sentences: Sequence[Sentence]) -> None:
    standing = outcome.decided
    if standing and not _goes_with(grounds[0], standing[-1]):
        since = sentences[standing[-1].order + 1 : grounds[0].order + 1]
        subject = frozenset().union(*(one.subject for one in standing))
        if outcome.objection or any(subject & sentence.stems for sentence in since):
            outcome.drop()
        outcome.overtaken += outcome.decided
        outcome.decided = []
    outcome.decided += [sentence for sentence in grounds if sentence not in outcome.decided]
    outcome.objection = None
    del outcome.decided[:-_MOST_PARTS]


def _goes_with(new: Sentence, last: Sentence) -> bool:
    """Say whether a decision adds to the last one, repeats it, or fills in what a reversal left."""
    return bool(
        new.turn == last.turn
        # "Só ligo o cache então" draws a consequence; "SQS então" is a new choice.
        or (
            not decision_cues.DECIDES.search(new.folded)
            and decision_cues.REVERSES.search(last.folded)
            and len(new.substance) > 1
            and new.turn == last.turn + 1
        )
        or (new.turn == last.turn + 1 and new.author == last.author and _only_undoes(last))
        or (decision_cues.ADDS.search(new.folded) and not new.subject & last.subject)
        or (
            new.subject
            and new.subject <= last.stems
            and not decision_cues.NEGATES.search(last.folded)
        )
    )


def _only_undoes(sentence: Sentence) -> bool:
    return bool(
        decision_cues.REVERSES.search(sentence.folded)
        and not decision_cues.DECIDES.search(sentence.folded)
    )


def _reports_fix(sentence: Sentence) -> bool:
    cue = decision_cues.FIXES.search(sentence.folded)
    if cue is None or sentence.asks or sentence.turn == 0:
        return False
    just_before = " ".join(sentence.folded[: cue.start()].rsplit(",", 1)[-1].split()[-3:])
    return not decision_cues.NEGATES.search(just_before)


def _what_was_tried(
    report: Sentence, sentences: Sequence[Sentence], *, after: int
) -> list[Sentence]:
    """A bare "that worked" means the last advice given, by someone else if there is any."""
    if len(report.substance) > _SHORT:
        return []
    said = [
        earlier
        for earlier in _before(report, sentences)
        if earlier.order > after and earlier.turn and not earlier.asks
        if len(earlier.substance) >= _SHORT
    ]
    advice = [one for one in said if one.author != report.author or one.turn == report.turn] or said
    pointed = [one for one in advice if "`" in one.text or suggests(one)]
    return (pointed or advice)[:1]


def _before(sentence: Sentence, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences of the last few messages, the latest first."""
    recent = sentences[max(0, sentence.order - 40) : sentence.order]
    return [one for one in reversed(recent) if sentence.turn - one.turn <= _REACH]
