"""What a captured message names fires together, and so do a solved thread's error and files."""

from collections.abc import Sequence

from memory_core.context import Context
from memory_core.extraction.file_names import paths_in
from memory_core.extraction.find_errors import errors_in
from memory_core.extraction.signatures import signature
from memory_core.extraction.tool_names import tools_in
from memory_core.hebbian.graph import event_log, sessions
from memory_core.locations import tidy_path
from memory_core.memo import memoised
from memory_core.model import Stored
from memory_core.store.chat import threads
from memory_core.store.database import Connection
from memory_core.store.graph import events, fixes
from memory_core.store.graph.events import Event
from memory_core.store.graph.fixes import Recorded
from memory_core.text.excerpts import plain


def notice_new(ctx: Context, connection: Connection, added: Sequence[Stored]) -> None:
    """Learn from captures that have just been stored. The more at once, the less each costs."""
    named = [(one, items) for one in added if _teaches(one, items := _items(one))]
    if named:
        real = threads.real_among(connection, {one.thread_id or 0 for one, _ in named})
        new = [_event(one, items, threaded=one.thread_id in real) for one, items in named]
        event_log.log_all(ctx, connection, new)


def notice(ctx: Context, connection: Connection, stored: Stored) -> None:
    """Learn from a capture that is edited, or now known to open a thread."""
    threaded = bool(threads.real_among(connection, [stored.thread_id or 0]))
    new = _event(stored, _items(stored), threaded=threaded)
    logged = events.of_memory(connection, ctx.workspace_id, stored.memory.id)
    old = [event for event in logged if event.context]
    if all((event.items, event.context) == (new.items, new.context) for event in old):
        if any(event.session == new.session for event in old):
            return
        old = []
    _replace(ctx, connection, stored, old, [new] if _teaches(stored, new.items) else [])


def unlearn(ctx: Context, connection: Connection, stored: Stored) -> None:
    """Undo all that was learned from a memory that is no longer a capture or a summary."""
    logged = events.of_memory(connection, ctx.workspace_id, stored.memory.id)
    _replace(ctx, connection, stored, [event for event in logged if event.context], [])
    told = fixes.of_memory(connection, ctx.workspace_id, stored.memory.id)
    fixes.remove(connection, [fix.id for fix in told])


def notice_fixes(
    ctx: Context, connection: Connection, summary: Stored, told: Sequence[Recorded]
) -> None:
    """The summary's title says what the files were changed for."""
    memory = summary.memory
    new = [
        Event(
            "resolve",
            [["error", fix.signature["headline"]], *(["file", name] for name in fix.files)],
            memory.created_at,
            summary.channel_id,
            summary.actor_id,
            context=memory.title,
            memory_id=memory.id,
        )
        for fix in told
        if fix.files and not memory.proposed
    ]
    logged = events.of_memory(connection, ctx.workspace_id, memory.id)
    old = [event for event in logged if event.verb == "resolve"]
    if [(one.items, one.context) for one in old] != [(one.items, one.context) for one in new]:
        _replace(ctx, connection, summary, old, new)


def _replace(
    ctx: Context, connection: Connection, of: Stored, old: Sequence[Event], new: Sequence[Event]
) -> None:
    event_log.replace(ctx, connection, old, new, forgotten=of.forgotten_at is not None)


def _items(stored: Stored) -> list[list[str]]:
    memory = stored.memory
    items = items_in(memory.content)
    return [*items, ["memory", str(memory.id)]] if items else []


def _teaches(stored: Stored, items: Sequence[Sequence[str]]) -> bool:
    """An opening message that names nothing still says what its thread's files were for."""
    return bool(items) or (stored.memory.key or "").startswith("task_")


@memoised
def items_in(text: str) -> list[list[str]]:
    """The errors, tools and files that it names."""
    return [
        *(["error", signature(error).headline] for error in errors_in(text)),
        *(["tool", tool] for tool in tools_in(text)),
        *(["file", path] for path in map(tidy_path, paths_in(text)) if path),
    ]


def _event(stored: Stored, items: Sequence[Sequence[str]], *, threaded: bool) -> Event:
    """A thread is one work session. In unthreaded talk, each author has their own."""
    memory = stored.memory
    return Event(
        "mention" if threaded else "fire",
        items,
        memory.created_at,
        stored.channel_id,
        stored.actor_id,
        session=f"{memory.channel}/{memory.thread}"[-sessions.MAX_SESSION :],
        context=plain(memory.content[: 2 * sessions.MAX_CONTEXT])[: sessions.MAX_CONTEXT] or "…",
        memory_id=memory.id,
    )
