"""The commands that put Relembra into an editor or agent, and take it out."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output

if TYPE_CHECKING:
    from adapters.agents.installers.plan import Plan

app = typer.Typer()


class Client(StrEnum):
    claude_code = "claude-code"
    opencode = "opencode"
    kilo = "kilo"
    openclaw = "openclaw"
    cursor = "cursor"
    codex = "codex"
    gemini = "gemini"
    kiro = "kiro"
    antigravity = "antigravity"


ClientName = Annotated[Client, typer.Argument(metavar="CLIENT", help="The editor or agent.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]


@app.command(rich_help_panel="Agents")
def install(
    client: ClientName,
    url: Annotated[str | None, typer.Option(help="The team's server, or RELEMBRA_URL.")] = None,
    token: Annotated[str | None, typer.Option(help="Your token, or RELEMBRA_TOKEN.")] = None,
    channel: Annotated[
        str | None,
        typer.Option(help="Who sees what this repository teaches: public, or like slack:C123."),
    ] = None,
    dry_run: DryRun = False,
    config: o.ConfigFile = None,
) -> None:
    """Give an editor or agent the team's memory, and enable the repository you are in."""
    from adapters.agents.installers import clients, connection

    found = connection.check(url, token, channel)
    plan = clients.plan_for(client, wanted=True)
    _carry_out(plan, dry_run, found.store)
    for fact in found.facts:
        output.say(fact)
    for warning in found.warnings:
        output.warn(f"Warning: {warning}")
    if dry_run:
        output.say("This was a dry run: nothing was written, stored or enabled.")
    elif not plan.complete:
        output.say(f"To finish, make the change above, and restart {client}.")
    elif plan.changes:
        output.say(f"Installed. Restart {client} to use it.")
    else:
        output.say(f"Already installed in {client}.")


@app.command(rich_help_panel="Agents")
def uninstall(client: ClientName, dry_run: DryRun = False) -> None:
    """Take Relembra's entries out of a client's files. The database is kept."""
    from adapters.agents import destination
    from adapters.agents.installers import clients

    plan = clients.plan_for(client, wanted=False)
    _carry_out(plan, dry_run, lambda: None)
    if not plan.changes:
        output.say(f"Relembra is not installed in {client}.")
    elif dry_run:
        output.say("This was a dry run: nothing was written.")
    elif not plan.complete:
        output.say("To finish, make the change above.")
    else:
        output.say("Uninstalled. The memories are kept.")
        if destination.file().exists():
            output.say(f"So are any token and enabled repositories, in {destination.file()}.")


def _carry_out(plan: "Plan", dry_run: bool, finish: Callable[[], None]) -> None:
    backup = None
    if not dry_run:
        with plan.applied() as backup:
            finish()
    for change in plan.changes:
        deed = "delete" if change.after is None else "create" if change.before is None else "change"
        output.say(f"Would {deed} {change.path}" if dry_run else f"{deed.title()}d {change.path}")
        for edit in change.edits if dry_run else ():
            output.say(f"  {edit}")
    if backup:
        output.say(f"Backup: {backup}")
    for note in (*plan.notes, *plan.obstacles):
        output.say(note)
