"""Recaps and open items."""

from typing import Annotated

from fastapi import APIRouter, Query

from adapters.web.api.fields import Id, Limit, Ref, Text
from adapters.web.guard import Caller
from memory_core.recaps.results import Kind, OpenItem, Recap

router = APIRouter(tags=["Recaps"])

_Period = Annotated[
    Text | None,
    Query(description="Like `14d`, `last week` or `since 2026-03-01`, in the workspace's zone."),
]


@router.get("/recap")
def recap(
    caller: Caller,
    period: _Period = None,
    channel: Ref | None = None,
    about: Text | None = None,
    kind: Kind | None = None,
    limit: Limit = 50,
    page: Annotated[int, Query(ge=1, le=2**31)] = 1,
) -> Recap:
    """The decisions, fixes, answers, notes and open items of a period, by default 7 days."""
    return caller.workspace.recap(
        period, channel=channel, about=about, kind=kind, limit=limit, page=page
    )


@router.get("/open-items")
def open_items(
    caller: Caller,
    period: _Period = None,
    channel: Ref | None = None,
    about: Text | None = None,
    done: bool = False,
    limit: Limit = 50,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
) -> list[OpenItem]:
    """Next steps and unsettled threads, by default of 90 days. With `done`, those ticked off."""
    return caller.workspace.open_items(
        period, channel=channel, about=about, done=done, limit=limit, offset=offset
    )


@router.put("/memories/{id}/ticks/{item}")
def tick(id: Id, item: Id, caller: Caller) -> OpenItem:
    """Tick an open item off. It needs an admin token."""
    return caller.writing().tick(id, item)


@router.delete("/memories/{id}/ticks/{item}")
def untick(id: Id, item: Id, caller: Caller) -> OpenItem:
    """Reopen an item that was ticked off."""
    return caller.writing().tick(id, item, done=False)
