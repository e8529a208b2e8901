"""`relembra erase`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output, people
from adapters.cli.commands import channels
from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from memory_core.context import Context
    from memory_core.privacy.inventory import Counts
    from memory_core.privacy.subjects import Subject

app = typer.Typer()

_KINDS = {
    "memories": "Memories",
    "summaries": "Summaries",
    "corrections": "Others' memories that they corrected",
    "copies": "Shared copies",
    "messages": "Messages in transcripts",
    "questions": "Searches and prompts",
    "fixes": "Reported fixes",
}


@app.command(rich_help_panel="Memories")
def erase(
    person: Annotated[str | None, typer.Option(help="Like slack:U123, or their name.")] = None,
    channel: Annotated[str | None, typer.Option(help="Like slack:C123, or its name.")] = None,
    workspace: Annotated[
        str | None, typer.Option(help="The workspace. Named alone, all of it is erased.")
    ] = None,
    anonymise: Annotated[
        bool, typer.Option("--anonymise", "--anonymize", help="Keep the text, without its authors.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the counts.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Erase a person's words, a channel's or a whole workspace's, for good."""
    from bot.threads import summary
    from memory_core.privacy import inventory

    if person is not None and channel is not None:
        raise typer.BadParameter("Give --person or --channel, not both.")
    if person is None and channel is None and workspace is None:
        raise typer.BadParameter(
            "Say what to erase: --person, --channel or, for everything, --workspace default."
        )
    with o.opened("default" if workspace is None else workspace) as ctx:
        subject, whose = _subject(ctx, person, channel)
        if dry_run or not yes:
            counts = inventory.count(ctx, subject)
            told = f"Kept of {whose}:\n{_table(counts)}"
        if not (dry_run or yes):
            output.warn(told)
            anonymise = _confirm(anonymise=anonymise)
        if not dry_run:
            counts = summary.erase_and_refresh(ctx, subject, anonymise=anonymise)
            told = f"{'Anonymised' if anonymise else 'Erased'} {whose}:\n{_table(counts)}"
    if json:
        output.as_json(counts)
    else:
        output.say(told)


def _confirm(*, anonymise: bool) -> bool:
    """Return whether to anonymise."""
    if not sys.stdin.isatty():
        instead = "" if anonymise else " With --anonymise, the text stays without its authors."
        raise InvalidInputError(
            "yes", "empty", f"Nothing was changed. Add --yes to go on.{instead}"
        )
    question = "Type `erase`, or `anonymise` to keep the text without its authors"
    if anonymise:
        question = "Type `anonymise` to go on"
    answer = typer.prompt(f"This can't be undone. {question}", err=True).strip().lower()
    if answer in ("anonymise", "anonymize"):
        return True
    if answer != "erase" or anonymise:
        raise typer.Abort
    return False


def _subject(ctx: "Context", person: str | None, channel: str | None) -> tuple["Subject", str]:
    from memory_core.privacy import subjects

    if person is not None:
        identity = people.identity(ctx, person)
        return subjects.person(ctx, identity), identity
    if channel is not None:
        found = channels._named(ctx, channel)
        return subjects.channel(ctx, found.id), found.ref
    return subjects.workspace(ctx), f"the whole workspace {ctx.workspace_name()!r}"


def _table(counts: "Counts") -> str:
    lines = [f"  {_KINDS[kind]}: {count:,}" for kind, count in asdict(counts).items() if count]
    return "\n".join(lines) or "  Nothing."
