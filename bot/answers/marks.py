"""A member's shortcut or reaction on a reply to a question keeps the two together."""

from typing import NamedTuple

from bot.answers import keeping, nearby, pairs, pins, replacing
from bot.answers.pairs import Pair
from bot.calls import Call
from bot.events import Unread
from bot.threads import talk
from bot.threads.talk import Talk
from memory_core.conversation import vouching
from memory_core.hebbian.learn import fixes
from memory_core.memories import review, save
from memory_core.model import Stored
from memory_core.store.chat import threads


class Marked(NamedTuple):
    """`is_partial` if it is in a thread that says more, and so is still worth summing up."""

    stored: Stored
    is_partial: bool
    unread: list[Unread]


def keep(call: Call, message_id: str) -> Marked | None:
    """None if the message answers nothing. It commits by itself, as the platform is asked next."""
    installation, ctx, channel = call.installation, call.ctx, call.channel
    with ctx.read() as connection:
        row = threads.seen(connection, channel.id, message_id)
        if not (call.is_member and row and row.thread_id) or row.gone or row.answer == "undone":
            return None
        if not nearby.reaches_before(connection, row, row.sent_at):
            return None
    heard, _ = nearby.hear(installation, row, lead_up=False)
    threaded = heard.thread.kind == "thread"
    if (pair := pairs.around(ctx, heard.messages, message_id, threaded=threaded)) is None:
        return None
    unread = [part for one in (*pair.question, *pair.answer) for part in one.unread]
    # What it shares is other people's words, which a plain save keeps under their names.
    if Unread("share") in unread:
        return None
    with ctx.db.outside_unit():
        stored = ctx.db.retry_conflicts(_store, call, heard, pair)
    return Marked(stored, threaded and _says_more(heard, pair), unread) if stored else None


def _store(call: Call, heard: Talk, pair: Pair) -> Stored | None:
    ctx = call.ctx
    with ctx.write() as connection:
        standing = talk.permitted(call.installation, connection, heard).messages
        rows = keeping.rows_of(connection, heard.channel, pair)
        if rows is None or not all(part in standing for part in (*pair.question, *pair.answer)):
            return None
        stored = keeping.store(
            ctx, connection, heard.channel, pair, rows, asked_for=True, pinned=True
        )
        if stored is None:
            return None
        # Someone has now asked for it, so it no longer expires.
        save.touch(ctx, connection, stored.memory.id, origin="saved")
        fixes.learn_answer(ctx, connection, review.confirm(ctx, stored.memory.id))
        replacing.after_keep(call.installation, connection, stored, pair.question)
        pins.sync(call.installation)
        return ctx.find(connection, stored.memory.id)


def _says_more(heard: Talk, pair: Pair) -> bool:
    rest = (one for one in heard.messages if one not in (*pair.question, *pair.answer))
    return any(
        one.author.id != pair.asker.id or not vouching.could_respond(one.text)[0] for one in rest
    )
