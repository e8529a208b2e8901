"""Memories that say the same thing twice. They are only proposed; `merge` applies a chosen one."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from memory_core import access, validation
from memory_core.authorship import history
from memory_core.context import Context, retried
from memory_core.embeddings.embedder import Floats, unit_rows
from memory_core.errors import EmbeddingError, NotAllowedError, PairError
from memory_core.memories import read, save, supersede
from memory_core.model import Duplicate, Memory, Stored
from memory_core.statements import lexicon, sameness
from memory_core.statements.overlap import Sketches
from memory_core.statements.parsing import tokens
from memory_core.store.admin import audit
from memory_core.store.memory import index, memories
from memory_core.store.memory.memories import Brief
from memory_core.text import titles
from memory_core.validation import Change

NEAR = 0.92
_EMBEDDED = 2000


def propose(ctx: Context, channel_ids: Collection[int] | None, *, limit: int) -> list[Duplicate]:
    """No memory is dropped twice, or both kept and dropped, so any of them can be applied."""
    found = sorted(islice(_found(ctx, channel_ids), limit), key=lambda one: one.drop.id)
    return sorted(found, key=lambda one: one.keep.id)


def merge(ctx: Context, drop_id: int, keep_id: int) -> Stored:
    """Let one memory give way to its twin, which gets its tags, accesses and cues."""
    with ctx.write() as connection:
        dropped, kept = supersede.pair(ctx, connection, drop_id, keep_id)
        drop, keep = dropped.memory, kept.memory
        if drop.replaced_by == keep_id:
            return kept
        if not sameness.agree(drop.content, keep.content) or _are_apart(keep, drop):
            raise PairError("differ", drop_id, keep_id)
        if not save.may_overrule(ctx, connection, kept):
            raise NotAllowedError("replace")
        known = {tag.casefold() for tag in keep.tags}
        tags = (*keep.tags, *(tag for tag in drop.tags if tag.casefold() not in known))
        relevance = drop.relevance_score if keep.relevance_score == 1 else None
        change = Change(tags=tags[: validation.MAX_TAGS], relevance_score=relevance)
        if save.revise(ctx, connection, kept, change) != kept:
            history.inherit(ctx, connection, keep_id, drop_id, ["tags"])
        # Moved, not copied, so that undoing a merge and making it again counts none twice.
        total = keep.access_count + drop.access_count
        save.touch(ctx, connection, keep_id, access_count=total)
        memories.change(connection, ctx.workspace_id, drop_id, access_count=0)
        memories.copy_cues(connection, ctx.workspace_id, drop_id, keep_id)
        ctx.log(connection, "merge", kept, other=drop_id)
        save.embed_later(ctx, [keep_id])
        return supersede.replace(ctx, drop_id, keep_id)


@retried
def merge_all(ctx: Context, pairs: Sequence[tuple[int, int]]) -> list[Memory]:
    """Merge every (drop, keep) pair, or none if one is refused. Returns those that are kept."""
    with ctx.db.unit_of_work():
        return [merge(ctx, *(validation.whole("id", n) for n in pair)).memory for pair in pairs]


@retried
def merge_as_shown(ctx: Context, drop_id: int, keep_id: int, versions: Sequence[int]) -> bool:
    """False if the two are no longer at these `versions`."""
    with ctx.write() as connection:
        if [ctx.find(connection, n).memory.version for n in (drop_id, keep_id)] != [*versions]:
            return False
        merge(ctx, drop_id, keep_id)
    return True


@retried
def tell_apart(ctx: Context, one_id: int, other_id: int, *, apart: bool = True) -> None:
    """Take a member's word that two memories are no duplicates, or take it back."""
    access.require_unblocked(ctx.viewer)
    if not access.is_member(ctx.viewer):
        raise NotAllowedError("review")
    with ctx.write() as connection:
        one, _ = supersede.pair(ctx, connection, one_id, other_id)
        if apart != ({one_id, other_id} in audit.told_apart(connection, ctx.workspace_id)):
            save.touch(ctx, connection, one_id)
            ctx.log(connection, audit.APART if apart else audit.NOT_APART, one, other=other_id)


