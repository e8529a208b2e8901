"""The Hebbian verbs. Paths are those within the project."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from adapters.web.api.fields import (
    Body,
    Budget,
    Channel,
    Limit,
    Moment,
    Project,
    Session,
    Share,
    Text,
)
from adapters.web.guard import Caller
from memory_core.hebbian.results import Fix, Pruned, Suggestion
from memory_core.token_access import TokenCaller

router = APIRouter(tags=["Files, errors and tools"])


class _Occasion(Body):
    session: Session = None
    project: Project = None


class _Teaching(_Occasion):
    channel: Channel = None
    at: Moment | None = None


class Use(_Teaching):
    names: list[Text] = Field(min_length=1, description="In the order of their use.")
    kind: Literal["file", "tool", "error"] = "file"
    context: str | None = Field(default=None, description="What they were used for.")


class Resolution(_Teaching):
    error: Text
    files: list[Text] = Field(default=[])
    note: str | None = None


class _Asking(_Occasion):
    channel: Channel = None
    limit: Limit = 10
    min_confidence: Share | None = None
    token_budget: Budget = 10_000


class Recall(_Asking):
    q: Text


class Related(_Asking):
    path: Text


class Failure(_Occasion):
    error: Text
    limit: Limit = 10


class Prediction(_Occasion):
    tool: Text | None = None


@router.post("/record", status_code=204)
def record(body: Use, caller: Caller) -> None:
    caller.writing().brain.record(**_placed(caller, body))


@router.get("/recall")
def recall(query: Annotated[Recall, Query()], caller: Caller) -> list[Suggestion]:
    """The files for a task, likeliest first."""
    return caller.workspace.brain.recall(query.q, **_options(caller, query))


@router.get("/related")
def related(query: Annotated[Related, Query()], caller: Caller) -> list[Suggestion]:
    """The files that go with one."""
    return caller.workspace.brain.related(query.path, **_options(caller, query))


@router.post("/resolve", status_code=204)
def resolve(body: Resolution, caller: Caller) -> None:
    """Teaches what fixed an error: files, a note, or both."""
    caller.writing().brain.resolve(**_placed(caller, body))


@router.post("/fixes")
def fixes(body: Failure, caller: Caller) -> list[Fix]:
    """What fixed this error before. It only reads: a trace is just too long for a URL."""
    return caller.workspace.brain.fixes(**dict(body))


@router.get("/predict")
def predict(query: Annotated[Prediction, Query()], caller: Caller) -> list[Suggestion]:
    """The tools likeliest to come next, then the files."""
    return caller.workspace.brain.predict(**dict(query))


@router.post("/decay")
def decay(caller: Caller) -> Pruned:
    """Removes what has faded, as the server does every hour."""
    return caller.writing().brain.decay()


def _placed(caller: TokenCaller, body: _Teaching) -> dict[str, Any]:
    """What was dated in the future would never fade."""
    at = body.at and min(body.at, datetime.now(UTC))
    return {**dict(body), "channel": caller.destination(body.channel), "at": at}


def _options(caller: TokenCaller, query: _Asking) -> dict[str, Any]:
    session = caller.teaching(query.session, query.channel)
    channel = caller.destination(query.channel) if session else None
    return query.model_dump(exclude={"q", "path"}) | {"session": session, "channel": channel}
