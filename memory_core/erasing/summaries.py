"""Redoes a summary without a person: their messages, their notes and their corrections."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from memory_core import forgetting, thread_summaries
from memory_core.context import Context
from memory_core.erasing import rewording
from memory_core.store import editions, memories, provenance, purging
from memory_core.store.database import Connection
from memory_core.store.editions import Edition
from memory_core.store.provenance import Generated
from memory_core.store.traces import Subject
from memory_core.summaries import corrections
from memory_core.summaries.borrowing import Wording


def redo(
    ctx: Context, connection: Connection, subject: Subject, ids: Sequence[int], *, lost: set[int]
) -> None:
    """Each is made anew from what it quotes of others, since a model's prose can't be picked apart.

    `lost` are those whose erased history may have held a correction of theirs.
    """
    for memory_id in ids:
        stored = ctx.find_unchecked(connection, memory_id)
        before = provenance.generated(connection, ctx.workspace_id, memory_id)
        if stored is None or before is None:
            forgetting.erase(ctx, connection, [memory_id])
            continue
        drawn_on = provenance.sources_of(connection, ctx.workspace_id, memory_id)
        gone = {message for message, actor in drawn_on.items() if actor in subject.actor_ids}
        left = replace(
            before,
            notes="" if stored.actor_id in subject.actor_ids else before.notes,
            quotes={name: turn for name, turn in before.quotes.items() if name not in gone},
        )
        history = editions.of(connection, ctx.workspace_id, [memory_id])[memory_id]
        theirs = {e.version for e in history if e.editor_id in subject.actor_ids}
        theirs |= {history[0].version} if memory_id in lost else set()
        cleaned = _without_corrections(history, theirs, before, left)
        rewording.rewrite(ctx, connection, memory_id, history, [cleaned])
        provenance.set_generated(connection, ctx.workspace_id, memory_id, left)
        stored = memories.unchecked(connection, ctx.workspace_id, [memory_id])[memory_id]
        thread_summaries.redo_without(ctx, stored, gone)
    purging.remove_sources(connection, subject)


def _without_corrections(
    history: Sequence[Edition], theirs: Collection[int], before: Generated, left: Generated
) -> Edition:
    """Less what their versions brought in, and others' corrections that carry erased words on."""
    now, made = history[-1], before.summary

    def brought_in(has: Callable[[Edition], bool]) -> bool:
        return next(filter(has, history)).version in theirs

    def wrote(line: str) -> bool:
        return brought_in(lambda edition: line in edition.content)

    ever = {line for one in history for line in corrections.added(made.content, one.content)}
    erased = [*filter(wrote, ever), made.title, made.content, before.notes]
    erased += [turn.text for turn in before.quotes.values()]
    erased += [history[0].title, history[0].content] if history[0].version == 1 else []
    remaining = [left.notes]
    for turn in left.quotes.values():
        said = turn.text.splitlines()
        remaining += [f"{turn.author}: {line}" for line in (*said, " ".join(said))]
    wording = Wording(erased, shared=remaining)

    def stays(name: str) -> bool:
        value = getattr(now, name)
        own = brought_in(lambda edition: getattr(edition, name) == value)
        return not (own or wording.is_in(str(value)))

    lines = corrections.added(made.content, now.content)
    doomed = [line for line in lines if wrote(line) or wording.is_in(line)]
    generated = {"title": made.title, "category": made.category, "tags": [*made.tags]}
    fields = {name: value for name, value in generated.items() if not stays(name)}
    rekeyed = now.key != history[0].key and not stays("key")
    return replace(
        now,
        **fields,  # type: ignore[arg-type]
        key=history[0].key if rekeyed else now.key,
        content=corrections.less(now.content, doomed) or made.content,
    )
