"""The one summary that a thread has: stored, rewritten around people's corrections, and redone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from memory_core import access, validation
from memory_core.authorship import history
from memory_core.context import Context
from memory_core.extraction.solutions import solutions_in_summary, solutions_of
from memory_core.hebbian.learn import fixes
from memory_core.memories import forget, save
from memory_core.model import Draft, Stored, Turn
from memory_core.store.chat import directory, threads
from memory_core.store.chat.threads import Thread
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.store.memory.provenance import Generated
from memory_core.store.privacy.delete import copies_of
from memory_core.summaries import corrected_title, corrections
from memory_core.validation import Change


def of_thread(ctx: Context, connection: Connection, thread_id: int) -> Stored | None:
    """The thread's summary or, if it has none, the one that this viewer proposed.

    One that is out of force is no longer refreshed, and summing up again makes a new one.
    """
    found = [
        stored
        for stored in memories.of_thread(connection, thread_id, "summary")
        if not stored.forgotten_at and stored.memory.replaced_by is None
        if not stored.memory.proposed or stored.actor_id == ctx.known_actor(connection)
    ]
    return min(found, key=lambda stored: stored.memory.proposed, default=None)


def to_settle(
    ctx: Context, channel_ids: Collection[int], since: datetime, *, limit: int
) -> list[Stored]:
    """The summaries whose ending awaits a member's word, of threads that the viewer wrote in."""
    if not access.is_member(ctx.viewer) or access.is_blocked(ctx.viewer):
        return []
    with ctx.read() as connection:
        scope, actor_id = ctx.scope(connection), ctx.known_actor(connection)
        where = (connection, ctx.workspace_id)
        inside = [one for one in channel_ids if scope.admits(one)]
        ids = memories.inferred_for(*where, scope, actor_id or 0, inside, since)
        ids = list(islice((one for one in ids if provenance.generated(*where, one)), limit))
        found = memories.fetch_many(*where, scope, ids)
    return [found[one] for one in ids]


def with_thread(ctx: Context, thread_id: int) -> tuple[Thread, Stored | None]:
    """A thread and its summary, as `of_thread` finds it."""
    with ctx.read() as connection:
        return threads.by_id(connection, thread_id), of_thread(ctx, connection, thread_id)


def of_named_thread(ctx: Context, channel_id: int, name: str) -> Stored | None:
    with ctx.read() as connection:
        thread = threads.find(connection, ctx.workspace_id, channel_id, name)
        return of_thread(ctx, connection, thread.id) if thread else None


def vouch(ctx: Context, stored: Stored, *, rewritten: bool = False) -> None:
    """A member who asks for a summary confirms it. `rewritten` for anyone else, it no longer is."""
    with ctx.write() as connection:
        if access.is_member(ctx.viewer):
            save.vouch(ctx, connection, stored)
        elif rewritten:
            save.touch(ctx, connection, stored.memory.id, confirmed=False)


def create(
    ctx: Context,
    thread: Thread,
    made: Generated,
    authors: Mapping[str, int],
    *,
    channel: str,
    permalink: str | None,
) -> Stored:
    """`authors` maps the id of each message that it drew on to its actor."""
    summary, key = made.summary, f"thread_{thread.external_id}"[: validation.MAX_KEY]
    with ctx.write() as connection:
        if not access.must_propose(ctx.viewer, overruling=False):
            earlier = memories.of_thread(connection, thread.id, "summary")
            forget.erase(ctx, connection, [s.memory.id for s in earlier if s.memory.proposed])
        taken = memories.by_key(connection, ctx.workspace_id, thread.channel_id, key)
        draft = Draft(
            summary.content,
            title=summary.title,
            key=None if taken else key,
            category=summary.category,
            tags=summary.tags,
            source_agent=made.credit or None,
            channel=channel,
            thread=thread.external_id,
            permalink=permalink,
        )
        stored = save.save_all(ctx, [validation.checked(draft)], origin="summary")[0].stored
        _record(ctx, connection, stored, made, authors)
    return stored


