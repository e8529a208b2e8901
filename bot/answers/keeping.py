"""Stores a question and its answer as one memory, and takes that memory back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bot.answers.pairs import Pair, text_of
from bot.capture import capture
from bot.events import Message
from memory_core import identities, validation
from memory_core.access import Channel
from memory_core.admin import retraction_log
from memory_core.authorship import message_parts
from memory_core.authorship.message_parts import Part
from memory_core.authorship.retract import Withdrawal, retract
from memory_core.context import Context
from memory_core.hebbian.learn import fixes
from memory_core.memories import forget, save
from memory_core.model import Draft, Origin, Role, Stored, Viewer
from memory_core.store.chat import threads, transcripts
from memory_core.store.chat.threads import Seen
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance
from memory_core.store.privacy.delete import copies_of

MEMBERS = ("admin", "member")


def standing(answerer: Role, voucher: Role) -> Role:
    """The role that a pair is stored with: a member's is confirmed, and a guest's is a proposal.

    It takes a member's word to confirm one, since others will be shown its question too.
    """
    return "guest" if answerer == "guest" else "member" if voucher in MEMBERS else "agent"


def of_message(
    ctx: Context, connection: Connection, channel_id: int, message_id: str
) -> list[Stored]:
    """The kept pairs that a message is part of, forgotten and proposed ones too."""
    ids = provenance.drawing_on(connection, channel_id, [message_id])
    found = memories.unchecked(connection, ctx.workspace_id, ids).values()
    return [one for one in found if one.memory.origin == "answer" or one.memory.question]


def keep(ctx: Context, channel: Channel, pair: Pair, role: Role, *, pinned: bool) -> Stored | None:
    """Unasked. None if it was kept before, was undone, or has changed since it was fetched."""
    with ctx.write() as connection:
        rows = rows_of(connection, channel, pair)
        if rows is None or _is_decided(connection, pair, rows):
            return None
        as_answerer = _as_answerer(ctx, channel, pair, role)
        return store(as_answerer, connection, channel, pair, rows, asked_for=False, pinned=pinned)


def rows_of(connection: Connection, channel: Channel, pair: Pair) -> dict[str, Seen] | None:
    """By message id. None unless each part has a row, and still says what it said."""
    parts = (*pair.question, *pair.answer)
    found = threads.seen_among(connection, channel.id, [part.id for part in parts])
    rows = {name: row for name, (row, _) in found.items() if not row.gone and row.actor_id}
    stands = all(part.id in rows and not capture.is_older(part, rows[part.id]) for part in parts)
    return rows if stands else None


def store(
    ctx: Context,
    connection: Connection,
    channel: Channel,
    pair: Pair,
    rows: dict[str, Seen],
    *,
    asked_for: bool,
    pinned: bool,
) -> Stored | None:
    """As the viewer. None if a memory of it has been put out of force, or has another source."""
    asked, said = [*_question(pair, rows)], [_part(one, rows) for one in pair.answer]
    captured = _captures(ctx, connection, channel, pair)
    kept = of_message(ctx, connection, channel.id, pair.main.id)
    earlier = [one for one in kept if rows[pair.main.id].answer] or captured
    if any(one.forgotten_at or one.memory.replaced_by is not None for one in earlier):
        return None
    if captured:
        stored = _extended(ctx, connection, captured, said, asked)
    elif earlier:
        stored = earlier[0]
    else:
        saved = message_parts.save(
            ctx,
            _draft(connection, channel, pair, rows[pair.main.id]),
            said,
            "",
            asked=asked,
            origin="saved" if asked_for else "answer",
        )
        if saved.outcome == "matched":
            return None
        stored = saved.stored
    stored = confirm(ctx, connection, stored)
    ids, vouch = [part.id for part in pair.answer], pair.vouch and pair.vouch.id
    state = {"answer": "kept", "answer_to": pair.question[0].id, "vouched_in": vouch}
    threads.amend_all(connection, channel.id, ids, **state)
    if pinned and rows[pair.main.id].pinned is None:
        threads.amend(connection, channel.id, pair.main.id, pinned=False)
    return stored


def confirm(ctx: Context, connection: Connection, stored: Stored) -> Stored:
    """If the viewer is a member, and it is no proposal."""
    stored = save.vouch(ctx, connection, stored)
    fixes.learn_answer(ctx, connection, stored)
    return stored


def confirm_untouched(ctx: Context, connection: Connection, channel: Channel, pair: Pair) -> None:
    """A pair between members, unless it has changed since it was vouched for."""
    for stored in of_message(ctx, connection, channel.id, pair.main.id):
        if stored.memory.version == 1 and not stored.forgotten_at:
            confirm(_as_answerer(ctx, channel, pair, "member"), connection, stored)


def withdraw(ctx: Context, connection: Connection, row: Seen) -> None:
    """Its asker no longer vouches for it. What would be stored anyway stays, unconfirmed."""
    ids = {row.external_id}
    for stored in of_message(ctx, connection, row.channel_id, row.external_id):
        ids.update(provenance.sources_of(connection, ctx.workspace_id, stored.memory.id))
        if row.from_agent or stored.memory.origin != "answer":
            save.touch(ctx, connection, stored.memory.id, confirmed=False)
            unconfirmed = replace(stored, memory=replace(stored.memory, confirmed=False))
            fixes.follow_answer(ctx, connection, unconfirmed)
        else:
            _take_out(ctx, connection, stored)
    _set_state(connection, row.channel_id, ids, "withdrawn")


def undo(ctx: Context, connection: Connection, row: Seen, actor_id: int) -> None:
    """If that actor asked or answered it. It is never kept again unasked."""
    for stored in of_message(ctx, connection, row.channel_id, row.external_id):
        authors = provenance.sources_of(connection, ctx.workspace_id, stored.memory.id)
        if actor_id in authors.values():
            _set_state(connection, row.channel_id, authors, "undone")
            _take_out(ctx, connection, stored)
            transcripts.erase(connection, row.channel_id, authors)
    # An answerer may refuse before the thanks come.
    if row.actor_id == actor_id:
        threads.amend(connection, row.channel_id, row.external_id, answer="undone")


def _as_answerer(ctx: Context, channel: Channel, pair: Pair, role: Role) -> Context:
    identity = f"{identities.platform_of(channel.ref)}:{pair.main.author.id}"
    return ctx.seen_by(Viewer(identity, role, [channel.ref]))


def _is_decided(connection: Connection, pair: Pair, rows: dict[str, Seen]) -> bool:
    """A question keeps one answer, whichever of its replies a later reading prefers."""
    questions, thread_id = {part.id for part in pair.question}, rows[pair.main.id].thread_id
    near = threads.messages_of(connection, thread_id) if thread_id else []
    same = [
        *(rows[part.id] for part in pair.answer),
        *(r for r in near if r.answer_to in questions),
    ]
    return any(row.answer in ("kept", "undone") for row in same)


def _captures(ctx: Context, connection: Connection, channel: Channel, pair: Pair) -> list[Stored]:
    """Those of an agent's answer, its main part's first."""
    parts = sorted(pair.answer, key=lambda part: part.id != pair.main.id)
    found = (capture.existing(ctx, connection, channel.id, part.id) for part in parts)
    return [
        *{one.memory.id: one for one in found if one and one.memory.origin == "captured"}.values()
    ]


def _extended(
    ctx: Context,
    connection: Connection,
    captured: Sequence[Stored],
    said: Sequence[Part],
    asked: Sequence[Part],
) -> Stored:
    """The first capture takes in the question and, unless a member has worked on any, the rest."""
    first, *rest = captured
    is_raw = not any(one.memory.confirmed or one.memory.edited_by for one in captured)
    if is_raw:
        forget.erase(ctx, connection, [one.memory.id for one in rest], spare_messages=True)
    stored = message_parts.extend(ctx, connection, first, said if is_raw else (), asked=asked)
    origin: Origin = "saved" if first.memory.confirmed else "answer"
    save.touch(ctx, connection, first.memory.id, origin=origin)
    return replace(stored, memory=replace(stored.memory, origin=origin))


def _draft(connection: Connection, channel: Channel, pair: Pair, row: Seen) -> Draft:
    thread = threads.by_id(connection, row.thread_id) if row.thread_id else None
    return Draft(
        "",
        source_agent=pair.main.author.name,
        channel=channel.ref,
        thread=thread.external_id if thread else None,
        permalink=pair.main.permalink,
        created_at=pair.main.sent_at,
    )


def _part(message: Message, rows: dict[str, Seen]) -> Part:
    actor_id = rows[message.id].actor_id
    assert actor_id is not None
    return Part(text_of(message), message.id, actor_id)


def _question(pair: Pair, rows: dict[str, Seen]) -> Iterator[Part]:
    """A pasted log may pass a question's limit. Half of it leaves room for masking and edits."""
    room = validation.MAX_QUESTION // 2 // len(pair.question)
    for part in (_part(message, rows) for message in pair.question):
        yield part._replace(text=part.text[:room])


def _set_state(connection: Connection, channel_id: int, ids: Collection[str], state: str) -> None:
    rows = threads.seen_among(connection, channel_id, [*ids])
    threads.amend_all(connection, channel_id, [n for n in rows if rows[n][0].answer], answer=state)


def _take_out(ctx: Context, connection: Connection, stored: Stored) -> None:
    """The messages' words leave it and its copies. What a member has typed into it stays."""
    memory_id = stored.memory.id
    uids = memories.uids(connection, ctx.workspace_id, [memory_id])
    ids = [memory_id, *copies_of(connection, ctx.workspace_id, [memory_id])]
    done = retract(ctx, connection, ids, Withdrawal(lambda _, by: bool(by.message_id)))
    if memory_id not in done.left:
        retraction_log.record(ctx, connection, "purge", uids)
    ctx.db.after_commit(ctx.scrub)
