"""The commands that say which repositories report, and the server that hooks start."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from adapters.cli.commands import graphs
from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from adapters.agents.destination import Team
    from memory_core.locations import Project

app = typer.Typer()

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="By default, the one you are in.", show_default=False)
]


@graphs.projects_app.command()
def enable(
    folder: Folder = Path(),
    channel: Annotated[
        str | None,
        typer.Option(help="Who sees what it teaches: public, or like slack:C123."),
    ] = None,
    config: o.ConfigFile = None,
) -> None:
    """Let hooks and the watcher report from a repository, and from every clone of it."""
    from adapters.agents.installers import connection

    project = _repository(folder)
    found = connection.check(None, None, channel, project)
    if not found.channel:
        message = "The server can't say whether the token reads private channels. Give --channel."
        raise InvalidInputError("channel", "empty", message)
    found.enable()
    output.say(f"{project.name} now reports to {_where(found.team)}.")
    output.say(found.facts[-1])
    for warning in found.warnings:
        output.warn(f"Warning: {warning}")


@graphs.projects_app.command()
def disable(folder: Folder = Path(), config: o.ConfigFile = None) -> None:
    """Send nothing more from a repository. What it taught stays."""
    from adapters.agents import destination, spool
    from memory_core.locations import former_keys

    project, team = _repository(folder), destination.team()
    was_enabled, where = destination.disable(project), _where(team)
    spool.drop(destination.folder(team), {project.key, *former_keys(project)})
    if was_enabled:
        output.say(f"{project.name} no longer reports to {where}, and its prompts get no memories.")
    else:
        output.say(f"{project.name} was not reporting to {where}.")


@app.command(hidden=True)
def local_server(
    idle: Annotated[float, typer.Option(min=0, help="End after so many idle seconds.")] = 1800,
) -> None:
    """Serve this machine's hooks. They start it themselves."""
    from adapters.cli.server import local, logs

    logs.to_stderr(chatty=False)
    if not local.serve(idle):
        output.say("The local server is already running.")


def _where(team: "Team | None") -> str:
    return team.url if team else "this machine's database"


def _repository(folder: Path) -> "Project":
    from adapters.agents import checkouts

    whole = folder.expanduser().absolute()
    project = checkouts.project_at(whole, fresh=True)
    if not (project.key and whole.is_dir()):
        message = f"{whole} is not a folder of a git repository. Give one, or run this in one."
        raise InvalidInputError("project", "malformed", message)
    return project
