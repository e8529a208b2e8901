"""The commands that take an admin from nothing to a first reply."""

from enum import StrEnum
from typing import Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output

app = typer.Typer()


class PlatformName(StrEnum):
    slack = "slack"
    discord = "discord"


@app.command(rich_help_panel="Set up")
def init(config: o.ConfigFile = None) -> None:
    """Ask for the tokens, check them, and write a config that only you can read."""
    from adapters.cli.init_wizard import interview

    interview()


@app.command(rich_help_panel="Set up")
def manifest(
    platform: Annotated[PlatformName, typer.Argument()] = PlatformName.slack,
    application_id: Annotated[
        int | None, typer.Option(help="Discord's Application ID, if no token is configured yet.")
    ] = None,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Print the Slack app manifest, or the Discord invite link."""
    from memory_core.config import Config

    loaded = Config.load()
    if platform == PlatformName.slack:
        from adapters.slack import setup as slack

        output.as_json(slack.manifest(loaded))
        return
    from adapters.discord import setup as discord

    link = discord.invite_link(application_id or discord.application_id(loaded))
    if json:
        output.as_json({"invite_link": link})
    else:
        output.say(link)


@app.command(rich_help_panel="Set up")
def doctor(
    workspace: Annotated[str | None, typer.Option(help="By default, every one.")] = None,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Check the config, database, models and tokens, and say how to mend what is wrong.

    Ask each language model for one short summary. Then list the steps that prove the bot on
    Slack or Discord.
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
    for platform in () if json else checklist.configured(loaded):
        output.say("\n".join(checklist.lines(platform, loaded.command_prefix)))
