"""Finds the one vouched memory that answers a question surely enough to be offered unasked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from memory_core import validation
from memory_core.answering import same_question
from memory_core.answering.topics import Topic, topic_of
from memory_core.context import Context
from memory_core.conversation import asking
from memory_core.embeddings.embedder import Floats
from memory_core.errors import EmbeddingError
from memory_core.memories import error_search, read
from memory_core.model import Filters, Hit, Memory, Stored, is_vouched_for
from memory_core.reasons import explain_hit
from memory_core.redaction import redact
from memory_core.search import chunks
from memory_core.search.engine import Ranking
from memory_core.store.memory import index, learned_queries
from memory_core.store.memory.index import Vector
from memory_core.store.memory.learned_queries import Lesson
from memory_core.summaries.outline import is_summary

# The least chance that a question is a repeat, and the least search score of a note.
BAR, _NOTE_BAR = 0.65, 0.75
# So many memories are looked at, and so many of their wordings weighed.
_CANDIDATES, _WEIGHED = 12, 3


class _Wording(NamedTuple):
    """One way in which a memory's question was put, and its cosine with the new question."""

    memory_id: int
    text: str
    cosine: float


def answered(
    ctx: Context, question: str, *, strictness: float = 0, without: Collection[int] = ()
) -> Hit | None:
    """`strictness`, from 0 to 1, raises the bar by that part of the way to certainty.

    The memories `without` are never offered. It writes nothing, and is not for use within a write.
    """
    asked = redact(validation.text("question", question, validation.MAX_QUESTION))
    bar = BAR + validation.number("strictness", strictness, 0, 1) * (1 - BAR)
    topics = [topic for topic in map(topic_of, asking.wordings(asked)) if topic.words]
    left_out = set(without)
    for topic in topics:
        while hit := _best(ctx, topic, bar, left_out):
            is_look_alike = error_search.differ(asked, hit.memory.question or hit.memory.content)
            if not (is_look_alike or _was_refused(ctx, topics, hit.memory)):
                return hit
            left_out.add(hit.memory.id)
    return None


def standing(ctx: Context, memory_id: int) -> Stored | None:
    """A memory that was offered, if the viewer could still be offered it."""
    found = read.load(ctx, [memory_id])
    in_force = (one for one in found if not one.forgotten_at and one.memory.replaced_by is None)
    return next((one for one in in_force if _may_be_offered(one.memory)), None)


def _best(ctx: Context, topic: Topic, bar: float, without: Collection[int]) -> Hit | None:
    filters = Filters(vouched=True, without=frozenset(without))
    found = read.search(ctx, topic.question, filters, limit=_CANDIDATES, threshold=0)
    matches = {match.entry.id: match for match in found.matches}
    loaded = (stored.memory for stored in read.load(ctx, [*matches]))
    memories = {memory.id: memory for memory in loaded if _may_be_offered(memory)}
    scored = [*_as_repeats(ctx, topic, found, [*memories.values()])]
    scored += [
        (matches[number].score, number)
        for number, memory in memories.items()
        if matches[number].score >= max(_NOTE_BAR, bar) and _states(memory, topic)
    ]
    # Of two that tie, the newer.
    score, memory_id = max(scored, default=(0, 0))
    if score < bar:
        return None
    return Hit(memories[memory_id], round(score, 4), explain_hit(matches[memory_id].reasons))


def _was_refused(ctx: Context, topics: Sequence[Topic], memory: Memory) -> bool:
    """Whether the question is nearer to one that this memory does not answer than to its own."""
    with ctx.read() as connection:
        lessons = learned_queries.of(
            connection, ctx.workspace_id, ctx.scope(connection), [memory.id]
        )
    if not (refused := _bare_wordings(one.question for one in lessons if one.refused)):
        return False
    cues = (one.question for one in lessons if not one.refused)
    own = _bare_wordings([memory.question or memory.title, *cues])
    asked = [chunks.bare(topic.question) for topic in topics]
    if asked[0] in (*refused, *own):
        return asked[0] in refused
    with suppress(EmbeddingError):
        vectors = ctx.engine.embedders.embed(
            ctx.settings().embedding_model, [*asked, *refused, *own]
        )
        cosines = (vectors[len(asked) :] @ vectors[: len(asked)].T).max(axis=1)
        return bool(cosines[: len(refused)].max() >= cosines[len(refused) :].max())
    return True


