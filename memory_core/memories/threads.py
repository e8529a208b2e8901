"""What is known of threads: their memories, their open offers, and what became of messages."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from memory_core.context import Context
from memory_core.model import Memory
from memory_core.store.chat import directory, lines, offers, threads
from memory_core.store.memory import memories, provenance


@dataclass(frozen=True)
class OpenOffer:
    id: int
    channel: str
    thread: str
    created_at: datetime


def memories_of(ctx: Context, name: str) -> list[Memory]:
    """Those that the viewer may see, of every thread that its platform calls `name`."""
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        return [
            stored.memory
            for one in threads.named(connection, ctx.workspace_id, name)
            for stored in memories.in_thread(connection, ctx.workspace_id, scope, one.id)
        ]


def spoken(ctx: Context, thread_id: int) -> list[lines.Spoken]:
    """What is stored of a thread's messages, whoever may see them: to sum it up, not to show."""
    with ctx.read() as connection:
        return lines.spoken(connection, thread_id)


def drawn_from(ctx: Context, channel_id: int, message_ids: Sequence[str]) -> set[int]:
    """The ids of the memories that were made of these messages, whoever may see them."""
    with ctx.read() as connection:
        return {*provenance.drawing_on(connection, channel_id, message_ids)}


def open_offers(ctx: Context) -> list[OpenOffer]:
    """The offers to sum up a thread that await an answer, where the viewer can read."""
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        refs = {one.id: one.ref for one in directory.all_channels(connection, ctx.workspace_id)}
        return [
            OpenOffer(
                offer.id,
                refs[offer.channel_id],
                threads.by_id(connection, offer.thread_id).external_id,
                offer.created_at,
            )
            for offer in offers.pending(connection, ctx.workspace_id)
            if scope.admits(offer.channel_id)
        ]


def real_among(ctx: Context, ids: Collection[int]) -> set[int]:
    """Those that are threads on their platform, and not runs of a channel's messages."""
    with ctx.read() as connection:
        return threads.real_among(connection, ids)


def capture_outcomes(ctx: Context, channel_id: int, *, limit: int) -> Counter[str | None]:
    """How many of a channel's latest judged messages had each outcome."""
    with ctx.read() as connection:
        latest = threads.latest_outcomes(connection, channel_id, limit)
    return Counter(row.outcome for row in latest)
