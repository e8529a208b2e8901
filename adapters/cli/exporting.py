"""The command that takes a workspace out."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Annotated, cast

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import InvalidInputError

app = typer.Typer()

_PRIVATE = "It holds private channels too, so only you can read it."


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
                export_json.write_json(ctx, cast(IO[bytes], output.JsonStream()))
                sys.stdout.buffer.flush()
            return
        if markdown:
            count = export_markdown.write_folder(ctx, file)
        else:
            _require_not_database(file, ctx.db.label)
            with _naming_faults(str(file)), _replacing(file) as draft:
                count = export_json.write_json(ctx, draft)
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