def _bare_wordings(questions: Iterable[str]) -> list[str]:
    return [chunks.bare(one) for text in questions for one in asking.wordings(text) or [text]]


def _may_be_offered(memory: Memory) -> bool:
    """A note that ends by asking answers nothing, however like the question it is."""
    only_asks = not memory.question and memory.content.rstrip().endswith("?")
    return is_vouched_for(memory) and (is_summary(memory) or not only_asks)


def _states(memory: Memory, topic: Topic) -> bool:
    """Nobody has said what a note answers, so it must have every word of the question."""
    text = f"{memory.title}\n{memory.content}"
    return not (memory.question or topic.words - topic.found_in(text))


def _as_repeats(
    ctx: Context, topic: Topic, found: Ranking, memories: Sequence[Memory]
) -> Iterator[tuple[float, int]]:
    """For each memory's closest wordings, the chance that this asks the same, and its id."""
    wordings = sorted(_wordings(ctx, topic, found, memories), key=lambda one: one.cosine)
    closest = {one.memory_id: one.cosine for one in wordings}
    scale, embed = found.probe.model.calibration, _embedder(ctx, found)
    answers = {memory.id: memory.content for memory in memories if memory.question}
    for one in wordings[-_WEIGHED:]:
        rivals = (cosine for memory_id, cosine in closest.items() if memory_id != one.memory_id)
        answer = answers.get(one.memory_id, "")
        chance = same_question.chance(
            scale, topic, one.text, one.cosine, embed, rivals=rivals, answer=answer
        )
        yield chance, one.memory_id


def _wordings(
    ctx: Context, topic: Topic, found: Ranking, memories: Sequence[Memory]
) -> Iterator[_Wording]:
    """Their cues and their questions, and for the first few what else they may be taken to ask."""
    here, model = ctx.workspace_id, found.probe.model.exact_name
    questions = {memory.id: memory.question for memory in memories if memory.question}
    with ctx.read() as connection:
        own = [v for v in index.vectors_of(connection, here, model, [*questions]) if v.part == 0]
        cues = learned_queries.of(connection, here, ctx.scope(connection), [m.id for m in memories])
    for cue in (one for one in cues if one.model == model and not one.refused):
        yield _Wording(cue.memory_id, cue.question, _cosine(cue, found.probe.vector))
    embedded = {(vector.memory_id, questions[vector.memory_id]) for vector in own}
    asks = ((one.id, text) for one in memories[:_WEIGHED] for text in _asks(one))
    more = [one for one in dict.fromkeys(asks) if one not in embedded]
    if not (own or more):
        return
    texts = [chunks.bare(text) for text in (topic.question, *(text for _, text in more))]
    with suppress(EmbeddingError):
        asked, *others = _embedder(ctx, found)(texts)
        for vector in own:
            yield _Wording(vector.memory_id, questions[vector.memory_id], _cosine(vector, asked))
        for (memory_id, text), other in zip(more, others, strict=True):
            yield _Wording(memory_id, text, float(other @ asked))


def _embedder(ctx: Context, found: Ranking) -> Callable[[Sequence[str]], Floats]:
    """The model that the search used."""
    name = "native" if found.problem else ctx.settings().embedding_model
    return partial(ctx.engine.embedders.embed, name)


def _asks(memory: Memory) -> list[str]:
    """Its question with and without pleasantries, or else a title that asks, as a summary's may."""
    if memory.question:
        return [memory.question, *asking.wordings(memory.question)]
    return [memory.title] if memory.title.endswith("?") else []


def _cosine(stored: Vector | Lesson, asked: Floats) -> float:
    """A server that swaps the model behind a name leaves vectors of another size."""
    values = np.frombuffer(stored.vector, np.int8)
    return stored.scale * float(values @ asked) if len(values) == len(asked) else 0
