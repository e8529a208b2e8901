"""A summary made of the thread's own sentences, with no model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.errors import InvalidInputError
from memory_core.model import Language, Summary, Turn
from memory_core.search import stopwords, terms
from memory_core.search.excerpts import plain, shorten
from memory_core.summaries import cues, salience
from memory_core.summaries.layout import Layout, Section, cut
from memory_core.summaries.outcome import Outcome, substance, trace
from memory_core.summaries.sentences import Sentence, language_of, split

WRITER = "extractive"

_DEFAULT_WORDS = 170
_SHORT_MESSAGE = 20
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
    sentences = split(turns)
    if not sentences:
        raise InvalidInputError("messages", "empty", "There is no text to sum up.")
    budget = max_words or _DEFAULT_WORDS
    layout = Layout(budget, language_of(turns, language), count_code=max_words is not None)
    outcome = trace(sentences)
    quotable = salience.worth_quoting(sentences) or [s for s in sentences if substance(s)]
    opening = _opening(quotable or sentences)

    _place_essentials(layout, sentences, quotable, opening, outcome)
    _place_the_rest(layout, salience.rank(quotable, title or "", notes), opening[0], outcome)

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
    telling = [s for s in first if s.asks or cues.TROUBLES.search(s.folded)]
    lead = next((s for s in first[:3] if s in telling and len(substance(s)) > 2), first[0])
    return [lead, *(s for s in first if s is not lead and (s in telling or s.order < lead.order))][
        :3
    ]


def _place_essentials(
    layout: Layout,
    sentences: Sequence[Sentence],
    quotable: Sequence[Sentence],
    opening: Sequence[Sentence],
    outcome: Outcome,
) -> None:
    """In order of need, so that a tight budget keeps the outcome and the problem."""
    share = max(layout.room // 3, 12)

    def place(section: Section, chosen: Sequence[Sentence]) -> None:
        for sentence in chosen:
            revised = sentence in outcome.dropped or sentence in outcome.overtaken
            layout.add(section, sentence, cut_to=share, revised=revised)
            if not revised:
                for companion in _companions(sentence, sentences):
                    layout.add(section, companion)

    place("decision", outcome.decided[-2:][::-1])
    place("fix", outcome.fixed)
    place("problem", opening[:1])
    place("decision", outcome.decided[-6:][::-1])
    stale = {sentence.turn for sentence in outcome.dropped}
    causes = [s for s in quotable if cues.CAUSES.search(s.folded) and not s.asks]
    place("cause", [s for s in causes if s.turn not in stale and s.turn != opening[0].turn][-1:])

    settled = max((s.order for s in [*outcome.decided, *outcome.fixed]), default=None)
    after = sentences[1 + (opening[0].order if settled is None else settled) :]
    later = [s for s in after if substance(s) and s not in outcome.dropped]
    subject = frozenset().union(*(s.stems for s in layout.placed))
    unanswered = [s for s in later if s.asks and s.turn == sentences[-1].turn and s.stems & subject]
    place("open", [*(s for s in later if cues.LEAVES_OPEN.search(s.folded)), *unanswered][-2:])
    # However the last word was put, it is shown: it may undo the decision in words that we miss.
    told = [s for s in later if not s.asks and s.turn != opening[0].turn]
    last = [s for s in told if s.turn == told[-1].turn]
    place("end" if settled is None else "after", ([s for s in last if s in quotable] or last)[:1])
    place("problem", opening[1:])


def _companions(sentence: Sentence, sentences: Sequence[Sentence]) -> list[Sentence]:
    """What a sentence can't be read without: the rest of a short message, or code beside it."""
    near = sentences[max(0, sentence.order - 4) : sentence.order + 5]
    same = [one for one in near if one.turn == sentence.turn]
    if sum(one.words for one in same) <= _SHORT_MESSAGE:
        return [one for one in same if substance(one)]
    wanted = sentence.order + (-1 if sentence.is_code else 1)
    return [one for one in same if one.order == wanted and one.is_code != sentence.is_code]


def _place_the_rest(
    layout: Layout, ranked: Sequence[Sentence], lead: Sentence, outcome: Outcome
) -> None:
    dropped = {sentence.turn for sentence in outcome.dropped}
    final = {sentence.turn for sentence in outcome.decided}
    decided_at = max((sentence.order for sentence in outcome.decided), default=-1)
    for sentence in outcome.overtaken[-3:]:
        if substance(sentence):
            layout.add("earlier", sentence)
    for sentence in ranked:
        if sentence in outcome.dropped or sentence in outcome.overtaken:
            continue
        if sentence.turn == lead.turn:
            layout.add(
                "problem", sentence, revised=sentence.turn in dropped and not sentence.is_code
            )
        elif sentence.turn in final:
            layout.add("decision", sentence)
        elif sentence.turn in dropped:
            continue
        elif sentence.order < decided_at:
            layout.add("earlier" if cues.PROPOSES.search(sentence.folded) else "path", sentence)
        elif sentence.asks and outcome.decided:
            continue
        else:
            layout.add("after" if outcome.decided else "talk", sentence)


def _title(opening: Sequence[Sentence], outcome: Outcome) -> str:
    undone = [*outcome.dropped, *outcome.overtaken]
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
    idle = stopwords.ALL | cues.ASSENT | cues.COURTESY
    return tuple(
        n for n, _ in names.most_common() if n not in people and terms.fold(n) not in idle
    )[:5]
