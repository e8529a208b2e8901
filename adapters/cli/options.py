"""Options that many commands share, and the workspace that they open."""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import output
from memory_core.errors import ConfigError, InvalidInputError

if TYPE_CHECKING:
    from memory_core.context import Context


def _use_config(path: Path | None) -> Path | None:
    if path:
        os.environ["RELEMBRA_CONFIG"] = str(path)
    return path


ConfigFile = Annotated[
    Path | None, typer.Option("--config", callback=_use_config, help="The config file to use.")
]
WorkspaceName = Annotated[str, typer.Option("--workspace", help="The workspace to work in.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryId = Annotated[int, typer.Argument(metavar="ID", help="The memory's id.")]
Title = Annotated[str | None, typer.Option("--title", help="By default, the text's first line.")]
Question = Annotated[str | None, typer.Option("--question", help="What the text answers.")]
Key = Annotated[str | None, typer.Option("--key", help="Saving under a known key updates it.")]
Category = Annotated[str | None, typer.Option("--category", help="fact, decision, or your own.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="May be given several times.")]
Agent = Annotated[str | None, typer.Option("--agent", help="The person or agent it came from.")]
Relevance = Annotated[float | None, typer.Option("--relevance", help="A multiplier, 0.1 to 5.")]
ChannelRef = Annotated[str | None, typer.Option("--channel", help="Like slack:C123.")]
ProjectName = Annotated[
    str | None,
    typer.Option(
        "--project", help="A name, or a repository's folder. By default, the one you are in."
    ),
]
Limit = Annotated[int, typer.Option("--limit", min=1, help="The most to show.")]


def has_team() -> bool:
    """Whether this machine's agents use a team's server. `doctor` reports a damaged setting."""
    from adapters.agents import destination

    with suppress(ConfigError):
        return destination.team() is not None
    return False


def readers(channel: str | None) -> str:
    """Say who can see what was just stored in this machine's database."""
    if channel:
        return f"Those who can read {channel} can see it."
    return f"{'Whoever uses this database' if has_team() else 'Everyone on the team'} can see it."


def command(words: str, workspace: str) -> str:
    """A command to copy. Ids count per workspace, so in another it would hit the wrong memory."""
    there = "" if workspace == "default" else f" --workspace {shlex.quote(workspace)}"
    return f"`relembra {words}{there}`"


def warn_if_local() -> None:
    if has_team():
        output.warn("This command uses this machine's database, not the team's server.")


@contextmanager
def opened(workspace: str, *, quiet: bool = False, existing: bool = False) -> Iterator["Context"]:
    """The configured database, as its operator. `quiet` is for what only a server's host runs.

    With `existing`, a mistyped name is refused, where it would make an empty workspace.
    """
    from memory_core.config import Config
    from memory_core.runtime import Runtime

    if not quiet:
        warn_if_local()
    with closing(Runtime(Config.load())) as runtime:
        if existing and workspace.strip() not in (names := {"default", *runtime.workspaces()}):
            message = (
                f"There is no workspace {workspace!r:.100}. Give {' or '.join(sorted(names))}."
            )
            raise InvalidInputError("workspace", "range", message)
        ctx = runtime.context(workspace)
        output.zone.set(ctx.zone())
        yield ctx
