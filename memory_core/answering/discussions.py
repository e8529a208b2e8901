"""Groups memories into discussions: all that is kept of one thread, or one memory by itself."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from memory_core.context import Context
from memory_core.errors import MemoryNotFoundError
from memory_core.memories import history, read
from memory_core.model import Memory, Stored, is_imported_message
from memory_core.store.chat import threads
from memory_core.store.database import Connection
from memory_core.store.memory import memories
from memory_core.summaries.outline import is_summary

# A thread's id, or the negative of a lone memory's.
Key = int

_A_WORD = 40


@dataclass(frozen=True)
class Discussion:
    """`memories` are in force and in the viewer's sight, oldest first. `hit` led to it."""

    key: Key
    memories: tuple[Stored, ...]
    hit: Stored
    # The ids of the messages to which a person had more than a word to say.
    answered: frozenset[int] = frozenset()
    # The thread that was found, if it has given way to this one.
    former: tuple[Stored, ...] = ()

    @property
    def ids(self) -> frozenset[int]:
        return frozenset(one.memory.id for one in self.memories)

    @cached_property
    def messages(self) -> list[Stored]:
        """With an agent's unconfirmed answer that a person took up, and the agent went on from."""
        said = [one.memory.created_at for one in self.memories if is_message(one.memory)]

        def is_overtaken(one: Memory) -> bool:
            is_doubted = one.id in self.answered and not one.confirmed
            return is_doubted and bool(self.summary and said) and one.created_at < said[-1]

        return [one for one in self.memories if is_message(one.memory) or is_overtaken(one.memory)]

    @property
    def summary(self) -> Stored | None:
        return next((one for one in reversed(self.memories) if is_summary(one.memory)), None)

    @property
    def kept(self) -> list[Stored]:
        """What was saved on purpose, and answers that were kept."""
        said = {one.memory.id for one in self.messages}
        others = (one for one in self.memories if one.memory.id not in said)
        return [one for one in others if not is_summary(one.memory)]

    @property
    def at(self) -> datetime:
        """When it last had something to say. A summary may be made long after its thread."""
        if messages := self.messages:
            return messages[-1].memory.created_at
        return max(one.memory.updated_at for one in self.memories)

    @property
    def is_talk(self) -> bool:
        return len(self.kept) < len(self.memories)

    @property
    def is_ruling(self) -> bool:
        """People had their say in it, which sets it apart from an agent's answer to a question."""
        return bool(self.answered or (self.summary and not self.messages))


def is_message(memory: Memory) -> bool:
    return not memory.question and (memory.origin == "captured" or is_imported_message(memory))


def grouped(ctx: Context, ids: Iterable[int]) -> dict[Key, list[Stored]]:
    """In the order of each discussion's first."""
    found: dict[Key, list[Stored]] = {}
    loaded = [one for one in read.load(ctx, [*ids]) if not one.memory.proposed]
    with ctx.read() as connection:
        for stored, key in zip(loaded, _keys(connection, loaded), strict=True):
            found.setdefault(key, []).append(stored)
    return found


def around(ctx: Context, hit: Stored) -> Discussion | None:
    """The discussion of a memory or, if a member let that give way, the one that took its place.

    What a thread said before its outcome was replaced or retired goes with that outcome.
    """
    if not (hit.thread_id and _is_of_thread(hit.memory)):
        return Discussion(-hit.memory.id, (hit,), hit)
    with ctx.read() as connection:
        scope, passed, former = ctx.scope(connection), set(), tuple[Stored, ...]()
        while (key := _keys(connection, [hit])[0]) > 0:
            every = memories.in_thread(connection, ctx.workspace_id, scope, key, replaced=True)
            every = sorted(
                (one for one in every if not one.memory.proposed), key=lambda s: s.memory.created_at
            )
            ended = [one for one in every if _ends_thread(one, every)]
            since = max((one.memory.updated_at for one in ended), default=None)
            standing = [
                one
                for one in every
                if one.memory.replaced_by is None
                if not since or one.memory.created_at > since or _is_considered(one)
            ]
            if any(one.memory.id == hit.memory.id for one in standing):
                answered = _answered(connection, key, standing)
                return Discussion(key, tuple(standing), hit, answered, former)
            if not ended or key in passed:
                return None
            passed.add(key)
            former = former or tuple(every)
            try:
                hit = history.newest(ctx, connection, ended[-1])
            except MemoryNotFoundError:
                return None
            if history.is_outdated(hit.memory):
                return None
    return Discussion(key, (hit,), hit, former=former)


def _answered(connection: Connection, thread_id: int, standing: list[Stored]) -> frozenset[int]:
    kept = [one.memory for one in standing if is_message(one.memory) or one.memory.question]
    times = [one.created_at for one in kept]
    return frozenset(
        kept[before - 1].id
        for row in (threads.messages_of(connection, thread_id) if kept else ())
        if row.length > _A_WORD and not (row.from_agent or row.to_bot)
        if (before := bisect_left(times, row.sent_at))
    )


def _ends_thread(stored: Stored, every: list[Stored]) -> bool:
    one = stored.memory
    if one.replaced_by is None or not _is_of_thread(one):
        return False
    is_moved = all(other.memory.id != one.replaced_by for other in every)
    return is_summary(one) or is_moved or stored is every[-1]


def _is_of_thread(memory: Memory) -> bool:
    return is_message(memory) or is_summary(memory) or bool(memory.question)


def _is_considered(stored: Stored) -> bool:
    """It stands until it is itself replaced."""
    return not is_message(stored.memory) or stored.memory.confirmed


def _keys(connection: Connection, found: list[Stored]) -> list[Key]:
    """A run of a channel's messages mixes subjects, and so may what is saved in a thread."""
    ids = [one.thread_id or 0 if _is_of_thread(one.memory) else 0 for one in found]
    real = threads.real_among(connection, {*ids} - {0})
    return [key if key in real else -one.memory.id for one, key in zip(found, ids, strict=True)]
