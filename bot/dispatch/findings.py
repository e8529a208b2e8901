"""What the memory has on a question, and which of that is sure to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.calls import Call
from bot.commands import filters, search
from memory_core.answering import follow_ups, repeats, sources
from memory_core.answering.passages import pieces_of
from memory_core.answering.sources import Source
from memory_core.answering.topics import Topic, topic_of
from memory_core.memories import read
from memory_core.model import Filters
from memory_core.search.ranking import Match
from memory_core.text import titles

_HITS, _SOURCES = 12, 5


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    # The ids of other messages whose words are in it.
    draws_on: tuple[str, ...] = ()
    # If it is a thread's own problem: the memories of that thread, which are no answer to it.
    apart_from: tuple[int, ...] | None = None
    # If it asks for the reasons behind a memory: that memory.
    reasons_for: int | None = None


@dataclass(frozen=True, slots=True)
class Findings:
    question: Question
    topic: Topic
    sources: list[Source]
    # Says so if the search was less than it should be.
    note: str
    # None of the sources reaches the threshold.
    only_near: bool
    # The first source is the vouched answer to this very question.
    is_repeat: bool = False


def find(call: Call, question: Question) -> Findings | None:
    """None if it has only filters, and so asks for a list."""
    if question.reasons_for is not None:
        cited = read.load(call.ctx, [question.reasons_for])
        found = [source for one in cited for source in follow_ups.reasons(call.ctx, one)]
        topic = topic_of(" ".join([*(titles.headline(one.memory) for one in cited), question.text]))
        return Findings(question, topic, found, "", only_near=False)
    if question.apart_from is not None:
        apart = Filters(without=frozenset(question.apart_from))
        return _search(call, question, filters.Search(question.text, apart, 1))
    wanted = filters.parse(call, question.text)
    if not wanted.words:
        return None
    rest, named = filters.without_channels(call, question.text, strict=False)
    if not named or wanted.filters.channel_ids or not topic_of(rest).words:
        return _search(call, question, wanted)
    within = replace(wanted.filters, channel_ids=named)
    there = _search(call, question, replace(filters.parse(call, rest), filters=within))
    # The channel may be the subject: "what do we post in #alerts?"
    if not sure_sources(there) and sure_sources(whole := _search(call, question, wanted)):
        return whole
    return there


def has_answer(call: Call, text: str) -> bool:
    found = find(call, Question(text))
    return bool(found and sure_sources(found))


def sure_sources(found: Findings) -> list[Source]:
    if found.question.reasons_for is not None:
        return found.sources
    return [] if found.only_near else [one for one in found.sources if is_sure(found, [one])]


def is_sure(found: Findings, cited: Sequence[Source]) -> bool:
    return (found.is_repeat and found.sources[0] in cited) or sources.is_sure(found.topic, cited)


def _search(call: Call, question: Question, wanted: filters.Search) -> Findings:
    results = read.search(call.ctx, wanted.words, wanted.filters, limit=_HITS, closest=True)
    topic = topic_of(wanted.words)
    if not results.matches and (subject := topic.subject()) not in ("", wanted.words):
        # Words that only ask, and that no memory has, can outweigh a subject of one word.
        results = read.search(call.ctx, subject, wanted.filters, limit=_HITS)
    found = sources.gather(call.ctx, topic, results.matches, limit=_SOURCES)
    found = [one for one in found if one.stored.memory.id not in wanted.filters.without]
    # A newer source would pass the one that it changes, though the question is about earlier days.
    outside = {match.entry.id for match in results.matches if match.outside}
    found.sort(key=lambda source: source.stored.memory.id in outside)
    other_days = call.say("closest.other_days") if results.shortfall == "time" else ""
    note = f"{other_days} {search.health_note(call, results)}".strip()
    findings = Findings(question, topic, found, note, only_near=results.shortfall == "subject")
    return findings if other_days else _vouched_first(call, findings, results.matches)


def _vouched_first(call: Call, found: Findings, matches: Sequence[Match]) -> Findings:
    """The vouched answer to this very question leads, if the filters left it among the matches."""
    loaded = read.load(call.ctx, [match.entry.id for match in matches])
    answers = {one.memory.id: one for one in loaded if one.memory.question}
    hit = repeats.answered(call.ctx, found.topic.question) if answers else None
    if hit is None or (stored := answers.get(hit.memory.id)) is None:
        return found
    known = {one.stored.memory.id: one for one in found.sources}
    first = known.pop(hit.memory.id, Source(stored, pieces_of(hit.memory, found.topic), hit.score))
    if first.changed_by:
        return found
    ranked = [first, *known.values()][:_SOURCES]
    return replace(found, sources=ranked, only_near=False, is_repeat=True)
