"""Goes through a period's memories, and tells of each what it counts as in a recap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memory_core import validation
from memory_core.answering.topics import topic_of
from memory_core.context import Context
from memory_core.memories import read
from memory_core.model import Filters
from memory_core.recaps import statements
from memory_core.recaps.results import KINDS, Kind
from memory_core.recaps.statements import THREAD, Step
from memory_core.store.database import Connection
from memory_core.store.memory import provenance, recaps
from memory_core.store.memory.provenance import Generated
from memory_core.store.memory.recaps import Row
from memory_core.summaries.outline import is_laid_out
from memory_core.text import terms

_BY_MEANING = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """The dates of `filters` are when something was said or settled, not when it was saved."""

    filters: Filters = Filters()  # noqa: RUF009
    kinds: tuple[Kind, ...] = KINDS
    subject: str = ""
    # Leave out what has been replaced, or marked as outdated.
    in_force: bool = False
    # Add what was said before the period, and only kept within it.
    with_late: bool = False


class Found(NamedTuple):
    """A thread with no outcome has no `kind`. `steps` include those that are `ticked`."""

    row: Row
    kind: Kind | None
    made: Generated | None
    steps: Sequence[Step]
    ticked: frozenset[int]


def matcher(ctx: Context, query: Query) -> Callable[[Row], bool]:
    """It may ask a model, so call it before opening a connection."""
    filters, topic, close = query.filters, topic_of(query.subject), set[int]()
    if query.subject:
        # A summary may have been saved before its thread ended, or long after.
        anytime = replace(filters, since=None, before=None)
        text = query.subject[: validation.MAX_QUERY]
        close = {m.entry.id for m in read.search(ctx, text, anytime, limit=_BY_MEANING).matches}
    # The start of each word's stem, which rules most texts out at little cost.
    starts = [terms.stem(word)[:3] for word in topic.words]

    def is_on_subject(row: Row) -> bool:
        text = terms.fold(" ".join([row.title, row.question or "", row.content, *row.tags]))
        if not all(start in text for start in starts):
            return False
        near = {word for word in text.split() for start in starts if start in word}
        return topic.found_in(" ".join(near)) == topic.words

    def matches(row: Row) -> bool:
        return (
            not (query.in_force and row.replaced_by)
            and filters.admit_topic(row.category, row.tags)
            and filters.admit_agent(row.source_agent)
            and (not query.subject or row.id in close or (bool(starts) and is_on_subject(row)))
        )

    return matches


def scan(
    ctx: Context, connection: Connection, query: Query, matches: Callable[[Row], bool]
) -> Iterator[Found]:
    """The latest first. It has every summary, whatever the kinds, for its open items."""
    where, scope, filters = (connection, ctx.workspace_id), ctx.scope(connection), query.filters
    copies = recaps.repeating(*where, scope, filters)
    for batch in recaps.said(*where, scope, filters, query.kinds, late=query.with_late):
        rows = [*filter(matches, batch)]
        twice = copies | _summed_up(ctx, connection, rows)
        yield from classified(ctx, connection, [row for row in rows if row.id not in twice])


def classified(ctx: Context, connection: Connection, rows: Sequence[Row]) -> Iterator[Found]:
    where = (connection, ctx.workspace_id)
    summaries = {
        row.id: row.thread_id
        for row in rows
        if row.origin == "summary" or row.inferred or is_laid_out(row.content)
    }
    made = provenance.generated_among(*where, [*summaries])
    ticks = recaps.ticked(*where, [*summaries])
    answered = recaps.answered(connection, [*filter(None, summaries.values())])
    fixes = recaps.with_fix(*where, [row.id for row in rows if row.question])
    for row in rows:
        if row.id in summaries:
            kind, steps = _of_summary(row, made.get(row.id), is_answered=row.thread_id in answered)
            done = frozenset(step.item for step in steps if (row.id, step.item) in ticks)
            yield Found(row, kind, made.get(row.id), steps, done)
        elif row.category == "decision":
            yield Found(row, "decision", None, (), frozenset())
        else:
            kind = "fix" if row.id in fixes else "answer" if row.question else "note"
            yield Found(row, kind, None, (), frozenset())


def _summed_up(ctx: Context, connection: Connection, rows: Sequence[Row]) -> set[int]:
    """The kept answers that are the very outcome of their thread's summary."""
    where = (connection, ctx.workspace_id)
    threads = {row.id: row.thread_id for row in rows if row.origin == "answer" and row.thread_id}
    summaries = recaps.summaries_of(connection, [*threads.values()])
    made = provenance.generated_among(*where, [*summaries.values()])
    beside = {
        n: made[at] for n, thread in threads.items() if (at := summaries.get(thread, 0)) in made
    }
    sources = provenance.sources_among(*where, [*beside])
    return {n for n, said in sources.items() if said.keys() & beside[n].ending.outcome}


def _of_summary(
    row: Row, made: Generated | None, *, is_answered: bool
) -> tuple[Kind | None, list[Step]]:
    outline = statements.outline(row.content)
    steps = [] if row.replaced_by else statements.steps(outline, made)
    if statements.is_settled(outline, row.content, row.category, made):
        if row.category == "decision" or outline.under("decision"):
            return "decision", steps
        return "fix" if row.category == "fact" or outline.under("fix") else "note", steps
    # A busy channel's summary has several subjects, and so no one outcome to wait for.
    if is_answered or row.replaced_by or outline.under("topics"):
        return None, steps
    return None, [Step(THREAD, "", ""), *steps]
