"""Finds the one vouched memory that answers a question surely enough to be offered unasked."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from memory_core import validation
from memory_core.context import Context
from memory_core.memories import read
from memory_core.model import Filters, Hit, Memory, is_vouched_for
from memory_core.reasons import explain_hit
from memory_core.redaction import redact
from memory_core.search import same_question
from memory_core.search.semantic import Probe
from memory_core.store.memory import index, learned_queries

_CANDIDATES = 12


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
    asked = redact(validation.line("question", question, validation.MAX_QUESTION))
    asked = asked[: validation.MAX_QUESTION]
    bar = same_question.BAR
    bar += validation.number("strictness", strictness, 0, 1) * (1 - bar)
    filters = Filters(vouched=True, without=frozenset(without))
    found = read.search(ctx, asked, filters, limit=_CANDIDATES, threshold=0)
    matches = {match.entry.id: match for match in found.matches}
    loaded = (stored.memory for stored in read.load(ctx, [*matches]))
    memories = {memory.id: memory for memory in loaded if is_vouched_for(memory)}
    scored = [
        (same_question.chance(found.probe.model, asked, one.text, one.cosine), one.memory_id)
        for one in _wordings(ctx, found.probe, [*memories.values()])
    ]
    score, memory_id = max(scored, default=(0, 0))
    if score < bar:
        return None
    return Hit(memories[memory_id], round(score, 4), explain_hit(matches[memory_id].reasons))


def _wordings(ctx: Context, probe: Probe, memories: Sequence[Memory]) -> Iterator[_Wording]:
    """Their own questions and their cues, as far as the probe's model has read them."""
    here, model = ctx.workspace_id, probe.model.exact_name
    questions = {memory.id: memory.question for memory in memories if memory.question}
    with ctx.read() as connection:
        vectors = [*index.vectors_of(connection, here, model, [*questions])]
        cues = learned_queries.of(connection, here, ctx.scope(connection), [m.id for m in memories])
    stored = [(questions[one.memory_id], one) for one in vectors if one.part == 0]
    stored += [
        (cue.question, index.Vector(cue.memory_id, 0, cue.scale, cue.vector))
        for cue in cues
        if cue.model == model
    ]
    for text, one in stored:
        if len(one.vector) == len(probe.vector):
            cosine = one.scale * float(np.frombuffer(one.vector, np.int8) @ probe.vector)
            yield _Wording(one.memory_id, text, cosine)
