"""The token itself, and the workspace's figures and settings."""

from dataclasses import dataclass

from fastapi import APIRouter

from adapters.web.api.fields import Body, Ref
from adapters.web.guard import Caller
from memory_core.model import Stats, TokenScope
from memory_core.settings import Value, known_name

router = APIRouter(tags=["Workspace"])


@dataclass(frozen=True)
class Me:
    name: str
    workspace: str
    scope: TokenScope
    channels: list[str]


@dataclass(frozen=True)
class Count:
    name: str
    memories: int


@dataclass(frozen=True)
class Setting:
    name: str
    value: Value


class NewValue(Body):
    value: bool | int | float | str | list[str] | None


@router.get("/me")
def me(caller: Caller) -> Me:
    """Checks a token. `channels` are the private ones that it may read."""
    return Me(caller.name, caller.ctx.workspace_name(), caller.scope, sorted(caller.channels))


@router.get("/stats")
def stats(caller: Caller) -> Stats:
    return caller.workspace.stats()


@router.get("/categories")
def categories(caller: Caller) -> list[Count]:
    """Those in use, the commonest first."""
    return [Count(*pair) for pair in caller.workspace.stats().categories.items()]


@router.get("/agents")
def agents(caller: Caller) -> list[Count]:
    """The authors of memories, people too, the busiest first."""
    return [Count(*pair) for pair in caller.workspace.stats().agents.items()]


@router.get("/settings")
def settings(caller: Caller, channel: Ref | None = None) -> dict[str, Value]:
    """Takes an admin token, as do the other routes for settings."""
    return caller.workspace.settings(channel=channel)


@router.put("/settings/{name}")
def change_setting(
    name: str, body: NewValue, caller: Caller, channel: Ref | None = None
) -> Setting:
    value = caller.writing().configure(name, body.value, channel=channel)
    return Setting(known_name(name), value)


@router.delete("/settings/{name}")
def reset_setting(name: str, caller: Caller, channel: Ref | None = None) -> Setting:
    value = caller.writing().reset(name, channel=channel)
    return Setting(known_name(name), value)
