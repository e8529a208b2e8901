"""The decision log, and the buttons by which a member settles an inferred outcome."""

from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from adapters.web.console import pages, site
from adapters.web.console.auth import Form, Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import Narrowed
from bot.errors import UsageError
from bot.outside import console_endings
from bot.threads import ending_answers
from bot.threads.ending_answers import Meaning
from memory_core.errors import InvalidInputError
from memory_core.recaps import log, scan
from memory_core.recaps.results import OUTCOMES, Outcome

router = APIRouter(prefix="/decisions")

_PAGE = 20


class Logged(Narrowed):
    kind: Literal["decision", "fix", "answer", "all"] = "decision"


Asked = Annotated[Logged, Query()]


@router.get("")
def show(visit: Visitor, asked: Asked) -> Response:
    ctx, kinds = visit.ctx, OUTCOMES if asked.kind == "all" else (asked.kind,)
    query = scan.Query(filters=asked.filters(visit), kinds=kinds)
    found = log.page(ctx, query, limit=_PAGE, offset=(asked.page - 1) * _PAGE)
    if not found.entries and asked.page > 1:
        return site.redirect(visit.request, "/decisions", **asked.query)
    channels, zone = ctx.visible_channels().values(), ctx.zone()

    def day_of(entry: Outcome) -> object:
        return entry.at and zone.day(entry.at)

    return pages.render(
        visit,
        "decisions",
        asked=asked,
        days=[[*some] for _, some in groupby(found.entries, day_of)],
        more=found.has_more,
        channels={one.ref: one for one in channels},
        choices=pages.channel_choices(visit, [one for one in channels if one.name]),
        questions={e.memory.id: ending_answers.question(ctx, e.memory) for e in found.entries},
    )


@router.post("/{memory_id}")
def settle(visit: Poster, form: SignedForm, memory_id: int, asked: Asked) -> Response:
    """It leads back to the log if it came from there, and nothing more is to be asked."""
    auth, meaning = site.console_auth(visit.request), _meaning(visit, form, memory_id)
    done = console_endings.settle(visit.ctx, auth, memory_id, meaning).result
    if done == "stale" and form["content"]:
        # The page of an error hands their words back.
        raise UsageError("ending.stale")
    if form["back"] == "log" and done in ("agreed", "already"):
        return site.redirect(visit.request, "/decisions", **asked.here, done=done)
    return site.redirect(visit.request, f"/memories/{memory_id}", done=done)


def _meaning(visit: Visit, form: Form, memory_id: int) -> Meaning:
    seal = form.number("seal")
    match form["answer"]:
        case "agree":
            return ending_answers.agreeing(seal)
        case "deny":
            return ending_answers.denying(seal)
        case "pick":
            return ending_answers.picking(seal, form.number("number"))
        case "tell":
            return console_endings.telling(visit.ctx, memory_id, seal, form["content"])
    raise InvalidInputError("answer", "range", "Choose agree, deny, pick or tell.")