def rewrite(
    ctx: Context, stored: Stored, made: Generated, authors: Mapping[str, int], *, inferred: bool
) -> Stored:
    """Put a newer summary in. What differs from the last generated one is people's, and stays."""
    memory, new = stored.memory, made.summary
    with ctx.write() as connection:
        before = provenance.generated(connection, ctx.workspace_id, memory.id)
        old = before.summary if before else new
        history.freeze(ctx, connection, memory.id)
        signature = None
        if before and before.is_credit(memory.source_agent):
            signature = made.credit or directory.name_of(connection, stored.actor_id)
        elif memory.content == old.content:
            signature = made.credit or None
        content = corrections.carry_over(old.content, memory.content, new.content) or "…"
        title = corrected_title.title_after(new.title, new.content, content)
        change = Change(
            source_agent=signature,
            content=content,
            title=title if corrected_title.is_generated(memory.title, old.title) else None,
            category=new.category if memory.category == old.category else None,
            tags=new.tags if memory.tags == old.tags else None,
        )
        revised = save.revise(ctx, connection, stored, validation.checked_change(change))
        _record(ctx, connection, stored, made, authors)
        save.embed_later(ctx, [memory.id])
        if inferred and not memory.inferred:
            doubt_copies(ctx, connection, memory.id)
        return save.set_inferred(ctx, connection, revised, inferred)


def confirm_ending(ctx: Context, connection: Connection, stored: Stored) -> None:
    """Logged even if it was confirmed already, so that a rollback finds the member's word."""
    save.touch(ctx, connection, stored.memory.id, confirmed=True)
    ctx.log(connection, "confirm", stored)


def doubt(ctx: Context, connection: Connection, memory_id: int) -> None:
    """Take back a member's word on how its thread ended. Any other memory is left as it is."""
    if made := provenance.generated(connection, ctx.workspace_id, memory_id):
        quotes = {name: turn for name, turn in made.quotes.items() if name not in made.ending.told}
        ending = replace(made.ending, basis="inferred", denied=())
        after = replace(made, quotes=quotes, ending=ending)
        provenance.set_generated(connection, ctx.workspace_id, memory_id, after)
        save.touch(ctx, connection, memory_id, inferred=True)
        doubt_copies(ctx, connection, memory_id)


def doubt_copies(ctx: Context, connection: Connection, memory_id: int) -> None:
    """A shared copy was vouched for by its original's word, which holds no longer."""
    for copy_id in copies_of(connection, ctx.workspace_id, [memory_id]):
        save.touch(ctx, connection, copy_id, inferred=True)


def learn_fixes(
    ctx: Context,
    connection: Connection,
    stored: Stored,
    said: Sequence[Turn],
    outcome: Sequence[int],
) -> None:
    """From the messages of the thread's outcome, unless a person has corrected its summary."""
    made = provenance.generated(connection, ctx.workspace_id, stored.memory.id)
    corrected = made is None or made.summary.content.split() != stored.memory.content.split()
    told = solutions_in_summary(stored.memory.content) if corrected else solutions_of(said, outcome)
    fixes.follow_summary(ctx, connection, stored, told)
    if told and stored.thread_id and not stored.memory.proposed:
        for origin in ("answer", "saved"):
            for pair in memories.of_thread(connection, stored.thread_id, origin):
                fixes.follow_answer(ctx, connection, pair)


def _record(
    ctx: Context,
    connection: Connection,
    stored: Stored,
    made: Generated,
    authors: Mapping[str, int],
) -> None:
    memory_id = stored.memory.id
    provenance.set_generated(connection, ctx.workspace_id, memory_id, made)
    provenance.add_sources(connection, ctx.workspace_id, memory_id, stored.channel_id, authors)
    history.freeze(ctx, connection, memory_id)
