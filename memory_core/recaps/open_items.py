"""Open items: summaries' next steps, and threads with no outcome. Only their ticks are stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memory_core import access
from memory_core.context import Context, retried
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.recaps import scan, statements
from memory_core.recaps.results import OpenItem
from memory_core.recaps.scan import Found, Query
from memory_core.recaps.statements import THREAD, Step
from memory_core.store.database import Connection
from memory_core.store.memory import memories, recaps


class NoItemError(InvalidInputError):
    def __init__(self, memory_id: int, item: int) -> None:
        message = f"Memory {memory_id} has no open item {item}. Its thread may have settled it."
        super().__init__("item", "range", message)


@dataclass(frozen=True, slots=True)
class Page:
    items: list[OpenItem]
    total: int
    # How many there are of those that were not asked for: ticked off, or else open.
    opposite: int


def page(ctx: Context, query: Query, *, limit: int, offset: int = 0, done: bool = False) -> Page:
    """The latest first. With `done`, those that were ticked off."""
    query = replace(query, kinds=())
    matches = scan.matcher(ctx, query)
    with ctx.read() as connection:
        found = [*scan.scan(ctx, connection, query, matches)]
        every, others = steps_in(found, done=done), steps_in(found, done=not done)
        return Page(items(ctx, connection, every[offset : offset + limit]), len(every), len(others))


@retried
def tick(ctx: Context, memory_id: int, item: int, *, done: bool = True) -> tuple[OpenItem, bool]:
    """Tick an item off, or reopen it. Return it, and whether that changed anything."""
    access.require_unblocked(ctx.viewer)
    with ctx.write() as connection:
        stored = ctx.find(connection, memory_id)
        if not (access.is_member(ctx.viewer) and ctx.scope(connection).admits(stored.channel_id)):
            raise NotAllowedError("tick")
        row = recaps.row_of(connection, ctx.workspace_id, memory_id)
        [found] = scan.classified(ctx, connection, [row])
        step = next((step for step in found.steps if step.item == item), None)
        if step is None or stored.memory.proposed:
            raise NoItemError(memory_id, item)
        if is_news := done != (item in found.ticked):
            recaps.set_tick(connection, ctx.workspace_id, memory_id, item, done=done)
            ctx.log(connection, "tick" if done else "untick", stored)
        return replace(items(ctx, connection, [(found, step)])[0], done=done), is_news


def steps_in(found: Iterable[Found], *, done: bool = False) -> list[tuple[Found, Step]]:
    return [(one, step) for one in found for step in one.steps if (step.item in one.ticked) == done]


def items(
    ctx: Context, connection: Connection, steps: Sequence[tuple[Found, Step]]
) -> list[OpenItem]:
    loaded = memories.unchecked(connection, ctx.workspace_id, [one.row.id for one, _ in steps])

    def item_of(found: Found, step: Step) -> OpenItem:
        memory, is_thread = loaded[found.row.id].memory, step.item == THREAD
        return OpenItem(
            item=step.item,
            text=statements.problem(memory) if is_thread else step.text,
            about="" if is_thread else statements.subject(memory),
            owner=step.owner,
            at=found.row.said_at,
            memory=memory,
            done=step.item in found.ticked,
        )

    return [item_of(*pair) for pair in steps]
