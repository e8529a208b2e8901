"""The `relembra` program. Libraries load inside each command, so that `--help` is quick."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from adapters.cli import output
from adapters.cli.commands import (
    admin,
    backups,
    block,
    brain,
    channels,
    daemon,
    duplicates,
    erase,
    graphs,
    hooks,
    install,
    mcp,
    memories,
    recaps,
    run,
    setup,
    tokens,
    transfer,
)
from adapters.cli.options import ConfigFile
from memory_core.errors import RelembraError

app = typer.Typer(
    help="The shared long-term memory of a team and its AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (
    run,
    mcp,
    setup,
    memories,
    recaps,
    duplicates,
    transfer,
    backups,
    brain,
    graphs,
    tokens,
    install,
    hooks,
    daemon,
    admin,
    channels,
    erase,
    block,
):
    app.add_typer(group.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"relembra {version('relembra')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    config: ConfigFile = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    try:
        app(prog_name="relembra")
    except RelembraError as error:
        output.warn(f"relembra: {error}")
        sys.exit(1)
