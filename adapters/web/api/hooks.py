"""What `relembra-hook` and the watcher call. A later version may send more, which is ignored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field, ValidationError, WrapValidator

from adapters.web import problems
from adapters.web.api.fields import Channel
from adapters.web.guard import Caller
from bot.errors import REFUSALS
from bot.outside import briefing
from bot.outside.token_auth import require_workspace
from memory_core.answering import told
from memory_core.errors import TokenScopeError
from memory_core.extraction import cure_steps
from memory_core.hebbian import hook_events, inputs
from memory_core.hebbian.learn import cures
from memory_core.hebbian.recall import for_prompt
from memory_core.model import Audience

router = APIRouter(tags=["Hooks"])

# A project of their own, since a fix with none is told in every repository.
_PLAIN_FOLDERS = "no repository"


class _Work(BaseModel):
    session: str
    project: Annotated[str, AfterValidator(lambda key: key.strip() or _PLAIN_FOLDERS)] = Field(
        description="Empty outside any repository."
    )
    project_name: str = ""
    channel: Channel = None
    workspace: str = Field(default="", description="If given, a token of another one is refused.")
    error: str | None = Field(default=None, description="The output of a failure.")


class Trial(BaseModel):
    """What differed between a command that failed and a later one: either steps or edits."""

    error: str
    steps: list[tuple[str, str]] = Field(
        default=[], max_length=cure_steps.MAX_STEPS, description="Each is a kind and a name."
    )
    files: list[str] = Field(default=[], max_length=10)
    worked: bool


class Happening(_Work):
    id: str = Field(min_length=1, max_length=64, description="One that comes again counts once.")
    at: float = Field(ge=0, le=2**33, description="In Unix seconds.")
    tool: str | None = None
    files: list[str] = Field(default=[], max_length=100)
    edited: bool = False
    context: str | None = None
    check: str | None = Field(
        default=None, max_length=64, description="From older hooks: a hash of the command."
    )
    renamed: list[tuple[str, str]] = Field(default=[], max_length=1000)
    trials: list[Trial] = Field(default=[], max_length=10)


@dataclass(frozen=True)
class Refused:
    id: str
    reason: str


def _or_refused(value: Any, validate: Callable[[Any], Happening]) -> Happening | Refused:
    """One malformed event must not hold up those behind it."""
    try:
        return validate(value)
    except ValidationError as error:
        named = value.get("id", "") if isinstance(value, dict) else ""
        return Refused(str(named)[:64].encode(errors="replace").decode(), problems.explain(error))


class Report(BaseModel):
    events: list[Annotated[Happening, WrapValidator(_or_refused)]] = Field(max_length=200)


@dataclass
class Receipt:
    accepted: int
    duplicates: int
    refused: list[Refused]


class Situation(_Work):
    prompt: str | None = None
    checkout: bool = Field(
        default=False, description="The caller chooses the files, from its own and the `leads`."
    )
    afresh: bool = Field(
        default=False, description="The agent has lost its context, so all may be told again."
    )


@dataclass(frozen=True)
class Briefing:
    text: str
    leads: for_prompt.Leads | None = None


@router.post("/activity")
def report_activity(body: Report, caller: Caller) -> Receipt:
    """Learns from tool calls and saves, in order. A refused event would be refused again.

    A trial that worked teaches a cure, and one that failed lowers a known cure's confidence.
    """
    caller.writing()
    ctx, receipt = caller.ctx, Receipt(0, 0, [])
    for event in body.events:
        if isinstance(event, Refused):
            receipt.refused.append(event)
            continue
        try:
            facts = dict(event)
            facts["trials"] = [cures.Trial(**dict(trial)) for trial in event.trials]
            require_workspace(caller, facts.pop("workspace"))
            at, channel = datetime.fromtimestamp(event.at, UTC), caller.destination(event.channel)
            seen = replace(hook_events.Activity(**facts), at=at, channel=channel)
            is_new = hook_events.learn(ctx, seen)
        except (*REFUSALS, TokenScopeError) as error:
            receipt.refused.append(Refused(event.id, str(error)))
        else:
            receipt.accepted += is_new
            receipt.duplicates += not is_new
    return receipt


@router.post("/briefing", response_model_exclude_none=True)
def brief(body: Situation, caller: Caller) -> Briefing:
    """For a prompt: confident memories, this project's likely files and known fixes. For an
    error: its known fixes. The text is fenced, and empty if there is nothing to say. A `session`
    is told each thing once.

    Of the private channels that the token reads, it draws only on the one that it names.
    """
    require_workspace(caller, body.workspace)
    assert caller.ctx.viewer is not None
    # What an agent is told unasked may end up in what it saves, so it must suit those readers.
    readers = Audience(members_only=True, channels=caller.channels & {body.channel})
    ctx = caller.ctx.seen_by(replace(caller.ctx.viewer, audience=readers))
    session = caller.teaching(body.session, body.channel)
    channel = caller.destination(body.channel) if session else None
    place = inputs.Place(ctx, session, body.project, channel, None)
    on = replace(place.occasion, label=inputs.label(body.project_name))
    # Even a session that teaches nothing is told nothing twice.
    listener = body.session and inputs.session_name(body.session)
    if body.afresh:
        told.reset(ctx, listener)
    if body.prompt and body.prompt.strip():
        text = briefing.for_prompt(ctx, on, body.prompt, listener, checkout=body.checkout)
        leads = for_prompt.leads(ctx, on, inputs.query(body.prompt)) if body.checkout else None
        return Briefing(text, leads)
    return Briefing(briefing.for_error(ctx, on, body.error, listener) if body.error else "")
