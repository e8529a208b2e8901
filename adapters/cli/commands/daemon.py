"""The commands of the watcher, which learns from saves in any editor."""

import os
import shlex
import signal
import sys
from itertools import filterfalse
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import InvalidInputError

app = typer.Typer()
daemon = typer.Typer(
    help="Learn from the files that you save, in any editor.", no_args_is_help=True
)
app.add_typer(daemon, name="daemon", rich_help_panel="Agents")


@daemon.command()
def run(
    given: Annotated[
        list[Path] | None, typer.Argument(metavar="DIR...", help="By default, the one you are in.")
    ] = None,
    config: o.ConfigFile = None,
) -> None:
    """Watch folders until stopped."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    from adapters.agents.watcher import loop
    from adapters.cli.server import logs

    logs.to_stderr(chatty=True)
    given = given or [Path()]
    # A project that has been deleted must not keep the service from the others.
    folders = _real(given) if any(map(os.path.isdir, given)) else _existing(given)
    for missing in filterfalse(os.path.isdir, folders):
        output.warn(f"{missing} is not a folder. It will be watched if it becomes one.")
    loop.run(folders, stop)


@daemon.command()
def install(
    given: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The folders to watch.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    config: o.ConfigFile = None,
) -> None:
    """Watch these folders, and no others, from now on and at every login."""
    from adapters.agents import destination
    from adapters.agents.watcher import folders as watched
    from adapters.agents.watcher import presence, service

    manager, folders, team = service.here(), _existing(given), service.team_to_store()
    command = service.command_for(folders)
    text = manager.text(command)
    if dry_run:
        output.say(f"Would write {manager.file}:\n\n{text}")
        for step in (*manager.clear, *manager.start):
            output.say(f"Would run: {shlex.join(step)}")
    if team:
        if not dry_run:
            destination.remember(team)
        verb = "Would store" if dry_run else "Stored"
        output.say(f"{verb} the address and token of {team.url} in {destination.file()}.")
    if not dry_run:
        by_hand = {} if manager.file.exists() else presence.running()
        manager.install(command)
        output.say(f"Wrote {manager.file} and started the watcher.")
        if by_hand:
            output.warn(f"It takes over once you stop the one running as process {by_hand['pid']}.")
    for root in watched.checkouts(folders):
        output.say(presence.reporting(root))


@daemon.command()
def status(json: o.AsJson = False, config: o.ConfigFile = None) -> None:
    """Show whether the watcher is installed and running, and where its repositories report."""
    from adapters.agents import destination
    from adapters.agents.watcher import folders as watched
    from adapters.agents.watcher import presence, service

    manager, live, team = service.of(sys.platform), presence.running(), destination.team()
    file = str(manager.file) if manager and manager.file.exists() else None
    folders = live.get("folders", [])
    roots = watched.checkouts(map(Path, folders))
    if json:
        output.as_json(
            {
                "installed": bool(file),
                "file": file,
                "running": bool(live),
                "pid": live.get("pid"),
                "folders": folders,
                "server": team.url if team else None,
                "repositories": [{"path": str(r), "channel": presence.channel(r)} for r in roots],
            }
        )
        return
    output.say(f"Installed: {file}" if file else "Not installed as a service.")
    if live:
        output.say(f"Running as process {live['pid']}, on {', '.join(folders)}")
    elif manager and file:
        log = manager.log or f"`journalctl --user -u {manager.file.name}`"
        output.say(f"Not running. See {log}.")
    else:
        output.say("Not running.")
    for root in roots:
        output.say(presence.reporting(root))


@daemon.command()
def uninstall(config: o.ConfigFile = None) -> None:
    """Stop the service and remove it. What it learned is kept."""
    from adapters.agents.watcher import presence, service

    manager = service.here()
    if not manager.file.exists():
        output.say("The watcher is not installed.")
        return
    failure = manager.uninstall()
    output.say(f"Removed {manager.file}. What the watcher learned is kept.")
    if failure and (live := presence.running()):
        raise service.ServiceError(
            f"The watcher is still running: {failure}. End it with `kill {live['pid']}`."
        )
    if failure:
        output.warn(f"No watcher is running, though {failure}.")


def _existing(given: list[Path]) -> list[Path]:
    if missing := next(filterfalse(os.path.isdir, given), None):
        raise InvalidInputError("folder", "malformed", f"{missing} is not a folder.")
    return _real(given)


def _real(given: list[Path]) -> list[Path]:
    """Real paths, less those that lie within another."""
    real = dict.fromkeys(Path(os.path.realpath(path)) for path in given)
    for path in real:
        if any("\ud800" <= character <= "\udfff" for character in str(path)):
            raise InvalidInputError("folder", "malformed", f"The name of {path} is not UTF-8.")
    return [path for path in real if real.keys().isdisjoint(path.parents)]
