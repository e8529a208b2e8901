"""A memory in its conversation: what is stored of its thread, as far as the viewer may read it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from memory_core.access import Scope
from memory_core.context import Context
from memory_core.model import Stored
from memory_core.store.chat import lines, threads
from memory_core.store.chat.lines import Slot
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance

PAGE = 40
# Unthreaded talk is cut into runs at each half hour's pause, which may come before a reply.
_PAUSE = timedelta(days=1)
# A longer message is understood by itself.
_FRAGMENT = 200


@dataclass(frozen=True, slots=True)
class Line:
    """A message that is kept only as context has no `memory_id`, and a memory no `message_id`."""

    author: str
    text: str
    at: datetime
    thread_id: int
    memory_id: int
    message_id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    """One page of it. `made` are its summary and kept answers, but for the memory that is read."""

    lines: list[Line]
    page: int
    total: int
    # The memory's own line, or those that state its answer or outcome.
    marked: list[Line]
    made: list[Stored]
    is_thread: bool
    # The memories at which its channel's talk goes on.
    earlier: int | None
    later: int | None


def of(ctx: Context, stored: Stored, page: int | None = None) -> Conversation | None:
    """By default the page that has the memory. None if nothing else is stored of its thread."""
    if stored.thread_id is None:
        return None
    memory = stored.memory
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        where = (connection, ctx.workspace_id, scope)
        thread = threads.by_id(connection, stored.thread_id)
        slots = lines.slots(*where, _with_neighbours(connection, scope, thread))
        own = _own(ctx, connection, stored, slots)
        start = slots.index(own[0]) if own else 0
        page = min(page or start // PAGE + 1, max(-(-len(slots) // PAGE), 1))
        shown = read(ctx, connection, slots[(page - 1) * PAGE : page * PAGE])
        others = [n for n in lines.made_of(*where, [thread.id]) if n != memory.id]
        made = memories.fetch_many(*where, others).values()
        earlier = later = None
        if slots and thread.kind == "run":
            earlier = lines.next_in_channel(*where, slots[0], later=False)
            later = lines.next_in_channel(*where, slots[-1], later=True)
    if not (made or earlier or later) and all(slot.memory_id == memory.id for slot in slots):
        return None
    return Conversation(
        lines=[*shown.values()],
        page=page,
        total=len(slots),
        marked=[shown[slot] for slot in own if slot in shown],
        made=sorted(made, key=lambda one: (one.memory.origin != "summary", one.memory.id)),
        is_thread=thread.kind == "thread",
        earlier=earlier,
        later=later,
    )


def exchanges(ctx: Context, found: Sequence[Stored]) -> dict[int, list[Line]]:
    """By id, each fragment among them with the line before it and the line after."""
    fragments = [one for one in found if _is_fragment(one)]
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        spans = {
            number: _with_neighbours(connection, scope, threads.by_id(connection, number))
            for number in {one.thread_id for one in fragments if one.thread_id}
        }
        by_thread = slots_by_thread(ctx, connection, {n for ids in spans.values() for n in ids})
        chosen: dict[int, list[Slot]] = {}
        for one in fragments:
            slots = sorted(slot for n in spans[one.thread_id or 0] for slot in by_thread[n])
            at = bisect_left(slots, (one.memory.created_at, one.memory.id))
            if len(slots) > max(at, 1) and slots[at].memory_id == one.memory.id:
                chosen[one.memory.id] = slots[max(at - 1, 0) : at + 2]
        said = read(ctx, connection, [slot for some in chosen.values() for slot in some])
    return {n: [said[slot] for slot in some if slot in said] for n, some in chosen.items()}


def slots_by_thread(
    ctx: Context, connection: Connection, thread_ids: Collection[int]
) -> defaultdict[int, list[Slot]]:
    found: defaultdict[int, list[Slot]] = defaultdict(list)
    for slot in lines.slots(connection, ctx.workspace_id, ctx.scope(connection), [*thread_ids]):
        found[slot.thread_id].append(slot)
    return found


def read(ctx: Context, connection: Connection, slots: Sequence[Slot]) -> dict[Slot, Line]:
    """In the same order, less any that has gone this moment."""
    ids = [slot.memory_id for slot in slots if slot.memory_id]
    kept = memories.fetch_many(connection, ctx.workspace_id, ctx.scope(connection), ids)
    loose = [slot for slot in slots if slot.message_id]
    said = {
        channel_id: lines.words(connection, channel_id, [slot.message_id for slot in loose])
        for channel_id in {slot.channel_id for slot in loose}
    }
    found = {}
    for slot in slots:
        if stored := kept.get(slot.memory_id):
            author, text = stored.memory.source_agent, stored.memory.content
        elif slot.message_id in said.get(slot.channel_id, ()):
            author, text = said[slot.channel_id][slot.message_id]
        else:
            continue
        found[slot] = Line(author, text, slot.at, slot.thread_id, slot.memory_id, slot.message_id)
    return found


def _with_neighbours(connection: Connection, scope: Scope, thread: threads.Thread) -> list[int]:
    if thread.kind == "thread" or not scope.admits(thread.channel_id):
        return [thread.id]
    return [thread.id, *lines.runs_beside(connection, thread, _PAUSE)]


def _own(ctx: Context, connection: Connection, stored: Stored, slots: Sequence[Slot]) -> list[Slot]:
    memory, where = stored.memory, (connection, ctx.workspace_id)
    if own := [slot for slot in slots if slot.memory_id == memory.id]:
        return own
    made = provenance.generated(*where, memory.id)
    names = [*(made.ending.outcome if made else provenance.sources_of(*where, memory.id))]
    ids = provenance.drawing_on(connection, stored.channel_id, names)
    return [slot for slot in slots if slot.message_id in names or slot.memory_id in ids]


def _is_fragment(stored: Stored) -> bool:
    memory = stored.memory
    is_message = memory.origin in ("captured", "imported") and stored.thread_id is not None
    return is_message and len(memory.content) <= _FRAGMENT
