"""What is worth seeing first: the latest outcomes, each with its thread, then talk and notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.context import Context
from memory_core.memories import conversations
from memory_core.memories.conversations import Line
from memory_core.model import Stored
from memory_core.recaps import log
from memory_core.recaps.results import OUTCOMES, Outcome
from memory_core.recaps.scan import Query
from memory_core.store.chat import lines, threads
from memory_core.store.chat.lines import Slot
from memory_core.store.database import Connection
from memory_core.store.memory import browse, memories
from memory_core.summaries.title import topic_of
from memory_core.text import titles

_SHOWN = 6
# A conversation is looked for among so many of the latest messages.
_LATEST = 600
# Those with so many memories are preferred, and a title is looked for in so many lines.
_FULL, _READ = 3, 6


@dataclass(frozen=True, slots=True)
class Group:
    """An outcome, the size of its thread, and the other outcomes of that thread."""

    outcome: Outcome
    messages: int
    others: list[Outcome]


@dataclass(frozen=True, slots=True)
class Talk:
    """A thread that has no outcome on the page. It is opened at `memory_id`."""

    title: str
    memory_id: int
    channel_id: int
    opening: list[Line]
    messages: int


@dataclass(frozen=True, slots=True)
class Highlights:
    groups: list[Group]
    talks: list[Talk]
    notes: list[Stored]


def latest(ctx: Context) -> Highlights | None:
    """None if there is nothing to group, so that a plain list says as much."""
    query = Query(kinds=OUTCOMES, in_force=True)
    outcomes = log.page(ctx, query, limit=3 * _SHOWN).entries
    with ctx.read() as connection:
        where = (connection, ctx.workspace_id, ctx.scope(connection))
        stored = memories.fetch_many(*where, [one.memory.id for one in outcomes])
        thread_of = {n: one.thread_id or 0 for n, one in stored.items()}
        recent = Counter(lines.latest_threads(*where, _LATEST))
        settled = {*thread_of.values()}
        talking = [n for n, count in recent.items() if count > 1 and n not in settled]
        fuller = sorted(talking, key=lambda n: recent[n] < _FULL)[:_SHOWN]
        talking = [n for n in talking if n in fuller]
        if not (stored or talking):
            return None
        slots = conversations.slots_by_thread(ctx, connection, [*settled, *talking])
        # A run's outcomes may have nothing to do with each other.
        real = threads.real_among(connection, settled)
        grouped: dict[int, list[Outcome]] = {}
        for one in outcomes:
            if (thread := thread_of.get(one.memory.id)) is not None:
                grouped.setdefault(thread if thread in real else -one.memory.id, []).append(one)
        groups = []
        for some in [*grouped.values()][:_SHOWN]:
            first, *others = sorted(some, key=lambda one: one.memory.origin != "summary")
            groups.append(Group(first, len(slots[thread_of[first.memory.id]]), others))
        ids = [n for n in browse.notes(*where, 4 * _SHOWN) if n not in stored]
        notes = memories.fetch_many(*where, ids)
        talks = [_talk(ctx, connection, slots[number]) for number in talking]
    alone = [notes[n] for n in ids if n in notes and notes[n].thread_id not in talking]
    return Highlights(groups, [*filter(None, talks)], alone[:_SHOWN])


def _talk(ctx: Context, connection: Connection, slots: Sequence[Slot]) -> Talk | None:
    said = [*conversations.read(ctx, connection, slots[:_READ]).values()]
    first = next((slot.memory_id for slot in slots if slot.memory_id), 0)
    opening = memories.fetch_many(connection, ctx.workspace_id, ctx.scope(connection), [first])
    if not (said and opening):
        return None
    memory = opening[first].memory
    # A forum post has a title of its own, and a mere link that of its page.
    is_titled = not titles.is_title_from(memory.title, memory.content)
    title = "" if is_titled else topic_of([line.text for line in said])
    return Talk(title or memory.title, first, opening[first].channel_id, said, len(slots))
