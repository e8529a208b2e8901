"""The command that an editor runs to reach the memory over MCP."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from adapters.cli import options as o

app = typer.Typer()


@app.command(rich_help_panel="Run")
def mcp(
    workspace: Annotated[
        str, typer.Option(help="Of the local database. On a team's server, the token decides.")
    ] = "default",
    config: o.ConfigFile = None,
) -> None:
    """Serve MCP over stdio, from the team's server if one is set, or else the local database."""
    import asyncio

    from adapters.agents import checkouts, destination
    from adapters.cli.server import logs
    from adapters.mcp import stdio
    from adapters.mcp.defaults import Placer
    from adapters.mcp.local import Local

    logs.to_stderr(chatty=False)
    placer = Placer(
        Path.cwd(),
        checkouts.project_at,
        checkouts.paths_in,
        destination.route_for,
        lambda: destination.private_channels(destination.team()),
    )
    with closing(Local(workspace)) as local:
        asyncio.run(stdio.serve(stdio.create(placer, destination.team, local)))
