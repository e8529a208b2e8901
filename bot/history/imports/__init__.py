"""Takes a chat's export into the memory, with its answers and summaries. It posts nothing."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from bot.history.imports import filters
from bot.history.imports.channels import Rooms
from bot.history.imports.conversations import Cutter
from bot.history.imports.exported import Passed, Room, Said
from bot.history.imports.filters import Judged, Weighed
from bot.history.imports.reading import Reader
from bot.history.imports.write import Keeper
from bot.queue import codec
from memory_core import access, validation
from memory_core.access import Channel
from memory_core.errors import TokenScopeError
from memory_core.phrases import phrase
from memory_core.store.transfer.scratch import Spool
from memory_core.transfer.formats import Run

# A write holds up the workspace's other writers for as long as it takes.
_BATCH, _BATCH_CHARACTERS = 500, 1_000_000
_FORBIDDEN = "its channel is private, so it takes one of its readers, or the operator, to import it"


def load(run: Run, exported: Iterable[Room]) -> None:
    """No channel may come twice."""
    if not access.is_admin(run.ctx.viewer):
        raise TokenScopeError("A chat's export speaks for other people, so it takes an admin.")
    run.options.require_unset(
        "channel",
        because="A chat's export keeps each message in its own channel, as private as it was",
    )
    rooms = Rooms(run)
    for room in exported:
        with run.ctx.read() as connection:
            allowed = rooms.may_write(connection, room)
        if allowed:
            _load_room(run, rooms, room)
        else:
            for entry in room.entries:
                run.tally.skip(entry.place, _FORBIDDEN)
    for warning in rooms.warnings():
        run.tally.warn(warning)


def _load_room(run: Run, rooms: Rooms, room: Room) -> None:
    ctx = run.ctx
    with closing(Spool[Said]()) as spool:
        last_sent = _gather(run, room, spool)
        with ctx.read() as connection:
            channel = rooms.find(connection, room)
            if channel is None and last_sent is None:
                return
            rooms.survey(connection, room)
        if not run.dry:
            channel = ctx.db.retry_conflicts(_enter, run, rooms, room, last_sent)
        weigh = filters.Filter(room, ctx.settings(channel.id if channel else 0)).weigh
        cutter = Cutter()
        for batch in _batches(map(weigh, _in_order(spool))):
            if run.dry or channel is None:
                with ctx.read() as connection:
                    judged = filters.judge(
                        ctx, connection, room, channel.id if channel else 0, batch
                    )
            else:
                judged, cutter = ctx.db.retry_conflicts(_write, run, room, channel, batch, cutter)
            _account(run, judged)
        if channel and last_sent and not run.dry:
            reader = Reader(run, room, channel, spool)
            reader.keep_answers()
            reader.sum_up(last_sent)


def _gather(run: Run, room: Room, spool: Spool[Said]) -> datetime | None:
    """Return when the last message was sent. Nothing unmasked reaches the spool."""
    last_sent = None
    for entry in room.entries:
        if isinstance(entry, Passed):
            run.tally.skip(entry.place, entry.reason)
        elif len(entry.message.text.encode(errors="replace")) > validation.MAX_CONTENT_BYTES:
            run.tally.skip(
                entry.place,
                phrase("longer than {limit:,} bytes", limit=validation.MAX_CONTENT_BYTES),
            )
        else:
            message = codec.redacted(entry.message)
            last_sent = max(message.sent_at, last_sent or message.sent_at)
            repeated = spool.put(
                message.id,
                Said(entry.place, message, tuple(map(codec.clean, entry.linked))),
                sent=message.sent_at.timestamp(),
                edited=(message.edited_at or message.sent_at).timestamp(),
                thread=message.place.thread,
            )
            if repeated:
                run.tally.skip(repeated.place, "the export holds this message twice")
    return last_sent


def _in_order(spool: Spool[Said]) -> Iterator[Said]:
    for said, opens in spool.in_order():
        message = said.message
        if opens and message.place.thread is None:
            message = replace(message, place=replace(message.place, thread=message.id))
        yield replace(said, message=message)


def _batches(messages: Iterable[Weighed]) -> Iterator[list[Weighed]]:
    batch, size = [], 0
    for one in messages:
        batch.append(one)
        size += len(one.said.message.text)
        if len(batch) >= _BATCH or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _enter(run: Run, rooms: Rooms, room: Room, last_sent: datetime | None) -> Channel:
    with run.ctx.write() as connection:
        return rooms.enter(connection, room, last_sent)


def _write(
    run: Run, room: Room, channel: Channel, batch: list[Weighed], before: Cutter
) -> tuple[list[Judged], Cutter]:
    """Judged within the write, so that no deletion or opt-out can come between. May be repeated."""
    ctx, cutter = run.ctx, replace(before)
    with ctx.write() as connection:
        judged = filters.judge(ctx, connection, room, channel.id, batch)
        heard = [one for one in judged if not one.withheld]
        placed = cutter.cut(connection, ctx.workspace_id, channel.id, heard)
        Keeper(ctx, connection, room, channel).keep(heard, placed)
    return judged, cutter


def _account(run: Run, judged: list[Judged]) -> None:
    for one in judged:
        match one.fate:
            case "added" | "updated" | "unchanged" as outcome:
                run.tally.count(outcome)
            case fate:
                run.tally.skip(one.weighed.said.place, filters.REASONS[fate])
