"""Finds the memories that a question is to be answered from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

from memory_core.answering import passages
from memory_core.answering.passages import Piece
from memory_core.answering.summary_excerpt import summary_excerpt
from memory_core.answering.topics import Topic, topic_of
from memory_core.context import Context
from memory_core.errors import EmbeddingError
from memory_core.memories import read
from memory_core.model import Memory, Stored, is_imported_message, is_vouched_for
from memory_core.search.ranking import Match
from memory_core.search.scoring import EVEN, SURE
from memory_core.statements import changes
from memory_core.store.chat import threads
from memory_core.store.memory import memories
from memory_core.summaries.outline import conclusion, is_summary
from memory_core.text import terms

# A reply that only asks something back is passed over, but not for ever.
_LOOK_AHEAD = 3
# People write one reply as several messages: at most so many, and so close together.
_PARTS, _BETWEEN_PARTS = 5, timedelta(minutes=3)
# Longer texts are not compared for changes: every sentence would be set against every other.
_NOTE = 1000
# A score is set against the mean of so many other hits, each taken to be at even odds or better.
_RIVALS = 5
# To answer in other words, a source needs a score and a lead that together pass `SURE` by this
# much, and by so much more if it lacks all of the question's words.
_MARGIN, _FOR_MISSING = 0.05, 0.3
# With fewer words in common, two outcomes may be on two things: "the timeout is 5 seconds".
_SAME_SUBJECT = 3
# "Decided:", "OK, decision:"
_LEAD_IN = re.compile(r"^(?:\w+[,:] )+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Source:
    """`asked` is the hit that this memory replies to, and whose `score` it then bears.

    `lead` is how far that stands above the other hits'. `changed_by` is a newer source's id.
    """

    stored: Stored
    pieces: Sequence[Piece]
    score: float
    asked: Stored | None = None
    lead: float = 0
    changed_by: int | None = None
    # The messages in which its author went on, whose pieces it has too.
    more: Sequence[Stored] = ()
    # What to quote of it, if the question's words can't tell.
    passage: str = ""

    @property
    def drawn_on(self) -> list[Stored]:
        return [self.stored, *self.more, *filter(None, [self.asked])]


def gather(ctx: Context, topic: Topic, matches: Sequence[Match], *, limit: int) -> list[Source]:
    """In rank order, a hit that only asks giving way to its reply, and a fact to its change."""
    scores = {match.entry.id: match.score for match in matches}
    found: dict[int, Source] = {}
    unanswered: list[Source] = []
    for stored in read.load(ctx, list(scores)):
        if len(found) >= limit:
            break
        hit = Source(stored, passages.pieces_of(stored.memory, topic), scores[stored.memory.id])
        replies = list(_replies(ctx, hit, topic))
        if _only_asks(hit) and not replies:
            unanswered.append(hit)
        for source in [*replies, *([] if _only_asks(hit) else [hit])]:
            known = found.get(source.stored.memory.id, source)
            found[source.stored.memory.id] = replace(
                known, score=max(known.score, source.score), asked=known.asked or source.asked
            )
    whole = [one for one in found.values() if not _is_part(one, found.values())]
    best = (whole or unanswered)[:limit]
    led = [replace(source, lead=_lead(source, scores)) for source in best]
    return _changes_first(ctx, _asked_first(led, topic), topic)


def quote(ctx: Context, source: Source, topic: Topic, length: int, *, whole: bool = False) -> str:
    """Outside any write, since an embedder may be asked. `whole` is for a summary that fits."""
    memory = source.stored.memory
    if source.passage:
        return source.passage
    if is_summary(memory):
        return summary_excerpt(
            memory.content, topic.question, length=length, markdown=True, whole=whole
        )
    return passages.passage(source.pieces, topic, length, partial(_nearest, ctx, topic.question))


def is_sure(topic: Topic, cited: Sequence[Source]) -> bool:
    """Say whether these, taken together, answer in the question's words or stand out without."""
    telling = [source for source in cited if not _only_asks(source)]
    text = "\n".join(part for source in telling for part in _wording(source, topic))
    if not topic.names <= topic.found_in(text):
        return False
    if not (missing := topic.missing_from(text)) and any(one.score >= SURE for one in telling):
        return True
    if topic.is_mistaken_in("\n".join(one.stored.memory.content for one in telling)):
        return False
    return any(one.score + one.lead >= SURE + _MARGIN + _FOR_MISSING * missing for one in telling)


