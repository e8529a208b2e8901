"""The commands that take an admin from nothing to a first reply."""

from enum import StrEnum
from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output, platforms

app = typer.Typer()

_ENTRIES = {platform.name: platform for platform in platforms.PLATFORMS}
PlatformName = StrEnum("PlatformName", list(_ENTRIES))  # type: ignore[misc]
_FIRST = next(iter(PlatformName))


@app.command(rich_help_panel="Set up")
def init(config: o.ConfigFile = None) -> None:
    """Ask for the tokens, check them, and write a config that only you can read."""
    from adapters.cli.init_wizard import interview

    interview()


@app.command(rich_help_panel="Set up")
def manifest(
    platform: Annotated[PlatformName, typer.Argument()] = _FIRST,
    application_id: Annotated[
        int | None, typer.Option(help="Discord's Application ID, if no token is configured yet.")
    ] = None,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Print what adds the bot to a team: an app manifest, or an invite link."""
    from memory_core.config import Config

    made = _ENTRIES[platform].manifest(Config.load(), application_id)
    if not isinstance(made, str):
        output.as_json(made)
    elif json:
        output.as_json({"invite_link": made})
    else:
        output.say(made)


@app.command(rich_help_panel="Set up")
def doctor(
    workspace: Annotated[str | None, typer.Option(help="By default, every one.")] = None,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Check the config, database, models and tokens, and say how to mend what is wrong.

    Ask each language model for one short summary. Then list the steps that prove the bot on
    each platform that has a token.
    """
    from adapters.cli.diagnose import checklist, doctor
    from memory_core.config import Config

    findings = []
    for finding in doctor.examine(workspace):
        findings.append(finding)
        if not json:
            output.say(doctor.describe(finding))
    if json:
        output.as_json(findings)
    if any(finding.level == "failure" for finding in findings):
        raise typer.Exit(1)
    loaded = Config.load()
    for platform in () if json else platforms.configured(loaded):
        output.say("\n".join(checklist.lines(platform, loaded.command_prefix)))
