"""A summary made of the thread's own sentences, with no model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.errors import InvalidInputError
from memory_core.model import Language, Summary, Turn
from memory_core.summaries import cleaning, salience
from memory_core.summaries.decisions import Outcome, trace
from memory_core.summaries.layout import Layout, cut
from memory_core.summaries.quotations import without_quotations
from memory_core.summaries.sections import Draft
from memory_core.text import decision_cues, stopwords, terms
from memory_core.text.excerpts import plain, shorten
from memory_core.text.sentences import Sentence, language_of, split

WRITER = "extractive"

_DEFAULT_WORDS = 170
_NOTED_SENTENCES, _FURTHER_SENTENCES = 3, 5
_CROWD = 10
_TITLE_LENGTH = 90
_GREETING = re.compile(
    r"^(?:(?:oi|ol[aá]|opa|e a[ií]|bom dia|boa tarde|boa noite|pessoal|galera|gente|time|hi|hello"
    r"|hey|team|all|guys|folks|everyone|@\S+)(?:\s*[,!.:]+\s*|\s+(?=(?:all|guys|pessoal|galera)\b)))+",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z0-9]{2,24}\b|(?<=`)[A-Za-z][\w.-]{2,24}(?=`)")


@dataclass(frozen=True, slots=True)
class Extract:
    """`quotes` maps a turn's index to what the summary took from it."""

    summary: Summary
    quotes: Mapping[int, str]


def extract(
    turns: Sequence[Turn],
    *,
    title: str | None = None,
    notes: str = "",
    max_words: int | None = None,
    language: Language = "pt-BR",
) -> Extract:
    """Write in the thread's language; `language` only breaks a tie."""
    sentences = split(without_quotations(turns)) or split(turns)
    if not sentences:
        raise InvalidInputError("messages", "empty", "There is no text to sum up.")
    budget = max_words or _DEFAULT_WORDS
    quotable = cleaning.worth_quoting(sentences) or [s for s in sentences if s.substance]
    ranked = salience.rank(quotable, title or "", notes)
    topics = _topics(turns, ranked)
    outcome = trace(sentences, crowded=bool(topics))
    opening = topics or _opening(quotable or sentences)

    settled = bool(outcome.decided or outcome.fixed)
    layout = Layout(budget, language_of(turns, language), strict=bool(max_words), settled=settled)
    draft = Draft(layout, sentences, outcome, opening)
    draft.place_outcome("topics" if topics else "problem")
    draft.fill(salience.mentioning(ranked, notes), _NOTED_SENTENCES)
    draft.place_loose_ends(quotable, last_word=not topics)
    draft.fill(ranked, len(ranked) if max_words else _FURTHER_SENTENCES)

    quoted = layout.placed
    # With no room for a heading and a name, the bare words are all that can be given.
    content = layout.markdown() or cut((outcome.decided or opening)[0].text, budget) or "…"
    summary = Summary(
        title=title or _title(opening, outcome),
        content=content,
        category="decision" if outcome.decided else "fact" if outcome.fixed else "context",
        tags=_tags(quoted, {turn.author.casefold() for turn in turns}),
        writer=WRITER,
    )
    quotes: dict[int, str] = {}
    for sentence in quoted:
        quotes[sentence.turn] = f"{quotes.get(sentence.turn, '')}\n{sentence.text}".lstrip()
    return Extract(summary, quotes)


def _opening(quotable: Sequence[Sentence]) -> list[Sentence]:
    """The sentences that state the problem, the best one first."""
    first = [sentence for sentence in quotable if sentence.turn == quotable[0].turn][:6]
    telling = [s for s in first if s.asks or decision_cues.TROUBLES.search(s.folded)]
    lead = next((s for s in first[:3] if s in telling and len(s.substance) > 2), first[0])
    return [lead, *(s for s in first if s is not lead and (s in telling or s.order < lead.order))][
        :3
    ]


def _topics(turns: Sequence[Turn], ranked: Sequence[Sentence]) -> list[Sentence]:
    """A busy channel has no one problem, but several people's questions. Empty for a thread."""
    spoken = Counter(turn.author for turn in turns)
    if len(spoken) < _CROWD or spoken[turns[0].author] > len(turns) / 5:
        return []
    first = {s.author: s.turn for s in sorted(ranked, key=lambda one: -one.order)}
    asked = (s for s in ranked if s.turn == first[s.author] and len(s.substance) > 3)
    questions = {s.author: s for s in asked if s.asks or decision_cues.TROUBLES.search(s.folded)}
    return list(questions.values())[:4] if len(questions) > 2 else []


def _title(opening: Sequence[Sentence], outcome: Outcome) -> str:
    undone = {*outcome.dropped, *outcome.overtaken}
    standing = [s for s in [*opening, *outcome.decided] if s not in undone and not s.is_code]
    text = plain((standing or opening)[0].text)
    text = (_GREETING.sub("", text) or text).rstrip(".:") or "…"
    first = text.split()[0]
    return shorten(
        text[0].upper() + text[1:] if first.isalpha() and first.islower() else text, _TITLE_LENGTH
    )


def _tags(quoted: Sequence[Sentence], people: set[str]) -> tuple[str, ...]:
    """The names of things that the summary mentions."""
    names = Counter(name.lower() for s in quoted if not s.is_code for name in _NAME.findall(s.text))
    idle = stopwords.ALL | decision_cues.ASSENT | decision_cues.COURTESY
    return tuple(
        n for n, _ in names.most_common() if n not in people and terms.fold(n) not in idle
    )[:5]
