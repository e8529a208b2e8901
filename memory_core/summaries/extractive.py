"""A summary made of the thread's own sentences, with no language model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.conversation.instructions import replies_to_agent
from memory_core.conversation.labels import Label
from memory_core.conversation.reader import MAX_CANDIDATES, Reading, read
from memory_core.errors import InvalidInputError
from memory_core.extraction.error_pastes import pastes_in
from memory_core.model import Language, Summary, Turn
from memory_core.summaries import cleaning, salience
from memory_core.summaries.layout import Layout, cut
from memory_core.summaries.quotations import without_quotations
from memory_core.summaries.sections import Draft
from memory_core.summaries.title import title_of, unsettled
from memory_core.text.sentences import Sentence, language_of, split, substance_of

WRITER = "extractive"

_DEFAULT_WORDS = 200
_NOTED_SENTENCES, _FURTHER_SENTENCES, _OPENING_SENTENCES = 3, 3, 3
_CROWD = 10
# A question this unlikely to be the outcome is not offered as one.
_UNLIKELY = 0.02
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z0-9]{2,24}\b|(?<=`)[A-Za-z][\w.-]{2,24}(?=`)")


@dataclass(frozen=True, slots=True)
class Extract:
    """`quotes` maps a turn's index to what the summary took from it."""

    summary: Summary
    quotes: Mapping[int, str]


def extract(
    turns: Sequence[Turn],
    reading: Reading | None = None,
    *,
    outcome: Sequence[int] | None = None,
    title: str | None = None,
    notes: str = "",
    max_words: int | None = None,
    language: Language = "pt-BR",
) -> Extract:
    """Write in the thread's language; `language` only breaks a tie.

    An `outcome` that is given, as by a person who knows, takes the place of the reading's.
    """
    sentences = split(without_quotations(turns)) or split(turns)
    if not sentences:
        raise InvalidInputError("messages", "empty", "There is no text to sum up.")
    reading = reading or read(turns)
    budget = max_words or _DEFAULT_WORDS
    quotable = cleaning.worth_quoting(sentences) or [s for s in sentences if s.substance]
    ranked = salience.rank(quotable, title or "", notes)
    topics = _topics(turns, reading, ranked)
    opening = topics or _opening(quotable or sentences)
    # A bare "yes" states nothing, whoever points at it.
    telling = {sentence.turn for sentence in sentences if sentence.substance}
    questions = {
        at for at in reading.likely(Label.ASKS) if reading.chance(at, Label.OUTCOME) < _UNLIKELY
    }
    if outcome is None:
        outcome = () if topics else reading.outcome
    claimed = tuple(at for at in outcome if at in telling)
    pasted = pastes_in([turn.text for turn in turns[: max(claimed) + 1]]) if claimed else []
    is_fix = any(pasted) or reading.is_fix(turns, claimed)

    language = language_of(turns, language)
    layout = Layout(budget, language, strict=bool(max_words), settled=bool(claimed))
    draft = Draft(layout, sentences, reading, claimed, "fix" if is_fix else "decision")
    draft.file_under("topics" if topics else "problem", opening)
    if not max_words:
        # An agent's words are captured. What people told it is kept only here.
        draft.spare_rule(replies_to_agent(turns, sentences))
    draft.place_outcome()
    if claimed or not max_words:
        draft.place_opening(opening if topics else opening[:1])
    draft.fill(salience.mentioning(ranked, notes), _NOTED_SENTENCES)
    if not max_words:
        draft.place_loose_ends()
        draft.place_opening(opening)
    draft.fill(ranked, len(ranked) if max_words else _FURTHER_SENTENCES)

    quoted = layout.placed
    ending = [sentence for sentence in sentences if sentence.turn in claimed[:1]]
    ours = title_of(opening, ending, salience.shared_stems(sentences))
    options = reading.likely(Label.PROPOSES, Label.SETTLES, Label.REJECTED)
    if not claimed and opening[0].turn in options and len(turns) > 1:
        ours = unsettled(ours, language)
    summary = Summary(
        title=title or ours,
        # With no room for a heading and a name, the bare words are all that can be given.
        content=layout.markdown() or cut((ending or opening)[0].text, budget) or "…",
        category="context" if not claimed else "fact" if is_fix else "decision",
        tags=_tags(quoted, {turn.author.casefold() for turn in turns}),
        writer=WRITER,
        outcome=claimed,
        candidates=tuple(dict.fromkeys([*claimed, *reading.best(telling - questions or telling)]))[
            :MAX_CANDIDATES
        ],
    )
    quotes: dict[int, str] = {}
    for sentence in quoted:
        quotes[sentence.turn] = f"{quotes.get(sentence.turn, '')}\n{sentence.text}".lstrip()
    return Extract(summary, quotes)


def _opening(quotable: Sequence[Sentence]) -> list[Sentence]:
    """The first message that says anything: its start, and its question or pasted error."""
    first = [sentence for sentence in quotable if sentence.turn == quotable[0].turn]
    telling = [sentence for sentence in first if sentence.asks or sentence.is_code]
    return [*dict.fromkeys([first[0], *telling, *first])][:_OPENING_SENTENCES]


def _topics(turns: Sequence[Turn], reading: Reading, ranked: Sequence[Sentence]) -> list[Sentence]:
    """A busy channel has no one problem, but several people's questions. Empty for a thread."""
    spoken = Counter(turn.author for turn in turns)
    if len(spoken) < _CROWD or spoken[turns[0].author] > len(turns) / 5:
        return []
    first = {s.author: s.turn for s in sorted(ranked, key=lambda one: -one.order)}
    asking = set(reading.likely(Label.ASKS))
    asked = (s for s in ranked if s.turn == first[s.author] and len(s.substance) > 3)
    questions = {s.author: s for s in asked if s.asks or s.turn in asking}
    return list(questions.values())[:4] if len(questions) > 2 else []


def _tags(quoted: Sequence[Sentence], people: set[str]) -> tuple[str, ...]:
    """The names of things that the summary mentions."""
    names = Counter(name.lower() for s in quoted if not s.is_code for name in _NAME.findall(s.text))
    return tuple(n for n, _ in names.most_common() if n not in people and substance_of(n))[:5]
