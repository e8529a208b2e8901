"""`relembra export` and `import`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TYPE_CHECKING, Annotated, Literal, cast

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import DatabaseError, InvalidInputError

app = typer.Typer()

_PRIVATE = "It holds private channels too, so only you can read it."
if TYPE_CHECKING:
    from memory_core.transfer.report import Report


_RESUME = "What came in is kept. Run the same command again, and it resumes."


@app.command("export", rich_help_panel="Workspace")
def export(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="By default, standard output.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write a note for each memory, into the folder FILE.")
    ] = False,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Export the whole workspace as JSON, or its memories as a folder of Markdown."""
    from memory_core.admin import audit_log
    from memory_core.transfer import export_json, export_markdown

    file = None if file == Path("-") else file
    if markdown and file is None:
        raise typer.BadParameter("Name the folder, like `relembra export --markdown notes`.")
    if file and file.is_dir() and not markdown:
        message = f"{file} is a folder. Name a file, or add --markdown for a folder of notes."
        raise InvalidInputError("file", "range", message)
    # Else the half-written draft would stay behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with o.opened(workspace, existing=True) as ctx:
        if file is None:
            with _naming_faults("standard output"):
                count = export_json.write_json(ctx, cast(IO[bytes], output.JsonStream()))
                sys.stdout.buffer.flush()
        elif markdown:
            count = export_markdown.write_folder(ctx, file)
        else:
            _require_not_database(file, ctx.database_label)
            with _naming_faults(str(file)), _replacing(file) as draft:
                count = export_json.write_json(ctx, draft)
        audit_log.note_transfer(
            ctx, "export", "markdown" if markdown else "json", {"memories": count}
        )
    if file is None:
        return
    if json:
        output.as_json({"path": str(file), "memories": count})
    else:
        output.say(
            f"Exported {count:,} {'memory' if count == 1 else 'memories'} to {file}. {_PRIVATE}"
        )


def _require_not_database(file: Path, database: str) -> None:
    if database == f"sqlite:///{file.resolve()}":
        raise InvalidInputError("file", "range", f"{file} is the database. Name another file.")


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"The export can't be written to {name}: {error.strerror}."
        raise InvalidInputError("file", "malformed", message) from None


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """An earlier export stays until the new one is whole. A pipe or a device is written to."""
    if file.exists() and not file.is_file():
        with file.open("wb") as stream:
            yield stream
        return
    target = file.resolve()
    with NamedTemporaryFile(dir=target.parent, prefix=".relembra-", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(target)
        finally:
            Path(draft.name).unlink(missing_ok=True)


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
    from adapters.cli.import_formats import FORMATS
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
    if any(report.made.values()):
        answers, summaries = report.made["answers"], report.made["summaries"]
        output.say(f"Vouched answers kept: {answers:,}. Threads summed up: {summaries:,}.")


def _count_skipped(report: "Report") -> None:
    reasons, total = report.reasons, report.counts["skipped"]
    for text, rows, first_place in reasons:
        output.say(f"Skipped {first_place if rows == 1 else f'{rows:,} rows'}: {text}")
    if others := total - sum(reason.rows for reason in reasons):
        output.say(f"Skipped {others:,} more, for other reasons.")
    if total > len(reasons):
        output.say("Add --skipped to list each of them.")
