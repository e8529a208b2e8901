"""Finds the memories that a question is to be answered from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from memory_core import reading
from memory_core.answering import passages
from memory_core.answering.passages import Piece
from memory_core.answering.topics import Topic
from memory_core.context import Context
from memory_core.errors import EmbeddingError
from memory_core.search.ranking import Match
from memory_core.search.scoring import SURE
from memory_core.store import memories, threads
from memory_core.store.memories import Stored

# A reply that only asks something back is passed over, but not for ever.
_LOOK_AHEAD = 3


@dataclass(frozen=True, slots=True)
class Source:
    """`asked` is the hit that this memory replies to, and whose `score` it then bears."""

    stored: Stored
    pieces: Sequence[Piece]
    score: float
    asked: Stored | None = None

    @property
    def drawn_on(self) -> list[Stored]:
        return [self.stored, *filter(None, [self.asked])]


def gather(ctx: Context, topic: Topic, matches: Sequence[Match], *, limit: int) -> list[Source]:
    """In rank order, a hit that only asks giving way to what was replied."""
    scores = {match.entry.id: match.score for match in matches}
    found: dict[int, Source] = {}
    unanswered: list[Source] = []
    for stored in reading.load(ctx, list(scores)):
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
    return (list(found.values()) or unanswered)[:limit]


def quote(ctx: Context, source: Source, topic: Topic, length: int) -> str:
    """Outside any write, since an embedder may be asked."""
    return passages.passage(source.pieces, topic, length, partial(_nearest, ctx, topic.question))


def is_sure(topic: Topic, cited: Sequence[Source]) -> bool:
    """Say whether these, taken together, are close to the question and speak of its subject."""
    telling = [source for source in cited if not _only_asks(source)]
    text = "\n".join(part for source in telling for part in _wording(source, topic))
    return any(source.score >= SURE for source in telling) and topic.is_treated_in(text)


def still_stand(ctx: Context, used: Sequence[Source]) -> bool:
    """Say whether the viewer would be given the same text now."""
    then = {one.memory.id: one.memory.version for source in used for one in source.drawn_on}
    return then == {one.memory.id: one.memory.version for one in reading.load(ctx, list(then))}


def _wording(source: Source, topic: Topic) -> Iterator[str]:
    asked = passages.pieces_of(source.asked.memory, topic) if source.asked else []
    yield from (f"{piece.heading} {piece.text}" for piece in (*source.pieces, *asked))
    for stored in source.drawn_on:
        yield from (stored.memory.title, stored.memory.source_agent, *stored.memory.tags)


def _only_asks(source: Source) -> bool:
    return all(piece.asks for piece in source.pieces)


def _replies(ctx: Context, hit: Source, topic: Topic) -> Iterator[Source]:
    """The next message; for the one that opened a thread, also how that thread ended."""
    asked = hit.stored
    is_task = asked.memory.origin == "captured" and (asked.memory.key or "").startswith("task_")
    if asked.thread_id is None or asked.memory.origin == "summary":
        return
    if not is_task and not passages.asks_about(hit.pieces, topic):
        return
    with ctx.read() as connection:
        thread = memories.in_thread(
            connection, ctx.workspace_id, ctx.scope(connection), asked.thread_id
        )
        is_real = bool(threads.real_among(connection, [asked.thread_id]))
    summaries = [one for one in thread if one.memory.origin == "summary"]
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
    yield from telling(later[:_LOOK_AHEAD])[:1]
    if opens and is_task:
        yield from telling(later[-_LOOK_AHEAD:])[-1:]


def _when(stored: Stored) -> tuple[float, int]:
    return stored.memory.created_at.timestamp(), stored.memory.id


def _nearest(ctx: Context, question: str, texts: Sequence[str]) -> int | None:
    model = ctx.settings().embedding_model
    with suppress(EmbeddingError):
        vectors = ctx.engine.roster.embed(model, [question, *texts])
        return int((vectors[1:] @ vectors[0]).argmax())
    return None
