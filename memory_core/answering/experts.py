"""Who knows about a subject, going by what they wrote on it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from memory_core import identities, validation
from memory_core.answering.topics import Topic, topic_of
from memory_core.authorship import credit
from memory_core.context import Context
from memory_core.hebbian.learn import fixes, search_feedback
from memory_core.memories import read
from memory_core.model import (
    Contribution,
    ContributionKind,
    Expert,
    Filters,
    Memory,
    Stored,
    is_vouched_for,
)
from memory_core.redaction import redact
from memory_core.store.chat.people import Person
from memory_core.store.graph import fixes as stored_fixes
from memory_core.text import titles

__all__ = ["Person", "Presence", "as_last_known", "who_knows"]

# Whether someone is still in the team.
Presence = Callable[[Person], bool]

_PEOPLE, _SHOWN = 3, 3
_HITS = 20
# The best few memories lend this part of their weight to those that people open with them.
_SEEDS, _COMPANIONS, _LENT = 2, 3, 0.3
_INFERRED = 0.5
# What was written three of these ago counts half, and fifteen ago a quarter.
_MONTH = timedelta(days=30)
# Each further piece of a person's evidence counts this much of the one before.
_FURTHER = 0.8
# Nobody is named who has less than this part of the first person's score.
_LEAST = 0.15
# From this score, a memory is on the subject in whatever words. Below it, one may be chance.
_CLOSE, _WORDS = 0.55, 2
_READ = 5000


class _Piece(NamedTuple):
    person: Person
    weight: float
    contribution: Contribution


def as_last_known(person: Person) -> bool:
    return not person.has_left


def who_knows(
    ctx: Context, subject: str, *, is_present: Presence = as_last_known, at: datetime | None = None
) -> list[Expert]:
    """Up to three people other than the viewer. Not for use within a write."""
    topic = topic_of(redact(validation.line("subject", subject, validation.MAX_QUERY)))
    if not topic.words:
        return []
    now, asker = at or datetime.now(UTC), ctx.viewer and identities.owner(ctx.viewer.identity)
    by_person: dict[Person, list[_Piece]] = defaultdict(list)
    for piece in _pieces(ctx, topic):
        weight = piece.weight * _recency(now - piece.contribution.at)
        if piece.person.identity != asker:
            by_person[piece.person].append(piece._replace(weight=weight))
    ranked = sorted(
        ((person, _expert(person, pieces)) for person, pieces in by_person.items()),
        key=lambda pair: (-pair[1].score, pair[0].identity),
    )
    named = [*islice((expert for person, expert in ranked if is_present(person)), _PEOPLE)]
    return [one for one in named if one.score >= _LEAST * named[0].score]


def _recency(age: timedelta) -> float:
    """Slower than a half-life: whoever set something up years ago may be the only one who knows."""
    return float((1 + max(age / _MONTH, 0)) ** -0.5)


def _expert(person: Person, pieces: Sequence[_Piece]) -> Expert:
    best = sorted(pieces, key=lambda one: -one.weight)
    score = sum(one.weight * _FURTHER**place for place, one in enumerate(best))
    evidence = tuple(one.contribution for one in best[:_SHOWN])
    return Expert(
        identity=person.identity, name=person.name, score=round(score, 4), evidence=evidence
    )


def _pieces(ctx: Context, topic: Topic) -> Iterator[_Piece]:
    cured = [one for one in fixes.matching(ctx, topic.question) if one.fix.confidence >= fixes.SURE]
    in_memories = {one.fix.memory_id: one.fix.confidence for one in cured if one.fix.memory_id}
    found = _memories(ctx, topic, in_memories)
    credits = credit.of(ctx, [stored for stored, _ in found])
    for stored, weight in found:
        memory = stored.memory
        for person, part in credits[memory.id]:
            is_editor = memory.version > 1 and person.id != stored.actor_id
            written = Contribution(
                kind="fix" if memory.id in in_memories else _kind(memory),
                title=titles.headline(memory),
                memory_id=memory.id,
                permalink=memory.permalink,
                at=memory.updated_at if is_editor else memory.created_at,
                inferred=memory.inferred,
            )
            yield _Piece(person, weight * part * (_INFERRED if memory.inferred else 1), written)
    yield from _reported(ctx, [one for one in cured if not one.fix.memory_id])


def _memories(ctx: Context, topic: Topic, cured: Mapping[int, float]) -> list[tuple[Stored, float]]:
    """Those on the subject, each with its weight. Captures could crowd the vouched ones out."""
    scores = dict(cured)
    places = {number: one.name for number, one in ctx.visible_channels().items()}
    searches = [(topic.question, Filters(vouched=True)), (topic.question, Filters())]
    for text, filters in [*searches, *islice(_within(topic, places), 1)]:
        for match in read.search(ctx, text, filters, limit=_HITS).matches:
            if filters.vouched or match.entry.origin == "summary":
                scores[match.entry.id] = max(match.score, scores.get(match.entry.id, 0))
    found = [
        (stored, scores[number] ** 2)
        for stored in read.load(ctx, sorted(scores, key=lambda one: -scores[one]))
        if _tells(stored.memory)
        if (number := stored.memory.id) in cured
        or _is_about(topic, stored.memory, scores[number], places.get(stored.channel_id, ""))
    ]
    lent = {
        other: _LENT * weight
        for stored, weight in reversed(found[:_SEEDS])
        for other in search_feedback.companions(ctx, stored.memory.id, _COMPANIONS)[:_COMPANIONS]
    }
    direct = {stored.memory.id for stored, _ in found}
    wired = read.load(ctx, sorted(lent.keys() - direct))
    return found + [(one, lent[one.memory.id]) for one in wired if _tells(one.memory)]


def _within(topic: Topic, places: Mapping[int, str]) -> Iterator[tuple[str, Filters]]:
    """In #frontend, nobody says "frontend builds": the rest is searched for in that channel."""
    for number, name in places.items():
        if name in topic.words and (rest := replace(topic, words=topic.words - {name}).subject()):
            yield rest, Filters(channel_ids=frozenset([number]), vouched=True)


def _tells(memory: Memory) -> bool:
    if memory.origin == "summary":
        return not memory.proposed
    only_asks = not memory.question and memory.content.rstrip().endswith("?")
    return is_vouched_for(memory) and not only_asks


def _is_about(topic: Topic, memory: Memory, score: float, channel: str) -> bool:
    text = "\n".join([memory.title, memory.question or "", *memory.tags, memory.content[:_READ]])
    said = topic.found_in(text)
    if score >= _CLOSE or said & topic.names:
        return True
    return bool(said) and len(said | topic.found_in(channel)) >= min(_WORDS, len(topic.words))


def _kind(memory: Memory) -> ContributionKind:
    return "outcome" if memory.origin == "summary" else "answer" if memory.question else "note"


def _reported(ctx: Context, matches: Sequence[fixes.Match]) -> Iterator[_Piece]:
    """Fixes that are in no memory. An opened channel does not show outsiders who did what."""
    for match in matches:
        with ctx.read() as connection:
            scope = ctx.scope(connection)
            known = stored_fixes.by_id(connection, ctx.workspace_id, scope, match.id)
        if known and scope.admits(known.fix.channel_id):
            told = Contribution(kind="fix", title=match.fix.error, at=match.fix.created_at)
            for person in credit.nameable(ctx, [known.fix.actor_id]).values():
                yield _Piece(person, match.fix.confidence**2, told)
