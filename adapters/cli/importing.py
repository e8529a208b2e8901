"""The command that brings a team's past in."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import DatabaseError

if TYPE_CHECKING:
    from memory_core.transfer.report import Report

app = typer.Typer()

_RESUME = "What came in is kept. Run the same command again, and it resumes."


@app.command("import", rich_help_panel="Workspace")
def import_path(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file, folder or ZIP.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Read it all and report, but change nothing.")
    ] = False,
    format_name: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="By default, told by what PATH holds."),
    ] = None,
    channel: Annotated[
        str | None, typer.Option(help="The channel for notes and rows, like slack:C123.")
    ] = None,
    public: Annotated[
        bool,
        typer.Option("--public", help="New channels, and several mem0 users' rows, are public."),
    ] = False,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Just one NEXUS workspace_id, or one user of mem0."),
    ] = None,
    skipped: Annotated[
        bool, typer.Option("--skipped", help="List each skipped row, in place of counts by reason.")
    ] = False,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Import a Slack, Discord or Relembra export, notes, or NEXUS, mem0 or MCP memories."""
    from adapters.cli.formats import FORMATS
    from memory_core.transfer import import_file
    from memory_core.transfer.formats import Options

    # So that a stopped import says how to resume.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with o.opened(workspace) as ctx:
        try:
            with output.progress() as bar:
                report = import_file.import_path(
                    ctx,
                    path,
                    FORMATS,
                    options=Options(channel=channel, public=public, dates=dates, only=only),
                    format_name=format_name,
                    dry_run=dry_run,
                    progress=bar,
                )
        except KeyboardInterrupt:
            output.warn("Stopped. Nothing was changed." if dry_run else f"Stopped. {_RESUME}")
            raise typer.Exit(130) from None
        except DatabaseError as error:
            raise DatabaseError(str(error) if dry_run else f"{error} {_RESUME}") from error
    with report:
        if json:
            sys.stdout.writelines(report.as_json())
        else:
            _tell(report, each_row=skipped)


def _tell(report: "Report", *, each_row: bool) -> None:
    """The counts come last, since the skipped rows may fill many screens."""
    if each_row:
        for place, reason in report.skipped():
            output.say(f"Skipped {place}: {reason}")
    else:
        _count_skipped(report)
    for warning in report.warnings:
        output.say(f"Warning: {warning}")
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in report.counts.items())
    if report.dry_run:
        output.say(f"Dry run, so nothing was changed. As {report.format}, it would be: {counts}.")
    else:
        output.say(f"Imported as {report.format}: {counts}.")


def _count_skipped(report: "Report") -> None:
    reasons, total = report.reasons, report.counts["skipped"]
    for text, rows, first_place in reasons:
        output.say(f"Skipped {first_place if rows == 1 else f'{rows:,} rows'}: {text}")
    if others := total - sum(reason.rows for reason in reasons):
        output.say(f"Skipped {others:,} more, for other reasons.")
    if total > len(reasons):
        output.say("Add --skipped to list each of them.")