def is_stray(topic: Topic, source: Source, best: Source) -> bool:
    """Say whether, beside the best source, it has less of the question or is far from it."""
    own, bests = (topic.found_in("\n".join(_wording(one, topic))) for one in (source, best))
    return own < bests or (not own and source.score < best.score - _MARGIN)


def still_stand(ctx: Context, used: Sequence[Source]) -> bool:
    """Say whether the viewer would be given the same text now."""
    then = {one.memory.id: one.memory.version for source in used for one in source.drawn_on}
    return then == {one.memory.id: one.memory.version for one in read.load(ctx, list(then))}


def hold_if_standing(ctx: Context, used: Sequence[Source]) -> bool:
    """As `still_stand`, and no other writer changes that before the caller's job commits."""
    with ctx.write():
        standing = still_stand(ctx, used)
    assert ctx.db.writing, "Only an enclosing unit of work keeps the workspace's turn."
    return standing


def _lead(source: Source, scores: dict[int, float]) -> float:
    own = {stored.memory.id for stored in source.drawn_on}
    others = [score for memory_id, score in scores.items() if memory_id not in own]
    return source.score - sum(sorted([*others, *[EVEN] * _RIVALS])[-_RIVALS:]) / _RIVALS


def _asked_first(ranked: list[Source], topic: Topic) -> list[Source]:
    """Put one that has all of the question's words before those on another thing of its kind."""
    texts = ["\n".join(_wording(source, topic)) for source in ranked]
    whole = next((at for at, text in enumerate(texts) if topic.found_in(text) == topic.words), 0)
    for at, source in enumerate(ranked[:whole]):
        memory = source.stored.memory
        if any(map(topic.is_mistaken_in, (memory.title, memory.content))):
            return [*ranked[:at], ranked[whole], *ranked[at:whole], *ranked[whole + 1 :]]
    return ranked


def _changes_first(ctx: Context, ranked: list[Source], topic: Topic) -> list[Source]:
    """Mark each source that a newer one changes. Only a member's word passes a member's.

    One that only may change it is not said to, and passes it if it answers as much.
    """
    order = list(ranked)
    by_age = sorted(
        (one for one in ranked if len(one.stored.memory.content) <= _NOTE),
        key=lambda one: (_stated_at(ctx, one.stored.memory), one.stored.memory.id),
    )
    texts = [changes.wording(one.stored.memory) for one in by_age]
    changed: dict[int, int] = {}
    for at, new in enumerate(by_age):
        memory, chances = new.stored.memory, changes.likelihoods(texts[:at], texts[at])
        for old, text, chance in zip(by_age, texts, chances, strict=False):
            if chance >= _needed(old.stored, new.stored) or _overturns(new.stored, old.stored):
                changed[old.stored.memory.id] = memory.id
            elif not (chance and topic.found_in(text) <= topic.found_in(texts[at])):
                continue
            may_pass = is_vouched_for(memory) or not is_vouched_for(old.stored.memory)
            if may_pass and order.index(old) < order.index(new):
                order.remove(new)
                order.insert(order.index(old), new)
    return [replace(one, changed_by=changed.get(one.stored.memory.id)) for one in order]


def _overturns(new: Stored, old: Stored) -> bool:
    """The rest of two threads differs, so their outcomes are also compared by themselves."""
    memories = (old.memory, new.memory)
    if old.channel_id != new.channel_id or not any(map(is_summary, memories)):
        return False
    before, after = (_LEAD_IN.sub("", conclusion(one.content)) for one in memories)
    is_same = len(topic_of(before).found_in(after)) >= _SAME_SUBJECT
    return is_same and changes.likelihoods([before], after)[0] >= changes.ANNOUNCED


def _stated_at(ctx: Context, memory: Memory) -> datetime:
    """A new title or tag makes no fact newer, and nor does more talk in a settled thread."""
    if memory.version == 1:
        return memory.updated_at
    with ctx.read() as connection:
        history = memories.history(connection, ctx.workspace_id, memory.id)
    said = conclusion(memory.content)
    newest_first = sorted(history, key=lambda one: -one.version)
    same = takewhile(lambda one: conclusion(one.content) == said, newest_first)
    return min((one.created_at for one in same), default=memory.updated_at)


