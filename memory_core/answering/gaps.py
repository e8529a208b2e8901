"""Gaps: the questions that the bot could not answer, grouped by what they ask."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice

import numpy as np

from memory_core import access, validation
from memory_core.access import Channel
from memory_core.answering import repeats, same_question, sources
from memory_core.answering.topics import topic_of
from memory_core.authorship import message_parts
from memory_core.context import Context, retried
from memory_core.embeddings.embedder import Floats, quantise
from memory_core.embeddings.registry import NATIVE
from memory_core.errors import EmbeddingError, NotAllowedError
from memory_core.memories import read, write
from memory_core.model import Draft, Filters, Memory, Viewer
from memory_core.redaction import redact
from memory_core.search import chunks
from memory_core.store.chat import gaps, threads
from memory_core.store.chat.gaps import Unanswered

_LATEST = 500
_SAME = 0.5
_HITS, _SOURCES = 12, 5


@dataclass(frozen=True, slots=True)
class Gap:
    """An answer goes to `channel`, that of the first of `asked`, which is public if any is."""

    asked: tuple[Unanswered, ...]
    channel: Channel

    @property
    def people(self) -> int:
        return len({one.actor_id for one in self.asked})

    @property
    def latest(self) -> datetime:
        return max(one.at for one in self.asked)

    @property
    def within_reach(self) -> list[int]:
        """The questions whose channels would be given an answer that was saved in `channel`."""
        here = self.channel
        return [one.id for one in self.asked if not here.audience or one.channel_id == here.id]


def note(
    ctx: Context, channel_id: int, message_id: str, question: str, edited_at: datetime | None
) -> None:
    """Unless its message has been edited since `edited_at`, deleted or erased."""
    text = redact(question.strip())[: validation.MAX_QUESTION]
    if not ctx.settings(channel_id).keep_gaps or not topic_of(text).words:
        return
    with ctx.write() as connection:
        row = threads.seen(connection, channel_id, message_id)
        if row and row.actor_id and not (row.gone or row.from_agent) and row.edited_at == edited_at:
            here, by, at = ctx.workspace_id, row.actor_id, row.sent_at
            gaps.put(connection, here, channel_id, message_id, actor_id=by, at=at, question=text)


def drop(ctx: Context, channel_id: int, message_id: str) -> bool:
    """Whether that message was among them."""
    with ctx.write() as connection:
        return gaps.remove_messages(connection, channel_id, [message_id])


def listed(ctx: Context, *, limit: int, offset: int = 0) -> list[Gap]:
    """The most asked first. Those that it meets which a memory now answers are closed."""
    return [*islice(_open(ctx, _visible(ctx)), offset, offset + limit)]


@retried
def answer(ctx: Context, ids: Sequence[int], text: str) -> Memory | None:
    """Save `text` as the answer to the first of them. None if that one has changed or gone."""
    content = write.checked(ctx, Draft(text)).content
    with ctx.write() as connection:
        asked = _among(ctx, ids)
        if not asked or asked[0].id != ids[0]:
            return None
        first, gap = asked[0], Gap(tuple(asked), ctx.visible_channels()[asked[0].channel_id])
        question = message_parts.Part(first.question, first.message_id, first.actor_id)
        draft = Draft(content, channel=gap.channel.ref, permalink=first.permalink)
        saved = message_parts.save_answer(ctx, draft, question)
        gaps.remove(connection, gap.within_reach)
    return saved.memory


@retried
def dismiss(ctx: Context, ids: Sequence[int]) -> bool:
    """False if they have all changed or gone."""
    access.require_unblocked(ctx.viewer)
    with ctx.write() as connection:
        doomed = [one.id for one in _among(ctx, ids)]
        gaps.remove(connection, doomed)
    return bool(doomed)


def _visible(ctx: Context) -> list[Unanswered]:
    if not access.is_member(ctx.viewer):
        raise NotAllowedError("gaps")
    with ctx.read() as connection:
        found = gaps.latest(connection, ctx.workspace_id, ctx.scope(connection), _LATEST)
    kept = {n: ctx.settings(n).keep_gaps for n in {one.channel_id for one in found}}
    return [one for one in found if kept[one.channel_id]]


def _among(ctx: Context, ids: Sequence[int]) -> list[Unanswered]:
    visible = {one.id: one for one in _visible(ctx)}
    return [visible[number] for number in dict.fromkeys(ids) if number in visible]


def _open(ctx: Context, asked: Collection[Unanswered]) -> Iterator[Gap]:
    waiting = _grouped(ctx, asked)
    while waiting:
        gap = waiting.pop(0)
        if not _is_answered(ctx, gap):
            yield gap
            continue
        closed = gap.within_reach
        with ctx.write() as connection:
            gaps.remove(connection, closed)
        waiting += _grouped(ctx, [one for one in gap.asked if one.id not in closed])
        waiting.sort(key=_urgency)


def _grouped(ctx: Context, asked: Collection[Unanswered]) -> list[Gap]:
    """Each joins the group whose first question is closest to it, if that asks the same."""
    channels = ctx.visible_channels()
    known = (one for one in asked if one.channel_id in channels)
    if not (
        ordered := sorted(known, key=lambda one: (channels[one.channel_id].is_private, one.at))
    ):
        return []
    model, vectors = _vectors(ctx, ordered)
    scale = ctx.engine.embedders[model].calibration
    embed = partial(ctx.engine.embedders.embed, model)
    groups: dict[int, list[Unanswered]] = {}
    for place, one in enumerate(ordered):
        firsts, home = [*groups], place
        if firsts:
            cosines = vectors[firsts] @ vectors[place]
            first, topic = firsts[cosines.argmax()], topic_of(one.question)
            earlier = ordered[first].question
            if same_question.chance(scale, topic, earlier, float(cosines.max()), embed) >= _SAME:
                home = first
        groups.setdefault(home, []).append(one)
    found = (Gap(tuple(some), channels[some[0].channel_id]) for some in groups.values())
    return sorted(found, key=_urgency)


def _urgency(gap: Gap) -> tuple[float, ...]:
    return -len(gap.asked), -gap.people, -gap.latest.timestamp()


def _vectors(ctx: Context, asked: Sequence[Unanswered]) -> tuple[str, Floats]:
    """With their model. Missing ones are made and stored. If that fails, wording has to do."""
    model = ctx.settings().embedding_model
    embedder = ctx.engine.embedders[model]
    with suppress(EmbeddingError):
        by_id = {one.id: one for one in asked}
        if lacking := [one for one in asked if one.model != embedder.exact_name]:
            made = ctx.engine.embedders.embed(model, [chunks.bare(o.question) for o in lacking])
            with ctx.write() as connection:
                for one, vector, scale in zip(lacking, *quantise(made), strict=True):
                    by_id[one.id] = one._replace(
                        model=embedder.exact_name, scale=float(scale), vector=vector.tobytes()
                    )
                    gaps.set_vector(connection, by_id[one.id])
        rows = [np.frombuffer(o.vector or b"", np.int8) * (o.scale or 0) for o in by_id.values()]
        # A server that swaps the model behind a name leaves vectors of another size.
        if len({len(row) for row in rows}) == 1:
            return model, np.array(rows, dtype=np.float32)
    return "native", NATIVE.embed([chunks.bare(one.question) for one in asked])


def _is_answered(ctx: Context, gap: Gap) -> bool:
    """By what its channel may see, so that no other private channel's memory closes it."""
    there = ctx.seen_by(Viewer("relembra:bot", "agent", [gap.channel.ref]))
    topic = topic_of(gap.asked[0].question)
    matches = read.search(there, topic.question, Filters(), limit=_HITS).matches
    found = sources.gather(there, topic, matches, limit=_SOURCES)
    is_sure = any(sources.is_sure(topic, [source]) for source in found)
    return is_sure or repeats.answered(there, topic.question) is not None
