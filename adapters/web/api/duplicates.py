"""Memories that no longer hold, and memories that repeat each other."""

from typing import Annotated

from fastapi import APIRouter, Query

from adapters.web.api.fields import Body, Id, Limit, MemoryId, Ref
from adapters.web.guard import Caller
from memory_core.model import Duplicate, Memory

router = APIRouter(tags=["Memories"])


class Replacement(Body):
    by: MemoryId


class Merger(Body):
    into: MemoryId


class Duplicates(Body):
    limit: Limit = 100
    channel: Ref | None = None


@router.post("/memories/{id}/replace")
def replace_memory(id: Id, body: Replacement, caller: Caller) -> Memory:
    """Takes it out of search and into the history of its successor, which is returned."""
    return caller.writing().replace(id, body.by)


@router.post("/memories/{id}/outdate")
def outdate_memory(id: Id, caller: Caller) -> Memory:
    """Takes it out of search with no successor. Takes an admin token."""
    return caller.writing().outdate(id)


@router.get("/duplicates")
def list_duplicates(query: Annotated[Duplicates, Query()], caller: Caller) -> list[Duplicate]:
    """Proposes merges, and changes nothing."""
    return caller.workspace.duplicates(**dict(query))


@router.post("/memories/{id}/merge")
def merge_memory(id: Id, body: Merger, caller: Caller) -> Memory:
    """Replaces it by its duplicate, which gets its tags and accesses, and is returned."""
    return caller.writing().merge(id, body.into)
