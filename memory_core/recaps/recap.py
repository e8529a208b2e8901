"""A period's recap: the latest of each kind within a budget of lines, and a count of all."""

from collections.abc import Mapping

from memory_core.context import Context
from memory_core.recaps import log, open_items, scan
from memory_core.recaps.results import OPEN, Recap
from memory_core.recaps.scan import Query


def recap(
    ctx: Context, query: Query, *, limit: int, page: int = 1, with_open: bool = True
) -> Recap:
    """What gave way to another of its outcomes is told on that one's line, and not counted."""
    matches = scan.matcher(ctx, query)
    with ctx.read() as connection:
        found = [*scan.scan(ctx, connection, query, matches)]
        listed = {one.row.id for one in found if one.kind in query.kinds}
        standing = [one for one in found if one.row.replaced_by not in listed or _is_outdated(one)]
        by_kind = {kind: [one for one in standing if one.kind == kind] for kind in query.kinds}
        steps = open_items.steps_in(found) if with_open else []
        totals: dict[str, int] = {kind: len(some) for kind, some in by_kind.items()}
        totals |= {OPEN: len(steps)} if with_open else {}
        cuts = _page(totals, limit, page)
        shown = [one for kind, some in by_kind.items() for one in some[cuts[kind]]]
        return Recap(
            since=query.filters.since,
            before=query.filters.before,
            outcomes=tuple(log.outcomes(ctx, connection, shown)),
            open_items=tuple(open_items.items(ctx, connection, steps and steps[cuts[OPEN]])),
            totals=totals,
            rest={name: totals[name] - cut.stop for name, cut in cuts.items()},
        )


def _is_outdated(found: scan.Found) -> bool:
    return found.row.replaced_by == found.row.id


def _page(totals: Mapping[str, int], limit: int, number: int) -> dict[str, slice]:
    """On each page the kinds get equal shares, and what one can't use goes to the others."""
    cuts = dict.fromkeys(totals, slice(0, 0))
    for _ in range(min(number, sum(totals.values()) // limit + 2)):
        left, room = {name: totals[name] - cut.stop for name, cut in cuts.items()}, limit
        for served, name in enumerate(sorted(left, key=left.__getitem__)):
            share = min(left[name], room // (len(left) - served))
            cuts[name], room = slice(cuts[name].stop, cuts[name].stop + share), room - share
    return cuts
