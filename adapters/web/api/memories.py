"""Saving, finding and correcting memories."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from adapters.web.api.fields import (
    Body,
    Channel,
    Id,
    Limit,
    MemoryId,
    Moment,
    Ref,
    Session,
    Share,
    Text,
)
from adapters.web.guard import Caller
from memory_core.answering.passages import excerpt_of
from memory_core.memories import write
from memory_core.memories.save import Outcome
from memory_core.model import Draft, Memory, Version, is_masked
from memory_core.token_access import visible_to
from memory_core.validation import MAX_RELEVANCE, MIN_RELEVANCE, Change

router = APIRouter(tags=["Memories"])


class _Fields(Body):
    title: str | None = None
    key: str | None = Field(default=None, description="Saving under a known key updates it.")
    category: str | None = None
    tags: list[str] | None = None
    source_agent: str | None = Field(
        default=None, description="Only an admin token may sign with another name than its own."
    )
    relevance_score: float | None = Field(default=None, ge=MIN_RELEVANCE, le=MAX_RELEVANCE)
    question: str | None = Field(default=None, description="What the content is the answer to.")
    channel: Channel = None


class NewMemory(_Fields):
    content: Text
    thread: Text | None = None
    permalink: str | None = Field(default=None, description="An http or https link to its source.")
    created_at: Moment | None = None
    replaces: MemoryId | None = Field(default=None, description="The memory whose place it takes.")


class Correction(_Fields):
    content: Text | None = None
    if_version: int | None = Field(default=None, description="Refuse it if the version differs.")


class Reversion(Body):
    version: int = Field(ge=1, le=2**31)


class _Filters(Body):
    category: str | None = None
    source_agent: str | None = None
    tags: list[str] = Field(default=[])
    channel: Ref | None = None
    since: Moment | None = None


class Listing(_Filters):
    limit: Limit = 50
    offset: int = Field(default=0, ge=0)


class Search(_Filters):
    q: Text
    limit: Limit = 10
    threshold: Share | None = None
    session: Session = None


@dataclass(frozen=True, kw_only=True)
class Written(Memory):
    """`visible_to` is `public`, or the private channel whose readers see it.

    It is `masked` if something in it was taken for a secret.
    """

    outcome: Outcome
    visible_to: str
    masked: bool


@dataclass(frozen=True, kw_only=True)
class Added(Written):
    """`may_replace` holds older memories that this one seems to change. They still stand."""

    may_replace: list[int]


@dataclass(frozen=True, kw_only=True)
class Found(Memory):
    """`excerpt` is the part that best answers the query. A summary's starts from its outcome."""

    score: float
    why: str
    excerpt: str


@router.post("/memories", status_code=201, responses={200: {"model": Added}})
def save_memory(body: NewMemory, caller: Caller, response: Response) -> Added:
    """200 if it updated the memory with that key, or matched one with the same text."""
    saved = caller.save(Draft(**body.model_dump(exclude={"replaces"})), replaces=body.replaces)
    response.status_code = 200 if saved.outcome in ("updated", "matched") else 201
    older = write.may_replace(caller.ctx, saved)
    return Added(**asdict(_written(saved)), may_replace=[one.memory.id for one in older])


@router.get("/memories")
def list_memories(query: Annotated[Listing, Query()], caller: Caller) -> list[Memory]:
    """The last saved first."""
    return caller.workspace.list(**dict(query))


@router.get("/search")
def search(query: Annotated[Search, Query()], caller: Caller) -> list[Found]:
    options = query.model_dump(exclude={"q", "session"})
    hits = caller.workspace.search(query.q, **options, session=caller.teaching(query.session))
    return [
        Found(
            **asdict(hit.memory),
            score=hit.score,
            why=hit.why,
            excerpt=excerpt_of(hit.memory, query.q),
        )
        for hit in hits
    ]


@router.get("/memories/{id}")
def get_memory(id: Id, caller: Caller, session: Session = None) -> Memory:
    """Counts an access. In the session of a search that showed it, it teaches that search."""
    return caller.workspace.get(id, session=caller.teaching(session))


@router.patch("/memories/{id}")
def update_memory(id: Id, body: Correction, caller: Caller) -> Written:
    """A change to a confirmed memory becomes a proposal, which is what is returned."""
    change = Change(**body.model_dump(exclude={"channel", "if_version"}))
    saved = caller.update(id, change, channel=body.channel, if_version=body.if_version)
    return _written(saved)


@router.delete("/memories/{id}", status_code=204)
def forget_memory(id: Id, caller: Caller, purge: bool = False) -> None:
    """Takes the token that saved it, or an admin's. Unless purged, it is restorable for 30 days."""
    caller.writing().forget(id, purge=purge)


@router.post("/memories/{id}/restore")
def restore_memory(id: Id, caller: Caller) -> Memory:
    """Undoes a forget; of a memory that is not forgotten, a replace, merge or outdate."""
    return caller.writing().restore(id)


@router.get("/memories/{id}/history")
def memory_history(id: Id, caller: Caller) -> list[Version]:
    """Oldest first, after the versions of the memories that it replaced."""
    return caller.workspace.history(id)


@router.post("/memories/{id}/revert")
def revert_memory(id: Id, body: Reversion, caller: Caller) -> Memory:
    return caller.writing().revert(id, body.version)


def _written(saved: write.Written) -> Written:
    return Written(
        **asdict(saved.memory),
        outcome=saved.outcome,
        visible_to=visible_to(saved.private_to),
        masked=is_masked(saved.memory),
    )
