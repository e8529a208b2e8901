"""Deletes a person's or a channel's words. What is left is then anonymised."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from memory_core.admin import retraction_log
from memory_core.authorship import messages
from memory_core.authorship.history import History
from memory_core.authorship.retract import Withdrawal, retract
from memory_core.context import Context
from memory_core.hebbian.graph import event_log
from memory_core.memories import forget
from memory_core.model import Writer
from memory_core.privacy import rewrite
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.store.privacy import delete, find
from memory_core.store.privacy.find import Holding, Line, Subject
from memory_core.summaries.reused_text import own_wording


def remove(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding]
) -> None:
    """`held` is every memory that holds the subject's words."""
    files = delete.files_named(connection, subject)
    # First, since it tells by the events who ran commands in a channel.
    places = delete.remove_learning(connection, subject)
    # A graph that is to be rebuilt is spared the work of each memory's removal.
    event_log.reconsider_places(ctx, connection, places)
    if subject.identities:
        _remove_person(ctx, connection, subject, held)
    else:
        shared = [memory_id for memory_id, kind in held.items() if kind == "copies"]
        retract(
            ctx, connection, shared, Withdrawal(lambda _, by: by.channel_id == subject.channel_id)
        )
        forget.erase(ctx, connection, held.keys() - set(shared))
        messages.delete_shared(ctx, connection, subject.channel_id or 0)
        delete.remove_threads(connection, subject)
    if files := files and files - delete.files_named(connection, Subject(ctx.workspace_id)):
        places = delete.withdraw_suggestions(connection, ctx.workspace_id, files)
        event_log.reconsider_places(ctx, connection, places)
    delete.remove_empty_graphs(connection, ctx.workspace_id)


def _remove_person(
    ctx: Context, connection: Connection, subject: Subject, held: dict[int, Holding]
) -> None:
    signed, untold = find.cited(connection, subject), find.updated_by(connection, subject)
    itself = ctx.known_actor(connection)

    def is_theirs(past: History, writer: Writer) -> bool:
        memory_id = past.stored.memory.id
        return (
            writer.actor_id in subject.actor_ids
            or (memory_id in signed and writer.actor_id == past.stored.actor_id)
            # Where a summary lost its history, a correction may pass for the bot's.
            or (memory_id in untold and writer.actor_id is not None and writer.actor_id == itself)
        )

    _unquote(ctx, connection, subject)
    found = memories.unchecked(connection, ctx.workspace_id, [*held]).values()
    proposals = [s.memory.id for s in found if s.memory.amends and s.actor_id in subject.actor_ids]
    forget.erase(ctx, connection, proposals)
    uids = partial(memories.uids, connection, ctx.workspace_id, [*signed])
    before = set(uids())
    retract(ctx, connection, held, Withdrawal(is_theirs))
    # A restore does not go by names.
    retraction_log.record(ctx, connection, "expire", before - set(uids()))
    delete.remove_sources(connection, subject)


def _unquote(ctx: Context, connection: Connection, subject: Subject) -> None:
    """Take out the lines in which others quote what the person said in the same channel."""
    quoting: dict[int, list[int]] = defaultdict(list)
    for memory_id, channel_id in find.quoting(connection, subject).items():
        quoting[channel_id].append(memory_id)
    said: dict[int, list[str]] = defaultdict(list)
    lines: dict[int, list[Line]] = defaultdict(list)
    for line in find.transcript(connection, subject):
        if subject.includes(line.author):
            said[line.channel_id].append(line.message["text"])
        elif ">" in line.message["text"]:
            lines[line.channel_id].append(line)
    for channel_id in {*quoting, *lines}:
        kept = find.texts_in(connection, replace(subject, channel_id=channel_id))
        if texts := [*said[channel_id], *kept]:
            unquoted = own_wording(texts).unquoted
            changed = rewrite.reword(ctx, connection, quoting[channel_id], unquoted)
            copied = delete.copies_of(connection, ctx.workspace_id, changed)
            rewrite.reword(ctx, connection, copied, unquoted)
            for line in lines[channel_id]:
                rewrite.reword_line(connection, line, unquoted)
