"""Keeps a message that someone asked to save, and finds the thread or run that they mean."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from bot.calls import Call
from bot.capture import capture, message_rows, shares
from bot.errors import UsageError
from bot.events import Message
from bot.installation import Installation
from bot.platform import PlatformError
from memory_core.access import Channel
from memory_core.authorship import message_parts
from memory_core.authorship.message_parts import Part
from memory_core.context import Context
from memory_core.memories import save, write
from memory_core.memories.save import Saved
from memory_core.memories.write import Written
from memory_core.model import Draft
from memory_core.store.chat import threads


def keep(
    ctx: Context, installation: Installation, channel: Channel, said: Sequence[Message], notes: str
) -> Written:
    """One memory of a message and those that it shares, signed by whoever speaks first."""
    first, *shared = said
    with ctx.write() as connection:
        row = threads.seen(connection, channel.id, first.id)
        if (row and row.gone) or not all(
            shares.stands(installation, connection, one) for one in said
        ):
            raise UsageError("save.no_message")
        if row and capture.is_older(first, row):
            raise PlatformError("The message was edited while it was being saved.")
        captured = capture.existing(ctx, connection, channel.id, first.id)
        stands = captured and not captured.forgotten_at and captured.memory.replaced_by is None
        if captured and stands and not (notes or shared or (row and row.outcome == "routine")):
            return write.written(ctx, Saved(save.vouch(ctx, connection, captured), "matched"))
        texts = [first.text, *(f"- {one.author.name}: {one.text}" for one in shared)]
        parts = [
            Part(text.strip(), one.id, installation.actor(connection, one.author))
            for text, one in zip(texts, said, strict=True)
        ]
        draft = Draft(
            "", source_agent=first.author.name, channel=channel.ref, permalink=first.permalink
        )
        return write.written(ctx, message_parts.save(ctx, draft, parts, notes))


def thread_named(ctx: Context, channel_id: int, name: str) -> int:
    """The thread's id. A new row commits by itself, since the platform is asked next."""
    ids = (ctx.workspace_id, channel_id, name)
    with ctx.db.outside_unit(), ctx.write() as connection:
        known = threads.find(connection, *ids)
        return (known or threads.ensure(connection, *ids, datetime.now(UTC))).id


def latest_run(call: Call) -> int | None:
    """The id of the run that spans the talk since the channel was last quiet. It commits too."""
    ctx, channel_id, platform = call.ctx, call.channel.id, call.installation.platform
    heard = platform.history(replace(call.place, thread=None), limit=message_rows.LENGTH)
    if not (said := [message for message in heard if message.to_bot is None]):
        return None
    resuming = (b for a, b in pairwise(said) if b.sent_at - a.sent_at > message_rows.GAP)
    first, last = [said[0], *resuming][-1], said[-1]
    with ctx.db.outside_unit(), ctx.write() as connection:
        run = threads.run_before(connection, channel_id, last.sent_at)
        name = run.external_id if run and run.last_at >= first.sent_at else f"run:{first.id}"
        ids = (ctx.workspace_id, channel_id, name)
        threads.ensure(connection, *ids, first.sent_at, "run")
        return threads.ensure(connection, *ids, last.sent_at, "run").id
