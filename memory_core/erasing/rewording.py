"""Changes what memories say and once said, in place, so that no earlier wording is left."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from memory_core import adding, drafts, saving
from memory_core.context import Context
from memory_core.hebbian import mentions
from memory_core.model import Turn
from memory_core.store import editions, index, jobs, memories, provenance, traces, transcripts
from memory_core.store.database import Connection
from memory_core.store.editions import Edition
from memory_core.store.provenance import Generated
from memory_core.store.traces import Line
from memory_core.store.wiring import batches

Reword = Callable[[str], str]


def reword(ctx: Context, connection: Connection, ids: Sequence[int], change: Reword) -> list[int]:
    """Pass every version of these memories through `change`, and return those that it changed."""
    changed = []
    for some in batches(ids):
        for memory_id, history in editions.of(connection, ctx.workspace_id, some).items():
            new = [_reworded(edition, change) for edition in history]
            if new != history:
                rewrite(ctx, connection, memory_id, history, new)
                changed.append(memory_id)
            if made := provenance.generated(connection, ctx.workspace_id, memory_id):
                after = _regenerated(made, change)
                provenance.set_generated(connection, ctx.workspace_id, memory_id, after)
    announce(ctx, connection, changed)
    return changed


def rewrite(
    ctx: Context,
    connection: Connection,
    memory_id: int,
    old: Sequence[Edition],
    new: Sequence[Edition],
) -> None:
    """Put `new` in the place of a memory's history. The last of it is the memory as it stands."""
    past = {edition.version: edition for edition in old[:-1]}
    for edition in new[:-1]:
        if past.pop(edition.version) != edition:
            editions.overwrite(connection, ctx.workspace_id, memory_id, edition)
    if past:
        editions.drop(connection, ctx.workspace_id, memory_id, past.keys())
    if new[-1] == old[-1]:
        return
    values = asdict(new[-1]) | {"digest": adding.digest(new[-1].content)}
    if new[-1].key != old[-1].key:
        values |= _rekeyed(ctx, connection, memory_id, new[-1].key)
    saving.touch(ctx, connection, memory_id, **values)
    stored = memories.unchecked(connection, ctx.workspace_id, [memory_id])[memory_id]
    index.drop(connection, ctx.workspace_id, memory_id)
    adding.make_findable(ctx, connection, [stored])
    if stored.memory.origin == "captured":
        mentions.notice(ctx, connection, stored)


def announce(ctx: Context, connection: Connection, rewritten: Sequence[int]) -> None:
    """Cancel the replies that show what these memories said, and give them vectors anew."""
    if rewritten:
        tokens = [jobs.memory_token(memory_id) for memory_id in rewritten]
        jobs.cancel_holding(connection, ctx.workspace_id, tokens, spare=ctx.job_id)
        saving.embed_later(ctx, rewritten)


def reword_line(connection: Connection, line: Line, change: Reword) -> None:
    texts = {name: text for name in traces.TEXTS if (text := line.message.get(name))}
    if (new := {name: change(text) for name, text in texts.items()}) != texts:
        transcripts.amend(connection, line.channel_id, line.message_id, line.message | new)


def _reworded(edition: Edition, change: Reword) -> Edition:
    content = change(edition.content) or "…"
    derived = edition.title == drafts.title_from(edition.content)
    title = drafts.title_from(content) if derived else _title(edition.title, change)
    return replace(edition, title=title, content=content, tags=_tags(edition.tags, change))


def _regenerated(made: Generated, change: Reword) -> Generated:
    old = made.summary
    derived = old.title == drafts.title_from(old.content)
    content = change(old.content) or "…"
    title = drafts.title_from(content) if derived else _title(old.title, change)
    summary = replace(old, title=title, content=content, tags=tuple(_tags(old.tags, change)))
    quotes = {name: Turn(turn.author, change(turn.text)) for name, turn in made.quotes.items()}
    return Generated(summary, change(made.notes), quotes)


def _title(title: str, change: Reword) -> str:
    return change(title)[: drafts.MAX_TITLE] or "…"


def _tags(tags: Sequence[str], change: Reword) -> list[str]:
    """A summary's tags are the names in it, in lower case."""
    return [tag for tag in tags if change(tag) == tag and change(tag.title()) == tag.title()]


def _rekeyed(
    ctx: Context, connection: Connection, memory_id: int, key: str | None
) -> dict[str, str | None]:
    """The memory goes without a key that another has taken meanwhile."""
    stored = memories.unchecked(connection, ctx.workspace_id, [memory_id])[memory_id]
    if stored.forgotten_at or stored.memory.proposed:
        return {"key": key}
    if key and memories.by_key(connection, ctx.workspace_id, stored.channel_id, key):
        key = None
    return {"key": key, "live_key": key}