def _found(ctx: Context, channel_ids: Collection[int] | None) -> Iterator[Duplicate]:
    """Those best worth keeping come first, and each takes its twins from among the rest."""
    sketches, ranks = Sketches(), []
    with ctx.read() as connection:
        scope, apart = ctx.scope(connection), audit.told_apart(connection, ctx.workspace_id)
        for one in memories.briefs(connection, ctx.workspace_id, scope, channel_ids):
            keyed = _has_own_key(one)
            size = sketches.add(one.content, group=one.channel_id, exclusive=keyed)
            ranks.append((not one.confirmed, not keyed, -size, one.id))
    alike, model = sketches.alike(), ctx.settings().embedding_model
    settled: set[int] = set()
    for best in sorted(alike, key=ranks.__getitem__):
        if best in settled:
            continue
        settled.add(best)
        reached = [best]
        # Among many copies each is paired with only a few, so a twin's pairs are tried too.
        tried: set[int] = set()
        for place in reached:
            for other in sorted(alike[place] - settled - tried):
                tried.add(other)
                ids = ranks[best][-1], ranks[other][-1]
                if set(ids) not in apart and (found := _twin(ctx, model, *ids)):
                    settled.add(other)
                    reached.append(other)
                    yield found


def _twin(ctx: Context, model: str, keep_id: int, drop_id: int) -> Duplicate | None:
    pair = [stored.memory for stored in read.load(ctx, [keep_id, drop_id])]
    alike = len(pair) == 2 and _say_the_same(ctx, *pair)
    if alike and (cosine := _cosine(ctx, model, *pair)) >= NEAR:
        return Duplicate(keep=pair[0], drop=pair[1], similarity=min(round(cosine, 4), 1.0))
    return None


def _say_the_same(ctx: Context, one: Memory, other: Memory) -> bool:
    pair = (one, other)
    if _are_apart(one, other) or not sameness.repeats(one.content, other.content):
        return False
    if all(map(_has_own_title, pair)) and not sameness.repeats(one.title, other.title):
        return False
    words = {token.casefold() for memory in pair for token in tokens(memory.content)}
    same_voice = one.source_agent.casefold() == other.source_agent.casefold()
    zone = ctx.zone()
    same_day = zone.day(one.created_at) == zone.day(other.created_at)
    return (same_voice or not words & lexicon.SELF) and (same_day or not words & lexicon.TIMES)


def _cosine(ctx: Context, model: str, one: Memory, other: Memory) -> float:
    """Stored vectors hold the title too, so short texts that those part are embedded alone.

    With the model out of reach, the native embedder judges both.
    """
    if sameness.bare(one.content) == sameness.bare(other.content):
        return 1.0
    name = ctx.engine.embedders[model].exact_name
    a, b = (_stored_vector(ctx, name, memory) for memory in (one, other))
    is_long = max(len(one.content), len(other.content)) > _EMBEDDED
    if a is not None and b is not None and (is_long or a @ b >= NEAR):
        return float(a @ b)
    texts = [memory.content[:_EMBEDDED] for memory in (one, other)]
    made = ctx.engine.embedders.embed("native", texts)
    with suppress(EmbeddingError):
        made = ctx.engine.embedders.embed(model, texts)
    return float(made[0] @ made[1])


def _stored_vector(ctx: Context, model: str, memory: Memory) -> Floats | None:
    with ctx.read() as connection:
        parts = list(index.vectors_of(connection, ctx.workspace_id, model, [memory.id]))
    if not parts:
        return None
    rows = np.array([one.scale * np.frombuffer(one.vector, np.int8) for one in parts], np.float32)
    vector: Floats = unit_rows(rows.sum(axis=0, keepdims=True))[0]
    return vector


def _are_apart(keep: Memory, drop: Memory) -> bool:
    """One text may answer many questions, and a merge must lose none of them."""
    same_question = sameness.bare(drop.question or "") == sameness.bare(keep.question or "")
    return not same_question or all(map(_has_own_key, (keep, drop)))


def _has_own_key(memory: Memory | Brief) -> bool:
    """Two keys name two things that are updated apart, even while they read the same."""
    return bool(memory.key) and memory.origin not in ("captured", "summary")


def _has_own_title(memory: Memory) -> bool:
    return memory.title != titles.title_from(memory.content)
