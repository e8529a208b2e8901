"""The audit log, by person, action and date."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from adapters.web.console import pages
from adapters.web.console.auth import Visitor
from adapters.web.console.query import Day, Number
from bot.locales import Translator
from memory_core.admin import audit_log, people
from memory_core.text.terms import fold

router = APIRouter()

_PAGE = 50


class Wanted(BaseModel):
    who: str = ""
    action: str = ""
    since: Day = None
    until: Day = None
    page: Number = 1


@router.get("/settings/audit")
def show(visit: Visitor, asked: Annotated[Wanted, Query()]) -> Response:
    ctx, zone = visit.ctx, visit.ctx.zone()
    since = zone.start_of(asked.since) if asked.since else None
    before = zone.end_of(asked.until) if asked.until else None
    wanted = audit_log.Filter(asked.who, asked.action, since, before)
    lines = audit_log.lines(ctx, wanted, limit=_PAGE + 1, offset=(asked.page - 1) * _PAGE)
    names, actions = audit_log.choices(ctx)
    channels = ctx.visible_channels()
    return pages.render(
        visit,
        "audit",
        asked=asked,
        query=asked.model_dump(exclude_defaults=True, exclude={"page"}),
        lines=lines[:_PAGE],
        more=len(lines) > _PAGE,
        channels=channels,
        by_ref={channel.ref: channel for channel in channels.values()},
        name_of=partial(people.name_of, ctx),
        people=_alphabetical(
            {one: pages.person(visit.say, one, name) for one, name in names.items()}
        ),
        actions=_alphabetical({action: _label(visit.say, action) for action in actions}),
    )


def _label(say: Translator, action: str) -> str:
    """Some verbs read badly without their object, and have a name of their own."""
    keys = (f"console.audit.{table}.{action}" for table in ("label", "action"))
    return next((say(key) for key in keys if say.knows(key)), action)


def _alphabetical(options: dict[str, str]) -> list[tuple[str, str]]:
    return sorted(options.items(), key=lambda option: fold(option[1]))
