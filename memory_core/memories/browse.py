"""Looking through what a viewer may see, a page at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from memory_core import access
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.memories import forget, read
from memory_core.model import Filters, ListState, Stored
from memory_core.store.database import Connection
from memory_core.store.memory import browse, memories
from memory_core.store.memory.browse import Shelf

_MOST_WORDS = 12


@dataclass(frozen=True, slots=True)
class Page:
    found: list[Stored]
    total: int
    # Bounds "all of these", so that what is saved later is not among them.
    last_id: int


@dataclass(frozen=True, slots=True)
class Names:
    """What there is to filter by, the commonest first."""

    categories: list[str]
    agents: list[str]
    channels: list[Channel]


def page(
    ctx: Context,
    state: ListState,
    filters: Filters,
    words: Sequence[str] = (),
    *,
    limit: int,
    offset: int,
    typed: bool = False,
) -> Page:
    """Names that were `typed` match as in a search, and those that were picked exactly."""
    with ctx.read() as connection:
        where = (connection, ctx.workspace_id, ctx.scope(connection))
        shelf = _shelf(ctx, connection, state, filters)
        shelf = replace(shelf, words=tuple(words[:_MOST_WORDS]), typed=typed)
        chosen, total, last_id = browse.page(*where, shelf, limit, offset)
        found = memories.unchecked(connection, ctx.workspace_id, chosen)
        return Page([found[n] for n in chosen], total, last_id)


def ids(ctx: Context, state: ListState, filters: Filters, *, last_id: int, limit: int) -> list[int]:
    with ctx.read() as connection:
        shelf = replace(_shelf(ctx, connection, state, filters), last_id=last_id)
        return browse.page(connection, ctx.workspace_id, ctx.scope(connection), shelf, limit, 0)[0]


def names(ctx: Context, state: ListState = "all") -> Names:
    with ctx.read() as connection:
        shelf = _shelf(ctx, connection, state, Filters())
        rows = browse.names(connection, ctx.workspace_id, ctx.scope(connection), shelf)
    known = ctx.visible_channels()
    categories, agents, channels = Counter[str](), Counter[str](), Counter[int]()
    for category, agent, channel_id, count in sorted(rows):
        categories[category] += count
        agents[agent] += count
        channels[channel_id] += count
    return Names(
        [name for name, _ in categories.most_common()],
        [name for name, _ in agents.most_common()],
        [known[number] for number, _ in channels.most_common() if number in known],
    )


def most_read(ctx: Context, limit: int) -> list[Stored]:
    with ctx.read() as connection:
        best = browse.most_read(connection, ctx.workspace_id, ctx.scope(connection), limit)
    return read.load(ctx, best)


def by_day(ctx: Context) -> list[tuple[date, bool, int]]:
    with ctx.read() as connection:
        return browse.by_day(connection, ctx.workspace_id, ctx.scope(connection), ctx.zone())


def _shelf(ctx: Context, connection: Connection, state: ListState, filters: Filters) -> Shelf:
    """A forgotten memory shows only to those who could restore it."""
    author = None if access.is_admin(ctx.viewer) else ctx.known_actor(connection) or 0
    return Shelf(state, filters, datetime.now(UTC) - forget.UNDO_PERIOD, author)
