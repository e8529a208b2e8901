"""The decision log: decisions, fixes, answers and notes by time, with what replaced what."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from memory_core.context import Context
from memory_core.recaps import scan, statements
from memory_core.recaps.results import Outcome, Replaced
from memory_core.recaps.scan import Found, Query
from memory_core.store.database import Connection
from memory_core.store.memory import memories, provenance, recaps


@dataclass(frozen=True, slots=True)
class Page:
    entries: list[Outcome]
    has_more: bool


def page(ctx: Context, query: Query, *, limit: int, offset: int = 0) -> Page:
    """The latest first. It stops reading at the page's end, so it has no total."""
    matches = scan.matcher(ctx, query)
    with ctx.read() as connection:
        found = (
            one for one in scan.scan(ctx, connection, query, matches) if one.kind in query.kinds
        )
        taken = [*islice(found, offset, offset + limit + 1)]
        return Page(outcomes(ctx, connection, taken[:limit]), len(taken) > limit)


def outcomes(ctx: Context, connection: Connection, found: Sequence[Found]) -> list[Outcome]:
    where, ids = (connection, ctx.workspace_id), [one.row.id for one in found]
    older = recaps.replaced_by(*where, ctx.scope(connection), ids)
    loaded = {n: one.memory for n, one in memories.unchecked(*where, [*ids, *older]).items()}
    made = provenance.generated_among(*where, older)
    entries = []
    for row, kind, generated, *_ in found:
        assert kind is not None
        memory = loaded[row.id]
        text, about = statements.outcome(memory, generated), statements.subject(memory)
        replaces = tuple(
            Replaced(n, statements.outcome(loaded[n], made.get(n), statements.SUBJECT_LENGTH))
            for n in older
            if loaded[n].replaced_by == row.id
        )
        if about.removesuffix("…").casefold() in text.casefold():
            about = ""
        entries.append(
            Outcome(
                kind=kind, text=text, about=about, at=row.said_at, memory=memory, replaces=replaces
            )
        )
    return entries
