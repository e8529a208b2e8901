"""Deletes a person's or a channel's words. What is left is then anonymised."""

from collections import defaultdict
from dataclasses import replace

from memory_core import forgetting
from memory_core.context import Context
from memory_core.erasing import corrections, rewording, summaries
from memory_core.hebbian import journal
from memory_core.store import editions, purging, traces
from memory_core.store.database import Connection
from memory_core.store.traces import Holding, Line, Subject
from memory_core.store.wiring import batches
from memory_core.summaries.borrowing import own_wording


def remove(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding]
) -> None:
    """`held` is every memory that holds the subject's words."""
    files = purging.files_named(connection, subject)
    # First, since it tells by the events who ran commands in a channel.
    places = purging.remove_learning(connection, subject)
    if subject.identities:
        _remove_person(ctx, connection, subject, held)
    else:
        forgetting.erase(ctx, connection, held)
        purging.remove_threads(connection, subject)
    if files := files and files - purging.files_named(connection, Subject(ctx.workspace_id)):
        places |= purging.withdraw_suggestions(connection, ctx.workspace_id, files)
    purging.remove_empty_graphs(connection, ctx.workspace_id)
    journal.reconsider_places(ctx, connection, places)


def _remove_person(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding]
) -> None:
    def those(*kinds: Holding) -> list[int]:
        return [memory_id for memory_id, kind in held.items() if kind in kinds]

    lost = traces.updated_by(connection, subject)
    _unquote(ctx, connection, subject, spared=set(those("memories", "copies")))
    forgetting.erase(ctx, connection, those("memories", "copies"))
    _undo_corrections(ctx, connection, subject, those("corrections"))
    summaries.redo(ctx, connection, subject, those("summaries"), lost=lost)


def _unquote(ctx: Context, connection: Connection, subject: Subject, *, spared: set[int]) -> None:
    """Take out the lines in which others quote what the person said in the same channel."""
    quoting: dict[int, list[int]] = defaultdict(list)
    for memory_id, channel_id in traces.quoting(connection, subject).items():
        if memory_id not in spared:
            quoting[channel_id].append(memory_id)
    said: dict[int, list[str]] = defaultdict(list)
    lines: dict[int, list[Line]] = defaultdict(list)
    for line in traces.transcript(connection, subject):
        if subject.includes(line.author):
            said[line.channel_id].append(line.message["text"])
        elif ">" in line.message["text"]:
            lines[line.channel_id].append(line)
    for channel_id in {*quoting, *lines}:
        kept = traces.texts_in(connection, replace(subject, channel_id=channel_id))
        if texts := [*said[channel_id], *kept]:
            unquoted = own_wording(texts).unquoted
            changed = rewording.reword(ctx, connection, quoting[channel_id], unquoted)
            copied = purging.copies_of(connection, ctx.workspace_id, changed)
            rewording.reword(ctx, connection, copied, unquoted)
            for line in lines[channel_id]:
                rewording.reword_line(connection, line, unquoted)


def _undo_corrections(
    ctx: Context, connection: Connection, subject: Subject, ids: list[int]
) -> None:
    for some in batches(ids):
        for memory_id, history in editions.of(connection, ctx.workspace_id, some).items():
            left = corrections.without(history, subject.actor_ids)
            rewording.rewrite(ctx, connection, memory_id, history, left)
    rewording.announce(ctx, connection, ids)
    # A proposal to change a memory is a copy of it.
    forgetting.erase(ctx, connection, purging.amendments(connection, ctx.workspace_id, ids))
