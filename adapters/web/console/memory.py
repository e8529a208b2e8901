"""One memory on a page of its own, and its buttons."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from adapters.web.console import diffs, edit, memory_list, pages, query, site
from adapters.web.console.auth import Poster, SignedForm, Visit, Visitor
from adapters.web.console.query import Asked, Number, Wanted
from bot.errors import UsageError
from bot.outside import console_endings
from bot.render import cards
from bot.threads import ending_answers
from memory_core.hebbian.graph import keys
from memory_core.memories import actions, conversations, forget, history, read, review, stale
from memory_core.model import Version
from memory_core.reasons import HitReasons

router = APIRouter()

_SESSION = "console"
_RELATED, _VERSIONS = 5, 10


@dataclass(frozen=True, slots=True)
class Step:
    version: Version
    before: Version | None
    pieces: list[diffs.Piece]


@dataclass(frozen=True, slots=True)
class Why:
    place: int
    reasons: HitReasons


class Opened(Wanted):
    """The list that led here, and the pages of the memory's versions and conversation."""

    versions: Number = Field(1, exclude=True)
    talk: Number | None = Field(None, exclude=True)


@router.get("/memories/{memory_id}")
def show(visit: Visitor, memory_id: int, asked: Annotated[Opened, Query()]) -> Response:
    ctx = visit.ctx
    stored = actions.find(ctx, memory_id)
    why, talk, question, related, versions = None, None, None, [], []
    if not stored.forgotten_at:
        why = _why(visit, asked, memory_id) if asked.q else None
        talk = conversations.of(ctx, stored, asked.talk)
        question = ending_answers.question(ctx, stored.memory)
        related = read.related(ctx, stored.memory, limit=_RELATED)
        if talk:
            shown = {line.memory_id for line in talk.lines} | {one.memory.id for one in talk.made}
            related = [one for one in related if one.memory.id not in shown]
        versions = history.history(ctx, memory_id)
        if _is_opening(visit, asked):
            stored = read.open_memory(ctx, memory_id, _SESSION)
    tile, *others = memory_list.tiles(visit, [stored, *related])
    return pages.render(
        visit,
        "memory",
        asked=asked,
        tile=tile,
        seen=actions.stamp(stored),
        is_stale=stale.months(stored.memory, visit.began) > 0,
        seen_by=cards.who_sees(tile.channel, visit.say),
        masking=cards.masking(stored.memory, visit.say),
        why=why,
        related=others,
        talk=talk,
        talk_size=conversations.PAGE,
        made=memory_list.tiles(visit, talk.made) if talk else [],
        zone=ctx.zone().name or ctx.zone().local(stored.memory.created_at).tzname(),
        question=question,
        may_tell=console_endings.speaker(ctx, stored.memory) is not None,
        most_words=ending_answers.MAX_OWN_WORDS,
        older=[] if stored.forgotten_at else edit.older_to_ask_about(visit, stored),
        steps=_steps(versions, asked.versions),
        has_older=len(versions) > asked.versions * _VERSIONS,
        successor=history.successor(stored.memory),
        verdict=review.verdict_on(ctx, memory_id) if stored.memory.proposed else None,
        may_forget=forget.may_forget(ctx, stored),
        neuron=keys.neuron("memory", str(memory_id)),
    )


@router.post("/memories/{memory_id}/{deed}")
def act(
    visit: Poster, form: SignedForm, memory_id: int, deed: actions.Action, asked: Asked
) -> Response:
    version = form.number("version") if deed == "revert" else 0
    now = actions.apply(visit.ctx, deed, memory_id, seen=form["seen"], version=version)
    done = "stale" if now is None else deed if now == memory_id else "proposed"
    return site.redirect(visit.request, f"/memories/{now or memory_id}", **asked.here, done=done)


def _is_opening(visit: Visit, asked: Opened) -> bool:
    """Coming back from a button, turning a page, and a browser's prefetch are no accesses."""
    request = visit.request
    return (asked.versions, asked.talk) == (1, None) and not (
        "done" in request.query_params or "sec-purpose" in request.headers
    )


def _why(visit: Visit, asked: Wanted, memory_id: int) -> Why | None:
    with suppress(UsageError):
        search = asked.search(visit)
        matches = query.ranking(visit, search).matches if search.words else []
        for place, match in enumerate(matches, 1):
            if match.entry.id == memory_id:
                return Why(place, match.reasons)
    return None


def _steps(versions: list[Version], page: int) -> list[Step]:
    """The newest first, each against the one before it."""
    pairs = list(zip(versions, [None, *versions], strict=False))[::-1]
    return [
        Step(version, before, diffs.compare(before.content, version.content) if before else [])
        for version, before in pairs[(page - 1) * _VERSIONS : page * _VERSIONS]
    ]