def _needed(old: Stored, new: Stored) -> float:
    """A channel or a tag may be all that says which queue "the queue" is."""
    a, b = old.memory, new.memory
    tags = [{tag for tag in m.tags if terms.fold(tag) not in terms.fold(m.content)} for m in (a, b)]
    is_elsewhere = a.channel and b.channel and a.channel != b.channel
    are_apart = is_elsewhere or (tags[0] - {*b.tags} and tags[1] - {*a.tags})
    return changes.ANNOUNCED if are_apart else changes.CONFLICTING


def _wording(source: Source, topic: Topic) -> Iterator[str]:
    asked = passages.pieces_of(source.asked.memory, topic) if source.asked else []
    yield from (f"{piece.heading} {piece.text}" for piece in (*source.pieces, *asked))
    for stored in source.drawn_on:
        yield from (stored.memory.title, stored.memory.source_agent, *stored.memory.tags)
        yield stored.memory.question or ""


def _only_asks(source: Source) -> bool:
    return all(piece.asks for piece in source.pieces)


def _replies(ctx: Context, hit: Source, topic: Topic) -> Iterator[Source]:
    """The next message; for the one that opened a thread, also how that thread ended."""
    asked = hit.stored
    is_task = asked.memory.origin == "captured" and (asked.memory.key or "").startswith("task_")
    if asked.thread_id is None or asked.memory.origin == "summary" or asked.memory.question:
        return
    if not is_task and not passages.asks_about(hit.pieces, topic):
        return
    with ctx.read() as connection:
        thread = memories.in_thread(
            connection, ctx.workspace_id, ctx.scope(connection), asked.thread_id
        )
        is_real = bool(threads.real_among(connection, [asked.thread_id]))
    summaries = [one for one in thread if one.memory.origin == "summary"]
    for pair in (one for one in thread if asked.memory.content in (one.memory.question or "")):
        yield Source(pair, passages.pieces_of(pair.memory, topic), hit.score)
    said = sorted((one for one in thread if one not in summaries), key=_when)
    later = [one for one in said if _when(one) > _when(asked)]

    def telling(candidates: Sequence[Stored]) -> list[Source]:
        read = (
            Source(one, passages.pieces_of(one.memory, topic), hit.score, asked)
            for one in candidates
        )
        return [source for source in read if not _only_asks(source)]

    opens = is_real and len(later) == len(said) - 1
    if opens:
        yield from (replace(source, asked=None) for source in telling(summaries))
    for first in telling(later[:_LOOK_AHEAD])[:1]:
        yield (reply := _with_rest(first, later, topic))
        # An asker often adds to the question before anyone replies.
        if reply.stored.actor_id == asked.actor_id and is_imported_message(asked.memory):
            others = [one for one in later[: 2 * _PARTS] if one.actor_id != asked.actor_id]
            yield from (_with_rest(one, later, topic) for one in telling(others[:1]))
    if opens and is_task:
        yield from telling(later[-_LOOK_AHEAD:])[-1:]


def _with_rest(reply: Source, later: Sequence[Stored], topic: Topic) -> Source:
    """With the imported messages in which its author went straight on."""
    parts = [reply.stored]
    for one in (one for one in later[later.index(reply.stored) + 1 :] if not one.memory.question):
        is_close = one.memory.created_at - parts[-1].memory.created_at <= _BETWEEN_PARTS
        goes_on = is_close and one.actor_id == reply.stored.actor_id and len(parts) < _PARTS
        if not (goes_on and all(is_imported_message(m.memory) for m in (one, reply.stored))):
            break
        parts.append(one)
    rest = (piece for one in parts[1:] for piece in passages.pieces_of(one.memory, topic))
    return replace(reply, pieces=[*reply.pieces, *rest], more=parts[1:])


def _is_part(source: Source, found: Iterable[Source]) -> bool:
    """Whether it is an imported message that another source shows in full."""
    stored = source.stored
    return is_imported_message(stored.memory) and any(
        stored in other.more
        or (
            other.stored.memory.question
            and other.stored.actor_id == stored.actor_id
            and stored.memory.content in other.stored.memory.content
        )
        for other in found
    )


def _when(stored: Stored) -> tuple[float, int]:
    return stored.memory.created_at.timestamp(), stored.memory.id


def _nearest(ctx: Context, question: str, texts: Sequence[str]) -> int | None:
    model = ctx.settings().embedding_model
    with suppress(EmbeddingError):
        vectors = ctx.engine.embedders.embed(model, [question, *texts])
        return int((vectors[1:] @ vectors[0]).argmax())
    return None
