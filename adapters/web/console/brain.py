"""The graph around a file, an error or a memory."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from adapters.web.console import graph_layout, pages, site
from adapters.web.console.auth import Visit, Visitor
from bot.render import cures
from memory_core import validation
from memory_core.hebbian.graph import keys
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.recall import overview, reports
from memory_core.hebbian.recall.overview import Atlas, Spot
from memory_core.memories import read
from memory_core.model import Filters
from memory_core.redaction import redact

router = APIRouter()

_LISTED, _FIXES = 8, 3


@router.get("/brain")
def show(
    visit: Visitor,
    project: str = "",
    at: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    q: str = "",
) -> Response:
    """With nothing named, it is drawn around the best match or the greatest hub."""
    ctx, projects = visit.ctx, reports.names(visit.ctx)
    if project not in projects:
        project = next((one.key for one in reports.projects(ctx) if one.key), None) or ""
    text = redact(validation.line("query", q, validation.MAX_QUERY)) if q.strip() else ""
    remembered = _remembered(visit, text) if text else []
    with overview.opened(ctx, project) as known:
        found = known.spots([*known.named(text, _LISTED), *remembered]) if text else {}
        values = {"project": project, "q": text, "matches": list(found.values())}
        if site.is_partial(visit.request):
            return pages.render(visit, "matches", 200, **values)
        hubs = known.hubs(_LISTED)
        named = known.spots([at]).values() if at is not None else found.values() if text else hubs
        centre = next(iter(named), None)
        drawn = _around(known, centre) if centre else {}
        lists = {"hubs": hubs, "highways": known.superhighways(_LISTED)}
        lists["fading"] = known.fading(_LISTED)
    return pages.render(
        visit,
        "brain",
        200,
        projects=projects,
        centre=centre,
        is_missing=centre is None and (at is not None or bool(text)),
        lists=lists,
        fixes=_fixes(visit, centre, project) if centre and centre.kind == "error" else [],
        **values | drawn,
    )


def _remembered(visit: Visit, text: str) -> list[int]:
    number = text.removeprefix("#")
    found = read.search(visit.ctx, text, Filters(), limit=_LISTED // 2).matches
    return [keys.neuron("memory", name) for name in (number, *(str(m.entry.id) for m in found))]


def _around(known: Atlas, centre: Spot) -> dict[str, object]:
    paths = known.around(centre)
    pictures = {
        "wide": graph_layout.wide(centre, paths),
        "narrow": graph_layout.narrow(centre, paths),
    }
    return {"paths": paths, "pictures": pictures}


def _fixes(visit: Visit, error: Spot, project: str) -> list[object]:
    found = fixes.matching(visit.ctx, error.name, project)
    shown = (match.fix for match in found[:_FIXES])
    return [(fix, cures.next_step(fix, visit.say), cures.tally(fix, visit.say)) for fix in shown]
